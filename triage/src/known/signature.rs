//! A known defect of a checker: the forms in which it shows, how to work around each, and a case that has it.

use tlafuzz_core::transform::Rule;
use tlafuzz_core::{BROKEN_RULE, Case, LanguageRule, Need, Prediction, Verdict};
use tlafuzz_oracles::{
    APALACHE_MODE, ApalacheMode, Build, Disagreement, Expected, GENERATE, LENGTH, SCHEDULE, SIMULATE, Symptom, WORKERS,
    is_mode, waits_for_checkpoint,
};
use tlafuzz_tla::syntax::Inlining;

/// Padding puts the operands of a connective in step, but leaves them late. A bounded search gets this many more steps.
const PADDING_STEPS: usize = 2;

/// One entry of a signature file, which stands for one cause. It displays as that entry.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) id: String,
    pub(crate) checker: String,
    pub(crate) description: String,
    pub(crate) link: Option<String>,
    /// The ways in which the defect shows. There is at least one.
    pub(crate) forms: Vec<Form>,
}

/// One way in which a defect shows. With a rewrite it is a workaround, and otherwise an expected error or wrong answer.
#[derive(Clone, Debug)]
pub(crate) struct Form {
    /// `None` for a hang whose cases are skipped.
    pub(crate) symptom: Option<Symptom>,
    /// A part of the checker's error message, or of the account of the first difference.
    pub(crate) message: Option<String>,
    /// Methods or classes of the checker. An error is raised under one of them, and a wrong answer passes through one.
    pub(crate) place: Vec<String>,
    /// The first version without the defect.
    pub(crate) fixed_in: Option<String>,
    /// A capability that a case must need too. It tells values apart where a pattern cannot.
    pub(crate) need: Option<Need>,
    /// The verdict that must be predicted. It tells a bad trace from a false one where the checker shows neither. The
    /// inner `None` is a case without a prediction, for which an error may be the right answer.
    pub(crate) verdict: Option<Option<Verdict>>,
    /// Whether the first difference must lie in sets alone.
    pub(crate) in_sets: bool,
    /// Whether the term at fault must be the reproducer's, even for an error whose place and message match.
    pub(crate) by_term: bool,
    /// Whether the term at fault may have another operator than the reproducer's.
    pub(crate) any_operator: bool,
    /// The language rules that a case may violate, besides the one that the reproducer violates.
    pub(crate) broken_rules: Vec<String>,
    /// The patterns, of which there is at least one. All have a rewrite, or none has.
    pub(crate) rules: Vec<Rule>,
    pub(crate) reproducer: Case,
    /// A case that passes through the place without meeting the defect. Its edges there are not the defect's own.
    pub(crate) control: Option<Case>,
}

impl Signature {
    /// The signature's name, which is safe to use as a file name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of the checker that has the defect.
    pub fn checker(&self) -> &str {
        &self.checker
    }

    /// Whether an equal term works around some form of the defect.
    pub fn has_workaround(&self) -> bool {
        self.forms.iter().any(Form::is_workaround)
    }

    /// Whether some reproducer takes seconds on a build that has the defect.
    pub fn is_slow(&self) -> bool {
        self.forms.iter().any(Form::is_slow)
    }

    /// A case for each way in which the defect shows.
    pub fn reproducers(&self) -> impl Iterator<Item = &Case> {
        self.forms.iter().map(|form| &form.reproducer)
    }

    pub(crate) fn is_for(&self, build: &Build) -> bool {
        [&*build.name, build.family()].contains(&&*self.checker)
    }
}

/// The numbers with which a version starts, such as 2 and 19 for `v2.19.0-beta`. Trailing zeros do not count.
pub(crate) fn version_numbers(version: &str) -> Vec<u64> {
    let numbered = version.trim_start_matches('v').split(|c: char| !c.is_ascii_digit() && c != '.').next();
    let mut numbers: Vec<u64> = numbered.unwrap_or_default().split('.').map_while(|part| part.parse().ok()).collect();
    while numbers.pop_if(|last| *last == 0).is_some() {}
    numbers
}

impl Form {
    pub(crate) fn new(symptom: Symptom, rule: Rule, reproducer: Case) -> Form {
        Form {
            symptom: Some(symptom),
            message: None,
            place: Vec::new(),
            fixed_in: None,
            need: None,
            verdict: None,
            in_sets: false,
            by_term: false,
            any_operator: false,
            broken_rules: Vec::new(),
            rules: vec![rule],
            reproducer,
            control: None,
        }
    }

    pub(crate) fn is_workaround(&self) -> bool {
        self.symptom.is_some() && self.rules[0].has_rewrite()
    }

    /// Whether the defect itself is an error, rather than a wrong answer from which an error may follow.
    pub(crate) fn is_error(&self) -> bool {
        !self.symptom.is_some_and(Symptom::is_wrong_answer)
    }

    pub(crate) fn is_slow(&self) -> bool {
        let hangs = self.symptom.is_none_or(|symptom| symptom == Symptom::Hang);
        hangs || waits_for_checkpoint(&self.reproducer) || self.need == Some(Need::LargeNormalForm)
    }

    pub(crate) fn matches_anything(&self) -> bool {
        self.rules.iter().all(Rule::matches_anything)
    }

    /// Whether a build comes after the fix.
    pub(crate) fn is_fixed_in(&self, build: &Build) -> bool {
        // A build that tells no version has a hash in its place, which may start with digits.
        let is_later = |fixed: &String| version_numbers(&build.version) >= version_numbers(fixed);
        build.version.contains('.') && self.fixed_in.as_ref().is_some_and(is_later)
    }

    /// Whether the symptom and the message fit. A wrong value that has a workaround can lead to any symptom but a
    /// parser's refusal, or an error about a representation, which nearly any rewrite would cure.
    pub(crate) fn may_cause(&self, wrong: &Disagreement) -> bool {
        let (Some(symptom), shown) = (self.symptom, wrong.cause.symptom) else { return false };
        // A wrong output is told by its own words, and has nothing to do with a wrong verdict, value or trace.
        let is_apart = [symptom, shown].contains(&Symptom::WrongOutput);
        let may_follow = symptom.is_wrong_answer()
            && symptom != Symptom::WrongOutput
            && !wrong.is_unparsed
            && !wrong.is_about_representation()
            && (self.is_workaround() || (shown.is_wrong_answer() && !is_apart));
        // An unrelated refusal may come before the error that a rule violation should give.
        let is_same = symptom == shown || (symptom, shown) == (Symptom::Refusal, Symptom::WrongDiagnosis);
        // TLC hides an error that it meets while it rebuilds a trace, and the trace ends there.
        let is_hidden = self.is_workaround() && shown == Symptom::WrongTrace;
        (is_hidden || ((may_follow || is_same) && self.message.iter().all(|words| wrong.says(words))))
            && (!self.in_sets || wrong.difference.is_in_sets())
    }

    /// Whether it works around a defect of the printer, and the case is checked as printed. Any symptom may follow.
    pub(crate) fn may_spoil(&self, case: &Case) -> bool {
        let modes = [&self.reproducer, case].map(|case| APALACHE_MODE.get(case.options()));
        self.is_workaround() && modes == [Some(ApalacheMode::Printed), Some(ApalacheMode::ViaTla)]
    }

    /// Whether a case has the form's pattern, mode, capability and verdict.
    pub(crate) fn occurs_in(&self, case: &Case, expected: Expected<'_>) -> bool {
        let is_like = |key: &str, wanted: &str, value: &String| match key {
            // An error is known by where it is raised, whichever rule is violated.
            _ if key == BROKEN_RULE.name() && (self.is_error() || self.broken_rules.contains(value)) => true,
            // A spelling is at fault only where it changes the text.
            _ if key.starts_with("print.") => {
                let mut plain = case.clone();
                plain.options_mut().remove(key);
                plain.files() != case.files()
            }
            // Apalache writes its outputs with the same code in each of its modes.
            _ if key == APALACHE_MODE.name() && self.symptom == Some(Symptom::WrongOutput) => true,
            // A count or a seed does not change which code runs.
            _ if wanted.parse::<u32>().is_ok() => true,
            _ if wanted.split(',').all(|word| word == "plain" || value.split(',').any(|given| given == word)) => true,
            // `arrays` encodes functions as `funArrays` does, and `rlaction` extends `rl`. All aliases but `partial` show
            // the level, and that one lacks a variable's name, as `renamed` does. `before` is both `trace` and
            // `renamed`. TLC adds a module of its own for `-inv` and `_POSSIBLE`, as it does for `-invlevel`.
            _ => {
                matches!(
                    (wanted, &**value),
                    ("funArrays", "arrays")
                        | ("level", "next" | "trace" | "renamed" | "before")
                        | ("trace", "before")
                        | ("renamed", "partial" | "before")
                        | ("rl", "rlaction")
                        | ("register", "named-register")
                        | ("level-flag", "invariant-flag" | "possible")
                )
            }
        };
        // A defect of one mode or encoding says nothing of another, except that `-generate` is a simulation too.
        // Among several workers, pauses only make a race likelier.
        let is_race = WORKERS.get(self.reproducer.options()).is_some();
        let is_needed = |key: &str| is_mode(key) && !(is_race && key == SCHEDULE.name());
        let mut modes = self.reproducer.options().iter().filter(|(key, _)| is_needed(key));
        let given = |key: &str| {
            case.options().get(key).or_else(|| case.options().get(GENERATE.name()).filter(|_| key == SIMULATE.name()))
        };
        // The prediction of a case with a rule violation is that of the valid module.
        let has_verdict = |verdict: Option<Verdict>| {
            let is_undefined = BROKEN_RULE.get(case.options()).is_some_and(LanguageRule::is_checked_at_run_time);
            expected.ok().map(Prediction::verdict) == verdict || (verdict.is_none() && is_undefined)
        };
        modes.all(|(key, wanted)| given(key).is_some_and(|value| is_like(key, wanted, value)))
            && self.verdict.is_none_or(has_verdict)
            && self.rules.iter().any(|rule| rule.occurs_in(case))
            && self.need.is_none_or(|need| case.needs(need, expected.ok()))
    }

    /// Applies the workaround wherever it keeps the meaning and makes the case need no `avoided` capability.
    pub(crate) fn work_around(&self, case: &Case, expected: Expected<'_>, avoided: &[Need]) -> Option<Case> {
        let mut rewritten = self.rules.iter().fold(None, |done, rule| {
            rule.apply_avoiding(avoided, done.as_ref().unwrap_or(case), expected.ok()).or(done)
        })?;
        let is_padded = self.rules.iter().any(|rule| rule.inlining() == Some(Inlining::Connectives));
        if let Some(length) = LENGTH.get(case.options()).filter(|_| is_padded) {
            LENGTH.set(rewritten.options_mut(), length + PADDING_STEPS);
        }
        Some(rewritten)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{case, signature};

    #[test]
    fn a_workaround_is_made_only_where_its_condition_was_true() {
        let keys = "symptom = 'wrong value'\npattern = 'a * b'\nwhen = 'a < 0'\nrewrite = 'b * a'";
        let form = signature("a", keys, "-1 * 2").forms.remove(0);
        let rewritten =
            |term| form.work_around(&case(term), case(term).predict().as_ref(), &[]).map(|new| new.to_string());
        assert_eq!(rewritten("<<3 * 4, IF FALSE THEN (0 - 5) * 6 ELSE 0>>"), None);
        let text = rewritten(r"<<3 * 4, {k * 7 : k \in {-1, 1}}>>").unwrap();
        assert!(text.contains("<<3 * 4, ") && text.matches("IF").count() == 1 && text.contains("k * 7"), "{text}");
    }

    #[test]
    fn a_case_needs_the_pauses_of_a_reproducer_unless_that_is_a_race() {
        let with = |keys: &[&str]| {
            let mut case = case("0");
            case.options_mut().extend(keys.iter().map(|key| (key.to_string(), "2".to_string())));
            case
        };
        let occurs = |listed: &[&str], given: &[&str]| {
            let mut form = signature("a", "symptom = 'crash'\npattern = 'anything'", "0").forms.remove(0);
            form.reproducer = with(listed);
            form.occurs_in(&with(given), with(given).predict().as_ref())
        };
        let (pauses, workers) = (SCHEDULE.name(), WORKERS.name());
        assert!(occurs(&[pauses], &[pauses]) && !occurs(&[pauses], &[]));
        assert!(occurs(&[pauses, workers], &[workers]) && !occurs(&[pauses, workers], &[pauses]));
    }

    #[test]
    fn versions_are_compared_by_their_numbers() {
        let form = signature("a", "symptom = 'crash'\npattern = 'a'\nfixed_in = '2.19.0'", "0").forms.remove(0);
        let versions = ["2.9", "2.18.4", "77123456", "2.19,", "v2.20-beta", "2026.04.29"];
        assert_eq!(
            versions.map(|version| form.is_fixed_in(&Build::new("fake", version))),
            [false, false, false, true, true, true]
        );
    }
}
