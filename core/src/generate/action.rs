//! Initial predicates and actions: formulas whose every branch gives each of some variables a value.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Type};

use super::term::Want;
use super::{Known, Terms};

/// What an action may do.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    /// Whether it is an initial predicate, whose variables have no primes and no old values.
    pub(crate) is_initial: bool,
    /// Whether it may have several outcomes.
    pub(crate) may_branch: bool,
    /// Whether it may have none.
    pub(crate) may_block: bool,
    /// Whether it stands under `ENABLED`, where a test may come before the assignments that it needs.
    pub(crate) is_enabled: bool,
    /// How many more levels of structure there may be above the assignments.
    pub(crate) depth: usize,
}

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
    pub(crate) const FREE: Manner =
        Manner { is_initial: false, may_branch: true, may_block: true, is_enabled: false, depth: 3 };

    /// Exactly one outcome in every state.
    pub(crate) const TOTAL: Manner = Manner { may_branch: false, may_block: false, depth: 2, ..Manner::FREE };

    /// How the new value of a variable is written.
    fn new_value(self, variable: &Known) -> Known {
        if self.is_initial { variable.clone() } else { variable.primed() }
    }
}

impl Terms<'_> {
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
                Op::And
                    .of([self.action(&first, inner), self.also_knowing(after(&first), |own| own.action(&rest, inner))])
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
            Form::Indirect if self.may_define_elsewhere() => {
                self.elsewhere(&Type::Bool, targets, |terms, inside| terms.action(inside, inner))
            }
            Form::Indirect => self.in_operator(&Type::Bool, targets, |terms, inside| terms.action(inside, inner)),
            Form::Stuttering => {
                self.choices.pick(&[Op::OrStutter, Op::NoStutter]).of([self.action(targets, inner), together(targets)])
            }
            Form::Implications => {
                let test = self.test();
                Op::And
                    .of([test.clone(), Op::Not.of([test])]
                        .map(|test| Op::Implies.of([test, self.action(targets, inner)])))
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
        let (element, mut names) = (if is_count { Type::Int } else { self.parameter(&targets[0].own).1 }, Vec::new());
        let set = self.options(&element, false, of_set);
        let bound = self.bound(set, &element, &mut names);
        Kind::Bind(binder, vec![bound], self.within(&names, |terms| terms.action(targets, inner)).into()).into()
    }

    /// Changes one variable or more, and keeps the rest.
    fn assignments(&mut self, targets: &[Known], manner: Manner) -> Expr {
        let first = self.choices.below(targets.len());
        let is_assigned = |index| manner.is_initial || index == first || self.choices.chance(1, 4);
        let is_assigned = (0..targets.len()).map(is_assigned).collect_vec();
        let chosen =
            |wanted| targets.iter().zip(&is_assigned).filter(move |own| *own.1 == wanted).map(|own| own.0.clone());
        let (mut conjuncts, mut done) = (Vec::new(), Vec::new());
        for variable in chosen(true) {
            conjuncts.push(self.also_knowing(done.clone(), |terms| terms.assignment(&variable, manner)));
            done.extend((manner.is_initial || self.swarm.has(Category::Actions)).then(|| manner.new_value(&variable)));
        }
        let kept = chosen(false).collect_vec();
        conjuncts.extend((!kept.is_empty()).then(|| self.unchanged(&kept, manner)));
        Expr::junction(Op::And, conjuncts)
    }

    fn assignment(&mut self, variable: &Known, manner: Manner) -> Expr {
        let new = manner.new_value(variable).term;
        let odds = if manner.is_initial {
            8
        } else if manner.may_branch {
            4
        } else {
            1
        };
        match self.choices.chance(odds, 16) {
            // Older checkers refuse this form, so it is rare.
            true if manner.may_branch
                && matches!(variable.own, Type::Set(_))
                && !self.swarm.is_portable()
                && self.swarm.weight(Op::SubsetEq) > 0
                && self.choices.chance(1, 32) =>
            {
                Op::SubsetEq.of([new, self.term(Want { of: &variable.own, depth: 1, is_anchored: true })])
            }
            true => Op::In.of([new, self.options(&variable.own, true, manner)]),
            false if manner.is_initial => {
                Op::Eq.of([new, self.term(Want { of: &variable.own, depth: 1, is_anchored: true })])
            }
            false => Op::Eq.of([new, self.update(variable)]),
        }
    }

    /// A set to pick from.
    pub(crate) fn options(&mut self, element: &Type, is_anchored: bool, manner: Manner) -> Expr {
        let want = Want { of: &Type::set(element.clone()), depth: self.swarm.depth.min(2), is_anchored };
        let count = if manner.may_branch { self.choices.within(1..=3) } else { 1 };
        match element {
            _ if !manner.may_block || self.choices.chance(1, 4) => {
                Op::Enumerate.of((0..count).map(|index| self.term(want.part(element, is_anchored || index > 0))))
            }
            Type::Int if self.swarm.weight(Op::Range) > 0 && self.choices.chance(3, 4) => {
                Op::Range.of([Expr::int(self.choices.below(2) as i64), self.leaf(want.part(element, true))])
            }
            Type::Function(..) if self.swarm.weight(Op::FunctionSet) > 0 && self.choices.chance(1, 2) => {
                self.by_signature(Op::FunctionSet, want)
            }
            _ => self.term(want),
        }
    }

    /// Of the variables themselves, or of a name for them.
    fn unchanged(&mut self, kept: &[Known], manner: Manner) -> Expr {
        if self.may_define_elsewhere() && kept.iter().all(|known| known.is_global) && self.choices.chance(1, 4) {
            let own = Type::Tuple(kept.iter().map(|known| known.own.clone()).collect());
            let tuple = |inside: &[Known]| Op::Tuple.of(inside.iter().map(|known| known.term.clone()));
            // TLC refuses such a name in an instance, and a graph has so many actions that most would have one.
            let is_in_instance = manner.may_block && self.swarm.has(Category::Instances) && self.choices.chance(1, 4);
            return Op::Unchanged.of([match is_in_instance {
                true => self.in_instance(&own, kept, |_, inside| tuple(inside)),
                false => self.named(&own, tuple(kept)),
            }]);
        }
        Op::Unchanged.of([together(kept)])
    }
}

/// `x`, or `<<x, y>>`.
fn together(variables: &[Known]) -> Expr {
    match variables {
        [only] => only.term.clone(),
        _ => Op::Tuple.of(variables.iter().map(|variable| variable.term.clone())),
    }
}
