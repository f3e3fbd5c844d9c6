//! Resolves names to the files that define them, and lists what breaks the rules.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use crate::source::{Binding, Module, ModuleId};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Target<'a> {
    Module(ModuleId),
    Item(ModuleId, &'a str),
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The look-ups under way. Globs may lead in a circle.
    pending: Vec<(ModuleId, &'a str)>,
}

impl<'a> Resolver<'a> {
    /// What `path` means in `scope`; nothing if it is another crate's. `Type::member` gives the type.
    fn resolve(&mut self, scope: ModuleId, path: &'a [String]) -> Vec<Target<'a>> {
        let mut targets = vec![Target::Module(scope)];
        for name in path {
            let has_module = targets
                .iter()
                .any(|target| matches!(target, Target::Module(_)));
            if !has_module {
                break;
            }
            let mut next = Vec::new();
            for target in targets {
                if let Target::Module(module) = target {
                    next.extend(self.look_up(module, name));
                }
            }
            targets = next;
        }
        targets
    }

    fn look_up(&mut self, scope: ModuleId, name: &'a str) -> Vec<Target<'a>> {
        let module = &self.modules[scope];
        match (name, module.parent) {
            ("self", _) | ("crate", None) => return vec![Target::Module(scope)],
            ("crate", Some(parent)) => return self.look_up(parent, name),
            ("super", Some(parent)) => return vec![Target::Module(parent)],
            _ => {}
        }
        let is_pending = self.pending.contains(&(scope, name));
        self.pending.push((scope, name));
        let mut targets = Vec::new();
        for binding in module.names.get(name).into_iter().flatten() {
            match binding {
                Binding::Module(child) => targets.push(Target::Module(*child)),
                Binding::Definition => targets.push(Target::Item(scope, name)),
                Binding::Import(_) if is_pending => {}
                Binding::Import(path) => targets.extend(self.resolve(scope, path)),
            }
        }
        if !is_pending && !module.names.contains_key(name) {
            for glob in &module.globs {
                for source in self.resolve(scope, glob) {
                    if let Target::Module(source) = source {
                        targets.extend(self.look_up(source, name));
                    }
                }
            }
        }
        self.pending.pop();
        targets
    }
}

/// The items that `path` names in `scope`, each with the module that defines it.
fn definitions<'a>(
    modules: &'a [Module],
    scope: ModuleId,
    path: &'a [String],
) -> Vec<(ModuleId, &'a str)> {
    let targets = Resolver {
        modules,
        pending: Vec::new(),
    }
    .resolve(scope, path);
    let as_item = |target| match target {
        Target::Item(module, name) => Some((module, name)),
        Target::Module(_) => None,
    };
    targets.into_iter().filter_map(as_item).collect()
}

fn shown(file: &Path) -> String {
    file.to_string_lossy().replace('\\', "/")
}

fn listed<T: ToString>(items: &BTreeSet<T>) -> String {
    items
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// One line for each pair of files of which each uses an item that the other defines.
pub fn mutual_imports(modules: &[Module]) -> Vec<String> {
    let mut imports: BTreeMap<(String, String), BTreeSet<&str>> = BTreeMap::new();
    for (scope, module) in modules.iter().enumerate() {
        for path in module.mentions.iter() {
            for (home, name) in definitions(modules, scope, path) {
                imports
                    .entry((shown(&module.file), shown(&modules[home].file)))
                    .or_default()
                    .insert(name);
            }
        }
    }
    let mut lines = Vec::new();
    for ((user, home), used) in imports.iter().filter(|((user, home), _)| user < home) {
        if let Some(used_back) = imports.get(&(home.clone(), user.clone())) {
            lines.push(format!(
                "{user} (uses {}) <-> {home} (uses {})",
                listed(used),
                listed(used_back)
            ));
        }
    }
    lines
}

/// One line for each type that has `impl` blocks in several files. Each platform may have a file of its own.
pub fn scattered_methods(modules: &[Module]) -> Vec<String> {
    let mut files: BTreeMap<(ModuleId, &str, &str), BTreeSet<String>> = BTreeMap::new();
    for (scope, module) in modules.iter().enumerate() {
        for methods in &module.methods {
            for (home, name) in definitions(modules, scope, &methods.of_type) {
                files
                    .entry((home, name, &methods.platform))
                    .or_default()
                    .insert(shown(&module.file));
            }
        }
    }
    let scattered = files.iter().filter(|(_, files)| files.len() > 1);
    scattered
        .map(|((_, name, _), files)| format!("{name}: {}", listed(files)))
        .collect()
}
