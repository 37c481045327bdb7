//! `tlafuzz init`: creates a campaign directory.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use tlafuzz_campaign::{Campaign, How};

use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The technique, or `all` [default: that of the first run]
    #[arg(long, value_name = "T")]
    how: Option<How>,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let directory = corpus.named().context("name the new campaign's directory with --corpus")?;
    let action = if Campaign::open(&directory)?.init(args.how)? { "wrote" } else { "kept" };
    writeln!(stdout(), "{action} {}", directory.join("config.toml").display())?;
    Ok(Status::Clean)
}
