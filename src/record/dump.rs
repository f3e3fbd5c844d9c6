//! Dumps: the folder of frames that `play` saves when it gives up. See docs/formats.md.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    config::{self, Calibration, Config},
    engine::search::MAX_BURST_KEYS,
    game::{Board, BoardSize, Direction},
    track::{FailureSnapshot, RecordedFrame},
    util::{files, versioned_json},
    vision::{self, CellGrid, Rect},
};

/// The version of the index's format. A dump of a later version is refused.
const VERSION: u32 = 1;
const INDEX_FILE: &str = "dump.json";
const PALETTE_FILE: &str = "palette.toml";
/// How many dumps are kept. Older ones are removed, so that failures cannot fill the disk.
const MAX_DUMPS: usize = 10;
/// A larger index is refused, so that a wrong file cannot exhaust the memory.
const MAX_INDEX_MB: u64 = 1;
/// The same limit for each frame's PNG file.
const MAX_FRAME_MB: u64 = 64;

/// The contents of [`INDEX_FILE`].
#[derive(Serialize, Deserialize)]
struct DumpIndex {
    version: u32,
    reason: String,
    board: String,
    keys: Vec<Direction>,
    frames: Vec<DumpFrameEntry>,
}

/// When a frame was taken, and where the board lies in it.
#[derive(Serialize, Deserialize)]
struct DumpFrameEntry {
    ms: u64,
    grid: CellGrid,
}

fn frame_name(index: usize) -> String {
    format!("{:02}.png", index + 1)
}

/// The folder in the user's cache that holds the dumps.
pub fn default_folder() -> Result<PathBuf> {
    Ok(files::cache_folder()?.join("dumps"))
}

/// Writes a dump to a new folder in `dumps`, and returns that folder, which is named after the
/// time. Only the newest few dumps are kept.
pub fn save(dumps: &Path, snapshot: FailureSnapshot, reason: String) -> Result<PathBuf> {
    fs::create_dir_all(dumps)?;
    // The dump gets its name only once it is complete.
    let staging = tempfile::tempdir_in(dumps)?;
    let region = snapshot
        .frames
        .last()
        .context("no frame was taken")?
        .grid
        .inner_bounds();
    config::save_palette(
        &staging.path().join(PALETTE_FILE),
        &Calibration {
            region,
            palette: snapshot.palette,
        },
    )?;
    let mut frames = Vec::new();
    for (index, RecordedFrame { frame, grid, at }) in snapshot.frames.into_iter().enumerate() {
        fs::write(
            staging.path().join(frame_name(index)),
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
        board: snapshot.board.to_string(),
        keys: snapshot.keys,
        frames,
    };
    fs::write(staging.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
    let folder = dumps.join(SystemTime::UNIX_EPOCH.elapsed()?.as_millis().to_string());
    fs::rename(staging.path(), &folder)?;
    remove_old_dumps(dumps)?;
    Ok(folder)
}

/// Removes all but the newest [`MAX_DUMPS`] dumps. One that the user has renamed is left alone.
fn remove_old_dumps(dumps: &Path) -> Result<()> {
    let mut times: Vec<u128> = fs::read_dir(dumps)?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    times.sort_unstable();
    for time in times.iter().rev().skip(MAX_DUMPS) {
        fs::remove_dir_all(dumps.join(time.to_string()))?;
    }
    Ok(())
}

/// Reads the dump in `folder`. Returns the snapshot, and the reason why the bot gave up.
pub fn load(folder: &Path) -> Result<(FailureSnapshot, String)> {
    read_dump(folder).with_context(|| {
        format!(
            "cannot read the dump {} (give a folder that `play` saved)",
            folder.display()
        )
    })
}

fn read_dump(folder: &Path) -> Result<(FailureSnapshot, String)> {
    let index = files::read_text(&folder.join(INDEX_FILE), MAX_INDEX_MB).context(INDEX_FILE)?;
    let DumpIndex {
        reason,
        board,
        keys,
        frames,
        ..
    } = versioned_json::parse(&index, VERSION).context(INDEX_FILE)?;
    ensure!(
        keys.len() <= MAX_BURST_KEYS,
        "it lists {} keys, and {MAX_BURST_KEYS} is the most",
        keys.len()
    );
    let board: Board = board.parse()?;
    let frames = frames
        .into_iter()
        .enumerate()
        .map(|(index, entry)| read_frame(folder, &frame_name(index), entry, board.size()))
        .collect::<Result<_>>()?;
    let palette = Config::load(&folder.join(PALETTE_FILE))?
        .calibration
        .map(|calibration| calibration.palette)
        .unwrap_or_default();
    Ok((
        FailureSnapshot {
            board,
            keys,
            palette,
            frames,
        },
        reason,
    ))
}

/// Reads the image `name`, and checks that its grid lies within it and is of the board's `size`.
fn read_frame(
    folder: &Path,
    name: &str,
    DumpFrameEntry { ms, grid }: DumpFrameEntry,
    size: BoardSize,
) -> Result<RecordedFrame> {
    let frame =
        vision::decode_image(&read_file(folder, name, MAX_FRAME_MB)?).context(name.to_owned())?;
    ensure!(
        grid.lies_within(Rect::of_frame(&frame)),
        "the grid of {name} lies outside it"
    );
    ensure!(
        grid.size() == size,
        "the grid of {name} is not of the board's size"
    );
    Ok(RecordedFrame {
        frame,
        grid,
        at: Duration::from_millis(ms),
    })
}

fn read_file(folder: &Path, name: &str, limit_mb: u64) -> Result<Vec<u8>> {
    File::open(folder.join(name))
        .and_then(|file| files::read_limited(file, limit_mb))
        .context(name.to_owned())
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
        let snapshot = with_fault(
            SimulatedFault::For(Duration::from_secs(999), Interference::PopUp),
            crate::config::Pace::Fast,
        )
        .0
        .failure_snapshot
        .unwrap();
        let dumps = tempfile::tempdir().unwrap();
        let odds = Config::default().spawns;
        for time in 1..=MAX_DUMPS {
            fs::create_dir(dumps.path().join(time.to_string())).unwrap();
        }
        let folder = save(dumps.path(), snapshot.clone(), "covered".to_owned()).unwrap();
        assert!(
            !dumps.path().join("1").exists()
                && fs::read_dir(dumps.path()).unwrap().count() == MAX_DUMPS
        );

        let (loaded, reason) = load(&folder).unwrap();
        assert_eq!(
            (&loaded.frames.last().unwrap().frame, reason.as_str()),
            (&snapshot.frames.last().unwrap().frame, "covered")
        );
        let last = loaded.replay(&odds).pop().unwrap();
        let original = snapshot.replay(&odds).pop().unwrap();
        assert!(
            last == original && last.fit == FrameFit::Unexpected && last.illegible > 0,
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
