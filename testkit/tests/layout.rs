//! No crate has a cycle of imports among the modules of one folder.

use std::collections::HashMap;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use syn::visit::{self, Visit};
use tlafuzz_testkit::root;

/// The names from a crate's root down to a module or an item.
type ItemPath = Vec<String>;

/// What the modules of one crate refer to, outside their tests.
#[derive(Default)]
struct Imports {
    /// The module that is being read.
    current: ItemPath,
    modules: Vec<ItemPath>,
    /// Each module, with a path that it names.
    references: Vec<(ItemPath, ItemPath)>,
    /// What each name that a `use` brings into a module stands for.
    aliases: HashMap<ItemPath, ItemPath>,
}

impl Imports {
    fn read(&mut self, module: ItemPath, text: &str) {
        self.modules.push(module.clone());
        self.current = module;
        self.visit_file(&syn::parse_file(text).unwrap());
    }

    fn refer_to(&mut self, names: &[String]) -> ItemPath {
        let mut path = self.current.clone();
        for name in names {
            match name.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(name.clone()),
            }
        }
        self.references.push((self.current.clone(), path.clone()));
        path
    }

    fn read_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let longer = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.read_use(&longer(&path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.read_use(prefix, tree)),
            syn::UseTree::Glob(_) => drop(self.refer_to(prefix)),
            syn::UseTree::Name(syn::UseName { ident: name @ ident })
            | syn::UseTree::Rename(syn::UseRename { ident, rename: name, .. }) => {
                let target = self.refer_to(&longer(ident));
                self.aliases.insert([&self.current[..], &[name.to_string()]].concat(), target);
            }
        }
    }

    /// The module that defines what a path names, behind any re-exports.
    fn home(&self, path: &[String]) -> ItemPath {
        let depth = (0..=path.len()).rev().find(|depth| self.modules.iter().any(|module| *module == path[..*depth]));
        let depth = depth.unwrap_or_default();
        match path.get(..=depth).and_then(|name| self.aliases.get(name).filter(|target| !target.starts_with(name))) {
            Some(target) => self.home(&[target, &path[depth + 1..]].concat()),
            None => path[..depth].to_vec(),
        }
    }

    /// Each set of sibling modules that import each other. What a module's children import counts as its own.
    fn cycles(&self) -> Vec<String> {
        let between_siblings = |(from, path): &(ItemPath, ItemPath)| {
            let to = self.home(path);
            let fork = from.iter().zip(&to).position(|(left, right)| left != right)?;
            Some((from[..=fork].join("::"), to[..=fork].join("::")))
        };
        let edges: Vec<_> = self.references.iter().filter_map(between_siblings).collect();
        let graph: DiGraphMap<&str, ()> = edges.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect();
        let describe = |cycle: Vec<&str>| {
            let inside = graph.all_edges().filter(|(from, to, ())| cycle.contains(from) && cycle.contains(to));
            inside.map(|(from, to, ())| format!("{from} -> {to}")).collect::<Vec<_>>().join(", ")
        };
        tarjan_scc(&graph).into_iter().filter(|cycle| cycle.len() > 1).map(describe).collect()
    }
}

impl Visit<'_> for Imports {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.read_use(&[], &item.tree);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.refer_to(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        visit::visit_path(self, path);
    }
}

fn imports_in(source: &Path) -> Imports {
    let mut imports = Imports::default();
    for file in walkdir::WalkDir::new(source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let stem = file.strip_prefix(source).unwrap().with_extension("");
        let mut module: ItemPath = stem.iter().map(|name| name.to_str().unwrap().to_owned()).collect();
        if file.extension() == Some("rs".as_ref()) && !stem.ends_with("tests") {
            module.pop_if(|name| ["mod", "lib", "main"].contains(&name.as_str()));
            imports.read(module, &std::fs::read_to_string(file).unwrap());
        }
    }
    imports
}

#[test]
fn no_modules_import_each_other() {
    let crates = ["tla", "interpreter", "core", "oracles", "triage", "campaign", "cli"];
    let cycles_in =
        |name| imports_in(&root().join(name).join("src")).cycles().into_iter().map(move |cycle| (name, cycle));
    let cycles: Vec<_> = crates.into_iter().flat_map(cycles_in).collect();
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn a_cycle_is_seen_through_a_re_export_and_a_child() {
    let mut imports = Imports::default();
    imports.read(vec![], "mod a; mod b; pub use a::A;");
    imports.read(vec!["a".into()], "mod inner; pub struct A;");
    imports.read(vec!["b".into()], "use crate::A; pub fn f(_: A) {}");
    assert!(imports.cycles().is_empty());
    imports.read(vec!["a".into(), "inner".into()], "fn g() { crate::b::f(super::A) }");
    assert_eq!(imports.cycles(), ["b -> a, a -> b"]);
}
