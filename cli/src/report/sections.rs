//! What a report says.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use strum::VariantArray;
use tlafuzz_campaign::{BuildSurvey, Campaign, ClassCoverage, Survey, Tally};
use tlafuzz_core::{OperatorAccount, Technique};
use tlafuzz_triage::OutcomeKind;

use super::document::{Block, Chart, duration};
use super::findings::{self, Hits};

const CLASSES_LISTED: usize = 20;

fn heading(level: usize, title: &str) -> Block {
    Block::Heading(level, title.to_owned())
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", (part * 1000).checked_div(whole).unwrap_or(0) as f64 / 10.0)
}

fn name_of(build: &BuildSurvey) -> String {
    format!("{} {}", build.tally.name, build.version).trim_end().to_owned()
}

pub(super) fn all(campaign: &Campaign, folders: &BTreeMap<String, u64>, hits: &Hits) -> Vec<Block> {
    let (survey, filed) = (campaign.survey(), campaign.findings());
    let mut blocks =
        vec![heading(1, "tlafuzz report"), findings::table(&filed, hits), Block::Paragraph(summary(&survey))];
    if !filed.is_empty() {
        blocks.push(heading(2, "Findings"));
        blocks.extend(findings::chart(&filed, hits, &survey));
        blocks.extend(filed.iter().flat_map(|finding| findings::details(campaign, finding)));
    }
    blocks.extend(unverified(campaign));
    if !survey.builds.is_empty() {
        blocks.extend(outcomes(&survey));
        for build in survey.builds.iter().filter(|build| !build.tally.change.is_empty()) {
            blocks.push(heading(2, &format!("Changed in {}", name_of(build))));
            blocks.push(Block::table(["Method", "Reached"], build.tally.change.accounts()));
        }
        blocks.extend(known_defects(&survey));
        blocks.extend(checkers(&survey));
        let covered = survey.builds.iter().filter(|build| !build.curve.is_empty());
        blocks.extend(covered.flat_map(|build| coverage(build, &survey)));
        blocks.extend(operators(&survey));
        blocks.extend(library_operators(campaign, &survey));
    }
    if !folders.is_empty() {
        let rows = folders.iter().map(|(folder, count)| [folder.clone(), count.to_string()]);
        blocks.extend([heading(2, "Stored entries"), Block::table(["Folder", "Entries"], rows)]);
    }
    blocks
}

fn summary(Survey { total, techniques, .. }: &Survey) -> String {
    if total.inputs == 0 {
        return "Nothing has been fuzzed here.".into();
    }
    let shares = techniques.iter().map(|(name, inputs)| format!("{name}: {inputs}")).join(", ");
    let (time, compared) = (duration(total.seconds as u64), total.share_compared());
    let Tally { inputs, known, findings, flaky, .. } = total;
    format!(
        "{inputs} inputs ({shares}) in {time}, {compared:.1}% compared. Hits of known defects: {known}. \
         Other disagreements: {findings} confirmed, {flaky} flaky."
    )
}

fn unverified(campaign: &Campaign) -> Vec<Block> {
    let mut rows = Vec::new();
    for (file, entry) in campaign.unverified() {
        let name = file.strip_prefix(campaign.directory()).unwrap_or(&file).display().to_string();
        let answers = entry.checkers.iter().filter(|answer| answer.is_unverified());
        rows.extend(answers.map(|answer| [name.clone(), answer.account.lines().next().unwrap_or_default().to_owned()]));
    }
    if rows.is_empty() { Vec::new() } else { vec![heading(2, "Unverified"), Block::table(["Entry", "Why"], rows)] }
}

fn outcomes(survey: &Survey) -> Vec<Block> {
    let counts = |build: &BuildSurvey| {
        let [agree, finding, known, limit, unverified, not_judged] =
            std::array::from_fn(|index| build.tally.outcomes.get(OutcomeKind::VARIANTS[index]).to_string());
        [name_of(build), build.tally.runs.to_string(), agree, finding, known, limit, unverified, not_judged]
    };
    let head = ["Checker", "Runs", "Agree", "Finding", "Known", "Limit", "Unverified", "Not judged"];
    let mut blocks = vec![heading(2, "Outcomes by checker"), Block::table(head, survey.builds.iter().map(counts))];
    for build in &survey.builds {
        let name = name_of(build);
        let reasons = build.tally.not_judged.iter().map(|(reason, count)| format!("{reason}: {count}")).join(", ");
        if !reasons.is_empty() {
            blocks.push(Block::Paragraph(format!("Not judged of {name}: {reasons}.")));
        }
        let counted: u64 = OutcomeKind::VARIANTS.iter().map(|kind| build.tally.outcomes.get(*kind)).sum();
        if let older @ 1.. = build.tally.runs.saturating_sub(counted) {
            blocks.push(Block::Paragraph(format!("{older} runs of {name} were recorded without their outcomes.")));
        }
    }
    blocks
}

fn known_defects(survey: &Survey) -> Vec<Block> {
    let mut hits = Vec::new();
    for build in &survey.builds {
        hits.extend(build.tally.known_defects.iter().map(|(id, known)| (build, id, known)));
    }
    if hits.is_empty() {
        return Vec::new();
    }
    hits.sort_by_key(|(.., known)| Reverse(known.hits));
    let seconds: f64 = hits.iter().map(|(.., known)| known.seconds).sum();
    let rows = hits.iter().map(|(build, id, known)| {
        let held_back = build.tally.held_back.get(*id).unwrap_or(&0);
        [(*id).clone(), name_of(build), known.hits.to_string(), format!("{:.1}", known.seconds), held_back.to_string()]
    });
    let time = duration(seconds as u64);
    vec![
        heading(2, "Known defects"),
        Block::Paragraph(format!("Showing that they were the cause took {time}. Their hits are in 00-known-defects.")),
        Block::table(["Signature", "Checker", "Hits", "Seconds", "Inputs held back"], rows),
    ]
}

fn checkers(survey: &Survey) -> [Block; 4] {
    let verdicts = |build: &BuildSurvey| {
        let count = |verdict: &str| build.tally.verdicts.get(verdict).unwrap_or(&0).to_string();
        let [pass, counterexample, deadlock, temporal, fail, crash] =
            ["pass", "counterexample", "deadlock", "temporal", "fail", "crash"].map(count);
        [name_of(build), pass, counterexample, deadlock, temporal, fail, crash]
    };
    let time = |build: &BuildSurvey| {
        let tally = &build.tally;
        [
            name_of(build),
            build.sha256.chars().take(12).collect(),
            tally.runs.to_string(),
            percent(tally.compared, tally.runs),
            format!("{:.0}", tally.seconds),
            format!("{:.1}", 1000.0 * tally.seconds / tally.runs.max(1) as f64),
        ]
    };
    let verdicts_head = ["Checker", "Pass", "Counterexample", "Deadlock", "Temporal", "Fail", "Crash"];
    let time_head = ["Checker", "SHA-256", "Inputs", "Compared", "Seconds", "Milliseconds each"];
    [
        heading(2, "Verdicts by checker"),
        Block::table(verdicts_head, survey.builds.iter().map(verdicts)),
        heading(2, "Time for each checker"),
        Block::table(time_head, survey.builds.iter().map(time)),
    ]
}

fn coverage(build: &BuildSurvey, survey: &Survey) -> Vec<Block> {
    let package_of = |class: &'_ str| class.rsplit_once('.').map(|(package, _)| package.to_owned());
    let incomplete = build.classes.iter().filter(|(_, class)| class.covered < class.edges);
    let by_missed = incomplete.sorted_by_key(|(_, class)| Reverse(class.edges - class.covered));
    let in_use: HashSet<_> =
        build.classes.iter().filter(|(_, class)| class.covered > 0).map(|(name, _)| package_of(name)).collect();
    let (entered, others): (Vec<_>, Vec<_>) = by_missed.partition(|(_, class)| class.covered > 0);
    let row = |(name, class): (&String, &ClassCoverage)| {
        let share = percent(class.covered as u64, class.edges as u64);
        [name.clone(), (class.edges - class.covered).to_string(), class.edges.to_string(), share]
    };
    let unentered = others.into_iter().filter(|(name, _)| in_use.contains(&package_of(name)));
    let unentered = unentered.map(|(name, class)| [name.clone(), class.edges.to_string()]).collect_vec();
    let edges: usize = build.classes.values().map(|class| class.edges).sum();
    let (taken, last) = (build.tally.edges, build.curve[build.curve.len() - 1].0);
    let seconds = last.max(survey.total.seconds as u64);
    vec![
        heading(2, &format!("Coverage of {}", name_of(build))),
        Block::Paragraph(format!("{taken} of {edges} edges. The last new one came after {}.", duration(last))),
        Block::Chart(Chart { title: "Edges".into(), steps: build.curve.clone(), seconds }),
        heading(3, "Least covered classes"),
        Block::table(["Class", "Edges missed", "Edges", "Covered"], entered.into_iter().take(CLASSES_LISTED).map(row)),
        Block::Folded(
            format!("{} classes were never entered, in packages that were", unentered.len()),
            Block::table(["Class", "Edges"], unentered).into(),
        ),
    ]
}

fn operators(survey: &Survey) -> [Block; 2] {
    let counts = survey.operators.iter().sorted_by_key(|(_, count)| **count);
    let rows = counts.map(|(name, count)| [name.clone(), count.to_string()]);
    [
        heading(2, "Operators generated"),
        Block::Folded("Rarest first".into(), Block::table(["Operator", "Occurrences"], rows).into()),
    ]
}

/// Each operator of the libraries, with how many of its calls were compared, or why it has none.
fn library_operators(campaign: &Campaign, survey: &Survey) -> Vec<Block> {
    if !survey.techniques.contains_key(Technique::LIBRARY.name()) {
        return Vec::new();
    }
    let accounts = campaign.settings().library.accounts();
    let calls = |account: &OperatorAccount| survey.total.library_calls.get(&account.name).copied().unwrap_or_default();
    let row = |account: &OperatorAccount| {
        let unmet = (calls(account) == 0).then(|| "no input has called it yet".to_owned());
        let overridden = if account.is_overridden { "yes" } else { "no" }.to_owned();
        [
            account.name.clone(),
            overridden,
            calls(account).to_string(),
            account.obstacle.clone().or(unmet).unwrap_or_default(),
        ]
    };
    let overrides = accounts.iter().filter(|account| account.is_overridden).collect_vec();
    let compared = overrides.iter().filter(|account| calls(account) > 0).count();
    let table = Block::table(["Operator", "Overridden", "Calls compared", "Why none"], accounts.iter().map(row));
    vec![
        heading(2, "Library operators"),
        Block::Folded(format!("{compared} of {} overridden operators were compared", overrides.len()), table.into()),
    ]
}
