//! A second run with the first one's command line, but for one flag.

use super::super::output::shown_behaviour;
use super::picks;
use crate::answer::output::{Output, Statement};
use crate::options::keys::Replay;

/// The file in which a witness keeps what the second run prints.
pub(crate) const SECOND_OUTPUT: &str = "second-output";

/// The first run's arguments with that change.
pub(super) fn changed(replay: Replay, mut args: Vec<String>) -> Vec<String> {
    if replay == Replay::Plain {
        args.retain(|arg| arg != "-tool");
        return args;
    }
    while let Some(at) = args.iter().position(|arg| arg == "-seed") {
        args.drain(at..args.len().min(at + 2));
    }
    // Java's generator starts alike for seeds that are close.
    let seed = ["-seed", "474747"].into_iter().filter(|_| replay == Replay::OtherSeed).map(String::from);
    seed.chain(args).collect()
}

/// The objection to the second run, given the exit status and the output of each.
pub(super) fn compare(replay: Replay, (status, first): (i32, &str), (again, second): (i32, &str)) -> Option<Output> {
    let [picked, picked_again] = [first, second].map(|output| picks::lines(output).next());
    let written = |subject, statement, text| Output::written(subject, statement, SECOND_OUTPUT, text);
    if replay != Replay::Plain {
        let subject = if replay == Replay::NoSeed { "its run without a seed" } else { "its run with another seed" };
        let what = Statement::Contradiction("picks the same numbers at random".into());
        return picked.filter(|_| picked == picked_again).map(|line| written(subject, what, line));
    }
    let what = match () {
        () if status != again => format!("exits with {again} in the place of {status}"),
        () if picked != picked_again => "picks other numbers at random, though it has the same seed".into(),
        () if shown_behaviour(first) != shown_behaviour(second) => "shows another behaviour".into(),
        () => return None,
    };
    Some(written("its run without -tool", Statement::Unlike(what), ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_must_decide_the_picks_and_the_format_nothing() {
        let [one, other] = [1, 2].map(|number| format!("<<\"tlafuzz: picks\", {{{number}}}>>\nx = 0\n"));
        let objects =
            |replay, second: (i32, &str)| compare(replay, (13, &format!("{one}2: Stuttering")), second).is_some();
        for replay in [Replay::OtherSeed, Replay::NoSeed] {
            assert!(objects(replay, (0, &one)) && !objects(replay, (0, &other)));
        }
        let same = format!("{one}State 2: Stuttering");
        assert!(!objects(Replay::Plain, (13, &same)) && objects(Replay::Plain, (12, &same)));
        assert!(
            objects(Replay::Plain, (13, &one)) && objects(Replay::Plain, (13, &format!("{other}State 2: Stuttering")))
        );
    }
}
