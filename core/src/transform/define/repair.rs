//! The smallest change that takes one fault out of one term.

use tlafuzz_interpreter::{Budget, Cause, Fault};
use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Spec, annotated, simplest};
use tlafuzz_tla::types::type_at;

/// What a repair does to the states in which the term had a value.
pub(super) enum Effect {
    KeepsValues,
    ChangesValues,
    /// The term reads nothing, and so has had a value in no state.
    HadNoValue,
}

/// An operand that overflows is reduced modulo this, so that a product of two still fits.
const MODULUS: i64 = 1_000;

/// Repairs the term at which a fault arose. `None` if no term is to blame, or the term has no type.
pub(super) fn repair(spec: &mut Spec, fault: &Fault, budget: Budget, may_guard: bool) -> Option<Effect> {
    let mut path = spec.path_of(fault.node?)?;
    if fault.cause == Cause::TooManySteps {
        // Whichever term spent the last step, a loop around it spent the rest.
        if let Some(set) = (1..=path.len()).find_map(|depth| wide_loop(spec, &path[..depth])) {
            path = set;
        }
    }
    let term = &with_anchored_operands(spec, &path);
    let fallback = || Some(simplest(&type_at(spec, &path)?, &spec.fresh_name("k")));
    let guarded = match &fault.cause {
        _ if !may_guard => None,
        Cause::Undefined(_) if let Some(repaired) = with_defined_constant(term) => {
            Some((repaired, Effect::ChangesValues))
        }
        Cause::Undefined(_) | Cause::Unspecified(_) | Cause::Choice(_) => {
            defined(term, &fallback).map(|e| (e, Effect::KeepsValues))
        }
        Cause::TooWide => narrowed(term, budget.width as i64, &fallback),
        Cause::IntegerTooLarge => reduced(term).map(|e| (e, Effect::ChangesValues)),
        _ => None,
    };
    let (repaired, effect) = guarded.or_else(|| Some((replacement(spec, &path)?, Effect::ChangesValues)))?;
    let is_progress = repaired != *spec.at(&path);
    let had_no_value = fault.cause != Cause::TooManySteps && is_constant(std::slice::from_ref(spec.at(&path)));
    let effect = if had_no_value { Effect::HadNoValue } else { effect };
    *spec.at_mut(&path) = repaired;
    is_progress.then_some(effect)
}

/// The place of the set or sequence that a node runs over, unless that is written with one element.
fn wide_loop(spec: &Spec, path: &[usize]) -> Option<Vec<usize>> {
    let node = spec.at(path);
    let places = match &node.kind {
        Kind::Bind(_, bounds, _) => 0..bounds.len(),
        Kind::Op(Op::FoldSet | Op::FoldSeq, _) => 2..3,
        _ => return None,
    };
    let is_wide = |set: &Expr| !matches!(set.operator(), Some(Op::Enumerate | Op::Tuple)) || set.children().len() > 1;
    let is_annotation = |set: &Expr| matches!(&set.kind, Kind::Let(..)) && !is_wide(set.children()[0]);
    let mut wide = places.filter(|place| is_wide(node.children()[*place]) && !is_annotation(node.children()[*place]));
    wide.next().map(|place| [path, &[place]].concat())
}

/// The term with its ambiguous operands annotated. A guard copies them to places that fix no type, as in `Len(<<>>)`.
fn with_anchored_operands(spec: &Spec, path: &[usize]) -> Expr {
    let mut term = spec.at(path).clone();
    let is_open = |part: &Expr| shows_no_type(part) || part.operands_of(Op::Enumerate) == Some(&[]);
    let copied = if matches!(term.kind, Kind::Op(..)) { 2 } else { usize::from(term.operator() == Some(Op::Choose)) };
    for (index, operand) in term.children_mut().into_iter().enumerate().take(copied) {
        let compound_type = || type_at(spec, &[path, &[index]].concat()).filter(|ty| !ty.parts().is_empty());
        let is_annotated = matches!(&operand.kind, Kind::Let(_, body) if body.operator().is_none());
        if let Some(ty) = (!is_annotated && operand.any(&is_open)).then(compound_type).flatten() {
            *operand = annotated(spec.fresh_name("t"), &ty, operand.clone());
        }
    }
    term
}

/// A literal in the term's place, annotated if its form does not show its type.
fn replacement(spec: &Spec, path: &[usize]) -> Option<Expr> {
    let ty = type_at(spec, path)?;
    let literal = simplest(&ty, &spec.fresh_name("k"));
    let is_plain = !literal.any(&shows_no_type);
    Some(if is_plain { literal } else { annotated(spec.fresh_name("t"), &ty, literal) })
}

fn shows_no_type(term: &Expr) -> bool {
    matches!(term.operator(), Some(Op::Tuple | Op::Variant))
}

/// Whether a term has one value in all states, so that a guard on it would only make dead code.
fn is_constant(terms: &[Expr]) -> bool {
    terms.iter().all(|term| term.free_names().is_empty())
}

fn guard(condition: Expr, term: &Expr, otherwise: Expr) -> Expr {
    Op::If.of([condition, term.clone(), otherwise])
}

/// Replaces a constant divisor or exponent by 2. Apalache refuses an undefined one even under a guard.
fn with_defined_constant(term: &Expr) -> Option<Expr> {
    match &term.kind {
        Kind::Op(op @ (Op::Div | Op::Mod | Op::Power), operands) if is_constant(&operands[1..]) => {
            Some(op.of([operands[0].clone(), Expr::int(2)]))
        }
        _ => None,
    }
}

/// The term under a condition that holds exactly where it is defined and determined.
fn defined(term: &Expr, fallback: &dyn Fn() -> Option<Expr>) -> Option<Expr> {
    let at_least = |term: &Expr, bound| Op::GreaterEq.of([term.clone(), Expr::int(bound)]);
    let length = |sequence: &Expr| Op::Len.of([sequence.clone()]);
    let has_items = |sequence: &Expr| Op::Greater.of([length(sequence), Expr::int(0)]);
    match &term.kind {
        Kind::Op(op, operands) => match (op, &operands[..]) {
            _ if is_constant(operands) => None,
            (Op::Div | Op::Mod, [left, right]) => Some(guard(at_least(right, 1), term, left.clone())),
            (Op::Power, [base, exponent]) => {
                let is_zero = Op::Eq.of([exponent.clone(), Expr::int(0)]);
                let has_base = Op::Neq.of([base.clone(), Expr::int(0)]);
                let is_defined = Op::Or.of([at_least(exponent, 1), Op::And.of([is_zero, has_base])]);
                Some(guard(is_defined, term, base.clone()))
            }
            (Op::Head, [sequence]) => Some(guard(has_items(sequence), term, fallback()?)),
            (Op::Tail, [sequence]) => Some(guard(has_items(sequence), term, sequence.clone())),
            (Op::SubSeq, [sequence, from, to]) => {
                let is_inside = Op::And.of([at_least(from, 1), Op::LessEq.of([to.clone(), length(sequence)])]);
                Some(guard(Op::Or.of([Op::Greater.of([from.clone(), to.clone()]), is_inside]), term, sequence.clone()))
            }
            (Op::VariantGet, [tag, variant]) => {
                Some(guard(Op::Eq.of([Op::VariantTag.of([variant.clone()]), tag.clone()]), term, fallback()?))
            }
            (Op::Apply, [function, argument]) => {
                Some(guard(Op::In.of([argument.clone(), Op::Domain.of([function.clone()])]), term, fallback()?))
            }
            _ => None,
        },
        _ if is_constant(std::slice::from_ref(term)) => None,
        Kind::Bind(Binder::Choose, bounds, test) => {
            let witnesses = Kind::Bind(Binder::Filter, bounds.clone(), test.clone()).into();
            Some(guard(Op::Eq.of([Op::Cardinality.of([witnesses]), Expr::int(1)]), term, fallback()?))
        }
        Kind::Case(arms, None) => Some(Kind::Case(arms.clone(), Some(Box::new(fallback()?))).into()),
        Kind::Case(arms, other) => {
            let exclusive = arms.iter().enumerate().map(|(index, (guard, value))| {
                let earlier = arms[..index].iter().map(|(earlier, _)| Op::Not.of([earlier.clone()]));
                (Expr::junction(Op::And, earlier.chain([guard.clone()]).collect()), value.clone())
            });
            Some(Kind::Case(exclusive.collect(), other.clone()).into())
        }
        _ => None,
    }
}

/// The term under a condition that keeps its result within `width` elements.
fn narrowed(term: &Expr, width: i64, fallback: &dyn Fn() -> Option<Expr>) -> Option<(Expr, Effect)> {
    let Kind::Op(op, operands) = &term.kind else { return None };
    let size = |set: &Expr| Op::Cardinality.of([set.clone()]);
    let length = |sequence: &Expr| Op::Len.of([sequence.clone()]);
    let keys = |function: &Expr| size(&Op::Domain.of([function.clone()]));
    let (exact, rough) = (Effect::KeepsValues, Effect::ChangesValues);
    let (measure, limit, otherwise, effect) = match (op, &operands[..]) {
        _ if is_constant(operands) => return None,
        (Op::Append, [sequence, _]) => (length(sequence), width - 1, Op::Tail.of([sequence.clone()]), exact),
        (Op::Concat, [left, right]) => (Op::Plus.of([length(left), length(right)]), width, right.clone(), exact),
        // The difference may overflow in an earlier state, where the interval was empty.
        (Op::Range, [low, high]) => {
            (Op::Minus.of([high.clone(), low.clone()]), width - 1, Op::Enumerate.of([low.clone()]), rough)
        }
        (Op::Powerset, [set]) => (size(set), width.ilog2().into(), Op::Enumerate.of([set.clone()]), exact),
        (Op::Product, [left, right]) => (Op::Times.of([size(left), size(right)]), width, fallback()?, exact),
        (Op::FunctionSet, [left, right]) => (Op::Times.of([size(left), size(right)]), 6, fallback()?, rough),
        (Op::Union, [left, right]) => (Op::Plus.of([size(left), size(right)]), width, right.clone(), rough),
        (Op::Merge, [left, right]) => (Op::Plus.of([keys(left), keys(right)]), width, left.clone(), rough),
        _ => return None,
    };
    Some((guard(Op::LessEq.of([measure, Expr::int(limit)]), term, otherwise), effect))
}

/// The same arithmetic on smaller operands.
fn reduced(term: &Expr) -> Option<Expr> {
    let Kind::Op(op, operands) = &term.kind else { return None };
    (op.category() == Category::Arithmetic).then_some(())?;
    let moduli = if *op == Op::Power { [10, 9] } else { [MODULUS; 2] };
    let reduce = |(operand, modulus): (&Expr, i64)| match operand.kind {
        Kind::Int(small) if small < modulus => operand.clone(),
        _ => Op::Mod.of([operand.clone(), Expr::int(modulus)]),
    };
    Some(op.of(operands.iter().zip(moduli).map(reduce)))
}
