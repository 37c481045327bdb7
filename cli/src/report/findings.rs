//! The part of a report that lists the findings.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use tlafuzz_campaign::findings::FiledFinding;
use tlafuzz_campaign::{Campaign, Entry, Survey};

use super::document::{Block, Chart, Table};

/// How many of the last lines of a checker's output are shown.
const LINES_SHOWN: usize = 40;

/// The longest account of a mistake in the table of findings.
const MAX_CHARACTERS: usize = 160;

/// The times of the stored disagreements, by the id that they had before they were shrunk.
#[derive(Default)]
pub(super) struct Hits(BTreeMap<String, Vec<u64>>);

impl Hits {
    pub(super) fn add(&mut self, entry: &Entry) {
        entry.finding().into_iter().for_each(|id| self.0.entry(id.to_owned()).or_default().push(entry.time));
    }

    fn times_of(&self, finding: &FiledFinding) -> impl Iterator<Item = u64> {
        self.0.iter().filter(|(id, _)| finding.has_hit(id)).flat_map(|(_, times)| times.iter().copied())
    }
}

/// A row for each finding, gravest first.
pub(super) fn table(findings: &[FiledFinding], hits: &Hits) -> Block {
    if findings.is_empty() {
        return Block::Paragraph("No finding has been filed.".into());
    }
    let row = |finding: &FiledFinding| {
        let mut headline: String = finding.headline.chars().take(MAX_CHARACTERS).collect();
        headline.extend((headline.len() < finding.headline.len()).then_some('…'));
        let place = finding.place.suspects.first().map(|first| format!("{}, line {}", first.short_place(), first.line));
        let regression = finding.is_regression.map_or("not asked", |is_new| if is_new { "yes" } else { "no" });
        let (symptom, hits) = (finding.symptom.clone(), hits.times_of(finding).count().to_string());
        vec![finding.id.clone(), symptom, headline, place.unwrap_or_default(), hits, regression.into()]
    };
    Block::Table(Table {
        head: ["Folder", "Gravity", "What is wrong", "Where to look", "Hits", "Regression"].map(String::from).into(),
        rows: findings.iter().map(row).collect(),
        links: findings.iter().map(|finding| format!("findings/{}/", urlencoding::encode(&finding.id))).collect(),
    })
}

/// How many of the findings had been hit by each moment of the campaign.
pub(super) fn chart(findings: &[FiledFinding], hits: &Hits, survey: &Survey) -> Option<Block> {
    let first_hits = findings.iter().filter_map(|finding| hits.times_of(finding).min());
    let steps = first_hits.map(|time| survey.clock(time)).sorted().zip(1..).collect_vec();
    let seconds = survey.total.seconds as u64;
    (!steps.is_empty() && seconds > 0).then(|| Block::Chart(Chart { title: "Findings".into(), steps, seconds }))
}

/// What is wrong in one finding and where to look, with its case and the checker's output folded away.
pub(super) fn details(campaign: &Campaign, finding: &FiledFinding) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(3, finding.id.clone()), Block::Paragraph(finding.headline.clone())];
    if !finding.place.suspects.is_empty() {
        blocks.push(Block::Code(format!("Where to look:\n{}", finding.place)));
    }
    let case = campaign.case_of(finding);
    let read = |file| fs::read(file).ok().map(|bytes| tlafuzz_tla::text_of(&bytes).into_owned());
    let output = read(case.with_file_name("output.txt")).filter(|_| ["crash", "refusal"].contains(&&*finding.symptom));
    blocks.extend(read(case).map(|text| Block::Folded("The case".into(), Block::Code(text).into())));
    if let Some(output) = output {
        let lines = output.lines().filter(|line| !line.starts_with("@!@!@")).tail(LINES_SHOWN).join("\n");
        blocks.push(Block::Folded("The end of the checker's output".into(), Block::Code(lines).into()));
    }
    blocks
}
