//! Reads SANY's XML, in which each declaration is an entry of a table and each use refers to one.

use std::collections::HashMap;

use itertools::Itertools;
use roxmltree::{Document, Node};
use tlafuzz_tla::syntax::{AT, Op};

use super::outline::{ASSUMPTION, BOUND, DEFINITION, LABEL, LET, Outline, SUBSTITUTION};

/// An element of the export.
pub(super) type Element<'x> = Node<'x, 'x>;

pub(super) fn elements(parent: Element<'_>) -> impl DoubleEndedIterator<Item = Element<'_>> {
    parent.children().filter(Node::is_element)
}

pub(super) fn child<'x>(parent: Element<'x>, tag: &str) -> Option<Element<'x>> {
    elements(parent).find(|child| child.has_tag_name(tag))
}

/// The elements inside a child. There are none if the child is missing.
pub(super) fn inside<'x>(parent: Element<'x>, tag: &str) -> impl Iterator<Item = Element<'x>> + use<'x> {
    child(parent, tag).into_iter().flat_map(elements)
}

pub(super) fn text<'x>(parent: Element<'x>, tag: &str) -> &'x str {
    child(parent, tag).and_then(|child| child.text()).unwrap_or_default()
}

pub(super) struct Exported<'x> {
    /// The declarations, by their ids.
    entries: HashMap<&'x str, Element<'x>>,
}

impl<'x> Exported<'x> {
    pub(super) fn new(document: &'x Document<'x>) -> Exported<'x> {
        let entries = inside(document.root_element(), "context");
        Exported {
            entries: entries.filter_map(|entry| Some((text(entry, "UID"), elements(entry).next_back()?))).collect(),
        }
    }

    /// The declaration to which an element refers.
    pub(super) fn target(&self, reference: Element<'x>) -> Option<Element<'x>> {
        self.entries.get(text(reference, "UID")).copied()
    }

    fn name(&self, reference: Element<'x>) -> &'x str {
        self.target(reference).map_or("?", |target| text(target, "uniquename"))
    }

    /// The operator of an application.
    pub(super) fn operator(&self, application: Element<'x>) -> Option<Element<'x>> {
        self.target(inside(application, "operator").next()?)
    }

    /// The definitions that a module or a `LET` lists, without those such as `I!Op` that a named instance brings.
    pub(super) fn definitions(&self, owner: Element<'x>) -> impl Iterator<Item = Element<'x>> {
        let is_member = |name: &str| name.contains('!') && name != "!!";
        let listed = elements(owner).chain(inside(owner, "opDefs"));
        let defs = listed.filter(|unit| unit.has_tag_name("UserDefinedOpKindRef")).filter_map(|unit| self.target(unit));
        defs.filter(move |def| !is_member(text(*def, "uniquename")))
    }

    pub(super) fn module(&self, name: &str) -> Option<Element<'x>> {
        let is_it = |entry: &Element<'x>| entry.has_tag_name("ModuleNode") && text(*entry, "uniquename") == name;
        self.entries.values().copied().find(is_it)
    }

    /// The assumptions that a module lists, and the substitutions of its instances.
    pub(super) fn assumptions_and_substitutions(&self, module: Element<'x>) -> Vec<Element<'x>> {
        let of_unit = |unit: Element<'x>| match unit.tag_name().name() {
            "AssumeNodeRef" => Vec::from_iter(self.target(unit)),
            "InstanceNode" => inside(unit, "substs").collect(),
            _ => Vec::new(),
        };
        elements(module).flat_map(of_unit).collect()
    }

    pub(super) fn outline(&self, node: Element<'x>) -> Outline {
        let body = || inside(node, "body").map(|body| self.outline(body));
        match node.tag_name().name() {
            "UserDefinedOpKind" => {
                let params = inside(node, "params").filter_map(|param| elements(param).next());
                let head = Outline::new(text(node, "uniquename"), params.map(|param| Outline::leaf(self.name(param))));
                Outline::new(DEFINITION, [head].into_iter().chain(body()))
            }
            "AssumeNode" => Outline::new(ASSUMPTION, body()),
            "Subst" => {
                let part = |(index, part)| if index == 0 { Outline::leaf(self.name(part)) } else { self.outline(part) };
                Outline::new(SUBSTITUTION, elements(node).enumerate().map(part))
            }
            "OpApplNode" => self.application(node),
            "NumeralNode" => Outline::leaf(text(node, "IntValue")),
            // The releases write the `OTHER` of a `CASE` straight into its node.
            "StringNode" if child(node, "StringValue").is_none() => Outline::string(node.text().unwrap_or_default()),
            "StringNode" => Outline::string(text(node, "StringValue")),
            "AtNode" => Outline::leaf(AT),
            "LabelNode" => {
                let params = inside(node, "params").map(|param| Outline::leaf(self.name(param)));
                Outline::new(LABEL, [Outline::new(text(node, "uniquename"), params)].into_iter().chain(body()))
            }
            "LetInNode" => {
                let defs = self.definitions(node).sorted_by_key(|def| text(*def, "uniquename"));
                Outline::new(LET, defs.map(|def| self.outline(def)).chain(body()))
            }
            "OpArgNode" => match inside(node, "argument").next().and_then(|passed| self.target(passed)) {
                Some(passed) if text(passed, "uniquename") == "LAMBDA" => self.outline(passed),
                passed => Outline::leaf(passed.map_or("?", |passed| text(passed, "uniquename"))),
            },
            other => Outline::leaf(other),
        }
    }

    fn application(&self, node: Element<'x>) -> Outline {
        let name = self.operator(node).map_or("?", |operator| text(operator, "uniquename"));
        // A recursive function binds its own name first.
        let bounds = inside(node, "boundSymbols").skip(usize::from(name == "$RecursiveFcnSpec"));
        let label = match name {
            "$ConjList" => Op::And.spelling(),
            "$DisjList" => Op::Or.spelling(),
            "$RecursiveFcnSpec" | "$NonRecursiveFcnSpec" => "$FcnConstructor",
            _ => &name.replace("$Unbounded", "$Bounded"),
        };
        let operands = inside(node, "operands").map(|operand| self.outline(operand));
        Outline::new(label, bounds.flat_map(|bound| self.bounds(bound)).chain(operands))
    }

    /// One outline for each name of `x, y \in S`, or one for a tuple.
    fn bounds(&self, bound: Element<'x>) -> Vec<Outline> {
        let is_name = |part: &Element<'x>| part.has_tag_name("FormalParamNodeRef");
        let mut names = elements(bound).filter(is_name).map(|name| Outline::leaf(self.name(name))).collect_vec();
        if child(bound, "tuple").is_some() {
            names = vec![Outline::new("$Tuple", names)];
        }
        let set = elements(bound).find(|part| !is_name(part) && !part.has_tag_name("tuple"));
        let with_set = |name| Outline::new(BOUND, [name].into_iter().chain(set.map(|set| self.outline(set))));
        names.into_iter().map(with_set).collect()
    }
}
