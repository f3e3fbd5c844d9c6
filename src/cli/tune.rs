use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{
    Setup, bad_input,
    options::{GAMES, MINUTES, SearchArgs, within},
    output,
    series::SeriesArgs,
    stop_on_interrupt,
};
use crate::{
    arena::{Entrant, Series, Side, Statistics, compare},
    config::{self, Config},
    eval::Weights,
    files::{self, Draft},
    learn::{Progress, Tuner},
    search::Effort,
};

/// Deep enough to play as the real search does, and fixed, so that equal seeds are a fair test.
const DEPTH: u8 = 3;
const CHECKPOINT_VERSION: u32 = 1;

/// Improve the heuristic weights by self-play
#[derive(clap::Args)]
#[command(
    after_help = "It searches to depth 3 unless --depth or --move-time is given.\n\nExample:\n  bot2048 tune --minutes 8 --out tuned.toml"
)]
pub struct Args {
    /// How long to search for better weights; confirming them takes a little longer
    #[arg(long, value_name = "M", default_value_t = 8.0, value_parser = within(MINUTES))]
    minutes: f64,
    /// Where to write your config with the new weights
    #[arg(long, value_name = "FILE", default_value = "tuned.toml")]
    out: PathBuf,
    /// Go on from the checkpoint beside that file
    #[arg(long)]
    resume: bool,
    /// Games for each candidate; ten times as many confirm the winner
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = within(GAMES))]
    games: u32,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    version: u32,
    #[serde(flatten)]
    progress: Progress,
}

pub fn run(args: &Args, mut setup: Setup) -> Result<()> {
    let checkpoint_path = files::sibling(&args.out, ".checkpoint");
    let progress = check_files(args, setup.config_path.as_deref(), &checkpoint_path).map_err(bad_input)?;
    setup.config.search.effort = Effort::Depth(DEPTH);
    let stop = stop_on_interrupt()?;
    let original = Entrant::new(setup.config, &args.search, &stop)?;
    if !original.roster.goes_by_weights() {
        let (strategy, evaluator) = (original.config.search.strategy, original.config.search.evaluator.name);
        return Err(bad_input(anyhow!(
            "{strategy} with {evaluator} does not use the weights; tune another strategy or evaluator"
        )));
    }
    let with_weights = |weights: &Weights| original.with_weights(weights);
    // Each generation has seeds of its own, far from those that `bench --seed` is usually given.
    let series = |round: u32, games| Series {
        seed: !args.series.seed ^ u64::from(round) << 8,
        ..args.series.series(games, &original.config)
    };

    let deadline = Instant::now() + Duration::from_secs_f64(args.minutes * 60.0);
    let mut tuner = Tuner::new(original.config.heuristic.clone(), &Config::default().heuristic, progress);
    let score = |generation: u32, weights: &Weights| {
        let entrant = (Instant::now() < deadline).then(|| with_weights(weights))?;
        let (games, cpu_time) = entrant.play(&series(generation + 1, args.games), |_, _| Ok(())).ok()?;
        (!stop.is_requested()).then(|| Statistics::of(&games, cpu_time).mean_score)
    };
    tuner.run(args.series.seed, score, |progress, mean| {
        let left = deadline.saturating_duration_since(Instant::now()).as_secs();
        output::note(format!(
            "Generation {}: mean score {mean:.0}, step {:.2}, {left} s left",
            progress.generation, progress.step
        ));
        let checkpoint =
            serde_json::to_vec_pretty(&Checkpoint { version: CHECKPOINT_VERSION, progress: progress.clone() })?;
        files::write_atomically(&checkpoint_path, &checkpoint).with_context(|| files::cannot_write(&checkpoint_path))
    })?;
    ensure!(
        tuner.progress.generation > 0 || stop.is_requested(),
        "not one generation fitted into {} minutes; raise --minutes or lower --games",
        args.minutes
    );

    output::note("Confirming the result on fresh seeds.");
    let comparison = compare(&[original.clone(), with_weights(&tuner.weights())], &series(0, args.games * 10))?;
    let is_written = !stop.is_requested() && comparison.difference.better == Some(Side::B);
    if is_written {
        config::save_weights(setup.config_path.as_deref(), &args.out, tuner.weights())?;
    }
    let json = serde_json::json!({ "generations": tuner.progress.generation, "weights": tuner.progress.weights, "comparison": comparison, "written": is_written });
    setup.output.result(&json, || {
        let outcome = if is_written {
            format!("Wrote {}.", args.out.display())
        } else {
            "No config was written. Go on with --resume.".to_owned()
        };
        if stop.is_requested() {
            outcome
        } else {
            format!("{}\n{outcome}", comparison.text(["original", "tuned"].map(str::to_owned)))
        }
    })
}

/// Makes sure that nothing of the user's will be overwritten, and gives the progress to resume from.
fn check_files(args: &Args, config_path: Option<&Path>, checkpoint_path: &Path) -> Result<Option<Progress>> {
    let (out, shown) = (args.out.display(), checkpoint_path.display());
    let is_own = config_path.is_some_and(|path| fs::canonicalize(path).ok() == fs::canonicalize(&args.out).ok());
    ensure!(!is_own, "{out} is the config that is being tuned; give --out another name");
    Draft::new(&args.out).with_context(|| files::cannot_write(&args.out))?;
    if !args.resume {
        ensure!(
            !checkpoint_path.exists(),
            "{shown} holds an earlier run; add --resume to go on, or remove it to start afresh"
        );
        ensure!(!args.out.exists(), "{out} exists already; give --out another name");
        return Ok(None);
    }
    let bytes = File::open(checkpoint_path).and_then(|file| files::read_limited(file, 1));
    let bytes =
        bytes.with_context(|| format!("cannot read the checkpoint {shown} (leave out --resume to start afresh)"))?;
    let is_sound = |checkpoint: &Checkpoint| {
        let Progress { generation, step, weights } = &checkpoint.progress;
        *generation < 1 << 20
            && *step > 0.0
            && weights.values().all(|&weight| (0.0..=Weights::LIMIT).contains(&weight.into()))
    };
    let checkpoint = serde_json::from_slice(&bytes)
        .ok()
        .filter(is_sound)
        .ok_or_else(|| anyhow!("{shown} is damaged; remove it to start afresh"))?;
    ensure!(
        checkpoint.version <= CHECKPOINT_VERSION,
        "{shown} has version {}; install a newer bot2048",
        checkpoint.version
    );
    Ok(Some(checkpoint.progress))
}
