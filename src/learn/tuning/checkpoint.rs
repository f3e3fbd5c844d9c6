//! The file from which a tuning run can go on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::Progress;
use crate::{eval::HeuristicWeights, files};

const VERSION: u32 = 1;
const SIZE_LIMIT_MB: u64 = 1;
/// Far more than any run reaches, and few enough to give each generation seeds of its own.
const GENERATION_LIMIT: u32 = 1 << 20;

/// The file's JSON.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    version: u32,
    #[serde(flatten)]
    progress: Progress,
}

impl Checkpoint {
    fn is_sound(&self) -> bool {
        let Progress { generation, step, weights } = &self.progress;
        let is_in_range = |&weight: &f32| (0.0..=HeuristicWeights::MAX_MAGNITUDE).contains(&weight.into());
        *generation < GENERATION_LIMIT && *step > 0.0 && weights.values().all(is_in_range)
    }
}

/// Where a run keeps its progress. The file may not exist.
pub struct CheckpointFile(PathBuf);

impl CheckpointFile {
    /// The checkpoint of the run whose result goes to `tuned_config`.
    pub fn beside(tuned_config: &Path) -> Self {
        Self(files::with_suffix(tuned_config, ".checkpoint"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if the file is missing, damaged, or from a later release.
    pub fn load(&self) -> Result<Progress> {
        let shown = self.0.display();
        let text = files::read_text(&self.0, SIZE_LIMIT_MB)
            .with_context(|| format!("cannot read the checkpoint {shown} (leave out --resume to start afresh)"))?;
        let checkpoint = serde_json::from_str(&text)
            .ok()
            .filter(Checkpoint::is_sound)
            .ok_or_else(|| anyhow!("{shown} is damaged; remove it to start afresh"))?;
        ensure!(checkpoint.version <= VERSION, "{shown} has version {}; install a newer bot2048", checkpoint.version);
        Ok(checkpoint.progress)
    }

    /// Replaces the file. A failure leaves the old one whole.
    pub fn save(&self, progress: &Progress) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(&Checkpoint { version: VERSION, progress: progress.clone() })?;
        files::write_atomically(&self.0, &bytes).with_context(|| files::cannot_write_message(&self.0))
    }
}
