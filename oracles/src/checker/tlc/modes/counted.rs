//! An invariant with a term that prints a mark each time that it is evaluated, so that `-coverage` can be held to a count.

use itertools::Itertools;
use tlafuzz_core::Case;

use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::options::keys::Counted;

const MARK: &str = "\"tlafuzz: counted\"";

impl Counted {
    /// A formula that holds if `HOLE` does.
    fn context(self) -> &'static str {
        match self {
            Counted::Function => r"[i_ \in {1, 2} |-> HOLE][1]",
            Counted::ChangedFunction => r"[[i_ \in Naturals_!Nat |-> HOLE] EXCEPT ![1] = @ /\ TRUE][1]",
            Counted::RecursiveFunction => r"LET f_[n_ \in {0, 1}] == IF n_ = 0 THEN HOLE ELSE f_[0] IN f_[1]",
            Counted::Update => "[<<1>> EXCEPT ![1] = HOLE][1]",
            Counted::Filter => r"{i_ \in {1, 2} : HOLE} = {1, 2}",
            Counted::FilterMember => r"1 \in {i_ \in Naturals_!Nat : HOLE}",
            Counted::Map => r"{HOLE : i_ \in {1, 2}} = {TRUE}",
            Counted::Choice => r"(CHOOSE i_ \in {1} : HOLE) = 1",
            Counted::Definition => r"LET d_ == HOLE IN d_ /\ d_",
            Counted::Operator => r"LET F_(a_) == HOLE IN F_(1) /\ F_(2)",
            Counted::RecursiveOperator => "LET RECURSIVE F_(_) F_(n_) == IF n_ = 0 THEN HOLE ELSE F_(0) IN F_(1)",
            Counted::Argument => r"LET F_(a_) == a_ /\ a_ IN F_(HOLE)",
            Counted::Lambda => r"LET F_(G_(_)) == G_(1) /\ G_(2) IN F_(LAMBDA a_ : HOLE)",
            Counted::OverrideArgument => "Sequences_!SelectSeq(<<1>>, LAMBDA a_ : HOLE) = <<1>>",
            Counted::Case => "CASE FALSE -> FALSE [] OTHER -> HOLE",
            Counted::Enabled => "ENABLED HOLE",
            Counted::Label => "label_ :: HOLE",
        }
    }

    /// The invariant. TLC leaves out a term that has the count of the one around it, so the term is under a quantifier.
    /// It has a line to itself, by which its count is found.
    pub(super) fn invariant(self, case: &Case) -> String {
        let state = case.variables().join(", ");
        let term = format!("(\\A k_ \\in {{1, 2, 3}} :\n<<TLC_!PrintT({MARK}), {state}>>[1]\n)");
        format!("<<{}, {state}>>[1]", self.context().replace("HOLE", &term))
    }

    /// The objection to the counts of the term. An operator's body is listed once for each of its calls, with the count
    /// of that call or of all.
    pub(super) fn read(self, plan: &Plan, case: &Case, output: &str) -> Option<Output> {
        let (root, files) = (plan.root(case), plan.job(case).files);
        let (_, module) = files.iter().find(|(name, _)| *name == format!("{root}.tla"))?;
        let module = String::from_utf8_lossy(module);
        let (index, term) = module.lines().find_position(|line| line.contains(MARK))?;
        let place = format!("line {0}, col 1 to line {0}, col {1} of module {root}: ", index + 1, term.len());
        let count = |(_, rest): (&str, &str)| rest.split(':').next()?.parse::<usize>().ok();
        let counts = output.lines().filter_map(|line| count(line.split_once(&place)?)).collect_vec();
        let printed = output.lines().filter(|line| *line == MARK).count();
        let subject = "its count of a term's evaluations";
        let Some(first) = counts.first() else {
            return (printed > 0).then(|| Output::printed(subject, Statement::Missing, &place));
        };
        let is_wrong = counts.iter().sum::<usize>() < printed || counts.iter().any(|count| *count > printed);
        let what = Statement::Contradiction(format!("is {} in the place of {printed}", counts.iter().join(" and ")));
        // The end of the message keeps the number from being taken for the start of a longer one.
        is_wrong.then(|| Output::printed(subject, what, &format!("{place}{first} @!@!@")))
    }
}
