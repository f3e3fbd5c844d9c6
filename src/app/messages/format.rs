//! Small pieces of text and colour that the live view and plain output share.

use std::path::Path;

use crate::game::Tile;

/// The count, followed by `one` if it is 1 and otherwise by `many`.
pub fn pluralise(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A tile's background and text colours, as indices into the terminal's 256 colours: the nearest to
/// those of the classic game.
pub fn tile_colours(tile: Tile) -> [u8; 2] {
    const RED: u8 = 196;
    const DARK_TEXT: u8 = 235;
    const WHITE_TEXT: u8 = 231;
    /// By rank, from the empty cell to 2048.
    const BACKGROUNDS: [u8; 12] = [250, 255, 230, 216, 209, 203, RED, 229, 228, 227, 221, 220];
    const ABOVE_2048_BACKGROUND: u8 = 236;
    match BACKGROUNDS.get(usize::from(tile.rank())) {
        Some(&RED) => [RED, WHITE_TEXT],
        Some(&background) => [background, DARK_TEXT],
        None => [ABOVE_2048_BACKGROUND, WHITE_TEXT],
    }
}

/// Tells the user the new name of a file that an output has replaced.
pub fn backup_message(new_name: &Path) -> String {
    format!(
        "The earlier file of that name is kept as {}.",
        new_name.display()
    )
}

/// The path, quoted as it must be typed in a command.
pub fn shell_quote_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if !cfg!(windows) {
        return shlex::try_quote(&text).unwrap_or_default().into_owned();
    }
    let is_plain = |letter: char| letter.is_alphanumeric() || r"\/:._-".contains(letter);
    if text.chars().all(is_plain) {
        text.into_owned()
    } else {
        format!("\"{text}\"")
    }
}
