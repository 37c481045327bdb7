//! Where a specification may be mutated, and what may be named there.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tlafuzz_interpreter::Prediction;
use tlafuzz_tla::syntax::{Entry, Expr, Kind, Level, Name, Names, Op, Path, Spec, Standard, Type, Unit};

use super::typing::{Typing, UNKNOWN, are_alike};

/// A specification with its types and names, worked out once for all its sites.
pub(crate) struct Survey<'s> {
    pub(super) spec: &'s Spec,
    pub(super) typing: Typing,
    names: Names<'s>,
    modules: Vec<Standard>,
    /// The type of each name that is used without arguments, by root.
    uses: FxHashMap<(usize, Name), Type>,
    /// Names that take arguments, or stand for an instance.
    operators: FxHashSet<&'s Name>,
    /// The distinct numbers and strings in the specification.
    pub(super) literals: Vec<&'s Expr>,
}

/// One term, in its context.
pub(super) struct Site<'s> {
    pub(super) survey: &'s Survey<'s>,
    pub(super) path: &'s [usize],
    pub(super) expr: &'s Expr,
    pub(super) ty: Type,
    pub(super) level: Level,
    pub(super) is_under_prime: bool,
    /// Whether its definition speaks of the next state, outside `ENABLED`.
    pub(super) is_in_action: bool,
    /// The names that may stand here, innermost first.
    scope: Vec<(Name, Type)>,
}

impl<'s> Survey<'s> {
    pub(crate) fn new(spec: &'s Spec, prediction: Option<&Prediction>) -> Survey<'s> {
        let typing = Typing::new(spec, prediction);
        let (mut uses, mut operators, mut literals) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
        for (index, root) in spec.roots().into_iter().enumerate() {
            root.for_each(&mut |expr| match &expr.kind {
                Kind::Call(name, args) if args.is_empty() && typing.of(expr) != UNKNOWN => {
                    uses.entry((index, name.clone())).or_insert_with(|| typing.of(expr));
                }
                Kind::Call(_, args) if args.is_empty() => {}
                Kind::Call(name, _) | Kind::Member(name, ..) => drop(operators.insert(name)),
                // An operator that is only passed on is never seen with arguments, and may have no type.
                Kind::Let(units, _) => operators.extend(units.iter().filter_map(with_parameters)),
                Kind::Int(_) | Kind::Str(_) if !literals.contains(&expr) => literals.push(expr),
                _ => {}
            });
        }
        operators.extend(spec.units().into_iter().filter_map(with_parameters));
        let modules = Standard::ALL.iter().copied().filter(|module| spec.uses_module(module.name())).collect();
        Survey { spec, typing, names: Names::new(spec), modules, uses, operators, literals }
    }

    /// Every site, each before those below it.
    pub(crate) fn paths(&self) -> Vec<Path> {
        let (nodes, open) = (self.spec.nodes(), self.spec.sites().into_iter().collect::<FxHashSet<_>>());
        let is_term = |expr: &Expr| match &expr.kind {
            Kind::Lambda(..) | Kind::Label(..) => false,
            Kind::Call(name, args) if args.is_empty() && self.operators.contains(name) => false,
            Kind::Op(Op::Always | Op::Eventually, operands) if operands[0].is_primed() => false,
            _ => !matches!(self.typing.of(expr), Type::Operator(..)),
        };
        let sites =
            nodes.into_iter().filter(|(path, expr)| is_fairness(expr) || (open.contains(path) && is_term(expr)));
        sites.map(|(path, _)| path).collect()
    }

    /// Whether the specification extends the module that a node's operator is from.
    pub(super) fn has(&self, expr: &Expr) -> bool {
        expr.operator()
            .and_then(Op::module)
            .is_none_or(|needed| self.modules.iter().any(|module| module.provides(needed)))
    }

    pub(super) fn site<'p>(&'p self, path: &'p [usize]) -> Site<'p> {
        let (root, expr) = (self.spec.at(&path[..1]), self.spec.at(path));
        let (mut bound, mut above, mut is_under_prime) = (self.parameters_of(root), root, false);
        for index in &path[1..] {
            is_under_prime |= matches!(above.operator(), Some(Op::Prime | Op::Unchanged));
            let (child, names) = above.scoped_children().swap_remove(*index);
            bound.extend(names.into_iter().filter(|name| is_visible(name, above, child)));
            above = child;
        }
        // A name that is never used has no type to go by, and may be the one that a mistake has replaced.
        let typed = |name: &Name| (name.clone(), self.uses.get(&(path[0], name.clone())).cloned().unwrap_or(UNKNOWN));
        let mut scope = bound.iter().rev().filter(|name| !self.operators.contains(name)).map(typed).collect_vec();
        scope.extend(self.globals_for(root));
        let has = |test: fn(&Expr) -> bool| root.any(&test);
        let is_in_action =
            has(Expr::is_primed) && !has(|term| term.operator() == Some(Op::Enabled)) && !self.spec.is_temporal(root);
        let (ty, level) = (self.typing.of(expr), self.spec.level(expr));
        Site { survey: self, path, expr, ty, level, is_under_prime, is_in_action, scope }
    }

    fn parameters_of(&self, root: &Expr) -> Vec<Name> {
        let params = self.spec.units().into_iter().find_map(|unit| match unit {
            Unit::Def(def) if def.body.id() == root.id() => Some(&def.params),
            _ => None,
        });
        params.into_iter().flatten().filter(|param| param.arity == 0).map(|param| param.name.clone()).collect()
    }

    /// What is declared or defined before a root, and takes no arguments.
    fn globals_for(&self, root: &Expr) -> Vec<(Name, Type)> {
        let home = self.names.home_of(root);
        let holds_it = |unit: &Unit| unit.roots().iter().any(|term| term.id() == root.id());
        let units = self.spec.modules.iter().map(|module| &module.units);
        let later = units.flat_map(|units| units.iter().skip_while(|unit| !holds_it(unit))).filter_map(Unit::name);
        let later = later.collect::<FxHashSet<_>>();
        let is_value = |name: &&Name| match self.names.get(home, name) {
            Some(Entry::Parameter { declared, .. }) => declared.param.arity == 0,
            Some(Entry::Def { def, .. }) => def.params.is_empty(),
            _ => false,
        };
        let used = |name: &Name| {
            let uses = self.uses.iter().filter(|((_, used), _)| used == name);
            uses.min_by_key(|((root, _), _)| root).map(|(_, ty)| ty.clone())
        };
        let names = self.spec.units().into_iter().filter_map(Unit::name).filter(|name| !later.contains(name));
        let type_of = |name: &Name| self.typing.declared(name).filter(|ty| *ty != UNKNOWN).or_else(|| used(name));
        names.filter(is_value).unique().map(|name| (name.clone(), type_of(name).unwrap_or(UNKNOWN))).collect()
    }
}

/// Whether a mutant of `child` may use a name that `node` binds. A `LET` offers only unprimed values, to its body.
fn is_visible(name: &Name, node: &Expr, child: &Expr) -> bool {
    let Kind::Let(units, body) = &node.kind else { return true };
    match units.iter().find(|unit| unit.name() == Some(name)) {
        Some(Unit::Def(def)) => body.id() == child.id() && def.params.is_empty() && !def.body.any(&Expr::is_primed),
        other => other.is_none(),
    }
}

fn with_parameters(unit: &Unit) -> Option<&Name> {
    unit.name().filter(|_| matches!(unit, Unit::Def(def) if !def.params.is_empty()))
}

fn is_fairness(expr: &Expr) -> bool {
    matches!(expr.operator(), Some(Op::WeakFair | Op::StrongFair))
}

fn is_assignment(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Op(Op::Eq | Op::In, sides) if sides[0].operator() == Some(Op::Prime))
}

impl Site<'_> {
    pub(super) fn type_of(&self, expr: &Expr) -> Type {
        self.survey.typing.of(expr)
    }

    /// Whether a part of the specification has the type that is needed here.
    pub(super) fn takes(&self, expr: &Expr) -> bool {
        are_alike(&self.type_of(expr), &self.ty)
    }

    pub(super) fn is_variable(&self, expr: &Expr) -> bool {
        let mut variables = self.survey.spec.units().into_iter().filter(|unit| matches!(unit, Unit::Variable(_)));
        variables.any(|unit| unit.name().is_some_and(|name| Expr::name(name.clone()) == *expr))
    }

    pub(super) fn parent(&self) -> Option<&Expr> {
        self.path.split_last().filter(|(_, above)| !above.is_empty()).map(|(_, above)| self.survey.spec.at(above))
    }

    pub(super) fn is_fairness(&self) -> bool {
        is_fairness(self.expr)
    }

    /// Whether it is the `x'` of an assignment.
    pub(super) fn is_assigned(&self) -> bool {
        self.path.last() == Some(&0) && self.parent().is_some_and(is_assignment)
    }

    /// Whether it is `x' = e` or `x' \in S`. Another operator there would leave the variable unassigned.
    pub(super) fn is_assignment(&self) -> bool {
        is_assignment(self.expr)
    }

    /// The names for values whose type passes a test, of no higher level than its definition has.
    pub(super) fn values(&self, test: impl Fn(&Type) -> bool) -> Vec<(Expr, &Type)> {
        let limit = self.survey.spec.level(self.survey.spec.at(&self.path[..1])).min(Level::State);
        self.named(test, |level| level <= limit)
    }

    pub(super) fn values_like(&self, wanted: &Type) -> Vec<Expr> {
        self.values(|ty| are_alike(ty, wanted)).into_iter().map(|(name, _)| name).collect()
    }

    pub(super) fn named(&self, test: impl Fn(&Type) -> bool, has_level: impl Fn(Level) -> bool) -> Vec<(Expr, &Type)> {
        let typed = self.scope.iter().filter(|(_, ty)| test(ty)).map(|(name, ty)| (Expr::name(name.clone()), ty));
        typed.filter(|(name, _)| has_level(self.survey.spec.level(name))).collect()
    }
}
