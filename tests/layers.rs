//! Each layer of src/ imports only from the layers before it, so no two form a cycle.

use std::{
    fs,
    path::{Path, PathBuf},
};

use syn::visit::{self, Visit};

/// A module belongs to the longest of these that its path starts with.
const LAYERS: &str = "util game nn engine::table_files engine::eval engine::endgame engine::solver \
    engine::search engine vision track desktop config player record review bot::timing \
    bot::pause_control bot::options bot::event bot::observe bot::safety bot::follow bot::session \
    bot::manual_play bot::act bot::coach bot lab::arena lab::tuning lab::training lab app tui cli";

/// The position and the name of a module's layer.
fn layer_of(path: &[String]) -> (usize, &'static str) {
    let path = format!("{}::", path.join("::"));
    let layers = LAYERS.split_whitespace().enumerate();
    let holders = layers.filter(|(_, layer)| path.starts_with(&format!("{layer}::")));
    let layer = holders.max_by_key(|(_, layer)| layer.len());
    layer.unwrap_or_else(|| panic!("add the layer of {path} to LAYERS"))
}

/// Collects the paths that a file names, except in its tests, which may import from any layer.
#[derive(Default)]
struct Paths {
    use_prefix: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Visit<'_> for Paths {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_use_path(&mut self, path: &syn::UsePath) {
        self.use_prefix.push(path.ident.to_string());
        visit::visit_use_path(self, path);
        self.use_prefix.pop();
    }

    fn visit_use_tree(&mut self, tree: &syn::UseTree) {
        let leaf = match tree {
            syn::UseTree::Name(name) => name.ident.to_string(),
            syn::UseTree::Rename(rename) => rename.ident.to_string(),
            syn::UseTree::Glob(_) => "*".to_owned(),
            _ => return visit::visit_use_tree(self, tree),
        };
        self.found
            .push([self.use_prefix.clone(), vec![leaf]].concat());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string());
        self.found.push(names.collect());
        visit::visit_path(self, path);
    }

    // `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// The forbidden imports in the `source` of `module`.
fn faults(module: &[String], source: &str) -> Vec<String> {
    let mut paths = Paths::default();
    paths.visit_file(&syn::parse_file(source).unwrap());
    let own_layer = layer_of(module);
    let is_forbidden = |path: &&Vec<String>| match path[0].as_str() {
        "clap" | "clap_complete" => own_layer.1 != "cli",
        "crate" => layer_of(&path[1..]) > own_layer,
        "super" => {
            let levels = path.iter().take_while(|name| *name == "super").count();
            layer_of(&[&module[..module.len() - levels], &path[levels..]].concat()) > own_layer
        }
        _ => false,
    };
    let describe =
        |path: &Vec<String>| format!("{} imports {}", module.join("::"), path.join("::"));
    paths
        .found
        .iter()
        .filter(is_forbidden)
        .map(describe)
        .collect()
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries
            .flat_map(|entry| files_under(entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn no_module_imports_from_a_later_layer_and_only_cli_imports_clap() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in files_under(src.clone()) {
        let stem = file.strip_prefix(&src).unwrap().with_extension("");
        let names = stem.iter().map(|name| name.to_str().unwrap().to_owned());
        let module: Vec<String> = names.filter(|name| name != "mod").collect();
        let is_test = module
            .iter()
            .any(|name| name.ends_with("tests") || name == "testing");
        if !is_test && module != ["lib"] && module != ["main"] {
            found.extend(faults(&module, &fs::read_to_string(file).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_to_write_a_forbidden_import_is_found() {
    let module = ["bot", "observe", "settle"].map(str::to_owned);
    for source in [
        "use crate::{game::Board, cli::run};",
        "use crate::tui as view;",
        "use super::super::safety::*;",
        "fn f() { crate::bot::play() }",
        "use clap::ValueEnum;",
    ] {
        assert_eq!(faults(&module, source).len(), 1, "{source}");
    }
    let allowed = "use crate::bot::timing; use super::page; mod tests { use crate::cli; }";
    assert_eq!(faults(&module, allowed), [""; 0]);
}
