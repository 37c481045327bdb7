//! Edits of one term: fewer items, a part for the whole, a value for a computation.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tlafuzz_interpreter::{Model, Prediction, State, Value, declare_model_values_in, literal};
use tlafuzz_tla::syntax::{Def, Expr, Fresh, Inlining, Kind, Name, Names, NodeId, Op, Spec, Unit};

use super::Edit;

/// How many states are searched for the values of terms.
const MAX_OBSERVED: usize = 40;

/// How many values are tried in the place of one term.
const MAX_VALUES: usize = 2;

/// Makes a term for some place, and may declare what that needs.
type Replacement<'s> = Box<dyn Fn(&mut Spec) -> Option<Expr> + 's>;

/// All nodes, those of later definitions first: an edit there can leave earlier definitions unused.
fn nodes(spec: &Spec) -> impl Iterator<Item = (Vec<usize>, &Expr)> {
    spec.nodes().into_iter().sorted_by_key(|(path, _)| std::cmp::Reverse(path[0]))
}

/// Drops halves of each list, then quarters, and so on to single items.
pub(super) fn shorter_lists(spec: &Spec) -> Vec<Edit<'static>> {
    let mut edits = Vec::new();
    for (path, expr) in nodes(spec) {
        let length = match &expr.kind {
            Kind::Op(Op::And | Op::Or | Op::Enumerate | Op::Tuple, items) => items.len(),
            Kind::Record(fields) | Kind::RecordSet(fields) => fields.len(),
            Kind::Case(arms, _) => arms.len(),
            Kind::Except(_, updates) => updates.len(),
            Kind::Let(units, _) => units.len(),
            _ => continue,
        };
        for size in std::iter::successors(Some(length.div_ceil(2)), |size| (*size > 1).then(|| size.div_ceil(2))) {
            for start in (0..length).step_by(size.max(1)) {
                let (path, items) = (path.clone(), start..length.min(start + size));
                let edit: Edit<'static> = Box::new(move |edited| drop_items(edited.at_mut(&path), items.clone()));
                edits.push((std::cmp::Reverse(size), edit));
            }
        }
    }
    edits.into_iter().sorted_by_key(|(size, _)| *size).map(|(_, edit)| edit).collect()
}

fn drop_items(expr: &mut Expr, dropped: Range<usize>) -> Option<()> {
    fn leave_some<T>(items: &mut Vec<T>, dropped: Range<usize>) -> Option<()> {
        items.drain(dropped);
        (!items.is_empty()).then_some(())
    }
    match &mut expr.kind {
        Kind::Op(op @ (Op::And | Op::Or), items) => {
            leave_some(items, dropped)?;
            *expr = Expr::junction(*op, std::mem::take(items));
        }
        Kind::Op(_, items) => drop(items.drain(dropped)),
        Kind::Record(fields) | Kind::RecordSet(fields) => leave_some(fields, dropped)?,
        Kind::Case(arms, _) => leave_some(arms, dropped)?,
        Kind::Except(_, updates) => leave_some(updates, dropped)?,
        Kind::Let(units, _) => leave_some(units, dropped)?,
        _ => return None,
    }
    Some(())
}

pub(super) fn simpler_nodes<'s>(spec: &'s Spec, prediction: Option<&Prediction>, suspects: &[State]) -> Vec<Edit<'s>> {
    let states = suspects.iter().chain(prediction.into_iter().flat_map(Prediction::states).map(|(state, _)| state));
    let mut values: FxHashMap<NodeId, Vec<Value>> = FxHashMap::default();
    for seen in Model::observe(spec, states.take(MAX_OBSERVED), true, false) {
        let known = values.entry(seen.node).or_default();
        if known.len() < MAX_VALUES && !known.contains(&seen.value) {
            known.push(seen.value);
        }
    }
    let mut edits: Vec<Edit<'s>> = Vec::new();
    let nested = spec.units().into_iter().filter(|unit| matches!(unit, Unit::Module(_))).count();
    let is_kept_variable = |path: &[usize], expr: &Expr| {
        expr.size() == 1
            && path.len() > 1
            && matches!(spec.at(&path[..path.len() - 1]).operator(), Some(Op::Unchanged | Op::Prime))
    };
    // An operator is no term, so neither can take the other's place.
    let operators = operators(spec);
    let is_term = |expr: &Expr| match &expr.kind {
        Kind::Call(name, args) => !args.is_empty() || !operators.contains(&name),
        other => !matches!(other, Kind::Lambda(..)),
    };
    for (path, expr) in nodes(spec).filter(|(_, expr)| is_term(expr)) {
        if is_kept_variable(&path, expr) {
            edits.push(Box::new(move |edited| inlined(spec, expr).map(|new| *edited.at_mut(&path) = new)));
            continue;
        }
        let mut put = |make: Replacement<'s>| {
            let path = path.clone();
            edits.push(Box::new(move |edited| {
                make(edited).filter(|new| new != expr).map(|new| *edited.at_mut(&path) = new)
            }));
        };
        for value in values.remove(&expr.id()).into_iter().flatten() {
            put(Box::new(move |edited| {
                declare_model_values_in(edited, [&value]);
                Some(literal(&value, None))
            }));
        }
        let parts = expr.children().into_iter().flat_map(|child| [child].into_iter().chain(child.children()));
        for part in parts.filter(|part| is_term(part)) {
            put(Box::new(move |_| Some(part.clone())));
        }
        put(Box::new(move |_| inlined(spec, expr)));
        if matches!(expr.kind, Kind::Member(..) | Kind::Call(..)) && spec.modules.len() + nested > 1 {
            let root = spec.at(&path[..1]);
            put(Box::new(move |_| {
                let names = Names::new(spec);
                names.inlined(expr, names.home_of(root), Inlining::Instances, &mut Fresh::new(spec))
            }));
        }
        for plainer in plainer(expr) {
            put(Box::new(move |_| Some(plainer.clone())));
        }
    }
    edits
}

/// The names that take arguments, in any scope.
fn operators(spec: &Spec) -> Vec<&Name> {
    let local = spec.nodes().into_iter().flat_map(|(_, expr)| match &expr.kind {
        Kind::Let(units, _) => &units[..],
        _ => &[],
    });
    let mut names = Vec::new();
    for unit in spec.units().into_iter().chain(local) {
        let params = match unit {
            Unit::Def(def) => {
                names.extend((!def.params.is_empty()).then_some(&def.name));
                &def.params[..]
            }
            Unit::Constant(declared) => std::slice::from_ref(&declared.param),
            _ => &[],
        };
        names.extend(params.iter().filter(|param| param.arity > 0).map(|param| &param.name));
    }
    names
}

/// Lowers a number everywhere at once, for a defect that needs two to be equal.
pub(super) fn smaller_numbers(spec: &Spec) -> Vec<Edit<'static>> {
    let numbers = spec.nodes().into_iter().map(|(_, expr)| expr).filter(|expr| matches!(expr.kind, Kind::Int(_)));
    let repeated = numbers.duplicates_by(|number| number.to_string());
    let lowered = repeated.flat_map(|number| plainer(number).into_iter().map(move |lower| (number, lower)));
    let edit = |(number, lower): (&Expr, Expr)| -> Edit<'static> {
        let number = number.clone();
        Box::new(move |edited| {
            edited.for_each_mut(&mut |expr| {
                if *expr == number {
                    expr.clone_from(&lower);
                }
            });
            Some(())
        })
    };
    lowered.map(edit).collect()
}

/// A call, or a `LET`, with the definition written in its place.
fn inlined(spec: &Spec, expr: &Expr) -> Option<Expr> {
    let apply = |def: &Def, args: &[Expr], fresh: &mut Fresh| {
        def.body.applied(&def.params.iter().map(|param| param.name.clone()).collect_vec(), args, fresh)
    };
    match &expr.kind {
        Kind::Call(name, args) => spec.units().into_iter().find_map(|unit| match unit {
            Unit::Def(def) if def.name == *name && def.params.len() == args.len() => {
                Some(apply(def, args, &mut Fresh::new(spec)))
            }
            _ => None,
        }),
        Kind::Let(units, body) => {
            let (Unit::Def(def), earlier) = units.split_last()? else { return None };
            let (mut body, mut fresh) = ((**body).clone(), Fresh::new(spec));
            body.substitute(&mut |name, args| (*name == def.name).then(|| apply(def, args, &mut fresh)));
            Some(if earlier.is_empty() { body } else { Kind::Let(earlier.to_vec(), body.into()).into() })
        }
        _ => None,
    }
}

/// The numbers to try in the place of one, boldest first: a half, then ever more of the leading bits of `value - 1`.
///
/// That bisects. Steps of a fixed size would not, because a shrinker repeats the edit that last worked, and so would
/// count down by one once it got there. Here the same edit moves one bit to the right, which soon ends.
fn lower_numbers(value: i64) -> impl Iterator<Item = i64> {
    let below = value.saturating_sub(1);
    let leading_bits = (0..i64::BITS - 1).rev().map(move |dropped| below >> dropped << dropped);
    let upper_half = leading_bits.filter(move |number| *number > value / 2);
    [0, 1, value / 2].into_iter().chain(upper_half).filter(move |number| (0..value).contains(number)).unique()
}

fn plainer(expr: &Expr) -> Vec<Expr> {
    match &expr.kind {
        Kind::Int(value) => lower_numbers(*value).map(Expr::int).collect(),
        Kind::Str(text) if text.len() > 1 => vec![Expr::int(0), Expr::int(1), Expr::string("a")],
        Kind::Op(Op::Eq | Op::In, sides) if let Some([variable]) = sides[0].operands_of(Op::Prime) => {
            vec![Op::Unchanged.of([variable.clone()])]
        }
        Kind::Op(Op::Prime | Op::Unchanged, _) => Vec::new(),
        _ => vec![Expr::int(0), Expr::int(1), Expr::bool(true)],
    }
}

#[cfg(test)]
mod tests {
    use super::lower_numbers;

    /// The accepted steps down to a threshold, for a shrinker that goes on at the edit that last worked.
    fn steps(mut value: i64, threshold: i64, mut next: usize) -> usize {
        for steps in 0..1_000 {
            let lower: Vec<i64> = lower_numbers(value).collect();
            let start = if next < lower.len() { next } else { 0 };
            let Some(at) = (start..lower.len()).chain(0..start).find(|at| lower[*at] >= threshold) else {
                assert_eq!(value, threshold);
                return steps;
            };
            (value, next) = (lower[at], at);
        }
        usize::MAX
    }

    #[test]
    fn any_threshold_is_reached_by_bisection() {
        let (mut rng, most) = (fastrand::Rng::with_seed(1), i64::from(i32::MAX));
        let random = (0..300).map(|round| rng.i64(0..=most >> (round % 31)));
        for threshold in [0, 1, 2, 3, 46_341, 1 << 30, (1 << 30) + 1, most - 1, most].into_iter().chain(random) {
            for start in [most, threshold + (most - threshold) / 3] {
                assert!(steps(start, threshold, 0) <= 32, "from {start} to {threshold}");
                assert!((1..34).all(|next| steps(start, threshold, next) <= 100), "from {start} to {threshold}");
            }
        }
    }
}
