//! Crossover: a term of one specification takes the place of a term of another.

use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tlafuzz_tla::syntax::{Expr, Fresh, Kind, Level, Name, Type, simplest};

use super::Mutation;
use super::site::{Site, Survey};

/// The number of nodes in a term that is worth moving.
const SPLICED_SIZE: RangeInclusive<usize> = 3..=40;

/// A term of the donor that has the site's type. Its free names become ones that the site has, or literals.
pub(super) fn spliced(site: &Site<'_>, donor: &Survey<'_>, rng: &mut Rng) -> Option<Mutation> {
    (site.level < Level::Action && !site.is_under_prime && site.ty.variables().is_empty()).then_some(())?;
    let mut fitting = Vec::new();
    for root in donor.spec.roots() {
        root.for_each(&mut |expr| {
            if expr.operator().is_some() && donor.typing.of(expr) == site.ty && SPLICED_SIZE.contains(&expr.size()) {
                fitting.push(expr);
            }
        });
    }
    let term = rng.choice(fitting).filter(|term| donor.spec.level(term) < Level::Action)?;
    let (free, mut types) = (term.free_names(), FxHashMap::<Name, Type>::default());
    term.for_each(&mut |expr| match &expr.kind {
        Kind::Call(name, args) if args.is_empty() => drop(types.insert(name.clone(), donor.typing.of(expr))),
        _ => {}
    });
    let (mut fresh, mut stand_ins) = (Fresh::new(site.survey.spec), FxHashMap::default());
    for name in free.into_iter().unique() {
        let ty = types.get(name).filter(|ty| ty.variables().is_empty() && !matches!(ty, Type::Operator(..)))?;
        let named = rng.choice(site.values_like(ty));
        stand_ins.insert(name.clone(), named.unwrap_or_else(|| simplest(ty, &fresh.name("z"))));
    }
    let (params, args): (Vec<Name>, Vec<Expr>) = stand_ins.into_iter().unzip();
    let new = Some(term.applied(&params, &args, &mut fresh)).filter(|new| new != site.expr)?;
    Some(Mutation { operator: "splice", path: site.path.to_vec(), new })
}
