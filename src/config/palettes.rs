//! The palette of each calibrated game. They are kept in the user's data folder, a file for each
//! game, so that they serve whichever config is in use.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;

use super::{Calibration, CalibrationSection, Config, save_palette};
use crate::{
    game::Tile,
    util::files,
    vision::{Colour, Palette},
};

/// A config's game is told by the colours of this many of its smallest tiles. Those of larger ones
/// may be the user's own, or left from a game that was calibrated earlier.
const COMPARED_COLOURS: usize = 3;

/// The calibration to play by under this config. `None` if the user has never calibrated.
pub fn load_calibration(config: &Config) -> Option<Calibration> {
    let saved = folder().map(|folder| load_all(&folder)).unwrap_or_default();
    choose_calibration(saved, config.calibration.as_ref())
}

/// The palette of [`load_calibration`], or an empty one if there is no calibration.
pub fn load_palette(config: &Config) -> Palette {
    load_calibration(config)
        .map(|calibration| calibration.palette)
        .unwrap_or_default()
}

/// Saves a calibration as the latest. It replaces the file of the same game, if there is one.
pub fn save(calibration: &Calibration) -> Result<()> {
    save_in(&folder()?, calibration)
}

/// Where the palettes are kept.
pub fn folder() -> Result<PathBuf> {
    Ok(files::data_folder()?.join("palettes"))
}

/// The saved calibration of one game.
struct PaletteFile {
    path: PathBuf,
    section: CalibrationSection,
}

/// The palette files in `folder`, the latest first. A damaged file is skipped with a warning.
fn load_all(folder: &Path) -> Vec<PaletteFile> {
    let mut paths: Vec<PathBuf> = files::list_folder(folder)
        .filter(|path| path.extension() == Some("toml".as_ref()))
        .collect();
    paths.sort_by_cached_key(|path| {
        Reverse((
            fs::metadata(path).and_then(|file| file.modified()).ok(),
            path.clone(),
        ))
    });
    paths.into_iter().filter_map(load_file).collect()
}

/// `None` if the file has no calibration, or is damaged. The latter is logged.
fn load_file(path: PathBuf) -> Option<PaletteFile> {
    let config = Config::load(&path)
        .inspect_err(|error| log::warn!("passing over {error}"))
        .ok()?;
    Some(PaletteFile {
        path,
        section: config.calibration?,
    })
}

/// Combines the `saved` palettes, which come latest first, with the config's own section.
///
/// With a section, the result has its region, and the latest saved palette in its colours, or else
/// its own. Without one, it is the latest saved calibration.
fn choose_calibration(
    saved: Vec<PaletteFile>,
    configured: Option<&CalibrationSection>,
) -> Option<Calibration> {
    let mut games = saved.into_iter().map(|file| file.section);
    let Some(configured) = configured else {
        return games.next().map(|game| Calibration {
            region: game.region,
            palette: game.palette,
        });
    };
    let palette = match games.find(|game| is_configured_game(&game.palette, configured)) {
        Some(same_game) => same_game.palette,
        None => configured.palette.clone(),
    };
    Some(Calibration {
        region: configured.region,
        palette,
    })
}

/// Whether `palette` is of the game that `configured` describes, and can stand in for that
/// section's own thumbnails.
fn is_configured_game(palette: &Palette, configured: &CalibrationSection) -> bool {
    let compared: BTreeMap<Tile, Colour> = configured
        .colours
        .iter()
        .map(|(&tile, &colour)| (tile, colour))
        .filter(|&(tile, _)| palette.knows(tile))
        .take(COMPARED_COLOURS)
        .collect();
    let is_comparable = !compared.is_empty() || configured.colours.is_empty();
    let has_same_colours = is_comparable && palette.matches_most_colours(&compared);
    let covers_own_thumbnails = palette.matches_most_colours(&configured.palette.colours());
    has_same_colours && covers_own_thumbnails
}

fn save_in(folder: &Path, calibration: &Calibration) -> Result<()> {
    let same_game = load_all(folder).into_iter().find(|file| {
        calibration
            .palette
            .matches_most_colours(&file.section.colours)
    });
    let path = match same_game {
        Some(file) => file.path,
        None => folder.join(format!(
            "{}.toml",
            SystemTime::UNIX_EPOCH.elapsed()?.as_micros()
        )),
    };
    save_palette(&files::ensure_parent_folder(path)?, calibration)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::{Rect, TileAppearance};

    /// A game whose colours follow from `shade`, with this many tiles known.
    fn game(shade: u8, tiles: u8) -> Calibration {
        let appearance = |rank| TileAppearance {
            colour: [shade, 10 * rank, 7],
            pattern: std::array::from_fn(|index| [index as u8, rank, shade]),
        };
        let palette = (0..tiles)
            .map(|rank| (Tile::from_rank(rank), appearance(rank)))
            .collect();
        Calibration {
            region: Rect::new(i32::from(shade), 274, 500, 500),
            palette,
        }
    }

    fn section(calibration: &Calibration, palette: Palette) -> CalibrationSection {
        CalibrationSection {
            region: calibration.region,
            colours: calibration.palette.colours(),
            palette,
        }
    }

    #[test]
    fn a_config_gets_the_game_of_its_colours_and_one_with_none_gets_the_latest() {
        let folder = tempfile::tempdir().unwrap();
        for calibration in [game(50, 3), game(50, 9), game(200, 3)] {
            save_in(folder.path(), &calibration).unwrap();
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        fs::write(folder.path().join("damaged.toml"), "[calibr").unwrap();
        let chosen = |configured: Option<CalibrationSection>| {
            choose_calibration(load_all(folder.path()), configured.as_ref())
        };
        assert_eq!(chosen(None), Some(game(200, 3)));
        assert_eq!(
            chosen(Some(section(&game(50, 3), Palette::default()))),
            Some(game(50, 9))
        );
        assert_eq!(
            chosen(Some(section(&game(120, 3), Palette::default()))),
            Some(game(120, 0))
        );
    }

    #[test]
    fn the_colours_of_larger_tiles_do_not_hide_the_calibrated_game() {
        let folder = tempfile::tempdir().unwrap();
        save_in(folder.path(), &game(50, 9)).unwrap();
        let mut configured = section(&game(200, 12), Palette::default());
        configured.colours.extend(game(50, 2).palette.colours());
        let chosen = choose_calibration(load_all(folder.path()), Some(&configured));
        assert_eq!(chosen.unwrap().palette, game(50, 9).palette);
    }

    #[test]
    fn the_thumbnails_in_a_config_serve_until_play_has_learned_more() {
        let folder = tempfile::tempdir().unwrap();
        let configured = section(&game(50, 6), game(50, 6).palette);
        let chosen = || choose_calibration(load_all(folder.path()), Some(&configured));
        save_in(folder.path(), &game(50, 1)).unwrap();
        assert_eq!(chosen(), Some(game(50, 6)));
        save_in(folder.path(), &game(50, 8)).unwrap();
        assert_eq!(chosen(), Some(game(50, 8)));
    }
}
