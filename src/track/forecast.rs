//! What some keys may have made of a board, and which of those a frame in mid-animation shows. No I/O.

use super::belief::{BoardTransition, MatchBasis, slides_over};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::CellObservation,
};

/// One way for the keys to have gone, up to the last new tile.
struct MoveHypothesis {
    before: Board,
    /// The last, which slides `before` to `after`.
    key: Direction,
    after: Board,
    /// These pop after the slide, and so cannot be read yet.
    merged: PerCell<bool>,
    score_gain: u32,
    /// The new tiles before the last.
    spawns: Vec<Tile>,
}

impl MoveHypothesis {
    /// Whether `glimpse` may be of the tile that this way leaves in `cell`, at rest or on its way there.
    fn explains(&self, cell: Cell, glimpse: CellObservation) -> bool {
        let foreseen = self.after[cell];
        match glimpse {
            CellObservation::Landed(tile) | CellObservation::Landing(tile) if tile == foreseen => {
                true
            }
            _ if !self.merged[cell] => false,
            // Someone else's key can merge the foreseen tile again before it has been seen.
            CellObservation::Growing(tile) => tile == foreseen,
            CellObservation::Tinted(tile) => tile == foreseen || is_half_of(tile, foreseen),
            CellObservation::Unclear => true,
            CellObservation::Landed(tile) | CellObservation::Landing(tile) => {
                is_half_of(tile, foreseen)
            }
        }
    }
}

/// The result of the keys, as a frame in mid-animation shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlyDetection {
    pub transition: BoardTransition,
    /// Whether its new tile is still growing.
    pub is_growing: bool,
}

/// Every board that the keys can have led to.
pub struct MoveForecast {
    keys: Vec<Direction>,
    hypotheses: Vec<MoveHypothesis>,
    /// The boards that stand if some or all of the keys are dropped or late.
    dropped_key_boards: Vec<Board>,
    /// The tiles that have been seen to grow since the key showed.
    grown_tiles: PerCell<Option<Tile>>,
}

impl MoveForecast {
    pub fn new(board: Board, keys: &[Direction], odds: &SpawnOdds) -> Self {
        let grown = board.size().map_cells(|_| None);
        let mut forecast = Self {
            keys: keys.to_vec(),
            hypotheses: Vec::new(),
            dropped_key_boards: Vec::new(),
            grown_tiles: grown,
        };
        forecast.expand(board, keys, Some((0, Vec::new())), odds);
        forecast
    }

    /// `so_far` has the gain and the spawns, while no key has been missed.
    fn expand(
        &mut self,
        board: Board,
        keys: &[Direction],
        so_far: Option<(u32, Vec<Tile>)>,
        odds: &SpawnOdds,
    ) {
        let Some((&key, later)) = keys.split_first() else {
            return self.dropped_key_boards.push(board);
        };
        self.expand(board, later, None, odds);
        let Some(slide) = board.slide(key) else {
            return;
        };
        if let ([], Some((gain, spawns))) = (later, &so_far) {
            return self.hypotheses.push(MoveHypothesis {
                before: board,
                key,
                after: slide.after,
                merged: board.merged_cells(key),
                score_gain: gain + slide.gain,
                spawns: spawns.clone(),
            });
        }
        for (tile, _) in odds.iter() {
            for cell in slide.after.empty_cells() {
                let so_far = so_far
                    .as_ref()
                    .map(|(gain, spawns)| (gain + slide.gain, [spawns, &[tile][..]].concat()));
                self.expand(slide.after.with(cell, tile), later, so_far, odds);
            }
        }
    }

    /// Remembers the tiles that grow in this frame, since a new one may be whole before the others have landed.
    /// Says whether any is known.
    pub fn note_growing(&mut self, glimpses: &PerCell<CellObservation>) -> bool {
        // After several keys, or before one has shown, a growing tile may yet slide away.
        if self.keys.len() > 1 || self.may_show_dropped_key(glimpses) {
            self.grown_tiles = self.grown_tiles.size().map_cells(|_| None);
            return glimpses
                .values()
                .any(|glimpse| matches!(glimpse, CellObservation::Growing(_)));
        }
        for cell in glimpses.size().cells() {
            if let CellObservation::Growing(tile) = glimpses[cell] {
                self.grown_tiles[cell] = Some(tile);
            }
        }
        self.grown_tiles.values().any(Option::is_some)
    }

    /// The tiles that have been seen to grow since the key showed.
    pub fn grown_tiles(&self) -> &PerCell<Option<Tile>> {
        &self.grown_tiles
    }

    /// The step that the frame shows, if it can show no other.
    pub fn detect(
        &self,
        glimpses: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let mut sightings = self
            .hypotheses
            .iter()
            .filter_map(|way| self.match_hypothesis(way, glimpses, odds));
        let first = sightings.next()?;
        let is_only = sightings.all(|other| other.transition.board == first.transition.board)
            && !self.may_show_dropped_key(glimpses);
        (is_only && !self.may_await_new_tile(glimpses)).then_some(first)
    }

    /// Whether some way explains the frame with no new tile. After several keys, one way's merge may grow
    /// just where another's new tile would.
    fn may_await_new_tile(&self, glimpses: &PerCell<CellObservation>) -> bool {
        self.hypotheses.iter().any(|way| {
            way.after
                .cells()
                .all(|cell| way.explains(cell, glimpses[cell]))
        })
    }

    /// Whether the frame could be of a board on which some of the keys have not been played.
    pub fn may_show_dropped_key(&self, glimpses: &PerCell<CellObservation>) -> bool {
        let may_show = |board: &Board| {
            board.cells().all(|cell| match glimpses[cell] {
                CellObservation::Growing(tile) => tile == board[cell],
                CellObservation::Landed(tile) | CellObservation::Landing(tile) => {
                    tile == board[cell] || is_half_of(tile, board[cell])
                }
                CellObservation::Tinted(_) | CellObservation::Unclear => !board[cell].is_empty(),
            })
        };
        self.dropped_key_boards.iter().any(may_show)
    }

    fn match_hypothesis(
        &self,
        way: &MoveHypothesis,
        glimpses: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let is_as_foreseen = |cell: &Cell| matches!(glimpses[*cell], CellObservation::Landed(tile) | CellObservation::Landing(tile) if tile == way.after[*cell]);
        let mut others = way
            .after
            .cells()
            .filter(|&cell| !way.explains(cell, glimpses[cell]));
        let cell = others
            .next()
            .filter(|&cell| way.after[cell].is_empty() && others.next().is_none())?;
        let is_merge_growing = way
            .after
            .cells()
            .any(|cell| way.merged[cell] && matches!(glimpses[cell], CellObservation::Growing(_)));
        let (tile, is_growing) = match glimpses[cell] {
            CellObservation::Growing(tile) => (tile, true),
            CellObservation::Landing(tile) | CellObservation::Landed(tile)
                if self.grown_tiles[cell] == Some(tile) =>
            {
                (tile, true)
            }
            // A merge grows only when the new tile has begun to, and a tile that slid over that has hidden its growth.
            CellObservation::Landing(tile)
                if is_merge_growing && !slides_over(way.before, way.key, cell, tile) =>
            {
                (tile, true)
            }
            // Where frames come seldom, none may show the growth. No old tile of this value can be in that cell.
            CellObservation::Landing(tile) | CellObservation::Landed(tile)
                if self.keys.len() == 1 && !slides_over(way.before, way.key, cell, tile) =>
            {
                (tile, false)
            }
            // Until all merges show, a tile of full size may be one on its way to them.
            CellObservation::Landed(tile)
                if way
                    .after
                    .cells()
                    .all(|other| other == cell || is_as_foreseen(&other)) =>
            {
                (tile, false)
            }
            _ => return None,
        };
        let moves = self
            .keys
            .iter()
            .copied()
            .zip(way.spawns.iter().copied().chain([tile]))
            .collect();
        let board = way.after.with(cell, tile);
        let step = BoardTransition {
            board,
            score_gain: way.score_gain,
            moves,
            basis: MatchBasis::of_spawn([way.before, way.after, board], way.key),
        };
        (odds.chance(tile) > 0.0).then_some(EarlyDetection {
            transition: step,
            is_growing,
        })
    }
}

/// Whether `seen` is one of the two tiles that make `merged`. They lie on each other until the merge pops.
fn is_half_of(seen: Tile, merged: Tile) -> bool {
    !seen.is_empty() && seen.rank() + 1 == merged.rank()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{
        BoardSize,
        Direction::{Down, Left, Right, Up},
    };

    /// The frame is `landed` with `changes`, by their cells' numbers.
    fn detected(
        from: &str,
        keys: &[Direction],
        landed: &str,
        changes: &[(usize, CellObservation)],
    ) -> Option<(String, u32)> {
        let (odds, padded) = (SpawnOdds::with_four_chance(0.1), |hex: &str| {
            format!("{hex:0<16}").parse::<Board>().unwrap()
        });
        let mut glimpses =
            BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(padded(landed)[cell]));
        changes
            .iter()
            .for_each(|&(at, glimpse)| glimpses[Cell::new(at / 4, at % 4)] = glimpse);
        let step = MoveForecast::new(padded(from), keys, &odds)
            .detect(&glimpses, &odds)?
            .transition;
        Some((step.board.to_string()[..17].to_owned(), step.score_gain))
    }

    const GROWING: CellObservation = CellObservation::Growing(Tile::TWO);

    #[test]
    fn a_growing_tile_completes_the_board_while_a_merge_still_pops() {
        let found = detected(
            "3303",
            &[Left],
            "03",
            &[(0, CellObservation::Unclear), (5, GROWING)],
        );
        assert_eq!(found, Some(("16 8 . . / . 2 . ".to_owned(), 16)));
        assert_eq!(
            detected(
                "3303",
                &[Left],
                "4",
                &[(1, CellObservation::Unclear), (5, GROWING)]
            ),
            None
        );
    }

    #[test]
    fn a_growing_tile_completes_the_board_while_the_others_still_land() {
        let landing = |rank| CellObservation::Landing(Tile::from_rank(rank));
        let found = detected(
            "3304",
            &[Left],
            "0",
            &[(0, landing(3)), (1, landing(4)), (5, GROWING)],
        );
        assert_eq!(found, Some(("16 16 . . / . 2 .".to_owned(), 16)));
        assert_eq!(
            detected(
                "3304",
                &[Left],
                "0",
                &[(0, landing(3)), (1, landing(3)), (5, GROWING)]
            ),
            None
        );
    }

    #[test]
    fn a_whole_tile_is_new_while_a_merge_still_pops_unless_its_like_slides_there() {
        let popping = [(0, CellObservation::Unclear)];
        assert_eq!(
            detected("3304", &[Left], "040001", &popping),
            Some(("16 16 . . / . 2 .".to_owned(), 16))
        );
        assert_eq!(detected("1001", &[Left], "01", &popping), None);
    }

    #[test]
    fn beside_a_growing_merge_a_whole_tile_is_new_unless_its_like_slides_there() {
        let seen = [
            (0, CellObservation::Growing(Tile::FOUR)),
            (6, CellObservation::Landing(Tile::TWO)),
        ];
        assert!(detected("11000003", &[Left], "00003", &seen).is_some());
        assert_eq!(detected("11001001", &[Left], "00001", &seen), None);
    }

    #[test]
    fn a_tile_that_grew_while_the_others_slid_is_new_unless_it_grew_before_the_key_showed() {
        let (odds, board) = (
            SpawnOdds::with_four_chance(0.1),
            "2 . 2 2 / . . . . / . . . .".parse::<Board>().unwrap(),
        );
        let frame = |top: [CellObservation; 4]| {
            board.size().map_cells(|cell| {
                if cell.row() == 0 {
                    top[cell.column()]
                } else {
                    CellObservation::Landed(Tile::EMPTY)
                }
            })
        };
        let [two, empty] = [
            CellObservation::Landing(Tile::TWO),
            CellObservation::Landed(Tile::EMPTY),
        ];
        let is_confirmed_after = |earlier: [CellObservation; 4]| {
            let mut forecast = MoveForecast::new(board, &[Left], &odds);
            forecast.note_growing(&frame(earlier));
            forecast
                .detect(&frame([two, two, two, empty]), &odds)
                .is_some()
        };
        assert!(is_confirmed_after([
            two,
            CellObservation::Unclear,
            GROWING,
            empty
        ]));
        assert!(!is_confirmed_after([two, empty, GROWING, two]));
    }

    #[test]
    fn a_merge_that_pops_in_another_tiles_colour_is_not_taken_on_trust() {
        let popping = |rank| {
            [
                (0, CellObservation::Tinted(Tile::from_rank(rank))),
                (5, GROWING),
            ]
        };
        assert!(detected("11", &[Left], "0", &popping(2)).is_some());
        assert_eq!(detected("11", &[Left], "0", &popping(3)), None);
    }

    #[test]
    fn an_unseen_tile_is_worked_out_from_where_the_next_key_took_it() {
        assert_eq!(
            detected("03", &[Left, Up], "302", &[(5, GROWING)]),
            Some(("8 . 4 . / . 2 . .".to_owned(), 0))
        );
    }

    #[test]
    fn after_two_keys_a_growing_merge_is_not_taken_for_the_new_tile() {
        let growing = |rank| CellObservation::Growing(Tile::from_rank(rank));
        let (from, keys) = ("2 . . . / 4 . 2 . / 4 8 4 . / 64 32 16 8", [Down, Right]);
        let (odds, landed) = (
            SpawnOdds::with_four_chance(0.1),
            ". . . 2 / . . . . / . . . 4 / 64 32 16 8",
        );
        let landed: Board = landed.parse().unwrap();
        let mut glimpses =
            BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(landed[cell]));
        glimpses[Cell::new(1, 3)] = growing(2);
        glimpses[Cell::new(2, 2)] = growing(4);
        let forecast = MoveForecast::new(from.parse().unwrap(), &keys, &odds);
        assert_eq!(forecast.detect(&glimpses, &odds), None);

        glimpses[Cell::new(0, 2)] = growing(1);
        let board = forecast.detect(&glimpses, &odds).unwrap().transition.board;
        assert_eq!(
            board,
            ". . 2 2 / . . . 4 / . . 16 4 / 64 32 16 8".parse().unwrap()
        );
    }

    #[test]
    fn a_new_tile_where_its_like_stood_or_slid_past_needs_more_proof() {
        let proof = |board: &str| {
            MatchBasis::of_spawn(
                ["101", "2", board].map(|hex| format!("{hex:0<16}").parse().unwrap()),
                Left,
            )
        };
        assert_eq!(["201", "21"].map(proof), [MatchBasis::Read; 2]);
        assert_eq!(
            ["22", "2001", "20001"].map(proof),
            [MatchBasis::Recognised; 3]
        );
    }

    #[test]
    fn a_tile_on_its_way_to_a_merge_is_no_new_tile() {
        assert_eq!(
            detected("1001", &[Left], "001", &[(0, CellObservation::Unclear)]),
            None
        );
    }

    #[test]
    fn a_frame_that_a_missed_key_could_give_too_is_not_believed() {
        // The last move's merge still pops and its new tile still grows, just as this move's would.
        let stale = [(0, CellObservation::Unclear), (3, GROWING)];
        assert_eq!(detected("1001", &[Left], "0", &stale), None);
        assert_eq!(detected("01", &[Left, Left], "0", &stale), None);
        assert!(detected("1001", &[Left], "2", &stale[1..]).is_some());
    }
}
