//! Small crates that show what each rule catches and what it allows.

use crate::{
    rules::{mutual_imports, scattered_methods},
    source::{self, Module},
};

fn parsed(lib: &str, a: &str, b: &str) -> Vec<Module> {
    let files = [("src/lib.rs", lib), ("src/a.rs", a), ("src/b/mod.rs", b)];
    source::parse(
        &files
            .into_iter()
            .map(|(path, text)| (path.into(), text.to_owned()))
            .collect(),
    )
}

const REEXPORTS: &str = "mod a; mod b; pub use a::{A as Renamed, make}; pub use b::*;";
const USES_B: &str = "use crate::B; pub struct A(B); pub fn make() {}";

#[test]
fn an_import_is_seen_however_it_is_written() {
    for code in [
        "use crate::a::A;",
        "use crate::Renamed;",
        "use super::a::{self}; fn f(_: a::A) {}",
        "use super::*; fn f(_: Vec<Renamed>) {}",
        "pub use crate::a::A; fn f(_: A) {}",
        "fn f() { super::a::A::new(); }",
        "fn f() { use crate::a::*; let make = make(); }",
        "fn f() { assert!(crate::make()); }",
        "use crate::*; odd! { x in make() => }",
        "use crate::*; struct S { #[arg(value_parser = make())] field: u8 }",
        "#[cfg(test)] mod tests { use super::super::make; }",
    ] {
        let found = mutual_imports(&parsed(REEXPORTS, USES_B, &format!("pub struct B; {code}")));
        assert!(
            matches!(&found[..], [line] if line.starts_with("src/a.rs (uses B) <-> src/b/mod.rs")),
            "{code}"
        );
    }
}

#[test]
fn reexports_unused_globs_and_namesakes_are_no_imports() {
    for code in [
        "pub use crate::a::A;",
        "use crate::*;",
        "use crate::*; fn f(make: u8) -> u8 { make }",
        "use crate::*; fn make() {} fn f() { make() }",
        "use crate::*; use other::make; fn f() { make() }",
        "use crate::*; odd! { x in thing.make() => }",
    ] {
        let found = mutual_imports(&parsed(REEXPORTS, USES_B, &format!("pub struct B; {code}")));
        assert!(found.is_empty(), "{code}: {found:?}");
    }
}

#[test]
fn a_parent_may_not_use_a_child_that_uses_it() {
    let child = "pub struct A(super::Top);";
    let lib = "mod a; mod b; pub use a::A; pub struct Top;";
    assert!(mutual_imports(&parsed(lib, child, "")).is_empty());
    let found = mutual_imports(&parsed(&format!("{lib} fn f(_: A) {{}}"), child, ""));
    assert_eq!(found, ["src/a.rs (uses Top) <-> src/lib.rs (uses A)"]);
}

#[test]
fn methods_in_a_second_file_are_found() {
    for code in [
        "impl crate::Renamed {}",
        "use crate::a::*; impl Clone for A {}",
        "impl Neg for &super::a::A {}",
    ] {
        let found = scattered_methods(&parsed(REEXPORTS, "pub struct A; impl A {}", code));
        assert_eq!(found, ["A: src/a.rs, src/b/mod.rs"], "{code}");
    }
    assert!(
        scattered_methods(&parsed(
            REEXPORTS,
            "pub struct A; impl A {}",
            "struct A; impl A {}"
        ))
        .is_empty()
    );
}

#[test]
fn each_platform_may_have_one_file_of_methods() {
    for (a, b, is_allowed) in [
        ("unix", "windows", true),
        ("unix", "unix", false),
        ("all()", "test", false),
    ] {
        let lib = format!("#[cfg({a})] mod a; #[cfg({b})] mod b; struct T;");
        let found = scattered_methods(&parsed(&lib, "impl crate::T {}", "impl crate::T {}"));
        assert_eq!(found.is_empty(), is_allowed, "{a} and {b}");
    }
}
