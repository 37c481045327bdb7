//! The `tlafuzz` binary: its command line and exit status.

mod accept;
mod check;
mod diff;
mod doctor;
mod explain;
mod export;
mod init;
mod install;
mod mutate;
mod print;
mod repair;
mod report;
mod run;
mod shared;
mod shrink;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shared::options::{Corpus, FindingFile};

tlafuzz_campaign::fuzz_mutators!();

/// Finds bugs in TLA+ model checkers.
#[derive(Parser)]
#[command(name = "tlafuzz", version)]
struct CommandLine {
    #[command(flatten)]
    corpus: Corpus,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Puts checkers in the cache, and a JDK if there is none
    Install(install::Args),
    /// Shows Java and each checker, and runs a self-test
    Doctor(doctor::Args),
    /// Makes a campaign directory with a commented config.toml
    Init(init::Args),
    /// Fuzzes, going on past findings
    Run(run::Args),
    /// Shows the case that an input stands for
    Print(print::Args),
    /// Judges the checkers on modules, case files or raw inputs
    Check(check::Args),
    /// Reduces a finding to a small case file
    Shrink(shrink::Args),
    /// Writes a reproducer that needs only the stock checker
    Witness(shrink::WitnessArgs),
    /// Names the sub-expression at fault in a finding, and a workaround
    Explain(FindingFile),
    /// Writes a module's distinct mutants, and says which of them its properties catch
    Mutate(mutate::Args),
    /// Searches mutations of the expressions marked `@repair` for a module whose properties hold
    Repair(repair::Args),
    /// Turns a campaign's findings into signatures, to set them aside
    Accept,
    /// Names the first step and variable at which two traces differ
    Diff(diff::Args),
    /// Writes report.md, report.html and triage.csv into a campaign
    Report,
    /// Writes corpus.sqlite into a campaign
    ExportDb,
    /// One libFuzzer process of `run`
    #[command(hide = true)]
    Job(run::job::Args),
}

/// The exit statuses.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Clean = 0,
    Finding = 1,
    Broken = 2,
    Inconclusive = 3,
}

fn main() -> ExitCode {
    let CommandLine { corpus, command } = CommandLine::parse();
    let result = match command {
        Command::Install(args) => install::run(&args, &corpus),
        Command::Doctor(args) => doctor::run(&args, &corpus),
        Command::Init(args) => init::run(&args, &corpus),
        Command::Run(args) => run::run(&args, &corpus),
        Command::Print(args) => print::run(&args, &corpus),
        Command::Check(args) => check::run(&args, &corpus),
        Command::Shrink(args) => shrink::run(&args, &corpus),
        Command::Witness(args) => shrink::witness(&args, &corpus),
        Command::Explain(args) => explain::run(&args, &corpus),
        Command::Mutate(args) => mutate::run(&args),
        Command::Repair(args) => repair::run(&args, &corpus),
        Command::Accept => accept::run(&corpus),
        Command::Diff(args) => diff::run(&args, &corpus),
        Command::Report => report::run(&corpus),
        Command::ExportDb => export::run(&corpus),
        Command::Job(args) => run::job::run(args, &corpus),
    };
    let status = result.unwrap_or_else(|error| {
        // A broken pipe only means that the reader of our output, such as `head`, has had enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            eprintln!("tlafuzz: {error:#}");
        }
        Status::Broken
    });
    ExitCode::from(status as u8)
}
