//! Runs any trainer for a set time, and saves its checkpoints and its learning curve.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};

use super::{Trainer, curve::draw_curve};
use crate::{
    nn::model::{LearningCurvePoint, ModelArchive, ModelKind},
    util::{cancel::CancelToken, error::bad_input, files},
};

/// A session has this many rounds, each of which is reported and is a point on the curve.
const ROUNDS: u32 = 50;
/// A long session has more rounds instead of longer ones, so that it keeps reporting progress.
const MAX_ROUND_TIME: Duration = Duration::from_secs(30);
/// How often the model is saved. A crash loses about this much training.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

/// What a session reports while it runs.
pub enum TrainingEvent<'a> {
    /// The file that was in the model's place has been moved here.
    OldModelBackedUp(&'a Path),
    /// A round has ended. `step_name` says what the point's steps are, in the plural.
    RoundEnded {
        milestone: &'a LearningCurvePoint,
        step_name: &'static str,
    },
}

/// The result of a session whose model and curve have been saved.
pub struct TrainingSummary {
    /// The last point of the curve. Its seconds and steps include those of resumed sessions.
    pub last: LearningCurvePoint,
    /// From [`Trainer::metrics`].
    pub metrics: Vec<(&'static str, f64)>,
    pub model_path: PathBuf,
    pub curve_path: PathBuf,
}

/// Trains one model for a set time.
pub struct TrainingSession {
    kind: ModelKind,
    model_path: PathBuf,
    curve_path: PathBuf,
    duration: Duration,
    resumes: bool,
}

impl TrainingSession {
    /// The model goes to `out`, or else to the user's data folder; a path that cannot be written is
    /// bad input. If the session `resumes`, it starts from the model at that path.
    pub fn new(
        kind: ModelKind,
        out: Option<PathBuf>,
        duration: Duration,
        resumes: bool,
    ) -> Result<Self> {
        let model_path = match out {
            Some(path) => path,
            None => files::ensure_parent_folder(kind.default_path()?)?,
        };
        files::create_output(&model_path).map_err(bad_input)?;
        Ok(Self {
            kind,
            curve_path: Self::curve_path_for(&model_path),
            model_path,
            duration,
            resumes,
        })
    }

    /// Where the learning curve of the model at this path is drawn.
    pub fn curve_path_for(model: &Path) -> PathBuf {
        files::with_suffix(model, ".svg")
    }

    /// Trains at least one round, and then until the time is up or `cancel` is set. Saves every
    /// [`CHECKPOINT_INTERVAL`] and at the end. `new_trainer` gets the model to resume, if any.
    pub fn run<T: Trainer>(
        self,
        new_trainer: impl FnOnce(Option<&ModelArchive>) -> Result<T>,
        cancel: &CancelToken,
        mut report: impl FnMut(TrainingEvent),
    ) -> Result<TrainingSummary> {
        let (mut trainer, mut curve) = if self.resumes {
            let resume = |model: ModelArchive| Ok((new_trainer(Some(&model))?, model.curve));
            ModelArchive::load(self.kind, &self.model_path, resume).map_err(bad_input)?
        } else {
            (new_trainer(None)?, Vec::new())
        };
        let mut own_stamp = stamp(&self.model_path).filter(|_| self.resumes);
        let mut last = curve.last().copied().unwrap_or_default();
        let earlier_seconds = last.seconds;
        let round_time = (self.duration / ROUNDS).min(MAX_ROUND_TIME);
        let started = Instant::now();
        let mut saved_at = started;
        loop {
            let round_end = (started.elapsed() + round_time).min(self.duration);
            let keep_going = || started.elapsed() < round_end && !cancel.is_cancelled();
            let round = trainer.train(
                started.elapsed().div_duration_f64(self.duration),
                &keep_going,
            );
            last = LearningCurvePoint {
                seconds: earlier_seconds + started.elapsed().as_secs_f64(),
                steps: last.steps.saturating_add(round.steps),
                loss: round.loss,
                mean_score: round.mean_score,
            };
            curve.push(last);
            report(TrainingEvent::RoundEnded {
                milestone: &last,
                step_name: trainer.step_name(),
            });
            if started.elapsed() >= self.duration || cancel.is_cancelled() {
                break;
            }
            if saved_at.elapsed() >= CHECKPOINT_INTERVAL {
                self.save(&trainer, &curve, &mut own_stamp, &mut report)?;
                saved_at = Instant::now();
            }
        }
        self.save(&trainer, &curve, &mut own_stamp, &mut report)?;
        Ok(TrainingSummary {
            last,
            metrics: trainer.metrics(),
            model_path: self.model_path,
            curve_path: self.curve_path,
        })
    }

    /// Writes the model and the curve. `own_stamp` identifies the model file that this session
    /// resumed or last wrote, which is replaced. Any other file in its place is backed up first.
    fn save(
        &self,
        trainer: &dyn Trainer,
        curve: &[LearningCurvePoint],
        own_stamp: &mut Option<FileStamp>,
        report: &mut impl FnMut(TrainingEvent),
    ) -> Result<()> {
        let mut model = ModelArchive::default();
        model.curve = curve.to_vec();
        trainer.save(&mut model);
        let bytes = model.to_bytes(self.kind);
        let output = files::create_output(&self.model_path)?;
        let committed = if own_stamp.is_some() && *own_stamp == stamp(&self.model_path) {
            output.commit(&bytes).map(|file| (file, None))
        } else {
            output.commit_with_backup(&bytes)
        };
        let (file, backup) =
            committed.with_context(|| files::cannot_write_message(&self.model_path))?;
        *own_stamp = stamp_of(&file.metadata()?);
        if let Some(backup) = backup {
            report(TrainingEvent::OldModelBackedUp(&backup));
        }
        files::write_atomically(&self.curve_path, draw_curve(curve)?.as_bytes())
            .with_context(|| files::cannot_write_message(&self.curve_path))
    }
}

/// Identifies one version of a file by its length and its modification time.
type FileStamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<FileStamp> {
    stamp_of(&fs::metadata(path).ok()?)
}

fn stamp_of(metadata: &fs::Metadata) -> Option<FileStamp> {
    Some((metadata.len(), metadata.modified().ok()?))
}
