//! Applies an equation of the rule module, in either direction, to one term.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Expr, Fresh, Spec, Unit};

use crate::generate::Choices;
use crate::settings::Settings;
use crate::transform::reduce::unused;

/// What stands before the rule's name in the description of a rewrite.
pub(super) const WORD: &str = "rule ";

pub(super) fn rewrite(spec: &mut Spec, choices: &mut Choices<'_>, settings: &Settings) -> Option<String> {
    // The interpreter tries each rewrite, but not in a definition that nothing uses, where it may break a rule of levels.
    let unused = unused(spec);
    let dead = spec.units().into_iter().filter(|unit| unit.name().is_some_and(|name| unused.contains(name)));
    let dead = dead.flat_map(Unit::roots).map(Expr::id).collect_vec();
    let mut sites = spec.sites();
    sites.retain(|path| !dead.contains(&spec.at(&path[..1]).id()));
    let sites =
        sites.iter().map(|path| (path, spec.at(path))).filter(|(_, expr)| expr.operator().is_some()).collect_vec();
    let equations = settings.guard_rules().equations().iter().filter(|rule| settings.weight_of_rule(&rule.name) > 0);
    // The rule is drawn before the place, or only the rules for the commonest operators would be used.
    let start = choices.below(settings.guard_rules().equations().len().max(1));
    let (name, path, new) = equations.clone().skip(start).chain(equations.take(start)).find_map(|equation| {
        let fitting = sites.iter().filter(|(_, expr)| equation.fits(expr, spec)).collect_vec();
        let (path, expr) = (!fitting.is_empty()).then(|| choices.pick(&fitting))?;
        Some((&equation.name, (*path).clone(), equation.applied(expr, &mut Fresh::new(spec))?))
    })?;
    *spec.at_mut(&path) = new;
    Some(format!("{WORD}{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Case;

    #[test]
    fn a_definition_that_nothing_uses_is_not_rewritten() {
        let text = "---- MODULE M ---- VARIABLE x Init == x = 0 Next == x' = x Unused == [][Next]_x ====";
        let (original, settings) = (Case::read(text.as_bytes(), None, &|_| None).unwrap().spec, Settings::default());
        for byte in 0..=u8::MAX {
            let mut spec = original.clone();
            assert!(rewrite(&mut spec, &mut Choices::new(&[byte; 8]), &settings).is_some());
            assert_eq!(spec.root().units.last(), original.root().units.last());
        }
    }
}
