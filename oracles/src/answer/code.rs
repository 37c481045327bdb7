//! Places in a checker's own code: where its edges lie, and where an error was raised.

use std::collections::HashSet;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Frames that only pass an error on, or make its object, and so say nothing of its cause.
const PLUMBING: [&str; 12] = [
    "java.",
    "jdk.",
    "sun.",
    "scala.",
    "com.microsoft.",
    "tlafuzz.",
    "util.Assert.",
    "tlc2.output.MP.",
    "tla2sany.semantic.Errors.",
    "tla2sany.parser.TLAplusParser.generateParseException",
    "tla2sany.parser.TLAplusParser.jj_",
    "tlc2.tool.FingerprintException.",
];

/// Code that drives a run, reports how it ended, or keeps collections. Every error passes through it.
const SUPPORT: [&str; 15] = [
    "util.",
    "tlc2.TLC",
    "tlc2.output.",
    "tlc2.pprint.",
    "tlc2.util.",
    "tlc2.tool.AbstractChecker",
    "tlc2.tool.CallStack",
    "tlc2.tool.ConcurrentTLCTrace",
    "tlc2.tool.ModelChecker",
    "tlc2.tool.TLCTrace",
    "tlc2.tool.impl.CallStackTool",
    "tlc2.tool.management.",
    "tlc2.value.impl.ValueVec",
    "at.forsyte.apalache.infra.",
    "at.forsyte.apalache.tla.Tool",
];

/// How many characters of an exception's message must be in the output for it to count as printed.
const QUOTED_CHARACTERS: usize = 48;

const SANY_READER: &str = "tla2sany.parser.SimpleCharStream";

/// A line of a checker's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The class, with its package.
    pub class: String,
    /// The method's name without its parameters, so overloads share it.
    pub method: String,
    /// The line number, or 0 if the build has none.
    pub line: u32,
}

impl Location {
    /// The class and the method, as a signature names a place.
    pub fn place(&self) -> String {
        format!("{}.{}", self.class, self.method)
    }

    /// The class without its package, and the method.
    pub fn short_place(&self) -> String {
        format!("{}.{}", self.class.rsplit('.').next().unwrap_or_default(), self.method)
    }

    /// The [short place](Location::short_place) as words of an id.
    pub fn words(&self) -> String {
        // The compiler numbers lambdas and inner classes, and those numbers change from build to build.
        self.short_place().split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty()).join("-")
    }

    /// Whether this line belongs to the parser or the semantic analysis.
    pub fn is_in_front_end(&self) -> bool {
        self.class.starts_with("tla2sany.")
    }

    /// Whether this line belongs to code that a wrong run often takes as an effect of its defect.
    pub fn is_in_support(&self) -> bool {
        self.class.ends_with("Exception") || SUPPORT.iter().any(|prefix| self.class.starts_with(prefix))
    }

    /// Whether this line lies in `place`, which names a method, or a class with its inner classes.
    pub fn is_in(&self, place: &str) -> bool {
        self.place().strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$']))
    }
}

/// Prints like a frame of a Java stack trace.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.class.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
        write!(out, "{}({file}:{})", self.place(), self.line)
    }
}

/// The source location of each edge of a build, by the edge's index in a report's coverage.
#[derive(Debug, Default)]
pub struct EdgeMap {
    edges: Vec<Location>,
    /// A line for each method, with its place and a hash of its instructions.
    digests: String,
}

impl EdgeMap {
    /// Reads a table with a line for each method: its class, its name, and the source line of each of its edges.
    pub fn parse(text: &str) -> EdgeMap {
        let edges = text.lines().flat_map(|line| {
            let mut words = line.split(' ');
            let (class, method) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
            words.map(|line| Location { class: class.into(), method: method.into(), line: line.parse().unwrap_or(0) })
        });
        EdgeMap { edges: edges.collect(), digests: String::new() }
    }

    pub(crate) fn with_digests(self, digests: String) -> EdgeMap {
        EdgeMap { digests, ..self }
    }

    /// The [places](Location::place) of the methods that an older build lacks, or has with other instructions.
    pub fn changed_since(&self, older: &EdgeMap) -> HashSet<String> {
        let old: HashSet<&str> = older.digests.lines().collect();
        let changed = self.digests.lines().filter(|line| !old.contains(line));
        changed.filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
    }

    /// The constructors of the classes that have lost a method and are otherwise unchanged. Their objects now run an
    /// inherited method, whose own instructions are as they were.
    fn constructors_after_loss(&self, older: &EdgeMap, changed: &HashSet<String>) -> Vec<String> {
        let class_of = |place: &str| place.rsplit_once('.').map(|(class, _)| class.to_owned());
        let edited: HashSet<String> = changed.iter().filter_map(|place| class_of(place)).collect();
        let smaller = older.changed_since(self).into_iter().filter_map(|place| class_of(&place));
        smaller.filter(|class| !edited.contains(class)).map(|class| format!("{class}.<init>")).collect()
    }

    /// The index and location of each edge in a method that has [changed](EdgeMap::changed_since), or in a constructor
    /// of a class that has only lost methods.
    pub fn changed_edges(&self, older: &EdgeMap) -> Vec<(usize, Location)> {
        let mut places = self.changed_since(older);
        places.extend(self.constructors_after_loss(older, &places));
        self.edges.iter().cloned().enumerate().filter(|(_, at)| places.contains(&at.place())).collect()
    }

    /// The index and location of each edge whose count is not zero.
    pub fn taken<'m>(&'m self, counts: &'m [u8]) -> impl Iterator<Item = (usize, &'m Location)> {
        self.edges.iter().enumerate().zip(counts).filter(|(_, count)| **count > 0).map(|(edge, _)| edge)
    }
}

/// An exception that a checker caught, or an error that it reported without one. It displays as a stack trace.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raised {
    /// The exception's class, if one was thrown.
    pub exception: Option<String>,
    /// The exception's message, on one line.
    pub message: String,
    /// The stack frames, innermost first.
    pub stack: Vec<Location>,
}

impl Raised {
    /// Reads what `tlafuzz.runtime.Errors` writes.
    pub(crate) fn parse_all(text: &str) -> Vec<Raised> {
        let parse = |block: &str| {
            let mut lines = block.split('\n');
            let (class, message) = lines.next()?.split_once(' ')?;
            let stack: Vec<Location> = lines.flat_map(|frame| EdgeMap::parse(frame).edges).collect();
            let exception = (class != "-").then(|| class.to_owned());
            // Scala throws exceptions without a stack to leave a loop.
            (!stack.is_empty()).then(|| Raised { exception, message: on_one_line(message), stack })
        };
        text.split("\n\n").filter_map(parse).collect()
    }

    /// The innermost frame of the checker's own logic.
    pub fn site(&self) -> Option<&Location> {
        self.own_frames().next()
    }

    /// The frames of the checker's own logic, innermost first.
    pub fn own_frames(&self) -> impl Iterator<Item = &Location> {
        self.stack.iter().filter(|frame| !PLUMBING.iter().any(|prefix| frame.place().starts_with(prefix)))
    }

    /// The error at the root of what a run printed. It need not be the last, as a checker also catches and ignores
    /// some. `crash` is the message of the run's ending, if that is a crash.
    pub(crate) fn root_cause<'r>(errors: &'r [Raised], output: &str, crash: Option<&str>) -> Option<&'r Raised> {
        let is_crash = crash.is_some();
        let is_from_parser =
            |error: &&Raised| error.exception.is_none() && error.site().is_some_and(Location::is_in_front_end);
        // An alias that fails in the trace of another error quotes its own exception there.
        let output =
            on_one_line(&output.lines().filter(|line| is_crash || !line.contains("_ALIASEvalError")).join("\n"));
        // Another thread may go on past a crash, and throw what the output has quoted before it.
        // A simulation throws its verdict, too, which is the cause of no error.
        let is_verdict = |error: &Raised| error.message.trim_end().ends_with(" is violated.");
        let last_in = |text: &str| errors.iter().rposition(|error| error.is_quoted_in(text) && !is_verdict(error));
        let Some(last) = crash.and_then(last_in).or_else(|| last_in(&output)) else {
            // SANY's reader throws at the end of every file.
            let is_end_of_file = |error: &Raised| error.site().is_some_and(|site| site.is_in(SANY_READER));
            let thrown = errors.iter().rfind(|error| error.exception.is_some() && !is_end_of_file(error));
            let reported = errors.iter().find(is_from_parser).or(errors.iter().find(|error| error.exception.is_none()));
            return if is_crash { thrown.or(reported) } else { reported.or(thrown) };
        };
        let root = errors[..last]
            .iter()
            .rev()
            .fold(&errors[last], |outer, earlier| if earlier.is_wrapped_by(outer) { earlier } else { outer });
        // SANY only collects its errors, and the checker then throws one exception for them all.
        let is_summary = !is_crash && root.message.contains("analysis failed");
        errors.iter().find(is_from_parser).filter(|_| is_summary).or(Some(root))
    }

    /// Whether `outer` was raised to pass this exception on. A short message may occur in another by chance, so then
    /// this exception's stack must also hold the site of `outer`.
    fn is_wrapped_by(&self, outer: &Raised) -> bool {
        let has_passed =
            || outer.site().is_some_and(|site| self.stack.iter().any(|frame| frame.place() == site.place()));
        let short = if self.message.is_empty() { "null" } else { &self.message };
        self.exception.is_some()
            && self.message.len() < outer.message.len()
            && (self.is_quoted_in(&outer.message) || (outer.message.contains(short) && has_passed()))
    }

    fn is_quoted_in(&self, text: &str) -> bool {
        let start: String = self.message.chars().take(QUOTED_CHARACTERS).collect();
        self.exception.as_ref().is_some_and(|class| text.contains(if start.len() < 8 { class } else { &start }))
    }
}

impl fmt::Display for Raised {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.exception {
            Some(class) => write!(out, "{class}: {}", self.message)?,
            None => out.write_str("an error is reported")?,
        }
        self.stack
            .iter()
            .filter(|frame| !frame.class.starts_with("tlafuzz."))
            .try_for_each(|frame| write!(out, "\n\tat {frame}"))
    }
}

/// A text on one line, without the markers of TLC's `-tool` mode, which also occur in its exceptions' messages.
fn on_one_line(text: &str) -> String {
    text.split("@!@!@").step_by(2).flat_map(str::split_whitespace).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ERRORS: &str = "util.Assert$Failure a constant has no value\nutil.Assert fail 1\ntlc2.Constants fold 7\n\n\
        java.lang.NullPointerException the domain is null\ntlc2.Function$Lazy size 12\ntlc2.Tool eval 90\n\n\
        util.Assert$Failure Len failed: the domain is null\nutil.Assert fail 1\ntlc2.Method call 30\n\n\
        - \ntlafuzz.runtime.Errors reported 1\ntlc2.output.MP printError 2\ntlc2.Checker failed 5\n\n";

    fn site(output: &str, is_crash: bool) -> String {
        Raised::root_cause(&Raised::parse_all(ERRORS), output, is_crash.then_some(output))
            .and_then(Raised::site)
            .unwrap()
            .to_string()
    }

    #[test]
    fn an_error_is_traced_past_its_wrappers_and_past_ignored_ones() {
        assert_eq!(site("Error: Len failed:\nthe domain is null", true), "tlc2.Function$Lazy.size(Function:12)");
        assert_eq!(site("Error: a state is incomplete", false), "tlc2.Checker.failed(Checker:5)");
        assert_eq!(site("", true), "tlc2.Method.call(Method:30)");
    }

    #[test]
    fn a_crash_is_not_traced_to_what_another_thread_throws_after_it() {
        let errors = Raised::parse_all(&format!("{ERRORS}tlc2.Found an invariant fails\ntlc2.Worker run 3\n\n"));
        let cause = Raised::root_cause(&errors, "an invariant fails: the domain is null", Some("the domain is null"));
        assert_eq!(cause.and_then(Raised::site).unwrap().to_string(), "tlc2.Function$Lazy.size(Function:12)");
    }

    #[test]
    fn a_crash_is_not_traced_to_the_end_of_a_file() {
        let end = "java.io.IOException \ntla2sany.parser.SimpleCharStream FillBuff 116\n\n";
        let errors = Raised::parse_all(&format!("{end}- \ntlc2.output.MP printError 2\ntlc2.Trace print 5\n\n"));
        let cause = Raised::root_cause(&errors, "a bug", Some("a bug"));
        assert_eq!(cause.and_then(Raised::site).unwrap().to_string(), "tlc2.Trace.print(Trace:5)");
    }

    #[test]
    fn an_error_is_not_traced_to_a_verdict_that_was_thrown() {
        let errors = Raised::parse_all(&format!("{ERRORS}tlc2.Found Property P is violated.\ntlc2.Worker run 3\n\n"));
        let cause = Raised::root_cause(&errors, "the domain is null. Property P is violated.", None);
        assert_eq!(cause.and_then(Raised::site).unwrap().to_string(), "tlc2.Function$Lazy.size(Function:12)");
    }

    #[test]
    fn a_class_that_has_only_lost_a_method_has_changed_in_its_constructor() {
        let map =
            |digests: &str| EdgeMap::parse("a.Set <init> 1\na.Set size 2\na.Bag <init> 3").with_digests(digests.into());
        let older = map("a.Set.<init> 1\na.Set.size 2\na.Set.member 3\na.Bag.<init> 4");
        let changed = |digests| map(digests).changed_edges(&older).into_iter().map(|(edge, _)| edge).collect_vec();
        assert_eq!(changed("a.Set.<init> 1\na.Set.size 2\na.Bag.<init> 4"), [0]);
        assert_eq!(changed("a.Set.<init> 1\na.Set.size 5\na.Bag.<init> 4"), [1]);
    }

    #[test]
    fn a_place_is_a_whole_name() {
        let map = EdgeMap::parse("a.Set$1 size 3 4\na.Sets size 9");
        let within =
            |place| map.taken(&[1, 0, 2]).filter(|(_, edge)| edge.is_in(place)).map(|(edge, _)| edge).collect();
        assert_eq!(["a.Set", "a.Sets.size", "a.Sets.s"].map::<_, Vec<_>>(within), [vec![0], vec![2], vec![]]);
    }
}
