//! Initial predicates and actions: formulas whose every branch gives each of some variables a value.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Type};

use super::{Known, Terms, Want};

/// What an action may do.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    /// Whether it is an initial predicate, whose variables have no primes and no old values.
    pub(crate) is_initial: bool,
    /// Whether it may have several outcomes.
    pub(crate) may_branch: bool,
    /// Whether it may have no outcome, and so be disabled.
    pub(crate) may_block: bool,
    /// Whether it stands under `ENABLED`, where a test may come before the assignments that it needs.
    pub(crate) is_enabled: bool,
    /// How many more levels of structure there may be above the assignments.
    pub(crate) depth: usize,
}

/// The outermost structure of an action.
#[derive(Clone, Copy)]
enum Form {
    Assignments,
    InTurn,
    TestFirst,
    TestLast,
    Either,
    If,
    Case,
    Exists,
    Indirect,
    Stuttering,
    Implications,
    Forall,
    Kept,
}

impl Manner {
    /// Any action: it may branch and block.
    pub(crate) const FREE: Manner =
        Manner { is_initial: false, may_branch: true, may_block: true, is_enabled: false, depth: 3 };

    /// An action with exactly one outcome in every state.
    pub(crate) const TOTAL: Manner = Manner { may_branch: false, may_block: false, depth: 2, ..Manner::FREE };

    /// How the new value of a variable is written.
    fn new_value(self, variable: &Known) -> Known {
        if self.is_initial { variable.clone() } else { variable.primed() }
    }
}

impl Terms<'_> {
    /// An action, or an initial predicate, that gives each of `targets` a value.
    pub(crate) fn action(&mut self, targets: &[Known], manner: Manner) -> Expr {
        let inner = Manner { depth: manner.depth.saturating_sub(1), ..manner };
        let after = |done: &[Known]| done.iter().map(|variable| manner.new_value(variable)).collect_vec();
        match self.action_form(targets.len(), manner) {
            Form::Assignments => self.assignments(targets, manner),
            Form::InTurn => {
                let (mut first, place) = (targets.to_vec(), self.choices.below(targets.len()));
                let mut rest = vec![first.remove(place)];
                if self.choices.chance(1, 2) {
                    std::mem::swap(&mut first, &mut rest);
                }
                let opening = self.action(&first, inner);
                Op::And.of([opening, self.also_knowing(after(&first), |terms| terms.action(&rest, inner))])
            }
            Form::TestFirst => Op::And.of([self.test(), self.action(targets, inner)]),
            Form::TestLast => {
                let test = if manner.is_initial { Terms::comparison } else { Terms::test };
                Op::And.of([self.action(targets, inner), self.also_knowing(after(targets), test)])
            }
            Form::Either => Op::Or.of([self.action(targets, inner), self.action(targets, inner)]),
            Form::If => Op::If.of([self.test(), self.action(targets, inner), self.action(targets, inner)]),
            Form::Case => {
                let arm = (self.test(), self.action(targets, inner));
                Kind::Case(vec![arm], Some(self.action(targets, inner).into())).into()
            }
            Form::Exists => self.quantified(Binder::Exists, targets, manner, inner),
            Form::Forall => self.quantified(Binder::Forall, targets, Manner::TOTAL, inner),
            Form::Indirect
                if !manner.is_initial && self.swarm.has(Category::Operators) && self.choices.chance(1, 4) =>
            {
                self.through_parameter(targets, inner)
            }
            Form::Indirect if self.may_define_elsewhere() => {
                self.elsewhere(&Type::Bool, targets, |terms, inside| terms.action(inside, inner))
            }
            Form::Indirect => self.in_operator(&Type::Bool, targets, |terms, inside| terms.action(inside, inner)),
            Form::Stuttering => {
                self.choices.pick(&[Op::OrStutter, Op::NoStutter]).of([self.action(targets, inner), together(targets)])
            }
            Form::Implications => {
                let test = self.test();
                let cases = [test.clone(), Op::Not.of([test])];
                Op::And.of(cases.map(|case| Op::Implies.of([case, self.action(targets, inner)])))
            }
            Form::Kept => {
                Op::And.of([Op::Unchanged.of([self.state_function(targets.to_vec())]), self.action(targets, inner)])
            }
        }
    }

    fn action_form(&mut self, count: usize, manner: Manner) -> Form {
        let has = |category| self.swarm.has(category);
        let is_loose = !self.swarm.is_portable() && manner.may_block && has(Category::Actions);
        let forms = [
            (Form::Assignments, if manner.may_branch { 6 } else { 30 }, true),
            (Form::InTurn, 4, count > 1),
            (Form::TestFirst, 3, manner.may_block && !manner.is_initial),
            (Form::TestLast, 3, manner.may_block),
            (Form::Either, 3, manner.may_branch),
            (Form::If, 2, has(Category::Control)),
            (Form::Case, 1, has(Category::Control)),
            (Form::Exists, 4, has(Category::Quantifiers)),
            (Form::Indirect, 5, has(Category::Operators) || self.may_define_elsewhere()),
            (Form::Stuttering, 1, is_loose && !manner.is_initial),
            (Form::Implications, 1, is_loose),
            (Form::Forall, 1, is_loose && has(Category::Quantifiers)),
            (Form::Kept, 3, manner.is_enabled),
        ];
        let forms = forms.map(|(form, weight, is_on)| (form, if is_on && manner.depth > 0 { weight } else { 0 }));
        self.choices.weighted(&forms).unwrap_or(Form::Assignments)
    }

    /// An action that passes `x'` to an operator, which gives its parameter a value and may then test that.
    fn through_parameter(&mut self, targets: &[Known], manner: Manner) -> Expr {
        let mut others = targets.to_vec();
        let next = Known { is_global: false, ..others.remove(self.choices.below(targets.len())).primed() };
        let call = self.in_operator(&Type::Bool, &[next], |terms, inside| {
            // The parameter takes no further prime, just as a variable in an initial predicate takes none.
            let assignment = terms.action(inside, Manner { is_initial: true, is_enabled: false, ..manner });
            let test = manner.may_block.then(|| terms.also_knowing(inside.to_vec(), Terms::comparison));
            Expr::junction(Op::And, [assignment].into_iter().chain(test).collect())
        });
        let rest = (!others.is_empty()).then(|| self.action(&others, manner));
        Expr::junction(Op::And, [call].into_iter().chain(rest).collect())
    }

    /// A condition, mostly on what came into scope last.
    pub(crate) fn test(&mut self) -> Expr {
        match self.choices.chance(1, 2) {
            true => self.expression(&Type::Bool, self.swarm.depth.min(2)),
            false => self.comparison(),
        }
    }

    fn quantified(&mut self, binder: Binder, targets: &[Known], of_set: Manner, inner: Manner) -> Expr {
        // An interval up to a variable is the plainest set that is empty in some states only.
        let is_count = of_set.may_block && self.choices.chance(1, 2);
        let (element, mut names) = (if is_count { Type::Int } else { self.parameter(&targets[0].ty).1 }, Vec::new());
        let set = self.options(&element, false, of_set);
        let bound = self.bound(set, &element, &mut names);
        Kind::Bind(binder, vec![bound], self.within(&names, |terms| terms.action(targets, inner)).into()).into()
    }

    /// Changes one variable or more, and keeps the rest.
    fn assignments(&mut self, targets: &[Known], manner: Manner) -> Expr {
        let first = self.choices.below(targets.len());
        let (mut assigned, mut kept) = (Vec::new(), Vec::new());
        for (index, variable) in targets.iter().enumerate() {
            let is_assigned = manner.is_initial || index == first || self.choices.chance(1, 4);
            if is_assigned { assigned.push(variable) } else { kept.push(variable.clone()) }
        }
        let (mut conjuncts, mut done) = (Vec::new(), Vec::new());
        for variable in assigned {
            conjuncts.push(self.also_knowing(done.clone(), |terms| terms.assignment(variable, manner)));
            done.extend((manner.is_initial || self.swarm.has(Category::Actions)).then(|| manner.new_value(variable)));
        }
        conjuncts.extend((!kept.is_empty()).then(|| self.unchanged(&kept, manner)));
        Expr::junction(Op::And, conjuncts)
    }

    fn assignment(&mut self, variable: &Known, manner: Manner) -> Expr {
        let new = manner.new_value(variable).term;
        let odds = match manner {
            Manner { is_initial: true, .. } => 8,
            Manner { may_branch: true, .. } => 4,
            _ => 1,
        };
        let shallow = Want { ty: &variable.ty, depth: 1, is_anchored: true };
        match self.choices.chance(odds, 16) {
            // Older checkers refuse `x' \subseteq S` as an assignment, so it is rare.
            true if manner.may_branch
                && matches!(variable.ty, Type::Set(_))
                && !self.swarm.is_portable()
                && self.swarm.allows(Op::SubsetEq)
                && self.choices.chance(1, 32) =>
            {
                Op::SubsetEq.of([new, self.term(shallow)])
            }
            true => Op::In.of([new, self.options(&variable.ty, true, manner)]),
            false if manner.is_initial => Op::Eq.of([new, self.term(shallow)]),
            false => Op::Eq.of([new, self.update(variable)]),
        }
    }

    /// A set to pick a value from. It may be empty only if `manner` may block, and have several elements only if it
    /// may branch or block.
    pub(crate) fn options(&mut self, element: &Type, is_anchored: bool, manner: Manner) -> Expr {
        let want = Want { ty: &Type::set(element.clone()), depth: self.swarm.depth.min(2), is_anchored };
        let count = if manner.may_branch { self.choices.within(1..=3) } else { 1 };
        match element {
            _ if !manner.may_block || self.choices.chance(1, 4) => {
                Op::Enumerate.of((0..count).map(|index| self.term(want.part(element, is_anchored || index > 0))))
            }
            Type::Int if self.swarm.allows(Op::Range) && self.choices.chance(3, 4) => {
                Op::Range.of([Expr::int(self.choices.below(2) as i64), self.leaf(want.part(element, true))])
            }
            Type::Function(..) if self.swarm.allows(Op::FunctionSet) && self.choices.chance(1, 2) => {
                self.by_signature(Op::FunctionSet, want)
            }
            _ => self.term(want),
        }
    }

    /// `UNCHANGED` applied to the variables themselves, or to a definition of their tuple.
    fn unchanged(&mut self, kept: &[Known], manner: Manner) -> Expr {
        if self.may_define_elsewhere() && kept.iter().all(|known| known.is_global) && self.choices.chance(1, 4) {
            let ty = Type::Tuple(kept.iter().map(|known| known.ty.clone()).collect());
            let tuple = |inside: &[Known]| Op::Tuple.of(inside.iter().map(|known| known.term.clone()));
            // TLC refuses `UNCHANGED I!Op`. It is kept out of graphs, most of which would have it in some action.
            let is_in_instance = manner.may_block && self.swarm.has(Category::Instances) && self.choices.chance(1, 4);
            return Op::Unchanged.of([match is_in_instance {
                true => self.in_instance(&ty, kept, |_, inside| tuple(inside)),
                false if kept.len() > 1 && self.choices.chance(1, 2) => self.grouped(kept),
                false => self.named(&ty, tuple(kept)),
            }]);
        }
        Op::Unchanged.of([together(kept)])
    }

    /// The name of a tuple of two groups of variables, each of which is a variable or a named tuple.
    fn grouped(&mut self, kept: &[Known]) -> Expr {
        let (front, back) = kept.split_at(self.choices.within(1..=kept.len() - 1));
        let groups = [front, back].map(|group| {
            let ty = Type::Tuple(group.iter().map(|known| known.ty.clone()).collect());
            match group {
                [only] if self.choices.chance(1, 2) => (only.ty.clone(), only.term.clone()),
                _ => (ty.clone(), self.named(&ty, Op::Tuple.of(group.iter().map(|known| known.term.clone())))),
            }
        });
        let (types, terms): (Vec<Type>, Vec<Expr>) = groups.into_iter().unzip();
        self.named(&Type::Tuple(types.into()), Op::Tuple.of(terms))
    }
}

/// `x`, or `<<x, y>>`.
fn together(variables: &[Known]) -> Expr {
    match variables {
        [only] => only.term.clone(),
        _ => Op::Tuple.of(variables.iter().map(|variable| variable.term.clone())),
    }
}
