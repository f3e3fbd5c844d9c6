use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

use crate::util::error::excerpt;

/// What a cell holds: nothing, or a power of two stored as its exponent.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(u8);

/// The text is not the value of a tile.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a tile; use a power of two from 2 to {max}", max = Tile::MAX)]
pub struct ParseTileError(String);

impl Tile {
    pub const EMPTY: Self = Self(0);
    pub const TWO: Self = Self(1);
    pub const FOUR: Self = Self(2);
    /// The tile at which most games show their win overlay.
    pub const WINNING: Self = Self(11);
    /// The largest tile that a game of 2s and 4s can make on the classic board.
    pub const MAX_CLASSIC: Self = Self(17);
    /// The limit on other boards: 16777216, which takes over seven million moves.
    pub const MAX: Self = Self(24);

    /// The tile of value 2^`rank`, or the empty cell for 0.
    pub const fn from_rank(rank: u8) -> Self {
        Self(rank)
    }

    /// Every tile that a game can show, smallest first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (1..=Self::MAX.0).map(Self)
    }

    /// The exponent; 0 when empty.
    pub const fn rank(self) -> u8 {
        self.0
    }

    /// The number on the tile; 0 when empty.
    pub const fn value(self) -> u32 {
        if self.is_empty() { 0 } else { 1 << self.0 }
    }

    /// The points scored in building this tile from 2s.
    pub const fn implied_score(self) -> u32 {
        self.0.saturating_sub(1) as u32 * self.value()
    }

    /// The tile with this value, or the empty cell for 0. `None` for any other number.
    pub fn from_value(value: u32) -> Option<Self> {
        Self::all()
            .chain([Self::EMPTY])
            .find(|tile| tile.value() == value)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The tile that two of these merge into.
    pub const fn doubled(self) -> Self {
        Self(self.0 + 1)
    }
}

impl FromStr for Tile {
    type Err = ParseTileError;

    fn from_str(text: &str) -> Result<Self, ParseTileError> {
        text.trim()
            .parse()
            .ok()
            .and_then(Self::from_value)
            .filter(|tile| !tile.is_empty())
            .ok_or_else(|| ParseTileError(excerpt(text)))
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            f.pad(".")
        } else {
            self.value().fmt(f)
        }
    }
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Tile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.value())
    }
}
