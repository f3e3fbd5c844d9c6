//! What all training shares: the clock, the progress lines, the checkpoints and the curve.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use crate::{
    cli::{
        bad_input,
        options::{MINUTES, within},
        output::{self, Output},
        stop_on_interrupt,
    },
    files::{self, Draft},
    learn::{Trainer, draw_curve},
    model::{Kind, Milestone, Model},
    search::Settings,
};

/// Each is a line on the terminal and a point on the curve.
const ROUNDS: u32 = 50;
const LONGEST_ROUND: Duration = Duration::from_secs(30);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct SessionArgs {
    /// How long to train; Ctrl-C ends it sooner and keeps the result
    #[arg(long, value_name = "M", default_value_t = 5.0, value_parser = within(MINUTES))]
    minutes: f64,
    /// For the first weights and the games
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// The model's file; the curve goes to FILE.svg [default: in the user's data folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Go on from that file. Otherwise it is kept as FILE.old
    #[arg(long)]
    resume: bool,
    /// Threads for neat and ntuple; 0 for all cores
    #[arg(long, value_name = "N", value_parser = within(Settings::THREADS))]
    pub threads: Option<usize>,
}

impl SessionArgs {
    pub fn run<T: Trainer>(
        &self,
        kind: Kind,
        output: Output,
        start: impl FnOnce(Option<&Model>) -> Result<T>,
    ) -> Result<()> {
        let path = self.out.clone().map_or_else(|| files::with_folder_made(kind.default_path()?), Ok)?;
        Draft::new(&path).with_context(|| files::cannot_write(&path)).map_err(bad_input)?;
        let stop = stop_on_interrupt()?;
        let (mut trainer, mut curve) = match self.resume {
            true => Model::load(kind, &path, |model| Ok((start(Some(&model))?, model.curve))).map_err(bad_input)?,
            false => (start(None)?, Vec::new()),
        };
        if !self.resume {
            keep_old(&path)?;
        }
        let (began, total) = (Instant::now(), Duration::from_secs_f64(self.minutes * 60.0));
        let (earlier, mut saved_at) = (curve.last().copied().unwrap_or_default(), began);
        let mut last = earlier;
        loop {
            let round_end = (began.elapsed() + (total / ROUNDS).min(LONGEST_ROUND)).min(total);
            let goes_on = || began.elapsed() < round_end && !stop.is_requested();
            let round = trainer.train(began.elapsed().div_duration_f64(total), &goes_on);
            let seconds = earlier.seconds + began.elapsed().as_secs_f64();
            last = Milestone {
                seconds,
                steps: last.steps.saturating_add(round.steps),
                loss: round.loss,
                mean_score: round.mean_score,
            };
            curve.push(last);
            output::note(describe(&last, trainer.step_name()));
            let is_done = began.elapsed() >= total || stop.is_requested();
            if is_done || saved_at.elapsed() >= CHECKPOINT_INTERVAL {
                save(&trainer, &curve, kind, &path)?;
                saved_at = Instant::now();
            }
            if is_done {
                break;
            }
        }

        let (mut json, findings) = (serde_json::to_value(last)?, trainer.findings());
        let curve_path = files::sibling(&path, ".svg");
        (json["model"], json["curve"]) = (path.to_string_lossy().into(), curve_path.to_string_lossy().into());
        findings.iter().for_each(|&(name, value)| json[name] = value.into());
        output.result(&json, || {
            let line = |(name, value): &(&str, f64)| format!("{name}: {}\n", (value * 1e4).round() / 1e4);
            format!(
                "{}Wrote {} and {}.",
                findings.iter().map(line).collect::<String>(),
                path.display(),
                curve_path.display()
            )
        })
    }
}

/// Moves what is at `path` to a name that is still free.
fn keep_old(path: &Path) -> Result<()> {
    if path.exists() {
        let name =
            |count: u32| files::sibling(path, &if count == 1 { ".old".to_owned() } else { format!(".old{count}") });
        let kept = (1..).map(name).find(|name| !name.exists()).expect("some name is free");
        fs::rename(path, &kept).with_context(|| files::cannot_write(&kept))?;
        output::note(format!("Starting afresh; the earlier file is now {}.", kept.display()));
    }
    Ok(())
}

fn describe(Milestone { seconds, steps, loss, mean_score }: &Milestone, step_name: &str) -> String {
    let loss = loss.map_or(String::new(), |loss| format!(", loss {loss:.*}", if loss < 100.0 { 5 } else { 0 }));
    format!("{seconds:5.0} s: {steps} {step_name}{loss}, mean score {mean_score:.0}")
}

fn save(trainer: &dyn Trainer, curve: &[Milestone], kind: Kind, path: &Path) -> Result<()> {
    let mut model = Model::default();
    model.curve = curve.to_vec();
    trainer.save(&mut model);
    model.save(kind, path)?;
    let picture = files::sibling(path, ".svg");
    files::write_atomically(&picture, draw_curve(curve)?.as_bytes()).with_context(|| files::cannot_write(&picture))
}
