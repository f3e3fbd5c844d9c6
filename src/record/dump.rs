//! The folder that `play` leaves when it gives up. See docs/formats.md.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    config::{
        Calibration, Config, {self},
    },
    engine::search::MAX_BURST_KEYS,
    game::{Board, Direction},
    track::{FailureSnapshot, RecordedFrame},
    util::files,
    vision::{self, CellGrid, Rect},
};

const VERSION: u32 = 1;
const INDEX_FILE: &str = "dump.json";
const PALETTE_FILE: &str = "palette.toml";
const MAX_DUMPS: usize = 10;

#[derive(Serialize, Deserialize)]
struct DumpIndex {
    version: u32,
    reason: String,
    board: String,
    keys: Vec<Direction>,
    frames: Vec<DumpFrameEntry>,
}

#[derive(Serialize, Deserialize)]
struct DumpFrameEntry {
    ms: u64,
    grid: CellGrid,
}

fn frame_name(index: usize) -> String {
    format!("{:02}.png", index + 1)
}

pub fn default_folder() -> Result<PathBuf> {
    Ok(files::cache_folder()?.join("dumps"))
}

/// Writes a new folder in `dumps`, and removes the oldest beyond the last few.
pub fn save(dumps: &Path, evidence: FailureSnapshot, reason: String) -> Result<PathBuf> {
    let FailureSnapshot {
        board,
        keys,
        palette,
        frames: stills,
    } = evidence;
    fs::create_dir_all(dumps)?;
    let draft = tempfile::tempdir_in(dumps)?;
    let region = stills
        .last()
        .context("no frame was taken")?
        .grid
        .inner_bounds();
    config::save_palette(
        &draft.path().join(PALETTE_FILE),
        &Calibration { region, palette },
    )?;
    let mut frames = Vec::new();
    for (index, RecordedFrame { frame, grid, at }) in stills.into_iter().enumerate() {
        fs::write(
            draft.path().join(frame_name(index)),
            vision::encode_png(frame)?,
        )?;
        frames.push(DumpFrameEntry {
            ms: at.as_millis() as u64,
            grid,
        });
    }
    let index = DumpIndex {
        version: VERSION,
        reason,
        board: board.to_string(),
        keys,
        frames,
    };
    fs::write(draft.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
    let folder = dumps.join(SystemTime::UNIX_EPOCH.elapsed()?.as_millis().to_string());
    fs::rename(draft.path(), &folder)?;

    // A dump that the user has renamed is theirs.
    let mut times: Vec<u128> = fs::read_dir(dumps)?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    times.sort_unstable();
    times
        .iter()
        .rev()
        .skip(MAX_DUMPS)
        .try_for_each(|time| fs::remove_dir_all(dumps.join(time.to_string())))?;
    Ok(folder)
}

/// Gives the evidence, and the reason for which the bot gave up.
pub fn load(folder: &Path) -> Result<(FailureSnapshot, String)> {
    let read = |name: &str, limit_mb| {
        File::open(folder.join(name))
            .and_then(|file| files::read_limited(file, limit_mb))
            .context(name.to_owned())
    };
    let load = || {
        let DumpIndex {
            version,
            reason,
            board,
            keys,
            frames,
        } = serde_json::from_slice(&read(INDEX_FILE, 1)?).context(INDEX_FILE)?;
        ensure!(
            version <= VERSION,
            "its version is {version}, which needs a newer bot2048"
        );
        ensure!(
            keys.len() <= MAX_BURST_KEYS,
            "it lists {} keys, and {MAX_BURST_KEYS} is the most",
            keys.len()
        );
        let board: Board = board.parse()?;
        let still = |(index, DumpFrameEntry { ms, grid })| {
            let name = frame_name(index);
            let frame = vision::decode_image(&read(&name, 64)?).context(name.clone())?;
            ensure!(
                grid.lies_within(Rect::of_frame(&frame)),
                "the grid of {name} lies outside it"
            );
            ensure!(
                grid.size() == board.size(),
                "the grid of {name} is not of the board's size"
            );
            Ok(RecordedFrame {
                frame,
                grid,
                at: Duration::from_millis(ms),
            })
        };
        let stills = frames
            .into_iter()
            .enumerate()
            .map(still)
            .collect::<Result<_>>()?;
        let palette = Config::load(&folder.join(PALETTE_FILE))?
            .calibration
            .map(|game| game.palette)
            .unwrap_or_default();
        Ok((
            FailureSnapshot {
                board,
                keys,
                palette,
                frames: stills,
            },
            reason,
        ))
    };
    load().with_context(|| {
        format!(
            "cannot read the dump {} (give a folder that `play` saved)",
            folder.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        bot::tests::with_fault,
        desktop::simulated::{Interference, SimulatedFault},
        track::FrameFit,
    };

    #[test]
    fn a_dump_replays_as_the_bot_saw_it_and_a_damaged_one_is_named() {
        let evidence = with_fault(
            SimulatedFault::For(Duration::from_secs(999), Interference::PopUp),
            crate::config::Pace::Fast,
        )
        .0
        .failure_snapshot
        .unwrap();
        let (dumps, odds) = (tempfile::tempdir().unwrap(), Config::default().spawns);
        (1..=MAX_DUMPS)
            .for_each(|time| fs::create_dir(dumps.path().join(time.to_string())).unwrap());
        let folder = save(dumps.path(), evidence.clone(), "covered".to_owned()).unwrap();
        assert!(
            !dumps.path().join("1").exists()
                && fs::read_dir(dumps.path()).unwrap().count() == MAX_DUMPS
        );

        let (loaded, reason) = load(&folder).unwrap();
        assert_eq!(
            (&loaded.frames.last().unwrap().frame, reason.as_str()),
            (&evidence.frames.last().unwrap().frame, "covered")
        );
        let (last, then) = (
            loaded.replay(&odds).pop().unwrap(),
            evidence.replay(&odds).pop().unwrap(),
        );
        assert!(
            last == then && last.fit == FrameFit::Unexpected && last.illegible > 0,
            "{last:?}"
        );

        fs::write(
            folder.join("01.png"),
            vision::encode_png(vision::Frame::new(9, 9)).unwrap(),
        )
        .unwrap();
        assert!(format!("{:#}", load(&folder).unwrap_err()).contains("grid of 01.png"));
    }
}
