//! The `[calibration]` section, which the bot writes and reads back.

use std::path::Path;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

use super::{
    edit::{self, set},
    reader::{Mistake, Reader, Setting},
};
use crate::{
    bot::Calibration,
    game::Tile,
    vision::{Look, Rect},
};

const REDO: &str = "delete the [calibration] sections and run `bot2048 calibrate`";

pub fn read(reader: &Reader) -> Result<Option<Calibration>, Mistake> {
    let palette = reader.optional("calibration.palette");
    let Some(region) = reader.optional("calibration.region") else {
        return palette.map_or(Ok(None), |palette| Err(palette.refuse(format!("it has no region, so {REDO}"))));
    };
    let numbers = region.list(|number| number.whole(-Rect::LIMIT..=Rect::LIMIT))?;
    let entries = palette.map(|palette| palette.entries("`bot2048 calibrate` writes")).transpose()?.unwrap_or_default();
    Ok(Some(Calibration {
        region: Rect::checked(numbers)
            .ok_or_else(|| region.refuse("use [x, y, width, height], at least 64 wide and high"))?,
        palette: entries.iter().map(|(key, entry)| read_look(key, entry)).collect::<Result<_, _>>()?,
    }))
}

fn read_look(key: &str, entry: &Setting) -> Result<(Tile, Look), Mistake> {
    let damaged = || entry.refuse(format!("that is no tile with a colour and a pattern, so {REDO}"));
    let tile = if key == "empty" { Tile::EMPTY } else { key.parse().map_err(|_| damaged())? };
    let fields = entry.entries("`bot2048 calibrate` writes")?;
    let field =
        |name: &str| fields.iter().find(|(key, _)| *key == name).filter(|_| fields.len() == 2).ok_or_else(damaged);
    let colour = field("colour")?.1.text("a colour such as \"#eee4da\"", |text| {
        let [_, colour @ ..] =
            u32::from_str_radix(text.strip_prefix('#').filter(|hex| hex.len() == 6)?, 16).ok()?.to_be_bytes();
        Some(colour)
    })?;
    let pattern = field("pattern")?.1.text(&format!("the pattern as it was written, or {REDO}"), |text| {
        BASE64_STANDARD.decode(text).ok()?.as_chunks().0.try_into().ok()
    })?;
    Ok((tile, Look { colour, pattern }))
}

/// Writes `calibration` into the config file at `path`, and leaves the rest as the user has it.
pub fn save(path: &Path, calibration: &Calibration) -> Result<()> {
    edit::rewrite(Some(path), path, |document| write(document, calibration))
}

fn write(document: &mut DocumentMut, calibration: &Calibration) {
    if !document.contains_key("calibration") {
        // Comments at the file's end would otherwise land below the new section.
        let mut section = Table::new();
        section.decor_mut().set_prefix(format!(
            "{}\n# Written by `bot2048 calibrate`. `play` adds the tiles that it meets.\n",
            document.trailing().as_str().unwrap_or("")
        ));
        document.set_trailing("");
        document["calibration"] = Item::Table(section);
    }
    let section = &mut document["calibration"];
    set(&mut section["region"], Array::from_iter(calibration.region.numbers().map(i64::from)).into());
    let is_inline = section.is_inline_table();
    let palette =
        section["palette"].or_insert(if is_inline { toml_edit::value(InlineTable::new()) } else { toml_edit::table() });
    let name = |tile: Tile| if tile.is_empty() { "empty".to_owned() } else { tile.to_string() };
    if let Some(table) = palette.as_table_like_mut() {
        Tile::all()
            .chain([Tile::EMPTY])
            .filter(|&tile| !calibration.palette.knows(tile))
            .for_each(|tile| drop(table.remove(&name(tile))));
    }
    for (tile, Look { colour: [red, green, blue], pattern }) in
        calibration.palette.latest().filter(|&(tile, _)| tile <= Tile::LARGEST)
    {
        let fields = [
            ("colour", format!("#{red:02x}{green:02x}{blue:02x}")),
            ("pattern", BASE64_STANDARD.encode(pattern.as_flattened())),
        ];
        set(&mut palette[&name(tile)], InlineTable::from_iter(fields).into());
    }
}
