//! Applies an equation of the rule module, in either direction, to one term.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Fresh, Spec};

use crate::generate::Choices;
use crate::settings::Settings;

/// What stands before the rule's name in the description of a rewrite.
pub(super) const WORD: &str = "rule ";

pub(super) fn rewrite(spec: &mut Spec, choices: &mut Choices<'_>, settings: &Settings) -> Option<String> {
    let sites = spec.sites();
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
