//! The spelling in which a term is put together from references to the parts of a definition that equals it.

use super::expr::is_symbol;
use super::style::Junctions;
use super::{Spelling, Style};
use crate::syntax::{AT, Bound, Def, Expr, Kind, Module, Op, Pattern, Unit};

impl Style {
    /// Writes `a + b` as `LET d == a + b IN d!1 + d!2`, for the operators that are spelled so. A reference has no node
    /// in the tree, so it is given as a name.
    pub(super) fn refer_to_parts(self, module: &mut Module) {
        for root in module.units.iter_mut().flat_map(Unit::roots_mut) {
            root.for_each_mut(&mut |term| {
                // A term is larger than those inside it, so no two definitions in one scope get the same name.
                let name = format!("whole{}_", term.size());
                if let Some((whole, parts)) = self.taken_apart(term, &name) {
                    *term = Expr::define(Def::new(name, whole), parts);
                }
            });
        }
    }

    /// The body for a definition with this name, and a term of references to it that equals `term`.
    fn taken_apart(self, term: &Expr, name: &str) -> Option<(Expr, Expr)> {
        let is_label = |term: &Expr| matches!(term.kind, Kind::Label(..));
        let has_sides =
            self.roll(Spelling::References, (term.operator(), is_label(term)), 8).filter(|roll| *roll < 2)? == 0;
        let part = |selectors: &str| Expr::name(format!("({name}!{selectors})"));
        let operands = |count: usize| {
            let side = move |index: usize| {
                if has_sides && count == 2 { ["<<", ">>"][index].into() } else { (index + 1).to_string() }
            };
            (0..count).map(move |index| part(&side(index)))
        };
        // A label lists the names that are bound between it and its definition, and `@` belongs to its `EXCEPT`.
        if let Kind::Label(label, _, body) = &term.kind {
            return Some((Kind::Label(label.clone(), Vec::new(), body.clone()).into(), part(label)));
        } else if term.any(&is_label) || term.free_names().iter().any(|name| *name == AT) {
            return None;
        }
        let parts = match &term.kind {
            // The operands of `a /\ b /\ c` are `a /\ b` and `c`.
            Kind::Op(Op::And | Op::Or, items) if items.len() > 2 && self.junctions != Junctions::Bullets => {
                return None;
            }
            Kind::Op(op, given) if !given.is_empty() && takes_values(*op) => op.of(operands(given.len())),
            Kind::Call(symbol, given) if is_symbol(symbol) && !given.is_empty() => {
                Expr::call(symbol.clone(), operands(given.len()))
            }
            Kind::Let(..) => part("1"),
            Kind::Case(arms, other) => {
                let arm = |number: usize| (part(&format!("{number}!1")), part(&format!("{number}!2")));
                Kind::Case((1..=arms.len()).map(arm).collect(), other.as_ref().map(|_| arm(arms.len() + 1).1.into()))
                    .into()
            }
            Kind::Bind(binder, bounds, _)
                if let [Bound { pattern: Pattern::Name(bound), set: Some(_) }] = &bounds[..] =>
            {
                Expr::bind(
                    *binder,
                    bound.clone(),
                    part("1"),
                    Expr::call(format!("{name}!"), [Expr::name(bound.clone())]),
                )
            }
            _ => return None,
        };
        Some((term.clone(), parts))
    }
}

/// Whether only the values of the operands matter. A checker looks for a variable to assign in the operand of some
/// operators, and need not see one behind a reference.
fn takes_values(op: Op) -> bool {
    use Op::*;
    let may_assign =
        matches!(op, Eq | In | SubsetEq | Prime | Unchanged | OrStutter | NoStutter | WeakFair | StrongFair | Tuple);
    !may_assign && op.is_first_order()
}
