//! The `[calibration]` section. A user's config has the board's region and its tile colours. A palette file, and a
//! config that an earlier release calibrated, has each tile's thumbnail too.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use toml_edit::{Array, InlineTable, Item, Table};

use super::{
    edit::{self, set_keeping_comment},
    reader::{ConfigParseError, ConfigReader, ConfigValue},
};
use crate::{
    game::Tile,
    util::files,
    vision::{Colour, Palette, Rect, TileAppearance},
};

const PALETTE_FILE_VERSION: u32 = 1;
const RECALIBRATE_HINT: &str = "delete the [calibration] sections and run `bot2048 calibrate`";

/// Where the board was, and how its tiles look.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub region: Rect,
    pub palette: Palette,
}

/// What a file says of the game on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibrationSection {
    pub region: Rect,
    pub colours: BTreeMap<Tile, Colour>,
    /// Empty unless the file has thumbnails.
    pub palette: Palette,
}

pub fn read(reader: &ConfigReader) -> Result<Option<CalibrationSection>, ConfigParseError> {
    let colours = reader.optional("calibration.colours");
    let palette = reader.optional("calibration.palette");
    let Some(region) = reader.optional("calibration.region") else {
        return colours.or(palette).map_or(Ok(None), |tiles| {
            Err(tiles.error(format!("it has no region, so {RECALIBRATE_HINT}")))
        });
    };
    let numbers =
        region.list(|number| number.integer(-Rect::MAX_COORDINATE_PX..=Rect::MAX_COORDINATE_PX))?;
    let region = Rect::checked(numbers)
        .ok_or_else(|| region.error("use [x, y, width, height], at least 64 wide and high"))?;
    let palette: Palette = read_tile_table(palette, read_appearance)?
        .into_iter()
        .collect();
    let mut all_colours = palette.colours();
    all_colours.extend(read_tile_table(colours, read_colour)?);
    Ok(Some(CalibrationSection {
        region,
        colours: all_colours,
        palette,
    }))
}

/// The entries of a table whose keys are tiles.
fn read_tile_table<T>(
    table: Option<ConfigValue>,
    read: fn(&ConfigValue) -> Result<T, ConfigParseError>,
) -> Result<Vec<(Tile, T)>, ConfigParseError> {
    let Some(table) = table else {
        return Ok(Vec::new());
    };
    let entry = |(key, entry): (&str, ConfigValue)| {
        let no_tile = |_| entry.error("its key must be `empty` or a tile, such as 2 or 128");
        let tile = if key == "empty" {
            Tile::EMPTY
        } else {
            key.parse().map_err(no_tile)?
        };
        Ok((tile, read(&entry)?))
    };
    table
        .entries("`bot2048 calibrate` writes")?
        .into_iter()
        .map(entry)
        .collect()
}

fn read_colour(setting: &ConfigValue) -> Result<Colour, ConfigParseError> {
    setting.parse_str("a colour such as \"#eee4da\"", |text| {
        let [_, colour @ ..] =
            u32::from_str_radix(text.strip_prefix('#').filter(|hex| hex.len() == 6)?, 16)
                .ok()?
                .to_be_bytes();
        Some(colour)
    })
}

fn read_appearance(entry: &ConfigValue) -> Result<TileAppearance, ConfigParseError> {
    let damaged = || {
        entry.error(format!(
            "that is no tile with a colour and a pattern, so {RECALIBRATE_HINT}"
        ))
    };
    let fields = entry.entries("`bot2048 calibrate` writes")?;
    let field = |name: &str| {
        fields
            .iter()
            .find(|(key, _)| *key == name)
            .filter(|_| fields.len() == 2)
            .ok_or_else(damaged)
    };
    let colour = read_colour(&field("colour")?.1)?;
    let pattern = field("pattern")?.1.parse_str(
        &format!("the pattern as it was written, or {RECALIBRATE_HINT}"),
        |text| {
            BASE64_STANDARD
                .decode(text)
                .ok()?
                .as_chunks()
                .0
                .try_into()
                .ok()
        },
    )?;
    Ok(TileAppearance { colour, pattern })
}

/// Writes the region and the colours into the config at `path`, and leaves the rest as the user has it. A new file
/// gets all the commented defaults. Thumbnails are taken out, so they must have been saved elsewhere.
pub fn save(path: &Path, calibration: &Calibration) -> Result<()> {
    edit::rewrite(Some(path), path, |document| {
        if !document.contains_key("calibration") {
            // Comments at the file's end would otherwise land below the new section.
            let mut section = Table::new();
            section.decor_mut().set_prefix(format!(
                "{}\n# Written by `bot2048 calibrate`: the board's x, y, width and height, and the colours that tell this game.\n",
                document.trailing().as_str().unwrap_or("")
            ));
            document.set_trailing("");
            document["calibration"] = Item::Table(section);
        }
        let section = &mut document["calibration"];
        set_keeping_comment(
            &mut section["region"],
            region_to_toml(calibration.region).into(),
        );
        if let Some(table) = section.as_table_like_mut() {
            table.remove("palette");
        }
        let colours: InlineTable = palette_entries(&calibration.palette)
            .map(|(key, look)| (key, hex_colour(look.colour)))
            .collect();
        section["colours"] = if section.is_inline_table() {
            toml_edit::value(colours)
        } else {
            Item::Table(colours.into_table())
        };
    })
}

/// Writes a file of the bot's own, which reads as a config with nothing but a calibration and its thumbnails.
pub fn save_palette(path: &Path, calibration: &Calibration) -> Result<()> {
    let entry = |(key, look): (String, &TileAppearance)| {
        let pattern = BASE64_STANDARD.encode(look.pattern.as_flattened());
        format!(
            "{key} = {{ colour = \"{}\", pattern = \"{pattern}\" }}\n",
            hex_colour(look.colour)
        )
    };
    let entries: String = palette_entries(&calibration.palette).map(entry).collect();
    let region = region_to_toml(calibration.region);
    let text = format!(
        "version = {PALETTE_FILE_VERSION}\n\n[calibration]\nregion = {region}\n\n[calibration.palette]\n{entries}"
    );
    files::write_atomically(path, text.as_bytes())
        .with_context(|| files::cannot_write_message(path))
}

/// Each tile's key and latest look.
fn palette_entries(palette: &Palette) -> impl Iterator<Item = (String, &TileAppearance)> {
    let key = |tile: Tile| {
        if tile.is_empty() {
            "empty".to_owned()
        } else {
            tile.to_string()
        }
    };
    palette
        .latest()
        .filter(|&(tile, _)| tile <= Tile::MAX)
        .map(move |(tile, look)| (key(tile), look))
}

fn region_to_toml(region: Rect) -> Array {
    Array::from_iter(region.to_xywh().map(i64::from))
}

fn hex_colour([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
