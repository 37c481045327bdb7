//! Typed mutation: small changes to one term that keep a specification well formed. The operators are the TLA+
//! counterparts of BeAFix's.

mod leaves;
mod operands;
mod paths;
mod sets;
mod site;
mod splice;
mod swaps;
mod typing;
mod unary;

use fastrand::Rng;
use itertools::Itertools;
use site::Site;
pub(crate) use site::Survey;
use tlafuzz_tla::syntax::{Expr, Level, Path, Spec};

/// Gives the terms that may stand at a site. They need only be likely to have a type.
type Operator = fn(&Site<'_>) -> Vec<Expr>;

/// The mutation operators by name, with the slightest changes first.
const OPERATORS: [(&str, Operator); 19] = [
    ("comparison", swaps::comparison),
    ("arithmetic", swaps::arithmetic),
    ("set-operator", swaps::set_operator),
    ("connective", swaps::connective),
    ("membership", swaps::membership),
    ("quantifier", swaps::quantifier),
    ("replace-unary", unary::replace),
    ("delete-unary", unary::delete),
    ("name", leaves::name),
    ("literal", leaves::literal),
    ("field", paths::other_field),
    ("negate", unary::negate),
    ("insert-unary", unary::insert),
    ("keep-operand", operands::keep),
    ("shorten-path", paths::shorten),
    ("extend-path", paths::extend),
    ("grow-set", sets::grow),
    ("shrink-set", sets::shrink),
    ("premise", sets::premise),
];

/// A new term for one site, and the operator that made it.
#[derive(Clone)]
pub(crate) struct Mutation {
    pub(crate) operator: &'static str,
    pub(crate) path: Path,
    pub(crate) new: Expr,
}

impl<'s> Survey<'s> {
    /// The mutations at some sites, operator by operator, without any that change nothing or repeat another.
    pub(crate) fn mutations(&self, paths: &[Path]) -> Vec<Mutation> {
        let sites = paths.iter().map(|path| self.site(path)).collect_vec();
        let all = OPERATORS.iter().flat_map(|row| sites.iter().flat_map(|site| self.by(row, site)));
        all.unique_by(|mutation| (mutation.path.clone(), mutation.new.to_string())).collect()
    }

    /// One mutation at a site: a term of the donor if there is one, or else the work of a random operator.
    pub(crate) fn random_mutation(
        &self,
        path: &Path,
        allows_actions: bool,
        donor: Option<&Survey<'_>>,
        rng: &mut Rng,
    ) -> Option<Mutation> {
        let site = Some(self.site(path)).filter(|site| allows_actions || site.level < Level::Action)?;
        if let Some(donor) = donor {
            return splice::spliced(&site, donor, rng);
        }
        let by_operator = OPERATORS.iter().map(|row| self.by(row, &site)).filter(|made| !made.is_empty());
        let made = rng.choice(by_operator.collect_vec())?;
        rng.choice(made)
    }

    fn by(&self, (operator, make): &(&'static str, Operator), site: &Site<'_>) -> Vec<Mutation> {
        // Anything but another variable would make an assignment a test.
        let is_closed = site.is_assigned() || (site.is_under_prime && *operator != "name");
        let made = if is_closed { Vec::new() } else { make(site) };
        let is_new = |new: &Expr| new != site.expr && !new.any(&|part| !self.has(part));
        made.into_iter().filter(is_new).map(|new| Mutation { operator, path: site.path.to_vec(), new }).collect()
    }

    /// The mutant. `None` if the specification has types and the mutant has none.
    pub(crate) fn apply(&self, mutation: &Mutation) -> Option<Spec> {
        let mut spec = self.spec.clone();
        let place = spec.at_mut(&mutation.path);
        *place = Expr { origin: place.origin, ..mutation.new.clone() };
        (!self.typing.is_inferred || tlafuzz_tla::types::infer(&spec).is_ok()).then_some(spec)
    }
}

#[cfg(test)]
mod tests;
