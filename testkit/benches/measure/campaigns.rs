//! `tlafuzz run` when it is killed, and when it runs for long. These read `/proc`, and so need Linux.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tlafuzz_testkit::{faults, wait_until};

use crate::lab::{Lab, files};

const SMALL_GRAPHS: &str = "graph = { min_graph_nodes = 3, max_graph_nodes = 6 }";

/// The `/proc` folders of the processes that work in this folder.
pub(crate) fn processes_in(folder: &Path) -> Vec<PathBuf> {
    files("/proc".as_ref())
        .into_iter()
        .filter(|process| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder)))
        .collect()
}

/// Kills a two-job campaign on a faulty TLC twenty times, and checks that nothing is lost or left behind.
pub(crate) fn kills() {
    let (lab, jar) = (Lab::new("tlc", SMALL_GRAPHS), faults::TAIL.jar());
    let (folder, mut rng) = (&lab.path(""), fastrand::Rng::with_seed(1));
    let command = |line: &str| {
        let mut command = lab.command(line);
        command.env("TLAFUZZ_TLC", &jar);
        command
    };
    let mut stored = BTreeSet::new();
    for _ in 0..20 {
        let mut run = command("run --how=gbt --jobs 2").spawn().expect("tlafuzz runs");
        thread::sleep(Duration::from_millis(rng.u64(500..20_000)));
        run.kill().and_then(|()| run.wait()).expect("it can be killed");
        wait_until("no process or temporary folder is left", || {
            processes_in(folder).is_empty() && files(&folder.join("tmp")).is_empty()
        });
        stored.extend(["c/03aggregator-fail", "c/findings"].iter().flat_map(|name| files(&folder.join(name))));
    }
    let statuses = ["run --runs 1", "report"].map(|line| command(line).status().expect("tlafuzz runs").code());
    let log = lab.log();
    let told: BTreeSet<_> =
        log.lines().filter_map(|line| Some(folder.join(line.strip_prefix("  case file: ")?))).collect();
    let lost = stored.iter().chain(&told).filter(|file| !file.exists()).count();
    println!(
        "  after each of 20 kills no process is left; {} findings were shown, and {lost} files are lost",
        told.len()
    );
    println!("  entries: {}; damaged: {}", entries(folder).len(), log.matches("skipping").count());
    println!(
        "  folders in findings: {}; the next run and report exit with {statuses:?}",
        files(&folder.join("c/findings")).len()
    );
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = ["03aggregator-fail", "04quality-pass", "04quality-fail"].map(|name| files(&folder.join("c").join(name)));
    all.concat().into_iter().filter(|file| file.extension() == Some("cbor".as_ref())).collect()
}

/// Resident megabytes, threads and descriptors of some processes, and the seconds of CPU that they have had.
pub(crate) fn load(processes: &[PathBuf]) -> [u64; 4] {
    let of_one = |process: &PathBuf| {
        let stat = fs::read_to_string(process.join("stat")).unwrap_or_default();
        let fields: Vec<u64> =
            stat.rsplit(')').next().unwrap_or_default().split(' ').map(|field| field.parse().unwrap_or(0)).collect();
        let field = |number: usize| fields.get(number - 2).copied().unwrap_or(0);
        [field(24) / 256, field(20), files(&process.join("fd")).len() as u64, (field(14) + field(15)) / 100]
    };
    processes.iter().map(of_one).fold([0; 4], |sum, load| std::array::from_fn(|index| sum[index] + load[index]))
}

/// The number of inputs so far, from the progress lines in the log.
pub(crate) fn progress(folder: &Path) -> u64 {
    let log = fs::read_to_string(folder.join("log")).unwrap_or_default();
    let counts =
        log.lines().filter_map(|line| line.strip_prefix("tlafuzz: ")?.split_once(" inputs in ")?.0.parse().ok());
    counts.max().unwrap_or(0)
}

fn watch(mut run: Child, folder: &Path, step: u64) {
    let (mut last, mut since, mut last_cpu) = (0, Instant::now(), 0);
    while run.try_wait().expect("it is our child").is_none() {
        thread::sleep(Duration::from_secs(1));
        let inputs = progress(folder);
        if inputs / step > last / step {
            let ([megabytes, threads, descriptors, cpu], new) = (load(&processes_in(folder)), (inputs - last) as f64);
            let (rate, cost) =
                (new / since.elapsed().as_secs_f64(), 1000.0 * cpu.saturating_sub(last_cpu) as f64 / new);
            println!(
                "  {inputs} inputs: {rate:.0}/s, {cost:.1} ms of CPU each, {megabytes} MB, {threads} threads, {descriptors} descriptors"
            );
            (last, since, last_cpu) = (inputs, Instant::now(), cpu);
        }
    }
}

/// Runs over 100,000 inputs and keeps every entry, then times a report on 100,000 and on 10,000 entries.
pub(crate) fn soak() {
    let lab = Lab::new("tlc", &format!("keep = 'all'\n{SMALL_GRAPHS}"));
    let folder = &lab.path("");
    // Some inputs repeat, and so share an entry.
    let mut run = lab.command("run --how=gbt --runs 104000 --seed 1");
    watch(run.stdout(Stdio::inherit()).spawn().expect("tlafuzz runs"), folder, 10_000);
    let log = lab.log();
    log.lines().filter(|line| !line.contains(" inputs in ")).take(60).for_each(|line| println!("  {line}"));
    let mut all = entries(folder);
    all.sort_by_key(|file| file.file_name().map(ToOwned::to_owned));
    for count in [100_000, 10_000] {
        all.drain(count.min(all.len())..).for_each(|file| fs::remove_file(file).expect("a file"));
        let time = |_| {
            let started = Instant::now();
            assert!(lab.command("report").status().expect("tlafuzz runs").success());
            started.elapsed()
        };
        println!("  report on {} entries, best of 3: {:.2?}", all.len(), (0..3).map(time).min().unwrap_or_default());
    }
}
