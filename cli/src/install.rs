//! `tlafuzz install`: puts checkers in the cache, and a JDK if there is none.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use tlafuzz_campaign::Installable;

use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to put in the cache [default: whatever is missing]
    #[arg(value_parser = PossibleValuesParser::new(Installable::VARIANTS).try_map(|name| name.parse::<Installable>()))]
    checkers: Vec<Installable>,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    corpus.settings_for(None)?.install(&args.checkers, &mut std::io::stdout()).map(|()| Status::Clean)
}
