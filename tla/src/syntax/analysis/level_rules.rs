//! Finds a term that breaks a rule of levels, such as `[]A` for a bare action, whether or not anything uses it.
//!
//! Parameters count as constants, so an error that only an argument brings about is not found.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Level;
use crate::syntax::{Expr, Kind, Module, Name, Op, Spec, Unit};

/// The term at fault, and the rule that it breaks.
type LevelError<'s> = (&'s Expr, &'static str);

/// What is known of a name. No rule tells a constant from a state function, so neither has an entry.
#[derive(Clone)]
enum Known<'s> {
    Definition(Level),
    Instance(Rc<Scope<'s>>),
}

type Scope<'s> = FxHashMap<&'s Name, Known<'s>>;

struct LevelChecker<'s> {
    spec: &'s Spec,
    /// What each module that has been checked gives to those that extend or instantiate it.
    exports: FxHashMap<&'s Name, Rc<Scope<'s>>>,
}

impl Spec {
    /// Checks the rules of levels in every module.
    pub fn check_levels(&self) -> Result<(), LevelError<'_>> {
        let mut checker = LevelChecker { spec: self, exports: FxHashMap::default() };
        self.modules.iter().try_for_each(|module| checker.exports_of(&module.name).map(drop))
    }
}

impl<'s> LevelChecker<'s> {
    fn exports_of(&mut self, name: &Name) -> Result<Rc<Scope<'s>>, LevelError<'s>> {
        let is_new = !self.exports.contains_key(name);
        if let Some(module) = self.spec.modules.iter().find(|module| is_new && module.name == *name) {
            self.module(module, Scope::default())?;
        }
        Ok(self.exports.get(name).cloned().unwrap_or_default())
    }

    fn module(&mut self, module: &'s Module, mut scope: Scope<'s>) -> Result<(), LevelError<'s>> {
        let mut exported = Scope::default();
        self.exports.insert(&module.name, Rc::default());
        for parent in &module.extends {
            exported.extend(Scope::clone(&*self.exports_of(parent)?));
        }
        scope.extend(exported.clone());
        for unit in &module.units {
            let declared = self.unit(unit, &mut scope)?;
            let is_local = match unit {
                Unit::Def(def) => def.is_local,
                Unit::Instance(instance) => instance.is_local,
                _ => false,
            };
            exported.extend(declared.iter().filter(|_| !is_local).cloned());
            scope.extend(declared);
        }
        self.exports.insert(&module.name, exported.into());
        Ok(())
    }

    /// Checks a unit, and returns the names that it brings into scope.
    fn unit(&mut self, unit: &'s Unit, scope: &mut Scope<'s>) -> Result<Vec<(&'s Name, Known<'s>)>, LevelError<'s>> {
        if let Unit::Module(nested) = unit {
            return self.module(nested, scope.clone()).map(|()| Vec::new());
        }
        let level = self.highest(unit.roots(), scope)?;
        Ok(match unit {
            Unit::Def(def) if level > Level::State => vec![(&def.name, Known::Definition(level))],
            Unit::Instance(instance) => {
                let members = self.exports_of(&instance.module)?;
                match &instance.name {
                    Some(name) => vec![(name, Known::Instance(members))],
                    None => Scope::clone(&members).into_iter().collect(),
                }
            }
            _ => Vec::new(),
        })
    }

    fn highest(&mut self, terms: Vec<&'s Expr>, scope: &mut Scope<'s>) -> Result<Level, LevelError<'s>> {
        terms.into_iter().try_fold(Level::State, |level, term| Ok(level.max(self.term(term, scope)?)))
    }

    fn term(&mut self, expr: &'s Expr, scope: &mut Scope<'s>) -> Result<Level, LevelError<'s>> {
        match &expr.kind {
            Kind::Call(..) | Kind::Member(..) => self.highest(expr.children(), scope).map(|_| named(expr, scope)),
            Kind::Let(units, body) => {
                let mut inner = scope.clone();
                for unit in units {
                    let declared = self.unit(unit, &mut inner)?;
                    inner.extend(declared);
                }
                self.term(body, &mut inner)
            }
            Kind::Op(op, operands) => {
                let levels = operands.iter().map(|operand| self.term(operand, scope)).collect::<Result<Vec<_>, _>>()?;
                applied(*op, operands, &levels).map_err(|rule| (expr, rule))
            }
            _ => self.highest(expr.children(), scope),
        }
    }
}

/// The level of `Op` or of `I!J!Op`.
fn named(expr: &Expr, scope: &Scope<'_>) -> Level {
    match &expr.kind {
        Kind::Call(name, _) if let Some(Known::Definition(level)) = scope.get(name) => *level,
        Kind::Member(name, _, member) if let Some(Known::Instance(members)) = scope.get(name) => named(member, members),
        _ => Level::State,
    }
}

/// The level of an operator's result, or the rule that its operands break.
fn applied(op: Op, operands: &[Expr], levels: &[Level]) -> Result<Level, &'static str> {
    use Level::{Action, State, Temporal};
    let highest = levels.iter().copied().max().unwrap_or(State);
    // SANY does not look through a `LET` or a label.
    let is_bare = |form| {
        highest == Action
            && operands[0].operator() != Some(form)
            && !matches!(operands[0].kind, Kind::Let(..) | Kind::Label(..))
    };
    match op {
        Op::Prime | Op::Unchanged if highest > State => Err("only a state function can be primed"),
        Op::OrStutter | Op::NoStutter if levels[1] > State => Err("a subscript must be a state function"),
        Op::WeakFair | Op::StrongFair if levels[0] > State => Err("a subscript must be a state function"),
        Op::Always if is_bare(Op::OrStutter) => Err("an action under [] must have the form [A]_v"),
        Op::Eventually if is_bare(Op::NoStutter) => Err("an action under <> must have the form <<A>>_v"),
        Op::LeadsTo | Op::WhilePlus if levels.contains(&Action) => Err("an action is no temporal formula"),
        Op::Always | Op::Eventually | Op::LeadsTo | Op::WhilePlus => Ok(Temporal),
        Op::And | Op::Or | Op::Implies | Op::Equiv if highest == Temporal && levels.contains(&Action) => {
            Err("an action is no temporal formula")
        }
        Op::And | Op::Or | Op::Implies | Op::Equiv | Op::Not | Op::If => Ok(highest),
        // An operator of a standard module is a definition, and many of those do not use their operands.
        _ if op.module().is_some() => Ok(State),
        _ if highest == Temporal => Err("this operator takes no temporal formula"),
        Op::WeakFair | Op::StrongFair => Ok(Temporal),
        Op::Prime | Op::Unchanged | Op::OrStutter | Op::NoStutter | Op::Compose => Ok(Action),
        Op::Enabled => Ok(State),
        _ => Ok(highest),
    }
}
