//! Parses crates into modules: what each defines, imports and mentions. Nothing is resolved yet.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{
    Attribute, Expr, Item, Token, UseTree, Visibility,
    punctuated::Punctuated,
    visit::{self, Visit},
};

/// The text of each file, by its path from the package's root.
pub type Sources = BTreeMap<PathBuf, String>;
/// An index into the list that [`parse`] gives.
pub type ModuleId = usize;
/// A path as it is written, such as `super::x::y`.
pub type Segments = Vec<String>;

/// What a name in a module stands for.
pub enum Binding {
    Module(ModuleId),
    Definition,
    Import(Segments),
}

/// An `impl` block, of a trait or not.
pub struct Methods {
    pub of_type: Segments,
    pub platform: String,
}

/// A file, or an inline module in one. Items within functions count as their module's.
#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub parent: Option<ModuleId>,
    /// A name can stand for several things, such as a module and a function.
    pub names: BTreeMap<String, Vec<Binding>>,
    pub globs: Vec<Segments>,
    /// Every path in the code and in private `use` items.
    pub mentions: BTreeSet<Segments>,
    pub methods: Vec<Methods>,
    /// The conditions on the target under which it is compiled; empty for all targets.
    platform: String,
    /// Where the files of its `mod` lines are.
    folder: PathBuf,
}

/// The modules of every crate in `sources`. Panics on a file that is missing, invalid, or in no crate.
pub fn parse(sources: &Sources) -> Vec<Module> {
    let mut parser = Parser {
        sources,
        modules: Vec::new(),
        current: 0,
        locals: BTreeSet::new(),
    };
    for root in sources.keys().filter(|file| is_crate_root(file)) {
        let folder = root.parent().unwrap().to_owned();
        parser.modules.push(Module {
            file: root.clone(),
            folder,
            ..Module::default()
        });
        parser.current = parser.modules.len() - 1;
        parser.read_file();
    }
    for file in sources.keys() {
        assert!(
            parser.modules.iter().any(|module| module.file == *file),
            "{} is in no crate",
            file.display()
        );
    }
    parser.modules
}

fn is_crate_root(file: &Path) -> bool {
    let parts: Vec<&str> = file.iter().map(|part| part.to_str().unwrap()).collect();
    matches!(
        parts[..],
        ["src", "lib.rs" | "main.rs"]
            | ["tests" | "benches", _]
            | ["tests" | "benches", _, "main.rs"]
    )
}

struct Parser<'a> {
    sources: &'a Sources,
    modules: Vec<Module>,
    current: ModuleId,
    /// The variables bound so far in the current function, which hide items of the same name.
    locals: BTreeSet<String>,
}

impl Parser<'_> {
    fn module(&mut self) -> &mut Module {
        &mut self.modules[self.current]
    }

    fn read_file(&mut self) {
        let file = &self.modules[self.current].file;
        let text = self
            .sources
            .get(file)
            .unwrap_or_else(|| panic!("{} is missing", file.display()));
        let syntax =
            syn::parse_file(text).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.visit_file(&syntax);
    }

    fn bind(&mut self, name: &syn::Ident, binding: Binding) {
        self.module()
            .names
            .entry(name.to_string())
            .or_default()
            .push(binding);
    }

    fn mention(&mut self, path: Segments) {
        let is_local = matches!(&path[..], [name] if self.locals.contains(name));
        if !is_local {
            self.module().mentions.insert(path);
        }
    }

    fn read_use(&mut self, tree: &UseTree, mut path: Segments, is_reexport: bool) {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.read_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.read_use(tree, path.clone(), is_reexport));
            }
            UseTree::Glob(_) => return self.module().globs.push(path),
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        if original != "self" {
            path.push(original.to_string());
        }
        let name = if name == "self" {
            path.last().unwrap().clone()
        } else {
            name.to_string()
        };
        self.module()
            .names
            .entry(name)
            .or_default()
            .push(Binding::Import(path.clone()));
        if !is_reexport {
            self.module().mentions.insert(path);
        }
    }

    /// Finds the paths in a macro's input of unknown grammar. A lone lower-case word counts only if it is called.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is_mark = |at: usize, mark| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
        let mut at = 0;
        while at < tokens.len() {
            match &tokens[at] {
                TokenTree::Group(group) => self.read_tokens(group.stream()),
                TokenTree::Ident(first) => {
                    let is_member = at >= 2 && is_mark(at - 1, '.') && !is_mark(at - 2, '.');
                    let mut path = vec![first.to_string()];
                    while is_mark(at + 1, ':')
                        && is_mark(at + 2, ':')
                        && let Some(TokenTree::Ident(next)) = tokens.get(at + 3)
                    {
                        path.push(next.to_string());
                        at += 3;
                    }
                    let is_called = matches!(
                        tokens.get(at + 1),
                        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis
                    );
                    if !is_member
                        && (is_called || path.len() > 1 || path[0].starts_with(char::is_uppercase))
                    {
                        self.mention(path);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// The file that the line `mod name;` of the current module names.
    fn file_of(&self, item: &syn::ItemMod) -> PathBuf {
        let parent = &self.modules[self.current];
        if let Some(attribute) = item
            .attrs
            .iter()
            .find(|attribute| attribute.path().is_ident("path"))
            && let Expr::Lit(value) = &attribute.meta.require_name_value().unwrap().value
            && let syn::Lit::Str(relative) = &value.lit
        {
            let mut file = parent.file.parent().unwrap().to_owned();
            for part in relative.value().split('/') {
                match part {
                    ".." => drop(file.pop()),
                    _ => file.push(part),
                }
            }
            return file;
        }
        let flat = parent.folder.join(format!("{}.rs", item.ident));
        if self.sources.contains_key(&flat) {
            flat
        } else {
            flat.with_extension("").join("mod.rs")
        }
    }
}

/// Those `cfg` conditions among `attributes` that are about the target, as text.
fn platform_of(attributes: &[Attribute]) -> String {
    let conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    conditions
        .map(|attribute| attribute.meta.require_list().unwrap().tokens.to_string())
        .filter(|condition| {
            ["target_", "unix", "windows"]
                .iter()
                .any(|word| condition.contains(word))
        })
        .collect()
}

fn segments(path: &syn::Path) -> Segments {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect()
}

impl<'ast> Visit<'ast> for Parser<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        let defined = match item {
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            _ => None,
        };
        if let Some(name) = defined {
            self.bind(name, Binding::Definition);
        }
        let outer_locals = std::mem::take(&mut self.locals);
        visit::visit_item(self, item);
        self.locals = outer_locals;
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let parent = self.current;
        let file = if item.content.is_some() {
            self.modules[parent].file.clone()
        } else {
            self.file_of(item)
        };
        let folder = match item.content {
            None if file.ends_with("mod.rs") => file.parent().unwrap().to_owned(),
            _ => self.modules[parent].folder.join(item.ident.to_string()),
        };
        let platform = self.modules[parent].platform.clone() + &platform_of(&item.attrs);
        let child = self.modules.len();
        self.modules.push(Module {
            file,
            parent: Some(parent),
            platform,
            folder,
            ..Module::default()
        });
        self.bind(&item.ident, Binding::Module(child));
        self.current = child;
        match &item.content {
            Some((_, items)) => items.iter().for_each(|item| self.visit_item(item)),
            None => self.read_file(),
        }
        self.current = parent;
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.read_use(
            &item.tree,
            Vec::new(),
            !matches!(item.vis, Visibility::Inherited),
        );
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        let mut self_type = &*item.self_ty;
        while let syn::Type::Reference(reference) = self_type {
            self_type = &reference.elem;
        }
        if let syn::Type::Path(named) = self_type {
            let platform = self.module().platform.clone() + &platform_of(&item.attrs);
            self.module().methods.push(Methods {
                of_type: segments(&named.path),
                platform,
            });
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_signature(&mut self, signature: &'ast syn::Signature) {
        self.locals.clear();
        visit::visit_signature(self, signature);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        // In `let board = board();` the call comes before the variable.
        if let Some(init) = &local.init {
            self.visit_local_init(init);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat_ident(&mut self, pattern: &'ast syn::PatIdent) {
        let name = pattern.ident.to_string();
        if name.starts_with(char::is_uppercase) {
            self.mention(vec![name]);
        } else {
            self.locals.insert(name);
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.mention(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            Ok(arguments) => arguments
                .iter()
                .for_each(|argument| self.visit_expr(argument)),
            Err(_) => self.read_tokens(call.tokens.clone()),
        }
    }

    /// Attributes such as clap's and serde's name items too.
    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        if let syn::Meta::List(list) = &attribute.meta {
            self.read_tokens(list.tokens.clone());
        }
    }
}
