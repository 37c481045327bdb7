//! What a configuration's `=` and `<-` replace, as TLC applies them.
//!
//! TLC replaces a definition as SANY has stored it. `INSTANCE` stores a copy of each definition, unless the instance
//! has no name, is not `LOCAL`, and the definition comes from a module without constants and variables. Replacing a
//! copy changes only the uses that name the copy, and replacing the original leaves the copies as they are. `[M]`
//! replaces the body instead, which the copies share.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tlafuzz_tla::syntax::{
    Constant, Entry, Expr, Instance, Kind, ModuleId, Name, Names, Op, Override, Replacement, Spec, Standard, Unit,
};

use crate::value::Value;

/// What a configuration puts in the place of a constant or a definition.
#[derive(Clone)]
pub(crate) enum Substitute<'a> {
    Value(Value),
    Definition(&'a Name),
    /// An operator of a standard module, as a `LAMBDA` if it has operands.
    Operator(&'static Expr),
}

#[derive(Default)]
pub(crate) struct Overrides<'a> {
    /// Constants of the root, and its copies of the definitions that it imports by `INSTANCE`.
    pub(crate) of_root: FxHashMap<&'a str, Substitute<'a>>,
    /// The replacement of each definition, by its number.
    pub(crate) of_definition: Vec<Option<Substitute<'a>>>,
    pub(crate) of_operator: Vec<(Op, Substitute<'a>)>,
    /// Replacements of `I!J!Op`, each with the instance `I` and the whole name.
    pub(crate) of_member: Vec<(&'a Instance, &'a str, Substitute<'a>)>,
    /// Whether the configuration has a typed model value, such as `t_1`.
    pub(crate) has_typed_values: bool,
    /// Why TLC refuses an entry, or why its effect is in doubt.
    pub(crate) objection: Option<String>,
}

/// A definition, as some module sees it.
struct Seen {
    number: usize,
    arity: usize,
    home: ModuleId,
    /// For each unnamed `INSTANCE` on the way to it, outermost first, whether that makes a copy.
    copies: Vec<bool>,
}

fn seen_from(names: &Names<'_>, module: ModuleId, name: &Name) -> Option<Seen> {
    match *names.get(module, name)? {
        Entry::Def { def, home, number } => Some(Seen { number, arity: def.params.len(), home, copies: Vec::new() }),
        Entry::Imported { instance, .. } => {
            let inner = names.module_named(&instance.module)?;
            let mut seen = seen_from(names, inner, name)?;
            let is_copy = instance.is_local || (has_parameters(names, inner) && has_parameters(names, seen.home));
            seen.copies.insert(0, is_copy);
            Some(seen)
        }
        Entry::Parameter { .. } | Entry::Instance { .. } => None,
    }
}

/// All `INSTANCE` statements, including those in a `LET`.
fn instances(spec: &Spec) -> impl Iterator<Item = &Instance> {
    let local = spec.nodes().into_iter().flat_map(|(_, expr)| match &expr.kind {
        Kind::Let(units, _) => &units[..],
        _ => &[],
    });
    spec.units().into_iter().chain(local).filter_map(|unit| match unit {
        Unit::Instance(instance) => Some(instance),
        _ => None,
    })
}

/// Whether the specification may use a copy of a definition, which keeps its meaning when the original is replaced.
fn is_copied(spec: &Spec, names: &Names<'_>, name: &Name, original: &Seen) -> bool {
    let is_member = |expr: &Expr| {
        let mut last = expr;
        while let Kind::Member(_, _, member) = &last.kind {
            last = member;
        }
        last.id() != expr.id() && matches!(&last.kind, Kind::Call(called, _) if called == name)
    };
    let sees_it = |module| seen_from(names, module, name).filter(|seen| seen.number == original.number);
    instances(spec).any(|instance| {
        let Some(module) = names.module_named(&instance.module) else { return false };
        match (&instance.name, sees_it(module)) {
            (_, None) => false,
            (Some(_), _) => spec.roots().into_iter().any(|root| root.any(&is_member)),
            (None, Some(_)) => instance.is_local || has_parameters(names, original.home),
        }
    })
}

fn has_parameters(names: &Names<'_>, module: ModuleId) -> bool {
    names.all(module).any(|(_, entry)| matches!(entry, Entry::Parameter { .. }))
}

/// An operator of the table as a term that can be passed and applied.
fn as_term(op: Op) -> &'static Expr {
    static TERMS: LazyLock<Vec<Expr>> = LazyLock::new(|| {
        let term = |op: &Op| {
            let params: Vec<Name> = (0..op.signature().operands.len()).map(|at| format!("arg{at}").into()).collect();
            let body: Expr = Kind::Op(*op, params.iter().cloned().map(Expr::name).collect()).into();
            if params.is_empty() { body } else { Kind::Lambda(params, body.into()).into() }
        };
        Op::ALL.iter().map(term).collect()
    });
    &TERMS[op as usize]
}

impl<'a> Overrides<'a> {
    pub(crate) fn new(spec: &'a Spec, names: &Names<'a>) -> Overrides<'a> {
        let mut overrides = Overrides { of_definition: vec![None; names.definition_count()], ..Overrides::default() };
        for entry in &spec.config.overrides {
            if let Err(objection) = overrides.add(spec, names, entry) {
                overrides.objection.get_or_insert_with(|| format!("{} {objection}", entry.name));
            }
        }
        overrides
    }

    /// Applies one entry of the configuration. An error is the rest of a sentence that starts with the entry's name.
    fn add(&mut self, spec: &'a Spec, names: &Names<'a>, entry: &'a Override) -> Result<(), String> {
        let (substitute, given_arity) = self.substitute(spec, names, entry)?;
        let arity = match entry.name.split_once('!').filter(|(instance, _)| !instance.is_empty()) {
            Some((instance, _)) => self.add_member(names, entry, &instance.into(), substitute)?,
            None => self.add_plain(spec, names, entry, substitute)?,
        };
        match given_arity.filter(|given| *given != arity) {
            Some(given) => Err(format!("takes {arity} arguments, and what replaces it takes {given}")),
            None => Ok(()),
        }
    }

    /// An entry's replacement and its arity. A value has no arity, since TLC accepts it for any number of arguments.
    fn substitute(
        &mut self,
        spec: &Spec,
        names: &Names<'a>,
        entry: &'a Override,
    ) -> Result<(Substitute<'a>, Option<usize>), String> {
        let other = match &entry.by {
            Replacement::Value(constant) => {
                let value = Value::from(constant);
                self.has_typed_values |= value.has_typed_model_value();
                return match Value::types_clash(&[&value]) {
                    true => Err("is a set that mixes model values of one type with other values".into()),
                    false => Ok((Substitute::Value(value), None)),
                };
            }
            Replacement::Definition(other) => other,
        };
        let is_chained = |later: &Override| {
            later.name == *other && later.module == entry.module && matches!(later.by, Replacement::Definition(_))
        };
        if spec.config.overrides.iter().any(is_chained) {
            return Err(format!("is replaced by {other}, which is itself replaced"));
        }
        match (names.get(0, other), seen_from(names, 0, other), Op::spelled(other).next()) {
            (_, Some(seen), _) => Ok((Substitute::Definition(other), Some(seen.arity))),
            (Some(Entry::Parameter { declared, is_variable: false, .. }), ..) => {
                Ok((Substitute::Definition(other), Some(declared.param.arity)))
            }
            (None, _, Some(op)) => Ok((Substitute::Operator(as_term(op)), Some(op.signature().operands.len()))),
            _ => Err(format!("is replaced by {other}, which is no definition")),
        }
    }

    /// Replaces `I!Op`. Returns its arity, which includes the parameters of the instances.
    fn add_member(
        &mut self,
        names: &Names<'a>,
        entry: &'a Override,
        first: &Name,
        substitute: Substitute<'a>,
    ) -> Result<usize, String> {
        let in_doubt = || "may or may not be replaced where it is used".to_owned();
        let (Some(&Entry::Instance { instance: outermost, .. }), None) = (names.get(0, first), &entry.module) else {
            return Err(in_doubt());
        };
        let (path, last) = entry.name.rsplit_once('!').ok_or_else(in_doubt)?;
        let (mut module, mut arity) = (0, 0);
        for step in path.split('!') {
            let Some(Entry::Instance { instance, .. }) = names.get(module, &step.into()) else {
                return Err(in_doubt());
            };
            module = names.module_named(&instance.module).ok_or_else(in_doubt)?;
            arity += instance.params.len();
        }
        self.of_member.push((outermost, &entry.name, substitute));
        Ok(arity + seen_from(names, module, &last.into()).ok_or_else(in_doubt)?.arity)
    }

    /// Replaces a definition, a constant or a standard operator. Returns its arity.
    fn add_plain(
        &mut self,
        spec: &Spec,
        names: &Names<'a>,
        entry: &'a Override,
        substitute: Substitute<'a>,
    ) -> Result<usize, String> {
        let (name, is_of_body) = (&entry.name, entry.module.is_some());
        let in_doubt = || Err("is copied by an INSTANCE, so TLC may replace only some of its uses".to_owned());
        let module = entry.module.as_ref().map_or(Some(0), |module| names.module_named(module));
        match (module.and_then(|module| names.get(module, name)), module.and_then(|at| seen_from(names, at, name))) {
            (_, Some(seen)) if !seen.copies.contains(&true) => {
                if !is_of_body && is_copied(spec, names, name, &seen) {
                    return in_doubt();
                }
                match self.of_definition[seen.number].replace(substitute) {
                    Some(_) => Err("is replaced twice".into()),
                    None => Ok(seen.arity),
                }
            }
            (Some(Entry::Imported { home, .. }), Some(seen)) => {
                let is_home = |instance: &Instance| names.module_named(&instance.module) == Some(*home);
                if is_of_body || seen.copies[1..].contains(&true) || instances(spec).any(is_home) {
                    return in_doubt();
                }
                self.of_root.insert(name, substitute);
                Ok(seen.arity)
            }
            (Some(Entry::Parameter { declared, is_variable: false, .. }), _) if !is_of_body => {
                self.of_root.insert(name, substitute);
                Ok(declared.param.arity)
            }
            (None, _) if let Some((op, home)) = Op::spelled(name).next().and_then(|op| Some((op, op.module()?))) => {
                let gives_it = |module: &str| Standard::named(module).is_some_and(|module| module.provides(home));
                let is_used = |module: &Standard| module.provides(home) && spec.uses_module(module.name());
                match &entry.module {
                    None if instances(spec).any(|instance| instance.is_local && gives_it(&instance.module)) => {
                        in_doubt()
                    }
                    Some(named) if !(module.is_some() || gives_it(named)) || !Standard::ALL.iter().any(is_used) => {
                        Err(format!("is not defined in a module {named}"))
                    }
                    _ => {
                        self.of_operator.push((op, substitute));
                        Ok(op.signature().operands.len())
                    }
                }
            }
            _ => Err("is nothing that a configuration can replace there".into()),
        }
    }
}

impl From<&Constant> for Value {
    fn from(constant: &Constant) -> Value {
        match constant {
            Constant::Bool(value) => Value::Bool(*value),
            Constant::Int(value) => Value::Int(*value),
            Constant::Str(text) => Value::Str(text.clone()),
            Constant::Model(name) => Value::Model(name.clone()),
            Constant::Set(elements) => Value::set(elements.iter().map(Value::from)),
        }
    }
}
