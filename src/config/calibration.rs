//! Reads and writes the `[calibration]` section. A user's config has the board's region and its
//! tile colours. A palette file, and a config that an earlier release calibrated, also has each
//! tile's thumbnail.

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

/// The config `version` that a palette file declares.
const PALETTE_FILE_VERSION: u32 = 1;
const RECALIBRATE_HINT: &str = "delete the [calibration] sections and run `bot2048 calibrate`";

/// Where the board was, and how its tiles look.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub region: Rect,
    pub palette: Palette,
}

/// The contents of a `[calibration]` section.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibrationSection {
    pub region: Rect,
    /// Each tile's fill, which identifies the game among the saved palettes.
    pub colours: BTreeMap<Tile, Colour>,
    /// Empty unless the file has thumbnails.
    pub palette: Palette,
}

/// Reads the section. `None` if the file has none.
pub fn read(reader: &ConfigReader) -> Result<Option<CalibrationSection>, ConfigParseError> {
    let colours = reader.optional("calibration.colours");
    let palette = reader.optional("calibration.palette");
    let Some(region) = reader.optional("calibration.region") else {
        return match colours.or(palette) {
            Some(tiles) => Err(tiles.error(format!("it has no region, so {RECALIBRATE_HINT}"))),
            None => Ok(None),
        };
    };
    let xywh =
        region.list(|number| number.integer(-Rect::MAX_COORDINATE_PX..=Rect::MAX_COORDINATE_PX))?;
    let region = Rect::try_from_xywh(xywh)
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

/// Reads each entry of a table whose keys are tiles. A missing table has no entries.
fn read_tile_table<T>(
    table: Option<ConfigValue>,
    read: fn(&ConfigValue) -> Result<T, ConfigParseError>,
) -> Result<Vec<(Tile, T)>, ConfigParseError> {
    let Some(table) = table else {
        return Ok(Vec::new());
    };
    let read_entry = |(key, value): (&str, ConfigValue)| {
        let tile = match key {
            "empty" => Tile::EMPTY,
            _ => key
                .parse()
                .map_err(|_| value.error("its key must be `empty` or a tile, such as 2 or 128"))?,
        };
        Ok((tile, read(&value)?))
    };
    table
        .entries("`bot2048 calibrate` writes")?
        .into_iter()
        .map(read_entry)
        .collect()
}

fn read_colour(value: &ConfigValue) -> Result<Colour, ConfigParseError> {
    value.parse_str("a colour such as \"#eee4da\"", |text| {
        let hex = text
            .strip_prefix('#')
            .filter(|hex| hex.len() == 6 && !hex.starts_with('+'))?;
        let [_, colour @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
        Some(colour)
    })
}

/// Reads a table with exactly the two keys `colour` and `pattern`. The pattern is RGB bytes in
/// base64.
fn read_appearance(entry: &ConfigValue) -> Result<TileAppearance, ConfigParseError> {
    let fields = entry.entries("`bot2048 calibrate` writes")?;
    let field = |name: &str| match fields.iter().find(|(key, _)| *key == name) {
        Some((_, value)) if fields.len() == 2 => Ok(value),
        _ => Err(entry.error(format!(
            "that is no tile with a colour and a pattern, so {RECALIBRATE_HINT}"
        ))),
    };
    Ok(TileAppearance {
        colour: read_colour(field("colour")?)?,
        pattern: field("pattern")?.parse_str(
            &format!("the pattern as it was written, or {RECALIBRATE_HINT}"),
            |text| {
                let bytes = BASE64_STANDARD.decode(text).ok()?;
                bytes.as_chunks().0.try_into().ok()
            },
        )?,
    })
}

/// Writes the region and the colours into the config at `path`, and leaves the rest as the user has
/// it, comments and the colours of other tiles included. A new file gets all the commented
/// defaults. Thumbnails are removed, so they must have been saved elsewhere.
pub fn save(path: &Path, calibration: &Calibration) -> Result<()> {
    edit::rewrite(Some(path), path, |document| {
        if !document.contains_key("calibration") {
            // Comments at the file's end would otherwise land below the new section.
            let mut section = Table::new();
            section.decor_mut().set_prefix(format!(
                "{}\n# Written by `bot2048 calibrate`: the board's x, y, width and height, \
                 and the colours that tell this game.\n",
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
        let no_colours = if section.is_inline_table() {
            toml_edit::value(InlineTable::new())
        } else {
            toml_edit::table()
        };
        let colours = section["colours"].or_insert(no_colours);
        for (key, appearance) in palette_entries(&calibration.palette) {
            set_keeping_comment(&mut colours[&key], hex_colour(appearance.colour).into());
        }
    })
}

/// Writes a palette file: a config with nothing but a calibration, thumbnails included.
pub fn save_palette(path: &Path, calibration: &Calibration) -> Result<()> {
    let format_entry = |(key, appearance): (String, &TileAppearance)| {
        let pattern = BASE64_STANDARD.encode(appearance.pattern.as_flattened());
        format!(
            "{key} = {{ colour = \"{}\", pattern = \"{pattern}\" }}\n",
            hex_colour(appearance.colour)
        )
    };
    let entries: String = palette_entries(&calibration.palette)
        .map(format_entry)
        .collect();
    let region = region_to_toml(calibration.region);
    let text = format!(
        "version = {PALETTE_FILE_VERSION}\n\n\
         [calibration]\nregion = {region}\n\n\
         [calibration.palette]\n{entries}"
    );
    files::write_atomically(path, text.as_bytes())
        .with_context(|| files::cannot_write_message(path))
}

/// Each tile's TOML key and latest appearance. Tiles too large to be read back are left out.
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
        .map(move |(tile, appearance)| (key(tile), appearance))
}

fn region_to_toml(region: Rect) -> Array {
    Array::from_iter(region.to_xywh().map(i64::from))
}

fn hex_colour([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
