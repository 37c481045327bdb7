//! What makes one case smaller than another, and the operators that are left in a shrunk case.

use itertools::Itertools;
use tlafuzz_interpreter::Prediction;
use tlafuzz_tla::syntax::{Category, Expr, Kind, Op, Spec};

use crate::case::Case;

/// The size of a case. Costs are compared field by field.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    /// Modules, units, entries of the configuration, and nodes that compute.
    pub(super) parts: usize,
    states: usize,
    nodes: usize,
    magnitudes: u64,
}

impl Cost {
    pub(super) fn of(spec: &Spec, prediction: Option<&Prediction>) -> Cost {
        let config = &spec.config;
        let entries =
            [&config.invariants, &config.properties, &config.constraints, &config.action_constraints].map(Vec::len);
        let options = [config.symmetry.is_some(), config.view.is_some(), config.check_deadlock].map(usize::from);
        let frame = spec.modules.len() + spec.units().len() + config.overrides.len();
        let mut cost = Cost {
            parts: frame + entries.iter().chain(&options).sum::<usize>(),
            states: prediction.map_or(0, |prediction| prediction.states().len()),
            nodes: spec.modules.iter().map(|module| module.extends.len()).sum(),
            magnitudes: 0,
        };
        for root in spec.roots() {
            cost.parts += computing_nodes(root);
            root.for_each(&mut |expr| {
                cost.nodes += 1;
                cost.magnitudes = cost.magnitudes.saturating_add(match &expr.kind {
                    Kind::Int(value) => value.unsigned_abs(),
                    Kind::Str(text) => text.len() as u64 + 2,
                    Kind::Bool(_) => 2,
                    _ => 0,
                });
            });
        }
        cost
    }
}

/// Counts the nodes that compute something. A list of states, written out, counts for nothing.
fn computing_nodes(expr: &Expr) -> usize {
    let below = || expr.children().into_iter().map(computing_nodes).sum::<usize>();
    match &expr.kind {
        _ if expr.is_literal() => 0,
        Kind::Op(Op::Eq, sides) if sides[0].operator().is_none() && sides[0].size() == 1 && sides[1].is_literal() => 0,
        Kind::Op(Op::And | Op::Or, _) => below(),
        _ => 1 + below(),
    }
}

/// The operators of a shrunk case, sorted, without those that any model needs or that write a value out.
pub fn shape(case: &Case) -> Vec<String> {
    let mut ops = Vec::new();
    case.spec.roots().into_iter().for_each(|root| collect(root, &mut ops));
    ops.into_iter().map(Op::word).sorted().dedup().collect()
}

fn collect(expr: &Expr, ops: &mut Vec<Op>) {
    let (Some(op), children, false) = (expr.operator(), expr.children(), expr.is_literal()) else {
        return expr.children().into_iter().filter(|_| expr.operator().is_none()).for_each(|child| collect(child, ops));
    };
    let is_frame = match op {
        Op::And | Op::Or | Op::Tuple => true,
        Op::Eq | Op::Neq => matches!(children[0].kind, Kind::Call(..) | Kind::Op(Op::Prime, _)),
        _ => op != Op::Enabled && op.category() == Category::Actions,
    };
    if !is_frame {
        ops.push(op);
        // A checker has other code for each kind of operand that these take.
        if matches!(op, Op::Except | Op::Apply | Op::Domain | Op::Eq | Op::Neq) {
            ops.extend(children[0].operator().map(|form| if form == Op::Merge { Op::MapsTo } else { form }));
        }
    }
    children.into_iter().for_each(|child| collect(child, ops));
}
