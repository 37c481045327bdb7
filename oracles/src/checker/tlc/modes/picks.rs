//! Constants that are picked at random: one run gives each one value, and another seed gives another.

use itertools::Itertools;

use super::definition::Definition;
use crate::answer::output::{Output, Statement};

const MARK: &str = "\"tlafuzz: picks\"";

/// The constants, and an invariant that prints them. TLC gives each worker its own copy of a set.
pub(super) fn definitions() -> [Definition; 3] {
    let set = "{TLC_!RandomElement(Naturals_!..(1, 1000000)), 0}";
    let shown = format!("<<TLC_!PrintT(<<{MARK}, Picked_, Evaluated_>>), ENABLED TRUE>>[1]");
    [("", "Picked_", set.into()), ("", "Evaluated_", format!("TLC_!TLCEval({set})")), ("INVARIANT", "Picks_", shown)]
}

/// The lines on which a run has printed them.
pub(super) fn lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter(|line| line.contains(MARK))
}

/// The objection to a run in which a constant has had two values.
pub(super) fn read(output: &str) -> Option<Output> {
    // A set may be printed in any order.
    let numbers = |line: &&str| {
        let values = line.split_once(MARK).unwrap_or_default().1;
        values.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>).sorted().collect_vec()
    };
    let (_, second) = lines(output).unique_by(numbers).next_tuple()?;
    let what = Statement::Contradiction("has two values".into());
    Some(Output::printed("its constant that is picked at random", what, second))
}
