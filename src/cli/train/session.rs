//! The flags and the output that all training shares.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use crate::{
    app::{interrupt::cancel_on_interrupt, messages::format::backup_message, paths::CommandPaths},
    cli::{
        flags::parsers::{MINUTES_RANGE, range_parser},
        output::{self, ResultPrinter},
    },
    engine::search::SearchSettings,
    lab::training::{Trainer, TrainingEvent, TrainingSession, TrainingSummary},
    nn::model::{LearningCurvePoint, ModelArchive, ModelKind},
};

#[derive(clap::Args)]
pub struct TrainingSessionArgs {
    /// How long to train; Ctrl-C ends it sooner and keeps the result
    #[arg(long, value_name = "M", default_value_t = 5.0, value_parser = range_parser(MINUTES_RANGE))]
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
    /// Threads for neat, ntuple and risk; 0 for all cores
    #[arg(long, value_name = "N", value_parser = range_parser(SearchSettings::THREAD_RANGE))]
    pub threads: Option<usize>,
}

impl TrainingSessionArgs {
    pub fn paths(&self, kind: ModelKind) -> CommandPaths {
        let model = self.out.clone().or(kind.default_path().ok());
        let curve = model.as_deref().map(TrainingSession::curve_path_for);
        CommandPaths::default()
            .with_outputs("--out", model)
            .with_outputs("--out", curve)
    }

    pub fn run<T: Trainer>(
        &self,
        kind: ModelKind,
        output: ResultPrinter,
        start: impl FnOnce(Option<&ModelArchive>) -> Result<T>,
    ) -> Result<()> {
        let duration = Duration::from_secs_f64(self.minutes * 60.0);
        let session = TrainingSession::new(kind, self.out.clone(), duration, self.resume)?;
        let stop = cancel_on_interrupt()?;
        let trained = session.run(start, &stop, print_event)?;
        print_summary(&trained, output)
    }
}

fn print_event(event: TrainingEvent) {
    match event {
        TrainingEvent::OldModelBackedUp(kept) => output::print_stderr(backup_message(kept)),
        TrainingEvent::RoundEnded {
            milestone,
            step_name,
        } => output::print_stderr(format_progress(milestone, step_name)),
    }
}

fn format_progress(
    LearningCurvePoint {
        seconds,
        steps,
        loss,
        mean_score,
    }: &LearningCurvePoint,
    step_name: &str,
) -> String {
    let loss = loss.map_or(String::new(), |loss| {
        format!(", loss {loss:.*}", if loss < 100.0 { 5 } else { 0 })
    });
    format!("{seconds:5.0} s: {steps} {step_name}{loss}, mean score {mean_score:.0}")
}

fn print_summary(
    TrainingSummary {
        last,
        metrics: findings,
        model_path,
        curve_path,
    }: &TrainingSummary,
    output: ResultPrinter,
) -> Result<()> {
    let mut json = serde_json::to_value(last)?;
    json["model"] = model_path.to_string_lossy().into();
    json["curve"] = curve_path.to_string_lossy().into();
    for &(name, value) in findings {
        json[name] = value.into();
    }
    output.print_result(&json, || {
        let line = |(name, value): &(&str, f64)| {
            format!(
                "{}: {}\n",
                name.replace('_', " "),
                (value * 1e4).round() / 1e4
            )
        };
        let lines: String = findings.iter().map(line).collect();
        format!(
            "{lines}Wrote {} and {}.",
            model_path.display(),
            curve_path.display()
        )
    })
}
