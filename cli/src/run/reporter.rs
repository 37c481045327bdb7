//! Shrinks and files findings on a thread of its own, while the jobs go on fuzzing.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Result, anyhow};
use tlafuzz_campaign::{Campaign, Input, Technique, findings};

use super::Message;

/// What is to be shrunk.
enum Task {
    Entry(PathBuf),
    UnshrunkFolder(PathBuf),
}

pub(super) struct Reporter {
    tasks: Sender<Task>,
    /// Hits so far, by the id and the variety that a finding has before it is shrunk.
    hits: HashMap<String, u64>,
}

impl Reporter {
    /// Starts the thread. It sends `Filed` when it fails, or when the reporter is dropped and all tasks are done.
    pub(super) fn start(campaign: Campaign, sender: Sender<Message>) -> Reporter {
        let (tasks, waiting) = mpsc::channel();
        thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| file_all(&campaign, &waiting, &sender)));
            sender.send(Message::Filed(result.unwrap_or_else(|_| Err(anyhow!("shrinking has panicked"))))).ok();
        });
        Reporter { tasks, hits: HashMap::new() }
    }

    /// Queues a hit for shrinking, and returns whether to show it to the user. Hits of one kind are mostly one
    /// defect, so of those without a folder only the 1st, 2nd, 4th and so on are queued.
    pub(super) fn add(&mut self, id: &str, entry: &Path, unshrunk: Option<&Path>, is_filed: bool) -> bool {
        let hits = self.hits.entry(id.to_owned()).and_modify(|hits| *hits += 1).or_insert(1);
        match unshrunk {
            Some(folder) => self.tasks.send(Task::UnshrunkFolder(folder.to_owned())).is_ok(),
            None => is_filed || (hits.is_power_of_two() && self.tasks.send(Task::Entry(entry.to_owned())).is_ok()),
        }
    }
}

fn file_all(campaign: &Campaign, tasks: &Receiver<Task>, sender: &Sender<Message>) -> Result<()> {
    let mut triagers = Vec::new();
    for task in tasks {
        if triagers.is_empty() {
            triagers = campaign.start_checkers()?;
        }
        let folder = match task {
            Task::UnshrunkFolder(folder) => campaign.finish_filing(&mut triagers, &folder)?,
            Task::Entry(entry) => {
                // An entry holds text, which no technique decodes.
                let case = Input::open(&entry, None, Technique::GBT, campaign)?.case;
                let shrunk = findings::shrink(&mut triagers, &case, &mut |_| Ok(()))?.ok();
                shrunk.map(|(triager, defect)| campaign.file(triager, &defect)).transpose()?
            }
        };
        folder.and_then(|folder| sender.send(Message::Notice(format!("tlafuzz: filed as {}", folder.display()))).ok());
    }
    Ok(())
}
