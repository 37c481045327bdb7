//! Prints modules, declarations and definitions.

use itertools::Itertools;
use pretty::DocAllocator;

use super::expr::is_symbol;
use super::{Doc, PrintContext, Printer, Spelling};
use crate::syntax::{Declaration, Def, Expr, Instance, Kind, Module, Name, Param, Type, Unit};

/// A module with at most this many units is printed without blank lines.
const MAX_UNITS_UNSPACED: usize = 6;

impl<'a> Printer<'a> {
    pub(super) fn module(self, module: &'a Module) -> Doc<'a> {
        let mut doc = self.arena.text(format!("---- MODULE {} ----", module.name));
        if !module.extends.is_empty() {
            doc += self.arena.hardline() + format!("EXTENDS {}", module.extends.iter().format(", "));
        }
        let mut previous: Option<&Unit> = None;
        let mut units = module.units.iter().peekable();
        while let Some(unit) = units.next() {
            let continues_list = matches!(
                (previous, unit),
                (Some(Unit::Variable(_)), Unit::Variable(_)) | (Some(Unit::Constant(_)), Unit::Constant(_))
            );
            let is_close =
                module.units.len() <= MAX_UNITS_UNSPACED || (previous.is_none() && module.extends.is_empty());
            if !continues_list && !is_close && !previous.is_some_and(|previous| are_alike(previous, unit)) {
                doc += self.arena.hardline();
            }
            doc += match unit {
                Unit::Variable(declared) | Unit::Constant(declared) if continues_list => {
                    self.arena.text(",") + self.declaration(declared)
                }
                Unit::Def(def)
                    if self.style.has(Spelling::Named) && units.next_if(|next| assumes(next, def)).is_some() =>
                {
                    self.arena.hardline() + self.style.token("ASSUME ") + self.definition(def, PrintContext::Module)
                }
                _ => self.arena.hardline() + self.unit(unit, PrintContext::Module),
            };
            // No theorem may stand between a `RECURSIVE` and its definition. Another module may reuse a local name.
            if let Unit::Def(def) = unit
                && !is_symbol(&def.name)
                && !def.is_local
                && !module.units.iter().any(|unit| matches!(unit, Unit::Recursive(_)))
            {
                self.style.units_after(&def.name).into_iter().for_each(|line| doc += self.arena.hardline() + line);
            }
            previous = Some(unit);
        }
        doc + self.arena.hardline() + "===="
    }

    pub(super) fn unit(self, unit: &'a Unit, context: PrintContext) -> Doc<'a> {
        match unit {
            Unit::Variable(declared) => self.arena.text(self.style.token("VARIABLE")) + self.declaration(declared),
            Unit::Constant(declared) => self.arena.text(self.style.token("CONSTANT")) + self.declaration(declared),
            Unit::Recursive(declared) => self.arena.text(format!("RECURSIVE {}", param(declared))),
            Unit::Def(def) => self.definition(def, context),
            Unit::Instance(instance) => self.instance(instance),
            Unit::Assume(assumption) => self.arena.text(self.style.token("ASSUME ")) + self.expr(assumption),
            Unit::Module(module) => self.module(module),
        }
    }

    fn declaration(self, declared: &'a Declaration) -> Doc<'a> {
        match &declared.annotation {
            Some(ty) if let Some(lines) = self.style.annotation(&declared.param.name, ty) => {
                let lines = lines.into_iter().chain([param(&declared.param)]);
                self.arena.concat(lines.map(|line| self.arena.hardline() + line)).nest(2)
            }
            Some(annotation) => {
                (self.arena.hardline() + self.annotation(annotation, PrintContext::Module) + param(&declared.param))
                    .nest(2)
            }
            None => (self.arena.softline() + param(&declared.param)).nest(2),
        }
    }

    fn annotation(self, annotation: &Type, context: PrintContext) -> Doc<'a> {
        match context {
            PrintContext::Module => self.arena.text(format!("\\* @type: {annotation};")) + self.arena.hardline(),
            PrintContext::Let => self.arena.text(format!("(* @type: {annotation}; *)")) + self.arena.line(),
        }
    }

    fn definition(self, def: &'a Def, context: PrintContext) -> Doc<'a> {
        let (head, body) = match &def.body.kind {
            Kind::Bind(_, bounds, body) if def.is_function => {
                (self.arena.text(def.name.as_str()) + self.bounds(bounds).brackets(), &**body)
            }
            _ => (self.arena.text(head(&def.name, &def.params)), &def.body),
        };
        let annotation = def.annotation.as_ref().map(|annotation| self.annotation(annotation, context));
        let local = def.is_local.then_some("LOCAL ");
        let definition =
            self.arena.nil() + local + head + self.style.token(" ==") + (self.arena.line() + self.expr(body)).nest(2);
        (self.arena.nil() + annotation + definition.group()).group()
    }

    fn instance(self, instance: &'a Instance) -> Doc<'a> {
        let local = instance.is_local.then_some("LOCAL ");
        let name = instance.name.as_ref().map(|name| format!("{} == ", head(name, &instance.params)));
        let doc = self.arena.nil() + local + name + "INSTANCE " + instance.module.as_str();
        if instance.with.is_empty() {
            return doc;
        }
        let substitutions = instance.with.iter().map(|(name, value)| self.entry(name, self.style.token(" <- "), value));
        doc + " WITH " + self.list(substitutions)
    }
}

/// Whether a unit assumes a definition that could be its name.
fn assumes(unit: &Unit, def: &Def) -> bool {
    let is_plain = def.annotation.is_none() && !def.is_local && !def.is_function;
    is_plain && matches!(unit, Unit::Assume(assumption) if *assumption == Expr::name(def.name.clone()))
}

/// Whether two units belong together with no blank line, as `Edge0_1` and `Edge1_2` do.
fn are_alike(first: &Unit, second: &Unit) -> bool {
    let stem = |def: &Def| def.name.find(|c: char| c.is_ascii_digit()).map(|end| def.name[..end].to_owned());
    match (first, second) {
        (Unit::Def(first), Unit::Def(second)) => stem(first).is_some() && stem(first) == stem(second),
        (Unit::Recursive(_), _) | (Unit::Assume(_), Unit::Assume(_)) => true,
        _ => false,
    }
}

fn param(param: &Param) -> String {
    applied(&param.name, &vec!["_".to_owned(); param.arity])
}

fn head(name: &Name, params: &[Param]) -> String {
    applied(name, &params.iter().map(param).collect_vec())
}

fn applied(name: &str, operands: &[String]) -> String {
    match operands {
        [] => name.to_owned(),
        [left, right] if is_symbol(name) => format!("{left} {name} {right}"),
        [operand] if name.starts_with('^') => format!("{operand}{name}"),
        [operand] if is_symbol(name) => format!("{name} {operand}"),
        _ => format!("{name}({})", operands.join(", ")),
    }
}
