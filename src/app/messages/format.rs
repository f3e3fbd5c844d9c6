//! Small pieces of text and colour that the live view and plain output share.

use std::path::Path;

use crate::game::Tile;

/// `one` for 1, and else `many`, after the count.
pub fn pluralise(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A tile's fill and ink: the nearest of the terminal's 256 colours to the classic ones.
pub fn tile_colours(tile: Tile) -> [u8; 2] {
    const FILLS: [u8; 12] = [250, 255, 230, 216, 209, 203, 196, 229, 228, 227, 221, 220];
    match FILLS.get(usize::from(tile.rank())) {
        Some(&fill) => [fill, if fill == 196 { 231 } else { 235 }],
        None => [236, 231],
    }
}

/// For a file that an output has taken the place of.
pub fn backup_message(new_name: &Path) -> String {
    format!(
        "The earlier file of that name is kept as {}.",
        new_name.display()
    )
}

/// A path as it must be typed in a command.
pub fn shell_quote_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        shlex::try_quote(&text).unwrap_or_default().into_owned()
    }
}
