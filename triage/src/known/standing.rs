//! Runs a reproducer to learn whether a build has a known defect, and in which of its code.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tlafuzz_oracles::{Assessment, Cache, Location, Patience, Raised, Report, Symptom, assess, sha256};

use super::signature::Form;
use crate::search::locate::with_culprit;
use crate::search::{HasRunner, Hit, MORE_PATIENCE, Runner, is_right};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) enum Standing {
    /// The checker is right about the reproducer.
    Right,
    /// The checker is not right about the reproducer, but this form of the defect is not the reason.
    Otherwise,
    Present(Trail),
    /// The reproducer has timed out, which shows nothing either way.
    Unsettled,
}

/// The evidence by which a defect's hits are recognised on one build.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Trail {
    /// The edges of the form's place that the wrong run takes and the workaround or the control does not.
    edges: Vec<usize>,
    /// Whether the wrong answer is due to an exception that is thrown under the form's place and not reported.
    hides_error: bool,
    /// The method that raises the defect's error.
    site: Option<String>,
    /// Whether the form's message is in the checker's own output, and not only in our account of that.
    has_own_words: bool,
    /// The words of the error that do not come from the case.
    gist: Vec<String>,
    /// The operator at fault, if one is and the form is known by that.
    pub(crate) operator: Option<String>,
}

impl Trail {
    /// The trail of a form whose reproducer timed out. Only its workaround or its message can match a hit.
    pub(crate) fn unsettled(form: &Form) -> Trail {
        Trail { has_own_words: form.message.is_some(), ..Trail::default() }
    }

    /// Whether an error can be told by where it is raised or by what the checker says, with no look at the term.
    pub(crate) fn tells_error(&self, form: &Form) -> bool {
        form.is_error() && !form.by_term && (self.site.is_some() || self.has_own_words)
    }

    /// Whether a wrong run went through the defect's own code, as far as the checker can show that.
    pub(crate) fn is_followed_by(&self, form: &Form, hit: &Hit) -> bool {
        // With a control, the place is where the run first goes wrong, which may be long before the error.
        let is_raised_in_place = !form.place.is_empty() && form.control.is_none();
        let is_there = |error: &Raised| match is_raised_in_place {
            true => is_under_place(form, error),
            false => error.site().map(|site| site.place()) == self.site,
        };
        let is_taken = |edge: &usize| hit.report.coverage.get(*edge).is_some_and(|count| *count > 0);
        match &self.site {
            _ if self.hides_error => hides_error(form, hit),
            _ if !self.edges.is_empty() && !self.edges.iter().any(is_taken) => false,
            // An exception thrown in the place itself is a separate defect, not the effect of a wrong value.
            _ if !form.is_error() => !is_thrown_in_place(form, hit),
            // The checker may have hidden the error.
            Some(_) if hit.wrong.symptom().is_wrong_answer() => hit.report.errors.iter().any(is_there),
            // A new process has no probes, and a warm run may never repeat its race.
            Some(_) if hit.report.is_racy && hit.report.coverage.is_empty() => self.has_own_words,
            // A defect may lie in how an error is reported, whatever raised it.
            Some(_) => {
                let reports = hit.report.errors.iter().filter(|error| error.exception.is_none() && is_raised_in_place);
                hit.report.origin().into_iter().chain(reports).any(is_there)
            }
            None => self.has_own_words || form.is_workaround() || hit.wrong.cause.gist() == self.gist,
        }
    }
}

fn is_under_place(form: &Form, error: &Raised) -> bool {
    error.stack.iter().any(|frame| form.place.iter().any(|place| frame.is_in(place)))
}

fn is_thrown_in_place(form: &Form, Hit { wrong, .. }: &Hit) -> bool {
    let is_in_place = |site: &Location| form.place.iter().any(|place| site.is_in(place));
    wrong.symptom() == Symptom::Crash && wrong.raised_at.as_ref().is_some_and(is_in_place)
}

fn hides_error(form: &Form, hit: &Hit) -> bool {
    hit.report.errors.iter().any(|error| error.exception.is_some() && is_under_place(form, error))
}

impl Standing {
    /// Runs a form's reproducer. After a timeout it gets a second run, with more time.
    pub(crate) fn of(form: &Form, runner: &mut Runner) -> Result<Standing> {
        let is_hang = form.symptom.is_none_or(|symptom| symptom == Symptom::Hang);
        let patience = if is_hang { runner.short_patience()? } else { Patience::Usual };
        match runner.with_patience(patience, |runner| Standing::try_once(form, runner))? {
            Standing::Unsettled => runner.with_patience(MORE_PATIENCE, |runner| Standing::try_once(form, runner)),
            standing => Ok(standing),
        }
    }

    /// Tests a form once: the reproducer must fail as the form says, and any workaround must end that failure.
    fn try_once(form: &Form, runner: &mut Runner) -> Result<Standing> {
        let (case, expected) = (&form.reproducer, form.reproducer.predict());
        if !runner.checker.has_libraries_of(case) {
            return Ok(Standing::Right);
        }
        let (mut report, expected) = (runner.run(case)?, expected.as_ref());
        // Any one run may miss a race.
        let passes = |report: &Report| assess(case, expected, report).is_right();
        if report.tries(1) > 1 && passes(&report) {
            report = runner.run_while(case, report.tries(1) - 1, passes)?;
        }
        let has_answer = report.ending.is_answer();
        let mut hit = match assess(case, expected, &report) {
            _ if form.symptom.is_none() && !has_answer => return Ok(Standing::Present(Trail::default())),
            Assessment::Wrong(wrong) => Hit::new(case, expected, wrong, report),
            Assessment::Stopped(stop) if form.may_cause(&stop) && form.is_error() => {
                Hit::new(case, expected, stop, report)
            }
            _ if !has_answer => return Ok(Standing::Unsettled),
            right if is_right(&right, expected, &report) => return Ok(Standing::Right),
            _ => return Ok(Standing::Otherwise),
        };
        let mut trail = Trail {
            site: hit.error_site().filter(|_| form.is_error()),
            hides_error: !form.is_error() && !form.is_workaround() && hides_error(form, &hit),
            has_own_words: form.message.as_ref().is_some_and(|words| is_in_output(words, &hit.report)),
            gist: hit.wrong.cause.gist().into_iter().map(String::from).collect(),
            ..Trail::default()
        };
        let mut avoided = Vec::new();
        if form.is_workaround() {
            let Some(rewritten) = form.work_around(case, expected, &[]) else { return Ok(Standing::Otherwise) };
            let report = runner.run(&rewritten)?;
            match assess(&rewritten, expected, &report) {
                _ if !report.ending.is_answer() => return Ok(Standing::Unsettled),
                // Another defect that nearly every run meets must not turn this one's hits into findings.
                Assessment::Wrong(left) if !left.cause.is_like(&hit.wrong.cause) => {}
                right if is_right(&right, expected, &report) => {}
                _ => return Ok(Standing::Otherwise),
            }
            avoided = report.coverage;
        } else if !(trail.tells_error(form) && form.matches_anything()) {
            let located = with_culprit(runner, hit.clone())?;
            (trail.operator, hit.wrong.cause) = (located.wrong.operator(), located.wrong.cause);
        }
        if let Some(control) = &form.control {
            avoided = runner.run(control)?.coverage;
        }
        let has_edges = (!form.is_error() || form.control.is_some()) && !form.place.is_empty();
        if let Some(map) = runner.checker.edge_map().filter(|_| has_edges) {
            let taken = map.taken(&hit.report.coverage);
            let in_place: Vec<usize> =
                taken.filter(|(_, at)| form.place.iter().any(|place| at.is_in(place))).map(|(edge, _)| edge).collect();
            let only_wrong: Vec<usize> =
                in_place.iter().copied().filter(|edge| avoided.get(*edge).is_none_or(|count| *count == 0)).collect();
            trail.edges = if only_wrong.is_empty() { in_place } else { only_wrong };
            if trail.edges.is_empty() {
                return Ok(Standing::Otherwise);
            }
        }
        let is_its_own = form.may_cause(&hit.wrong) && trail.is_followed_by(form, &hit);
        Ok(if is_its_own { Standing::Present(trail) } else { Standing::Otherwise })
    }
}

/// Whether the checker's output contains these words, ignoring line breaks.
pub(crate) fn is_in_output(words: &str, report: &Report) -> bool {
    !words.trim().is_empty() && report.output.split_whitespace().collect::<Vec<_>>().join(" ").contains(words.trim())
}

/// Keeps what reproducers have shown of a build, so that each is run once and not by every process.
#[derive(Clone, Debug)]
pub struct StandingCache {
    cache: Cache,
    folder: PathBuf,
}

impl StandingCache {
    /// Opens the cache for `setup`, which must differ between builds, and between ways to instrument or run them.
    pub fn new(cache: &Cache, setup: &str) -> StandingCache {
        StandingCache { cache: cache.clone(), folder: cache.path(&format!("reproducers-{}", &sha256(setup)[..16])) }
    }

    pub(crate) fn load(&self, key: &str) -> Option<Standing> {
        serde_json::from_slice(&fs::read(self.folder.join(sha256(key))).ok()?).ok()
    }

    pub(crate) fn store(&self, key: &str, standing: &Standing) {
        // The cache may be read-only, and then the reproducer is only run again.
        serde_json::to_vec(standing).ok().and_then(|json| self.cache.store(&self.folder.join(sha256(key)), &json).ok());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Triager;
    use crate::testing::{FAILS, Fake, IS_SLOW_ONCE, case, faulty, signature};

    fn standing(faults: &[(&'static str, &'static str)], keys: &str) -> Standing {
        let keys = format!("symptom = 'wrong value'\npattern = 'a + b'\nrewrite = 'a - (0 - b)'\n{keys}");
        Standing::of(&signature("a", &keys, "1 + 2").forms[0], &mut faulty(faults)).unwrap()
    }

    #[test]
    fn a_build_has_a_defect_only_if_the_reproducer_fails_in_its_place_and_the_workaround_helps() {
        let sum = (" + ", " * ");
        assert!(matches!(standing(&[], ""), Standing::Right));
        assert!(
            matches!(standing(&[("Len", "Len"), sum], "place = ['Fake']"), Standing::Present(trail) if trail.edges == [1])
        );
        assert!(matches!(standing(&[sum], "place = ['Fake.fault1']"), Standing::Otherwise));
        assert!(matches!(standing(&[("2", "3")], ""), Standing::Otherwise));
    }

    #[test]
    fn another_defect_in_the_workaround_leaves_a_signature_active_and_is_a_finding_itself() {
        let faults = [(" + ", " * "), (" - ", FAILS)];
        assert!(matches!(standing(&faults, ""), Standing::Present(_)));
        let keys = "symptom = 'wrong value'\npattern = 'a + b'\nrewrite = 'a - (0 - b)'";
        let mut triager = Triager::new(Fake::boxed("1.0", &faults), &[signature("a", keys, "1 + 2")]);
        let found = triager.defect(&case("1 + 3")).unwrap().expect("it is a finding");
        assert_eq!(found.hit.wrong.symptom(), Symptom::Refusal);
    }

    #[test]
    fn a_reproducer_that_times_out_is_run_again() {
        assert!(matches!(standing(&[("1", IS_SLOW_ONCE), (" + ", " * ")], ""), Standing::Present(_)));
    }

    #[test]
    fn a_standing_is_kept_for_its_own_set_up() {
        let folder = tempfile::tempdir().unwrap();
        let open = |setup| StandingCache::new(&Cache::at(folder.path().into()), setup);
        open("one").store("form", &Standing::Right);
        assert!(matches!(["one", "two"].map(|setup| open(setup).load("form")), [Some(Standing::Right), None]));
    }
}
