//! How the tiles of each calibrated game look. They are kept in the user's data folder, a file for each game, so
//! that they serve whichever config is in use.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;

use crate::{
    config::{
        Calibration, CalibrationSection, Config, {self},
    },
    util::files,
    vision::Palette,
};

/// The calibration to play by under this config, if the user has ever calibrated.
pub fn load_calibration(config: &Config) -> Option<Calibration> {
    let kept = folder().map(|folder| load_all(&folder)).unwrap_or_default();
    choose_calibration(kept, config.calibration.as_ref())
}

/// Its palette; an empty one if there is none.
pub fn load_palette(config: &Config) -> Palette {
    load_calibration(config)
        .map(|calibration| calibration.palette)
        .unwrap_or_default()
}

/// Keeps a calibration as the latest, in place of what was known of the same game.
pub fn save(calibration: &Calibration) -> Result<()> {
    save_in(&folder()?, calibration)
}

/// Where the palettes are kept.
pub fn folder() -> Result<PathBuf> {
    Ok(files::data_folder()?.join("palettes"))
}

struct PaletteFile {
    path: PathBuf,
    game: CalibrationSection,
}

/// The latest first. A damaged file is passed over with a warning.
fn load_all(folder: &Path) -> Vec<PaletteFile> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.sort_by_cached_key(|path| {
        Reverse((
            fs::metadata(path).and_then(|file| file.modified()).ok(),
            path.clone(),
        ))
    });
    let read = |path: PathBuf| {
        let config = Config::load(&path)
            .inspect_err(|error| log::warn!("passing over {error}"))
            .ok()?;
        Some(PaletteFile {
            path,
            game: config.calibration?,
        })
    };
    paths.into_iter().filter_map(read).collect()
}

/// The latest of the games that has the config's colours. What the config states comes first, and where it states
/// nothing any game will do.
fn choose_calibration(
    kept: Vec<PaletteFile>,
    stated: Option<&CalibrationSection>,
) -> Option<Calibration> {
    let mut games = kept.into_iter().map(|kept| kept.game);
    let Some(stated) = stated else {
        return games.next().map(|game| Calibration {
            region: game.region,
            palette: game.palette,
        });
    };
    let same_game = games.find(|game| game.palette.matches_most_colours(&stated.colours));
    let palette = same_game.map_or_else(|| stated.palette.clone(), |game| game.palette);
    Some(Calibration {
        region: stated.region,
        palette,
    })
}

fn save_in(folder: &Path, calibration: &Calibration) -> Result<()> {
    let same_game = load_all(folder)
        .into_iter()
        .find(|kept| calibration.palette.matches_most_colours(&kept.game.colours));
    let path = match same_game {
        Some(kept) => kept.path,
        None => folder.join(format!(
            "{}.toml",
            SystemTime::UNIX_EPOCH.elapsed()?.as_micros()
        )),
    };
    config::save_palette(&files::ensure_parent_folder(path)?, calibration)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        game::Tile,
        vision::{Rect, TileAppearance},
    };

    /// A game whose colours follow from `shade`, with so many tiles known.
    fn game(shade: u8, tiles: u8) -> Calibration {
        let look = |rank| TileAppearance {
            colour: [shade, 10 * rank, 7],
            pattern: std::array::from_fn(|at| [at as u8, rank, shade]),
        };
        let palette = (0..tiles)
            .map(|rank| (Tile::from_rank(rank), look(rank)))
            .collect();
        Calibration {
            region: Rect::new(i32::from(shade), 274, 500, 500),
            palette,
        }
    }

    fn stated(calibration: &Calibration, palette: Palette) -> CalibrationSection {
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
        let recalled = |stated: Option<CalibrationSection>| {
            choose_calibration(load_all(folder.path()), stated.as_ref())
        };
        assert_eq!(recalled(None), Some(game(200, 3)));
        assert_eq!(
            recalled(Some(stated(&game(50, 3), Palette::default()))),
            Some(game(50, 9))
        );
        assert_eq!(
            recalled(Some(stated(&game(120, 3), Palette::default()))),
            Some(game(120, 0))
        );
    }

    #[test]
    fn the_thumbnails_in_a_config_serve_until_play_has_learned_more() {
        let folder = tempfile::tempdir().unwrap();
        let released = stated(&game(50, 6), game(50, 6).palette);
        let recalled = || choose_calibration(load_all(folder.path()), Some(&released));
        save_in(folder.path(), &game(50, 1)).unwrap();
        assert_eq!(recalled(), Some(game(50, 6)));
        save_in(folder.path(), &game(50, 8)).unwrap();
        assert_eq!(recalled(), Some(game(50, 8)));
    }
}
