//! Reads a module's declarations and definitions from its parse tree.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::grouping::Grouping;
use super::nesting::{MAX_NESTING, too_deep};
use super::scope::{Exports, Symbol, unsupported};
use super::text::Source;
use super::tree::parts;
use super::{ASSUMPTION, Loader, Read, ReadError, library, tree};
use crate::syntax::{
    AT, Binder, Declaration, Def, Expr, Fresh, Instance, Kind, Module, Name, Op, Origin, Param, Standard, Type, Unit,
};

/// The most nodes in a module. `x, y \in S` reads `S` twice, so a short text can stand for a vast tree.
const MAX_NODES: usize = 1_000_000;

pub(super) struct Reader<'r, 'f> {
    loader: &'r mut Loader<'f>,
    pub(super) source: &'r Source,
    index: u32,
    /// All that the module can see so far.
    pub(super) visible: Exports,
    /// Names that are bound inside the current definition, innermost last.
    pub(super) locals: Vec<(Name, Symbol)>,
    nested: Vec<(Name, Rc<Exports>)>,
    /// The latest definition in a `LET` under each name.
    local_definitions: FxHashMap<Name, Rc<Def>>,
    /// Names for the copies that references make.
    pub(super) fresh: Option<Fresh>,
    pub(super) depth: usize,
    nodes: usize,
}

pub(super) fn read(loader: &mut Loader<'_>, source: &Source, index: u32) -> Read<(Module, Rc<Exports>)> {
    let tree = tree::parse(source)?;
    let (visible, locals, nested) = (Exports::default(), Vec::new(), Vec::new());
    let (local_definitions, fresh) = Default::default();
    let mut reader =
        Reader { loader, source, index, visible, locals, nested, local_definitions, fresh, depth: 0, nodes: 0 };
    match parts(tree.root_node()).into_iter().find(|part| part.kind() == "module") {
        Some(module) => reader.module(module),
        None => Err(reader.invalid(tree.root_node(), "this is not a module")),
    }
}

impl<'r> Reader<'r, '_> {
    pub(super) fn text(&self, node: Node<'_>) -> &'r str {
        &self.source.code[node.byte_range()]
    }

    pub(super) fn place(&self, node: Node<'_>) -> String {
        self.source.place(node.start_position().row)
    }

    pub(super) fn origin(&self, node: Node<'_>) -> Origin {
        let line = (self.source.first_line + node.start_position().row) as u32;
        Origin { module: self.index, line, start: node.start_byte() as u32, end: node.end_byte() as u32 }
    }

    pub(super) fn invalid(&self, node: Node<'_>, what: impl std::fmt::Display) -> ReadError {
        ReadError::Invalid(format!("{}: {what}", self.place(node)))
    }

    pub(super) fn unsupported(&self, node: Node<'_>, what: &str) -> ReadError {
        unsupported(&self.place(node), what)
    }

    /// Reads one level further down. Names bound there go out of scope afterwards.
    pub(super) fn within<T>(&mut self, node: Node<'_>, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.count_terms(node, 1)?;
        if self.depth >= MAX_NESTING {
            return Err(too_deep(self.place(node)));
        }
        let bound = self.locals.len();
        self.depth += 1;
        let result = stacker::maybe_grow(1 << 17, 1 << 21, || read(self));
        self.depth -= 1;
        self.locals.truncate(bound);
        result
    }

    pub(super) fn count_terms(&mut self, node: Node<'_>, count: usize) -> Read<()> {
        self.nodes += count;
        match self.nodes > MAX_NODES {
            true => Err(self.invalid(node, format!("a module may have at most {MAX_NODES} terms"))),
            false => Ok(()),
        }
    }

    pub(super) fn grouping(&mut self) -> &mut Grouping {
        &mut self.loader.grouping
    }

    /// The definition that a name stands for, unless an instance has brought it in.
    pub(super) fn definition(&self, name: &Name) -> Option<Rc<Def>> {
        match self.locals.iter().rfind(|(local, _)| local == name) {
            Some((_, Symbol::Defined(_))) => self.local_definitions.get(name).cloned(),
            Some(_) => None,
            None => self.visible.definitions.get(name).cloned(),
        }
    }

    /// Keeps the last of the units of a `LET`, for references to its parts.
    pub(super) fn note_local_definition(&mut self, units: &[Unit]) {
        self.local_definitions.extend(self.referable(units));
    }

    /// The last unit, if it is a definition whose parts may be referred to. A checker may override those of a library.
    fn referable(&self, units: &[Unit]) -> Option<(Name, Rc<Def>)> {
        match units.last() {
            Some(Unit::Def(def)) if self.index != Origin::LIBRARY => Some((def.name.clone(), def.clone().into())),
            _ => None,
        }
    }

    pub(super) fn is_hole(&self, name: &Name) -> bool {
        self.loader.has_holes && name != AT && self.find(name).is_none()
    }

    pub(super) fn bind(&mut self, name: &Name, arity: usize) {
        self.locals.push((name.clone(), Symbol::Defined(vec![0; arity])));
    }

    fn module(&mut self, node: Node<'_>) -> Read<(Module, Rc<Exports>)> {
        let parts = parts(node);
        let mut module = Module::new(self.text(parts[0]), Vec::new());
        let mut exports = Exports::default();
        for parent in parts.iter().filter(|part| part.kind() == "extends").flat_map(|part| tree::parts(*part)) {
            let (inherited, names) = self.module_named(parent)?;
            exports.include(&inherited, true);
            module.extends = module.extends.into_iter().chain(names).unique().collect();
        }
        exports.aliases.collect(self.source.comments.iter().sorted().map(|(_, text)| text));
        self.visible.include(&exports, true);
        for part in &parts[1..] {
            let is_local = part.kind() == "local_definition";
            let given = self.unit(if is_local { tree::parts(*part)[0] } else { *part }, *part, &mut module.units)?;
            self.visible.symbols.extend(given.symbols.clone());
            self.visible.include(&given, true);
            if !is_local {
                exports.symbols.extend(given.symbols.clone());
                exports.include(&given, true);
            }
        }
        Ok((module, Rc::new(exports)))
    }

    /// Adds what a node stands for to `units`, and returns what it brings into scope. `whole` includes a `LOCAL`.
    fn unit(&mut self, node: Node<'_>, whole: Node<'_>, units: &mut Vec<Unit>) -> Read<Exports> {
        let (mut given, is_local) = (Exports::default(), whole.id() != node.id());
        match node.kind() {
            "variable_declaration" | "constant_declaration" => {
                let is_variable = node.kind() == "variable_declaration";
                for part in parts(node) {
                    let declared = Declaration { param: self.param(part), annotation: self.annotation(part) };
                    let symbol = Symbol::Declared { arity: declared.param.arity, is_variable };
                    given.symbols.insert(declared.param.name.clone(), symbol);
                    units.push(if is_variable { Unit::Variable(declared) } else { Unit::Constant(declared) });
                }
            }
            "operator_definition"
                if self.index == Origin::LIBRARY
                    && library::is_placeholder(&self.source.name, &self.defined_name(node)) =>
            {
                let cause = self.unsupported(node, "an operator whose definition is a placeholder");
                given.symbols.insert(self.defined_name(node), Symbol::LeftOut(cause));
            }
            "recursive_declaration" | "operator_definition" | "function_definition" | "module_definition" => {
                match self.definitions(node, whole, units) {
                    Ok(symbols) => {
                        given.symbols.extend(symbols);
                        given.definitions.extend(self.referable(units));
                    }
                    Err(cause @ ReadError::Unsupported(_)) if self.find(&self.defined_name(node)).is_none() => {
                        given.symbols.insert(self.defined_name(node), Symbol::LeftOut(cause));
                    }
                    Err(cause) => return Err(cause),
                }
            }
            "instance" => {
                let (instances, inside) = self.instance(node)?;
                units.extend(instances.into_iter().map(|instance| Unit::Instance(Instance { is_local, ..instance })));
                given.include(&inside, false);
            }
            "assumption" => {
                let Some(mut assumption) = self.assumption(node, &mut given)? else { return Ok(given) };
                if let Some(name) = node.child_by_field_name("name").map(|name| Name::from(self.text(name))) {
                    given.symbols.insert(name.clone(), Symbol::Defined(Vec::new()));
                    let reference = Expr { origin: assumption.origin, ..Expr::name(name.clone()) };
                    units.push(Unit::Def(Def::new(name, std::mem::replace(&mut assumption, reference))));
                    given.definitions.extend(self.referable(units));
                }
                // No checker tests an axiom.
                units.extend((!self.text(node).starts_with("AXIOM")).then_some(Unit::Assume(assumption)));
            }
            "theorem" if let Some(name) = node.child_by_field_name("name") => {
                let name = Name::from(self.text(name));
                let statement = node.child_by_field_name("statement").filter(|part| part.kind() != "assume_prove");
                // Whatever cannot be read in a theorem matters only if the model uses that.
                match statement
                    .ok_or_else(|| self.unsupported(node, "an ASSUME and PROVE used as a definition"))
                    .and_then(|part| self.expr(part))
                {
                    Ok(body) => {
                        self.loader.theorems.push(name.clone());
                        given.symbols.insert(name.clone(), Symbol::Defined(Vec::new()));
                        units.push(Unit::Def(Def::new(name, body)));
                        given.definitions.extend(self.referable(units));
                    }
                    Err(cause) => _ = given.symbols.insert(name, Symbol::LeftOut(cause)),
                }
            }
            "module" => {
                let outside = self.visible.clone();
                let (module, exports) = self.within(node, |reader| reader.module(node))?;
                self.visible = outside;
                self.nested.push((module.name.clone(), exports));
                units.push(Unit::Module(module));
            }
            _ => {}
        }
        Ok(given)
    }

    /// Reads an assumption. One that is outside the language, or asks TLC about itself, is left out: it changes no
    /// state, so the rest can still be judged.
    fn assumption(&mut self, node: Node<'_>, given: &mut Exports) -> Read<Option<Expr>> {
        let is_about_tlc = |term: &Expr| matches!(term.operator(), Some(Op::TlcGet | Op::TlcSet));
        let cause = match self.expr(*parts(node).last().expect("an assumption has a formula")) {
            Ok(formula) if formula.any(&is_about_tlc) => self.unsupported(node, "TLCGet or TLCSet"),
            Err(cause @ ReadError::Unsupported(_)) => cause,
            read => return read.map(Some),
        };
        if self.index == Origin::LIBRARY {
            return Err(cause);
        }
        self.loader.notes.leave_out(ASSUMPTION.into(), Some(&cause.to_string()));
        let name = node.child_by_field_name("name").map(|name| self.name(name));
        given.symbols.extend(name.map(|name| (name, Symbol::LeftOut(cause))));
        Ok(None)
    }

    fn defined_name(&self, definition: Node<'_>) -> Name {
        definition.child_by_field_name("name").map(|name| self.name(name)).unwrap_or_default()
    }

    /// Reads a unit that may also stand in a `LET`. Adds it to `units`, and returns the names that it defines.
    pub(super) fn definitions(
        &mut self,
        node: Node<'_>,
        whole: Node<'_>,
        units: &mut Vec<Unit>,
    ) -> Read<Vec<(Name, Symbol)>> {
        if node.kind() == "recursive_declaration" {
            let declared = parts(node).into_iter().map(|part| self.param(part)).collect_vec();
            units.extend(declared.iter().cloned().map(Unit::Recursive));
            return Ok(declared.into_iter().map(|param| (param.name, Symbol::Defined(vec![0; param.arity]))).collect());
        }
        let (name, is_local, parts) = (self.defined_name(node), whole.id() != node.id(), parts(node));
        let (body, is_function) = (parts[parts.len() - 1], node.kind() == "function_definition");
        let params = node.children_by_field_name("parameter", &mut node.walk()).filter(Node::is_named).collect_vec();
        let params = params.into_iter().map(|param| self.param(param)).collect_vec();
        let (arity, annotation) = (params.len(), self.annotation(whole).or_else(|| self.annotation(node)));
        self.within(node, |reader| {
            params.iter().for_each(|param| reader.bind(&param.name, param.arity));
            if node.kind() == "module_definition" {
                let (mut instances, inside) = reader.instance(body)?;
                let instance = instances.pop().filter(|instance| instance.module == reader.text(tree::parts(body)[0]));
                let instance = instance.ok_or_else(|| reader.unsupported(node, "a named instance of a library"))?;
                units.push(Unit::Instance(Instance { name: Some(name.clone()), params, is_local, ..instance }));
                return Ok(vec![(name, Symbol::Instance { arity, inside })]);
            }
            let symbol = Symbol::Defined(params.iter().map(|param| param.arity).collect());
            let body = match is_function {
                true => {
                    reader.bind(&name, 0);
                    let kind: Kind = reader.binder(Binder::Function, &parts[1..parts.len() - 1], body)?;
                    Expr { kind, origin: reader.origin(node) }
                }
                false => reader.expr(body)?,
            };
            units.push(Unit::Def(Def { params, is_function, is_local, annotation, ..Def::new(name.clone(), body) }));
            Ok(vec![(name, symbol)])
        })
    }

    /// Reads an `INSTANCE`, and returns it with the module's exports. An unknown library gives one instance for each
    /// standard module that stands in for it.
    fn instance(&mut self, node: Node<'_>) -> Read<(Vec<Instance>, Rc<Exports>)> {
        let parts = parts(node);
        let (inside, modules) = self.module_named(parts[0])?;
        let mut with = Vec::new();
        for substitution in parts[1..].iter().map(|part| tree::parts(*part)) {
            let name = self.name(substitution[0]);
            if !matches!(inside.symbols.get(&name), Some(Symbol::Declared { .. })) {
                return Err(self.invalid(substitution[0], format!("{} declares no {name}", self.text(parts[0]))));
            }
            with.push((name, self.argument(substitution[1])?));
        }
        for (name, _) in inside.symbols.iter().filter(|(_, symbol)| matches!(symbol, Symbol::Declared { .. })) {
            if !with.iter().any(|(given, _)| given == name) {
                self.symbol(name, node)?;
            }
        }
        let origin = self.origin(node);
        let instance =
            |module| Instance { name: None, params: Vec::new(), module, with: with.clone(), is_local: false, origin };
        Ok((modules.into_iter().map(instance).collect(), inside))
    }

    /// The exports of the module that a node names, and the modules that replace it in the tree: usually just itself.
    fn module_named(&mut self, node: Node<'_>) -> Read<(Rc<Exports>, Vec<Name>)> {
        let name = Name::from(self.text(node));
        let exports = match self.nested.iter().rfind(|(nested, _)| *nested == name) {
            Some((_, exports)) => exports.clone(),
            None if let Some(standard) = Standard::named(&name) => Rc::new(library::standard(standard)),
            None => match (self.loader.module_named(&name)?, library::unknown(&name)) {
                (Some(found), _) => found.map_err(|cause| self.invalid(node, cause))?,
                (None, Some((exports, stand_ins))) => return Ok((Rc::new(exports), stand_ins)),
                (None, None) => {
                    return Err(
                        self.invalid(node, format!("there is no {name}.tla beside the module or on TLC's class path"))
                    );
                }
            },
        };
        Ok((exports, vec![name]))
    }

    /// Reads `x`, `F(_, _)` or `_ + _`.
    fn param(&self, node: Node<'_>) -> Param {
        let arity = parts(node).iter().filter(|part| part.kind() == "placeholder").count();
        Param { name: self.name(node.child_by_field_name("name").unwrap_or(node)), arity }
    }

    fn annotation(&mut self, node: Node<'_>) -> Option<Type> {
        let parsed = self.visible.aliases.annotation(self.source.comments.get(&node.start_byte())?)?;
        let place = self.place(node);
        parsed.map_err(|cause| self.loader.notes.remarks.push(format!("{place}: the @type is ignored: {cause}"))).ok()
    }
}
