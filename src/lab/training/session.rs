//! What all training shares: the clock, the checkpoints and the curve.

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

/// Each is an event and a point on the curve.
const ROUNDS: u32 = 50;
const MAX_ROUND_TIME: Duration = Duration::from_secs(30);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

/// What happens during a session.
pub enum TrainingEvent<'a> {
    /// The file that was in the model's place has been moved here.
    OldModelBackedUp(&'a Path),
    /// A round has ended. `step_name` says what the milestone's steps are, in the plural.
    RoundEnded {
        milestone: &'a LearningCurvePoint,
        step_name: &'static str,
    },
}

/// The result of a session, which is on the disk by then.
pub struct TrainingSummary {
    /// Its seconds and steps include those of the sessions that this one resumed.
    pub last: LearningCurvePoint,
    /// As [`Trainer::findings`] gives them.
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
    /// The model goes to `out`, or else to the user's data folder; a place that cannot be written is bad input.
    /// If the session `resumes`, it goes on from the model that is there.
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
        let curve_path = Self::curve_path_for(&model_path);
        Ok(Self {
            kind,
            model_path,
            curve_path,
            duration,
            resumes,
        })
    }

    pub fn curve_path_for(model: &Path) -> PathBuf {
        files::with_suffix(model, ".svg")
    }

    /// Trains at least one round, and on until the time is up or `stop` is requested. It saves every two minutes
    /// and at the end. `start` makes the trainer, from the model to resume if there is one.
    pub fn run<T: Trainer>(
        self,
        start: impl FnOnce(Option<&ModelArchive>) -> Result<T>,
        stop: &CancelToken,
        mut report: impl FnMut(TrainingEvent),
    ) -> Result<TrainingSummary> {
        let (mut trainer, mut curve) = if self.resumes {
            let resume = |model: ModelArchive| Ok((start(Some(&model))?, model.curve));
            ModelArchive::load(self.kind, &self.model_path, resume).map_err(bad_input)?
        } else {
            (start(None)?, Vec::new())
        };
        let mut own_stamp = stamp(&self.model_path).filter(|_| self.resumes);
        let mut last = curve.last().copied().unwrap_or_default();
        let earlier_seconds = last.seconds;
        let round_time = (self.duration / ROUNDS).min(MAX_ROUND_TIME);
        let began = Instant::now();
        let mut saved_at = began;
        loop {
            let round_end = (began.elapsed() + round_time).min(self.duration);
            let goes_on = || began.elapsed() < round_end && !stop.is_cancelled();
            let round = trainer.train(began.elapsed().div_duration_f64(self.duration), &goes_on);
            last = LearningCurvePoint {
                seconds: earlier_seconds + began.elapsed().as_secs_f64(),
                steps: last.steps.saturating_add(round.steps),
                loss: round.loss,
                mean_score: round.mean_score,
            };
            curve.push(last);
            report(TrainingEvent::RoundEnded {
                milestone: &last,
                step_name: trainer.step_name(),
            });
            if began.elapsed() >= self.duration || stop.is_cancelled() {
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

    /// It replaces only the file of `own_stamp`, which this session resumed or wrote. Any other is kept.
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
        let draft = files::create_output(&self.model_path)?;
        let is_own = own_stamp.is_some() && *own_stamp == stamp(&self.model_path);
        let published = match is_own {
            true => draft.commit(&bytes).map(|file| (file, None)),
            false => draft.commit_with_backup(&bytes),
        };
        let (file, kept) =
            published.with_context(|| files::cannot_write_message(&self.model_path))?;
        *own_stamp = stamp_of(&file.metadata()?);
        kept.iter()
            .for_each(|kept| report(TrainingEvent::OldModelBackedUp(kept)));
        let picture = draw_curve(curve)?;
        files::write_atomically(&self.curve_path, picture.as_bytes())
            .with_context(|| files::cannot_write_message(&self.curve_path))
    }
}

/// Tells one version of a file from another: its length, and when it was written.
type FileStamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<FileStamp> {
    stamp_of(&fs::metadata(path).ok()?)
}

fn stamp_of(file: &fs::Metadata) -> Option<FileStamp> {
    Some((file.len(), file.modified().ok()?))
}
