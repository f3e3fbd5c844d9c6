//! The file from which a tuning run can resume.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::TunerResumeState;
use crate::{
    engine::eval::HeuristicWeights,
    util::{files, versioned_json},
};

const VERSION: u32 = 1;
/// A checkpoint holds only a few dozen numbers, so a larger file is not one, and is not read.
const MAX_FILE_MB: u64 = 1;
/// Far more than any run reaches, and few enough to give each generation seeds of its own.
const MAX_GENERATIONS: u32 = 1 << 20;

/// The file's JSON.
#[derive(Serialize, Deserialize)]
struct TuningCheckpoint {
    version: u32,
    #[serde(flatten)]
    progress: TunerResumeState,
}

impl TuningCheckpoint {
    fn is_valid(&self) -> bool {
        let is_in_range =
            |&weight: &f32| (0.0..=HeuristicWeights::MAX_MAGNITUDE).contains(&weight.into());
        self.progress.generation < MAX_GENERATIONS
            && self.progress.step > 0.0
            && self.progress.weights.values().all(is_in_range)
    }
}

/// Where a run keeps its progress. The file may not exist.
pub struct TuningCheckpointFile(PathBuf);

impl TuningCheckpointFile {
    /// The checkpoint of the run whose result goes to `tuned_config`.
    pub fn for_output(tuned_config: &Path) -> Self {
        Self(files::with_suffix(tuned_config, ".checkpoint"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if the file is missing, damaged, or from a later release.
    pub fn load(&self) -> Result<TunerResumeState> {
        let path = self.0.display();
        let unreadable =
            || format!("cannot read the checkpoint {path} (leave out --resume to start afresh)");
        let text = files::read_text(&self.0, MAX_FILE_MB).with_context(unreadable)?;
        let checkpoint: TuningCheckpoint =
            versioned_json::parse(&text, VERSION).with_context(unreadable)?;
        ensure!(
            checkpoint.is_valid(),
            "{path} is damaged; remove it to start afresh"
        );
        Ok(checkpoint.progress)
    }

    /// Replaces the file. A failure leaves the old one whole.
    pub fn save(&self, progress: &TunerResumeState) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(&TuningCheckpoint {
            version: VERSION,
            progress: progress.clone(),
        })?;
        files::write_atomically(&self.0, &bytes)
            .with_context(|| files::cannot_write_message(&self.0))
    }
}
