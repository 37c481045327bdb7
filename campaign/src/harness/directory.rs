//! Which campaign a fuzz target belongs to.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tlafuzz_core::Technique;
use tlafuzz_oracles::Scratch;

use crate::{Campaign, How};

pub(super) enum CampaignDir {
    /// The directory that `TLAFUZZ_CORPUS` names.
    Named(PathBuf),
    /// The technique's directory in `fuzz/campaigns`.
    Default(PathBuf),
    /// A temporary directory, for continuous fuzzing: the settings lie beside the binary, and only artifacts are kept.
    Shipped { config: PathBuf, scratch: Scratch },
}

impl CampaignDir {
    pub(super) fn find(technique: Technique) -> Result<CampaignDir> {
        let config = env::current_exe().ok().map(|binary| binary.with_added_extension("toml"));
        Ok(match (Campaign::directory_from_env(), config.filter(|file| file.is_file())) {
            (Some(directory), _) => CampaignDir::Named(directory),
            (None, Some(config)) => CampaignDir::Shipped { config, scratch: Scratch::new()? },
            (None, None) => CampaignDir::Default(Path::new("fuzz/campaigns").join(technique.name())),
        })
    }

    pub(super) fn open(&self) -> Result<Campaign> {
        match self {
            CampaignDir::Named(directory) | CampaignDir::Default(directory) => Campaign::open(directory),
            CampaignDir::Shipped { config, scratch } => {
                Ok(Campaign { is_temporary: true, ..Campaign::configured_by(config, scratch.path())? })
            }
        }
    }

    /// Claims the directory for a technique. On a conflict, a default directory is set aside, and any other fails.
    pub(super) fn claim(&self, campaign: &Campaign, technique: Technique) -> Result<()> {
        let how = campaign.how().filter(|how| *how == How::All).unwrap_or(How::One(technique));
        if let CampaignDir::Default(_) = self {
            campaign.set_aside_if_contradicted(how)?;
        }
        campaign.claim(how)
    }
}
