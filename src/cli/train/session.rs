//! The flags and the output that all training shares.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use crate::{
    app::{
        interrupt::cancel_on_interrupt,
        messages::format::backup_message,
        paths::{CommandFiles, OutputKind},
    },
    cli::{
        flags::parsers::{MINUTES_RANGE, range_parser},
        output::{self, ResultPrinter},
    },
    engine::search::SearchSettings,
    lab::training::{Trainer, TrainingEvent, TrainingSession, TrainingSummary, curve},
    nn::model::{LearningCurvePoint, ModelArchive, ModelKind},
};

/// From this loss on, decimals add nothing, and are left out of the progress line.
const MIN_WHOLE_NUMBER_LOSS: f64 = 100.0;

#[derive(clap::Args)]
pub struct TrainingSessionArgs {
    /// How long to train; Ctrl-C ends it sooner and keeps the result
    #[arg(
        long,
        value_name = "M",
        default_value_t = 5.0,
        value_parser = range_parser(MINUTES_RANGE)
    )]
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
    pub fn paths(&self, kind: ModelKind) -> CommandFiles {
        let model = self.out.clone().or(kind.default_path().ok());
        let curve = model.as_deref().map(TrainingSession::curve_path_for);
        let curve_kind = OutputKind::Derived {
            marker: curve::TIME_AXIS_LABEL,
        };
        CommandFiles::default()
            .with_outputs("--out", model)
            .with_outputs_of_kind(curve_kind, "--out", curve)
    }

    /// Trains until the time is up or Ctrl-C is pressed, and prints the progress and a summary.
    /// `start` makes the trainer, from the saved model if --resume is given.
    pub fn run<T: Trainer>(
        &self,
        kind: ModelKind,
        output: ResultPrinter,
        start: impl FnOnce(Option<&ModelArchive>) -> Result<T>,
    ) -> Result<()> {
        let duration = Duration::from_secs_f64(self.minutes * 60.0);
        let session = TrainingSession::new(kind, self.out.clone(), duration, self.resume)?;
        let cancel = cancel_on_interrupt()?;
        let summary = session.run(start, &cancel, print_event)?;
        print_summary(&summary, output)
    }
}

fn print_event(event: TrainingEvent) {
    match event {
        TrainingEvent::OldModelBackedUp(backup) => output::print_stderr(backup_message(backup)),
        TrainingEvent::RoundEnded {
            milestone,
            step_name,
        } => output::print_stderr(format_progress(milestone, step_name)),
    }
}

fn format_progress(point: &LearningCurvePoint, step_name: &str) -> String {
    let loss = match point.loss {
        Some(loss) if loss < MIN_WHOLE_NUMBER_LOSS => format!(", loss {loss:.5}"),
        Some(loss) => format!(", loss {loss:.0}"),
        None => String::new(),
    };
    format!(
        "{:5.0} s: {} {step_name}{loss}, mean score {:.0}",
        point.seconds, point.steps, point.mean_score
    )
}

fn print_summary(summary: &TrainingSummary, output: ResultPrinter) -> Result<()> {
    let TrainingSummary {
        last,
        metrics,
        model_path,
        curve_path,
    } = summary;
    let mut json = serde_json::to_value(last)?;
    json["model"] = model_path.to_string_lossy().into();
    json["curve"] = curve_path.to_string_lossy().into();
    for &(name, value) in metrics {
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
        let lines: String = metrics.iter().map(line).collect();
        format!(
            "{lines}Wrote {} and {}.",
            model_path.display(),
            curve_path.display()
        )
    })
}
