//! Finds a pattern in a case, and rewrites it to an equal term with the same holes.

use std::cell::LazyCell;

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Need, Prediction};
use tlafuzz_tla::parse;
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{
    Bindings, Expr, Fresh, Inlining, Kind, Name, Names, Op, Origin, Spec, Unit, copy_name, split,
};

use crate::case::Case;
use crate::rules::{BUILT_IN, Equation};

/// The largest term that a rewrite may give. A rewrite copies its holes, so nested matches grow fast.
const MAX_NODES: usize = 5_000;

/// A pattern, and what may stand in its place.
#[derive(Clone, Debug)]
pub struct Rule {
    pattern: Expr,
    rewrite: Option<Expr>,
    /// The operand values for which the rewrite is made. The term stays as it is for all others.
    condition: Option<Expr>,
    /// In the place of a rewrite: the definitions to write out within what the pattern matches.
    inlining: Option<Inlining>,
    /// Terms that have the pattern as an operand. A match in such a place is left as it is.
    exceptions: Vec<Expr>,
}

impl Rule {
    /// Reads two terms in which every unknown name is a hole. Both must have the same holes.
    pub fn parse(pattern: &str, rewrite: Option<&str>) -> Result<Rule, String> {
        Rule::parse_conditional(pattern, rewrite, None)
    }

    /// Reads a rule like [`Rule::parse`]. The rewrite is made only where the condition on the holes is true.
    pub fn parse_conditional(pattern: &str, rewrite: Option<&str>, condition: Option<&str>) -> Result<Rule, String> {
        let term = |what: &str, text| parse::term(text).map_err(|cause| format!("the {what}: {cause}"));
        let rule = Rule {
            pattern: term("pattern", pattern)?,
            rewrite: rewrite.map(|text| term("rewrite", text)).transpose()?,
            condition: condition.map(|text| term("condition", text)).transpose()?,
            inlining: None,
            exceptions: Vec::new(),
        };
        if let Some(replacement) = rule.replacement(0) {
            let (before, after) = (holes(&rule.pattern), replacement.free_names());
            if let Some(hole) = before.iter().find(|hole| !after.contains(hole)) {
                return Err(format!("the rewrite drops the hole {hole}, and would hide any other defect in it"));
            } else if let Some(name) = after.iter().find(|name| !rule.pattern.free_names().contains(name)) {
                return Err(format!("the rewrite uses {name}, which is no hole of the pattern"));
            }
        } else if condition.is_some() {
            return Err("a condition needs a rewrite".into());
        }
        Ok(rule)
    }

    pub(super) fn of(pattern: Expr, rewrite: Option<Expr>) -> Rule {
        Rule { pattern, rewrite, condition: None, inlining: None, exceptions: Vec::new() }
    }

    /// What takes the place of a match. Its condition is marked with the number of that site.
    fn replacement(&self, site: usize) -> Option<Expr> {
        let rewrite = self.rewrite.clone()?;
        let Some(condition) = self.condition.clone() else { return Some(rewrite) };
        // A bare hole would lose its mark when it is filled.
        let marked = if condition.operator().is_some() { condition } else { Op::Eq.of([condition, Expr::bool(true)]) };
        Some(Op::If.of([Expr { origin: Origin::of_condition(site), ..marked }, rewrite, self.pattern.clone()]))
    }

    /// The condition, as [`Rule::parse_conditional`] takes it.
    pub fn condition(&self) -> Option<String> {
        self.condition.as_ref().map(one_line)
    }

    /// Makes the rule inline definitions within what its pattern matches, in the place of a rewrite.
    pub fn with_inlining(self, inlining: Option<Inlining>) -> Rule {
        Rule { inlining, ..self }
    }

    /// Makes the rule leave a match alone where it is an operand as it is in one of these terms.
    pub fn with_exceptions(self, texts: &[String]) -> Result<Rule, String> {
        let read = |text: &String| {
            let term = parse::term(text).map_err(|cause| format!("the exception: {cause}"))?;
            let has_pattern = term.children().into_iter().any(|operand| self.matches(operand));
            has_pattern.then_some(term).ok_or(format!("the pattern is no operand of the exception {text}"))
        };
        Ok(Rule { exceptions: texts.iter().map(read).try_collect()?, ..self })
    }

    /// The exceptions, as [`Rule::with_exceptions`] takes them.
    pub fn exceptions(&self) -> Vec<String> {
        self.exceptions.iter().map(one_line).collect()
    }

    fn is_excepted(&self, spec: &Spec, path: &[usize]) -> bool {
        let Some((index, parent)) = path.split_last().filter(|(_, parent)| !parent.is_empty()) else { return false };
        self.exceptions.iter().any(|exception| {
            exception.children().get(*index).is_some_and(|operand| self.matches(operand))
                && Bindings::of(exception, spec.at(parent)).is_some()
        })
    }

    /// Reads a call of a library's operator. Where the condition is true, a copy of its definition is called instead.
    pub fn parse_override(pattern: &str, condition: Option<&str>) -> Result<Rule, String> {
        let rule = Rule::parse_conditional(pattern, Some(pattern), condition)?;
        match &rule.pattern.kind {
            Kind::Call(name, args) if !args.is_empty() => Ok(Rule {
                rewrite: Some(Kind::Call(copy_name(name), args.clone()).into()),
                inlining: Some(Inlining::Overrides),
                ..rule
            }),
            _ => Err("the pattern must be a call of a library's operator".into()),
        }
    }

    /// The inlining that is done within a match, unless the match is replaced as a whole.
    fn inlining_within(&self) -> Option<Inlining> {
        self.inlining.filter(|_| self.rewrite.is_none())
    }

    /// See [`Rule::with_inlining`].
    pub fn inlining(&self) -> Option<Inlining> {
        self.inlining
    }

    /// Whether the pattern is a bare hole.
    pub fn matches_anything(&self) -> bool {
        matches!(&self.pattern.kind, Kind::Call(_, args) if args.is_empty())
    }

    /// Whether [`Rule::apply`] can do anything.
    pub fn has_rewrite(&self) -> bool {
        self.rewrite.is_some() || self.inlining.is_some()
    }

    /// The rules of `Rewrites.tla` that could stand in a signature: one operator, on holes that the rewrite keeps.
    pub fn library() -> Vec<Rule> {
        let case = Case::read(BUILT_IN.as_bytes(), None, &|_| None).expect("a test reads the library");
        let rule = |unit: &Unit| match unit {
            Unit::Def(def) if let Some([pattern, rewrite]) = def.body.operands_of(Op::Eq) => {
                Some(Rule::of(pattern.clone(), Some(rewrite.clone())))
            }
            _ => None,
        };
        let keeps_holes = |rule: &Rule| {
            let holes = |expr: &Expr| expr.free_names().into_iter().cloned().sorted().dedup().collect_vec();
            let is_one_operator = rule.pattern.operator().is_some()
                && rule.pattern.children().iter().all(|child| matches!(child.kind, Kind::Call(..)))
                && rule.pattern.free_names().len() == holes(&rule.pattern).len();
            is_one_operator && rule.rewrite.as_ref().map(holes) == Some(holes(&rule.pattern))
        };
        case.spec.root().units.iter().filter_map(rule).filter(keeps_holes).collect()
    }

    /// The pattern and the rewrite, as [`Rule::parse`] takes them.
    pub fn texts(&self) -> (String, Option<String>) {
        (one_line(&self.pattern), self.rewrite.as_ref().filter(|_| self.inlining.is_none()).map(one_line))
    }

    /// Whether the pattern is anywhere in the case.
    pub fn occurs_in(&self, case: &Case) -> bool {
        case.spec.roots().into_iter().any(|root| root.any(&|expr| self.matches(expr)))
    }

    /// The case with a copy called in the place of each library's definition that leads to one of the patterns.
    pub fn exposed_in(rules: &[&Rule], case: &Case) -> Option<Case> {
        let mut spec = case.spec.clone();
        // A part of a batch still has the definitions of the rest, whose copies a checker may refuse.
        spec.prune_libraries();
        let is_matched = |expr: &Expr| rules.iter().any(|rule| !rule.matches_anything() && rule.matches(expr));
        spec.call_copies_leading_to(&is_matched).then(|| {
            spec.complete(true);
            case.derive(spec)
        })
    }

    pub(super) fn matches(&self, expr: &Expr) -> bool {
        let is_inside =
            |(simpler, rest): (Expr, usize)| self.matches(simpler.children()[rest]) || self.matches(&simpler);
        let has_operator = expr.operator() == self.pattern.operator();
        self.matches_anything()
            || has_operator && (split(expr).is_some_and(is_inside) || Bindings::of(&self.pattern, expr).is_some())
    }

    /// Rewrites wherever that keeps the prediction: `a = b` may compare numbers where the rewrite is for sets.
    pub fn apply(&self, case: &Case, prediction: Option<&Prediction>) -> Option<Case> {
        self.apply_avoiding(&[], case, prediction)
    }

    /// Rewrites like [`Rule::apply`], but not where the case would then need one of these capabilities.
    pub fn apply_avoiding(&self, needs: &[Need], case: &Case, prediction: Option<&Prediction>) -> Option<Case> {
        self.has_rewrite().then_some(())?;
        let kept = if self.rewrite.is_some() { case.spec.function_constructors() } else { Vec::new() };
        let mut sites = case.spec.paths_where(&|expr| self.matches(expr) && !kept.contains(&expr.id()));
        sites.retain(|path| !self.is_excepted(&case.spec, path));
        // Inlining goes all the way down by itself.
        sites.dedup_by(|inner, outer| self.inlining_within().is_some() && inner.starts_with(outer));
        // Innermost first, so that the paths of the others still hold.
        let mut sites = sites.into_iter().rev().enumerate().collect_vec();
        let has = |edited: &Spec, need: Need| {
            let mut edited = edited.clone();
            edited.complete(true);
            case.derive(edited).needs(need, None)
        };
        // A prediction that was made while generating had a strict budget, and may list fewer capabilities.
        let again = LazyCell::new(|| Prediction::of(&case.spec, Budget::rewritten(prediction?)).ok());
        let is_kept = |edited: &Spec, old| {
            let is_same = |new: Prediction| new.is_like(old) || again.as_ref().is_some_and(|old| new.is_like(old));
            Prediction::of(edited, Budget::rewritten(old)).is_ok_and(is_same)
        };
        let is_allowed = |edited: &Spec| {
            !needs.iter().any(|need| has(edited, *need)) && prediction.is_none_or(|old| is_kept(edited, old))
        };
        let mut unedited = sites.first().map(|_| case.spec.clone())?;
        if self.inlining == Some(Inlining::Overrides) {
            unedited.prune_libraries();
            unedited.add_library_copies();
        }
        let mut spec = unedited.clone();
        self.apply_at(&mut spec, &sites, &is_allowed);
        if self.condition.is_some() {
            let met = Model::conditions_met(&spec, prediction.map_or(Budget::near(None), Budget::rewritten));
            sites.retain(|(number, _)| met.contains(number));
            spec = unedited.clone();
            self.apply_at(&mut spec, &sites, &is_allowed);
        }
        let is_changed = spec != unedited;
        spec.complete(true);
        is_changed.then(|| case.derive(spec))
    }

    pub(crate) fn apply_everywhere(&self, spec: &mut Spec) {
        let mut fresh = Fresh::new(spec);
        spec.for_each_mut(&mut |expr| {
            if expr.operator() == self.pattern.operator() {
                self.rewrite_top(expr, 0, &mut fresh);
            }
        });
    }

    /// Rewrites at all the numbered sites. If the result is not allowed, tries each half of them.
    fn apply_at(&self, spec: &mut Spec, sites: &[(usize, Vec<usize>)], is_allowed: &dyn Fn(&Spec) -> bool) {
        let (mut edited, mut fresh) = (spec.clone(), Fresh::new(spec));
        let names = Names::new(spec);
        for (site, path) in sites {
            let (old, home) = (spec.at(path), names.home_of(spec.at(&path[..1])));
            match self.inlining_within().map(|which| match which {
                Inlining::Negations => names.in_positive_form(spec, old, home, &mut fresh),
                Inlining::Connectives => {
                    names.in_positive_form(spec, old, home, &mut fresh).map(|term| spec.padded_to_one_depth(term).0)
                }
                Inlining::Atoms => Some(spec.with_opaque_atoms(old)),
                Inlining::Recurrences => {
                    let variables = spec.units().into_iter().filter(|unit| matches!(unit, Unit::Variable(_)));
                    let visible = variables.filter_map(Unit::name).find(|name| names.get(home, name).is_some());
                    visible.map(|variable| spec.with_opaque_recurrences(old, variable))
                }
                _ => names.inlined(old, home, which, &mut fresh),
            }) {
                Some(inlined) => inlined.into_iter().for_each(|new| *edited.at_mut(path) = new),
                None => self.rewrite_top(edited.at_mut(path), *site, &mut fresh),
            }
        }
        if edited == *spec || is_allowed(&edited) {
            *spec = edited;
        } else if sites.len() > 1 {
            sites.chunks(sites.len().div_ceil(2)).for_each(|half| self.apply_at(spec, half, is_allowed));
        }
    }

    fn rewrite_top(&self, expr: &mut Expr, site: usize, fresh: &mut Fresh) {
        if split(&self.pattern).is_none() {
            while let Some((simpler, rest)) = split(expr) {
                *expr = simpler;
                self.rewrite_top(expr.children_mut().swap_remove(rest), site, fresh);
            }
        }
        let filled =
            Bindings::of(&self.pattern, expr).zip(self.replacement(site)).map(|(holes, new)| holes.fill(&new, fresh));
        if let Some(filled) = filled.filter(|filled| filled.size() <= MAX_NODES) {
            *expr = filled;
        }
    }
}

/// The free names of a pattern, except that of a library's operator at its top.
fn holes(term: &Expr) -> Vec<&Name> {
    let calls_library = matches!(&term.kind, Kind::Call(_, args) if !args.is_empty());
    term.free_names().into_iter().skip(calls_library.into()).collect()
}

impl Equation {
    /// The equation as a rule that a signature can use, if it keeps every hole.
    pub(crate) fn as_rule(&self) -> Option<Rule> {
        Rule::parse(&one_line(&self.from), Some(&one_line(&self.to))).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recursive_function_keeps_its_constructor() {
        let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nNext == x' = x\n\
                    Init == LET f[k \\in 0..2] == IF k = 0 THEN 0 ELSE f[k - 1] IN x = f[2]\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let rule = Rule::parse(r"[k \in S |-> F(k)]", Some(r"<<[k \in S |-> F(k)]>>[1]")).unwrap();
        assert!(rule.occurs_in(&case) && rule.apply(&case, None).is_none());
        assert!(case.spec.sites().iter().all(|path| case.spec.at(path).operator() != Some(Op::Function)));
    }

    #[test]
    fn a_rewrite_is_made_though_an_initial_state_is_found_many_times() {
        let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == \\E k \\in 1..300 : x = 1 + 2\nNext == x' = x\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let swapped = Rule::parse("a + b", Some("b + a")).unwrap().apply(&case, case.predict().ok().as_ref());
        assert!(swapped.unwrap().to_string().contains("x = 2 + 1"));
    }

    #[test]
    fn a_rewrite_is_made_though_the_given_prediction_lists_fewer_capabilities() {
        let text =
            "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 65536 * 65536 + 1\nNext == x' = x\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let mut prediction = case.predict().unwrap();
        assert!(prediction.needs.remove(&Need::WideIntegers));
        let swapped = Rule::parse("a + b", Some("b + a")).unwrap().apply(&case, Some(&prediction)).unwrap();
        assert!(swapped.to_string().contains("x = 1 + "), "{swapped}");
    }
}
