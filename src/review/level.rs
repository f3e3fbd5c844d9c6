//! How strong a player the chances assume.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

use crate::game::{Board, BoardSize, Tile};

/// The tile of the weakest level. Each next one has double.
const LOWEST_TILE: Tile = Tile::from_rank(9);
/// That of the strongest fallible level.
const HIGHEST_TILE: Tile = Tile::from_rank(13);

/// A fallible player who makes a certain tile in about every other game, or the bot itself. Levels
/// are ordered by strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlayerLevel(u8);

impl PlayerLevel {
    /// How many levels are those of fallible players: 512 to 8192.
    pub const FALLIBLE_COUNT: usize = 5;
    pub const COUNT: usize = Self::FALLIBLE_COUNT + 1;
    pub const BOT: Self = Self(Self::FALLIBLE_COUNT as u8);
    pub const ALL: [Self; Self::COUNT] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self::BOT];

    /// Its place in [`Self::ALL`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The level that `board` is judged at. A player hardly ever gets beyond double the level's tile,
    /// so a larger one raises it: no move would have a chance worth telling. From 16384 on, and on
    /// any size but 4x4, there is only the bot.
    pub fn for_board(self, board: Board) -> Self {
        let suits = |level: &Self| {
            let is_within_reach = |tile: Tile| board.max_tile() <= tile.doubled().min(HIGHEST_TILE);
            board.size() == BoardSize::CLASSIC && level.tile().is_some_and(is_within_reach)
        };
        Self::ALL
            .into_iter()
            .skip(self.index())
            .find(suits)
            .unwrap_or(Self::BOT)
    }

    /// The tile that the player makes in about every other game. `None` for the bot.
    pub fn tile(self) -> Option<Tile> {
        (self != Self::BOT).then(|| Tile::from_rank(LOWEST_TILE.rank() + self.0))
    }
}

/// As `--level` takes it.
impl fmt::Display for PlayerLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.tile() {
            Some(tile) => tile.fmt(f),
            None => f.pad("bot"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "give the tile that you make in about every other game: 512, 1024, 2048, 4096 or 8192; or bot"
)]
pub struct ParseLevelError;

impl FromStr for PlayerLevel {
    type Err = ParseLevelError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |level: &Self| level.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or(ParseLevelError)
    }
}

/// The tile as a number, or the text `bot`.
impl Serialize for PlayerLevel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.tile() {
            Some(tile) => tile.serialize(serializer),
            None => serializer.collect_str(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_beyond_a_levels_reach_raises_it() {
        for (board, level) in [
            ("A100000000000000", "512"),
            ("C100000000000000", "2048"),
            ("E100000000000000", "bot"),
            ("2 . . / . . . / . . 2", "bot"),
        ] {
            assert_eq!(
                PlayerLevel::ALL[0]
                    .for_board(board.parse().unwrap())
                    .to_string(),
                level
            );
        }
    }

    #[test]
    fn each_level_is_read_as_it_is_written_and_no_other_tile_is_one() {
        assert_eq!(
            serde_json::to_string(&PlayerLevel::ALL).unwrap(),
            r#"[512,1024,2048,4096,8192,"bot"]"#
        );
        for level in PlayerLevel::ALL {
            assert_eq!(level.to_string().to_uppercase().parse().ok(), Some(level));
        }
        for text in ["256", "16384", "1000", ""] {
            assert!(text.parse::<PlayerLevel>().is_err(), "{text}");
        }
    }
}
