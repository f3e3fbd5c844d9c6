//! The rules of the layout, checked on the source of src/, tests/ and benches/, test code included.

mod fixtures;
mod rules;
mod source;

use std::{fs, path::Path};

use source::{Module, Sources};

fn collect(package: &Path, folder: &Path, sources: &mut Sources) {
    for entry in fs::read_dir(package.join(folder)).unwrap() {
        let path = folder.join(entry.unwrap().file_name());
        if package.join(&path).is_dir() {
            collect(package, &path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(package.join(&path)).unwrap();
            sources.insert(path, text);
        }
    }
}

fn this_package() -> Vec<Module> {
    let mut sources = Sources::new();
    for folder in ["src", "tests", "benches"] {
        collect(
            Path::new(env!("CARGO_MANIFEST_DIR")),
            Path::new(folder),
            &mut sources,
        );
    }
    source::parse(&sources)
}

#[test]
fn no_two_files_import_each_other() {
    let pairs = rules::mutual_imports(&this_package());
    assert!(
        pairs.is_empty(),
        "move what both need into a file of its own:\n{}",
        pairs.join("\n")
    );
}

#[test]
fn no_type_has_methods_in_two_files() {
    let types = rules::scattered_methods(&this_package());
    assert!(
        types.is_empty(),
        "gather the methods of each type in one file:\n{}",
        types.join("\n")
    );
}
