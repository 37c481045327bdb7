//! Shows how a run is going: a live line on a terminal, and otherwise a line now and then.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use tlafuzz_campaign::Tally;

const LINE_EVERY: Duration = Duration::from_secs(10);

/// The window over which the rate of inputs is measured.
const RECENT: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    bar: ProgressBar,
    last_line: Instant,
    /// The number of inputs at recent moments.
    counts: VecDeque<(Instant, u64)>,
}

impl Progress {
    pub(super) fn start() -> Progress {
        let style = ProgressStyle::with_template("{elapsed_precise} {msg}").expect("a valid template");
        let bar = ProgressBar::new_spinner().with_style(style).with_message("starting the checkers");
        Progress { bar, last_line: Instant::now(), counts: VecDeque::new() }
    }

    pub(super) fn say(&self, text: &str) {
        self.bar.suspend(|| eprintln!("{text}"));
    }

    pub(super) fn show(&mut self, total: &Tally) {
        if self.bar.is_hidden() {
            if self.last_line.elapsed() >= LINE_EVERY {
                self.last_line = Instant::now();
                eprintln!("tlafuzz: {total}");
            }
        } else if total.checkers.is_empty() {
            self.bar.tick();
        } else {
            self.counts.retain(|(time, _)| time.elapsed() < RECENT);
            self.counts.push_back((Instant::now(), total.inputs));
            let rate = (total.inputs - self.counts[0].1) as f64 / self.counts[0].0.elapsed().as_secs_f64().max(1.0);
            let edges = total.checkers.iter().map(|checker| format!("{} {}", checker.name, checker.edges)).join(", ");
            let (Tally { inputs, findings, .. }, share) = (total, total.share_compared());
            let line =
                format!("{inputs} inputs, {rate:.1}/s, {share:.1}% compared, {findings} findings, edges: {edges}");
            self.bar.set_message(line);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
