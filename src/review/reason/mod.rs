//! Says why a move is worse than the best one, in a sentence that the rules can verify.
//!
//! [`MoveReason`] holds the kinds and their wording, and `finder` tries them in order.

mod finder;
#[cfg(test)]
mod tests;

use std::fmt;

pub use finder::find_reason;

use crate::game::{Cell, Direction, Tile};

/// How many moves a [`MoveReason::LossAhead`] looks beyond the one that it is about.
const LOSS_AHEAD_MOVES: u32 = 3;
/// The same for a [`MoveReason::MissesMergeAhead`].
const MERGE_AHEAD_MOVES: u32 = 4;

/// Something that is true of a move, and not of the best move or less so. It displays as a sentence.
/// Chances run from 0 to 1, and the names of the kinds are those in `report --json`.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumCount, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MoveReason {
    /// The next spawn ends the game with this chance.
    LosingSpawn { chance: f32 },
    /// The game ends within [`LOSS_AHEAD_MOVES`] more moves with this chance, if they are the best.
    LossAhead { chance: f32 },
    /// The largest tile stood in a corner, and no longer does.
    LeavesCorner(Tile),
    /// The best move takes the largest tile to a corner.
    MissesCorner { tile: Tile, best: Direction },
    /// With this chance, every move after the next spawn takes the largest tile out of its corner.
    ForcedFromCorner { tile: Tile, chance: f32 },
    /// The line along this side holds the largest tile. It was full with nothing to merge, and no
    /// longer is.
    UnlocksLine(Direction),
    /// The best move merges two of this tile. After this one, no move can.
    GivesUpMerge(Tile),
    /// The same, but the next move still can, unless the spawn gets in the way.
    DelaysMerge(Tile),
    /// A small tile has only far larger ones around it, of which `behind` is the largest.
    BuriesTile { tile: Tile, behind: Tile },
    /// These two tiles, the larger first, stood side by side, and no longer do.
    PartsTiles([Tile; 2]),
    /// The best move puts these two tiles, the larger first, side by side.
    MissesNeighbours { tiles: [Tile; 2], best: Direction },
    /// With no spawns, two of this tile could be merged within [`MERGE_AHEAD_MOVES`] moves after the
    /// best move, and not after this one.
    MissesMergeAhead { tile: Tile, best: Direction },
    /// The move leaves `empty` cells, and the best one `more` besides.
    LessRoom {
        empty: u8,
        more: u8,
        best: Direction,
    },
}

impl MoveReason {
    /// The kind in a few words, to head a count of such moves.
    pub fn title(self) -> &'static str {
        match self {
            Self::LosingSpawn { .. } => "Letting one new tile end the game",
            Self::LossAhead { .. } => "Risking a loss within a few moves",
            Self::LeavesCorner(_) => "Pulling the largest tile out of its corner",
            Self::MissesCorner { .. } => "Not taking the largest tile to a corner",
            Self::ForcedFromCorner { .. } => "Risking a forced move out of the corner",
            Self::UnlocksLine(_) => "Unlocking the largest tile's row or column",
            Self::GivesUpMerge(_) => "Giving up a merge",
            Self::DelaysMerge(_) => "Putting off a merge",
            Self::BuriesTile { .. } => "Burying a small tile",
            Self::PartsTiles(_) => "Parting tiles that belong together",
            Self::MissesNeighbours { .. } => "Not bringing tiles together",
            Self::MissesMergeAhead { .. } => "Not preparing a merge",
            Self::LessRoom { .. } => "Leaving fewer empty cells",
        }
    }
}

/// The ending of a sentence about something that happens with this chance.
fn how_often(chance: f32) -> String {
    /// Sums of spawn chances come this near to 1 only if they are 1.
    const CERTAIN: f32 = 0.99999;
    if chance >= CERTAIN {
        "for certain".to_owned()
    } else {
        format!("{:.0}% of the time", (100.0 * chance).min(99.0))
    }
}

/// A pair of tiles, the larger first, as the object of a verb with this preposition.
fn pair_words([larger, smaller]: [Tile; 2], if_equal: &str, preposition: &str) -> String {
    if larger == smaller {
        format!("two {larger}s{if_equal}")
    } else {
        format!("{smaller} {preposition} {larger}")
    }
}

impl fmt::Display for MoveReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::LosingSpawn { chance } => {
                write!(f, "The next new tile ends the game {}.", how_often(chance))
            }
            Self::LossAhead { chance } => write!(
                f,
                "Even with the best moves, the game now ends within {LOSS_AHEAD_MOVES} moves {}.",
                how_often(chance)
            ),
            Self::LeavesCorner(tile) => write!(f, "This pulls {tile} out of its corner."),
            Self::MissesCorner { tile, best } => {
                write!(
                    f,
                    "This leaves {tile} in no corner, and {best} takes it to one."
                )
            }
            Self::ForcedFromCorner { tile, chance } => write!(
                f,
                "Your next move will have to pull {tile} out of its corner {}.",
                how_often(chance)
            ),
            Self::UnlocksLine(side) => {
                let line = ["top row", "right column", "bottom row", "left column"][side as usize];
                write!(f, "This unlocks the {line}, so its tiles can slide.")
            }
            Self::GivesUpMerge(tile) => write!(f, "This gives up merging the {tile}s."),
            Self::DelaysMerge(tile) => write!(f, "This puts off merging the {tile}s."),
            Self::BuriesTile { tile, behind } => {
                write!(f, "This buries a small tile, the {tile}, behind {behind}.")
            }
            Self::PartsTiles(tiles) => write!(f, "This parts {}.", pair_words(tiles, "", "from")),
            Self::MissesNeighbours { tiles, best } => write!(
                f,
                "Moving {best} would put {}.",
                pair_words(tiles, " side by side", "beside")
            ),
            Self::MissesMergeAhead { tile, best } => write!(
                f,
                "After {best} the {tile}s could merge within {MERGE_AHEAD_MOVES} moves, new tiles aside; now they cannot."
            ),
            Self::LessRoom { empty, more, best } => {
                let cells = if empty == 1 { "cell" } else { "cells" };
                let best_empty = empty + more;
                write!(
                    f,
                    "This leaves {empty} empty {cells}, and {best} leaves {best_empty}."
                )
            }
        }
    }
}

/// A [`MoveReason`], and the cells that it concerns on the board after the move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReasonWithCells {
    pub reason: MoveReason,
    /// One bit for each cell, eight to a row.
    cells: u64,
}

impl ReasonWithCells {
    fn new(reason: MoveReason, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self {
            reason,
            cells: cells
                .into_iter()
                .fold(0, |bits, cell| bits | Self::bit(cell)),
        }
    }

    pub fn concerns(self, cell: Cell) -> bool {
        self.cells & Self::bit(cell) != 0
    }

    fn bit(cell: Cell) -> u64 {
        1 << (u8::BITS as usize * cell.row() + cell.column())
    }
}
