//! Recognises the result of the bot's own keys in a frame taken in mid-animation. No I/O.

use super::{
    belief::{BoardTransition, TransitionEvidence},
    moves::{BoardSlide, MoveSequences, SlideWithSpawn, SpawnTieBreak},
};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::CellObservation::{self, Growing, Landed, Landing, Tinted},
};

/// One possible outcome of the keys, without its last new tile.
struct ForecastOutcome {
    earlier: Vec<SlideWithSpawn>,
    /// The slide of the last key.
    slide: BoardSlide,
    /// The cells in which `slide` merges. They pop after the slide, and so cannot be read yet.
    merged: PerCell<bool>,
}

impl ForecastOutcome {
    /// The cells that show neither the tile that the slide leaves there nor its merge in progress.
    fn unexplained_cells(
        &self,
        observations: &PerCell<CellObservation>,
    ) -> impl Iterator<Item = Cell> {
        self.slide.after.cells().filter(move |&cell| {
            let tile = self.slide.after[cell];
            !(observations[cell].is_in_place(tile)
                || self.merged[cell] && observations[cell].may_become(tile))
        })
    }
}

/// The result of the keys, as a frame in mid-animation shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlyDetection {
    pub transition: BoardTransition,
    /// Where the last key's new tile is.
    pub spawn_cell: Cell,
    /// Whether the new tile is known to have grown just now, which an old tile does not.
    pub is_growing: bool,
}

/// Every board that some keys can lead to, for comparison with the frames that follow them.
pub struct MoveForecast {
    /// Whether there are several keys.
    is_burst: bool,
    /// The outcomes in which every key is played.
    outcomes: Vec<ForecastOutcome>,
    /// The boards that result if some or all of the keys are dropped or late.
    dropped_key_boards: Vec<Board>,
    grown_tiles: PerCell<Option<Tile>>,
}

impl MoveForecast {
    /// The forecast for `keys`, played in order on `board`.
    pub fn new(board: Board, keys: &[Direction], odds: &SpawnOdds) -> Self {
        let plan: Vec<&[Direction]> = keys.chunks(1).collect();
        let mut outcomes = Vec::new();
        MoveSequences {
            start: board,
            plan: &plan,
            odds,
            order: SpawnTieBreak::ByTile,
        }
        .for_each(|earlier, &slide| {
            outcomes.push(ForecastOutcome {
                earlier: earlier.to_vec(),
                slide,
                merged: slide.merged_cells(),
            })
        });
        Self {
            is_burst: keys.len() > 1,
            outcomes,
            dropped_key_boards: dropped_key_boards(board, keys, odds),
            grown_tiles: board.size().map_cells(|_| None),
        }
    }

    /// Remembers the tiles that grow in this frame, since a new tile may reach its full size before
    /// the others have landed. Returns whether any tile is growing or is remembered.
    pub fn note_growing(&mut self, observations: &PerCell<CellObservation>) -> bool {
        // After several keys, or before the key takes effect, a growing tile may yet slide away.
        if self.is_burst || self.may_show_dropped_key(observations) {
            self.grown_tiles = self.grown_tiles.size().map_cells(|_| None);
            return observations.values().any(|seen| seen.is_growing());
        }
        for cell in observations.size().cells() {
            if let Growing(Some(tile)) = observations[cell] {
                self.grown_tiles[cell] = Some(tile);
            }
        }
        self.grown_tiles.values().any(Option::is_some)
    }

    /// The tiles that have been seen to grow since the key took effect.
    pub fn grown_tiles(&self) -> &PerCell<Option<Tile>> {
        &self.grown_tiles
    }

    /// The result of the keys that the frame shows, or `None` if it shows none or is ambiguous.
    pub fn detect(
        &self,
        observations: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let mut detections = self
            .outcomes
            .iter()
            .filter_map(|outcome| self.match_outcome(outcome, observations, odds));
        let first = detections.next()?;
        let is_unambiguous = detections
            .all(|other| other.transition.board == first.transition.board)
            && !self.may_show_dropped_key(observations)
            && !self.may_await_new_tile(observations);
        is_unambiguous.then_some(first)
    }

    /// Whether some outcome explains the frame without a new tile. After several keys, a merge of
    /// one outcome may grow just where the new tile of another would.
    fn may_await_new_tile(&self, observations: &PerCell<CellObservation>) -> bool {
        self.outcomes
            .iter()
            .any(|outcome| outcome.unexplained_cells(observations).next().is_none())
    }

    /// Whether the frame could be of a board on which some of the keys have not been played.
    pub fn may_show_dropped_key(&self, observations: &PerCell<CellObservation>) -> bool {
        self.dropped_key_boards.iter().any(|board| {
            board.cells().all(|cell| match observations[cell] {
                // A colour alone does not rule out a dropped key.
                Tinted(_) => !board[cell].is_empty(),
                observation => observation.may_become(board[cell]),
            })
        })
    }

    /// `outcome` with the new tile that the frame shows. `None` if the frame does not fit, or if
    /// the tile may be an old one.
    fn match_outcome(
        &self,
        outcome: &ForecastOutcome,
        observations: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let slide = &outcome.slide;
        let cell = slide.spawn_cell(outcome.unexplained_cells(observations))?;
        let other_cells = || slide.after.cells().filter(|&other| other != cell);
        let is_merge_growing =
            other_cells().any(|other| outcome.merged[other] && observations[other].is_growing());
        let (tile, is_growing) = match observations[cell] {
            Growing(Some(tile)) => (tile, true),
            Landing(tile) | Landed(tile) if self.grown_tiles[cell] == Some(tile) => (tile, true),
            // A merge grows only once the new tile has begun to. A tile that slid over the new one
            // has hidden its growth.
            Landing(tile) if is_merge_growing && !slide.may_pass_over(cell, tile) => (tile, true),
            // At a low frame rate, no frame may show the growth. But no old tile of this value can
            // be in this cell.
            Landing(tile) | Landed(tile) if !self.is_burst && !slide.may_pass_over(cell, tile) => {
                (tile, false)
            }
            // Until all merges show, a tile of full size may be one on its way to them.
            Landed(tile)
                if other_cells()
                    .all(|other| observations[other].is_in_place(slide.after[other])) =>
            {
                (tile, false)
            }
            _ => return None,
        };
        let last = slide.with_spawn(cell, tile);
        (odds.chance(tile) > 0.0).then(|| EarlyDetection {
            transition: BoardTransition::new(
                &outcome.earlier,
                &last,
                TransitionEvidence::of_spawn(&last),
            ),
            spawn_cell: cell,
            is_growing,
        })
    }
}

/// Every board that results from playing `keys` in order on `board`, with at least one left out.
fn dropped_key_boards(board: Board, keys: &[Direction], odds: &SpawnOdds) -> Vec<Board> {
    // Each board comes with the number of keys that were played to reach it.
    let mut reached = vec![(board, 0)];
    for &key in keys {
        for (before, played) in reached.clone() {
            if played + 1 < keys.len()
                && let Some(slide) = BoardSlide::new(before, key)
            {
                let moves = slide.moves(odds, SpawnTieBreak::ByTile);
                reached.extend(moves.map(|next| (next.result(), played + 1)));
            }
        }
    }
    reached.into_iter().map(|(board, _)| board).collect()
}

#[cfg(test)]
mod tests;
