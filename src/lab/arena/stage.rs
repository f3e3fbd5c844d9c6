//! The stages of a long game, and real boards from the start of each.
//!
//! Most games are lost in a few stages. Playing only one of those tests an idea in a fraction of
//! the time that whole games take.

use serde::Serialize;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::{
    game::{Board, BoardListReader, BoardSize, Tile, TileNotation},
    util::lines::LineReceiver,
};

/// Written by `bench --save-starts`. Its first line has the whole command.
const STAGE_START_BOARDS: &str = include_str!("../../../assets/late-starts.txt");

/// A part of a 4x4 game, in the order of play. The doc comments of the variants are shown to users.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[serde(into = "&str")]
pub enum GameStage {
    /// Until 8192 is made
    #[strum(serialize = "to-8192")]
    To8192,
    /// Until 16384 is made
    #[strum(serialize = "to-16384")]
    To16384,
    /// Until all five tiles from 16384 down to 1024 stand
    #[strum(serialize = "before-32768")]
    Before32768,
    /// The last 1024, and the merges that make 32768
    #[strum(serialize = "last-to-32768")]
    LastTo32768,
    /// Until 16384 stands beside the 32768
    #[strum(serialize = "to-49152")]
    To49152,
    /// Until all six tiles from 32768 down to 1024 stand
    #[strum(serialize = "before-65536")]
    Before65536,
    /// The last 1024, and the merges that make 65536
    #[strum(serialize = "last-to-65536")]
    LastTo65536,
}

impl GameStage {
    /// The stage ends once the tiles of at least the first value add up to the second.
    const fn end_condition(self) -> (u32, u32) {
        match self {
            Self::To8192 => (8192, 8192),
            Self::To16384 => (16384, 16384),
            Self::Before32768 => (1024, 32768 - 1024),
            Self::LastTo32768 => (32768, 32768),
            Self::To49152 => (16384, 32768 + 16384),
            Self::Before65536 => (1024, 65536 - 1024),
            Self::LastTo65536 => (65536, 65536),
        }
    }

    /// Whether `board` is past this stage. No move undoes that, since tiles only grow.
    pub fn is_passed_by(self, board: Board) -> bool {
        let (min_value, total) = self.end_condition();
        board
            .tiles()
            .map(Tile::value)
            .filter(|&value| value >= min_value)
            .sum::<u32>()
            >= total
    }

    /// The first stage that `board` has not passed; `None` from 65536 on, or if it is not 4x4.
    pub fn of(board: Board) -> Option<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|stage| board.size() == BoardSize::CLASSIC && !stage.is_passed_by(board))
    }

    /// Boards on which seeded games entered this stage. The first stage has none, since it starts
    /// from a new game.
    pub fn start_boards(self) -> Vec<Board> {
        let lines = LineReceiver::of_text(STAGE_START_BOARDS);
        let mut reader = BoardListReader::new(lines, TileNotation::Values);
        std::iter::from_fn(|| {
            reader
                .next_board(|_, _| {})
                .expect("the start boards are well formed")
        })
        .filter(|&board| Self::of(board) == Some(self))
        .collect()
    }
}

/// The stages that one game has been in, each with its first board there.
#[derive(Clone, Debug, Default)]
pub struct StageHistory(Vec<(GameStage, Board)>);

impl StageHistory {
    /// Notes the stage of `board` if it is a new one. Call it with each board of the game in turn.
    pub fn record(&mut self, board: Board) {
        if self
            .0
            .last()
            .is_none_or(|(stage, _)| stage.is_passed_by(board))
            && let Some(stage) = GameStage::of(board)
        {
            self.0.push((stage, board));
        }
    }

    /// The board on which the game entered `stage`, if it did.
    pub fn entry_board(&self, stage: GameStage) -> Option<Board> {
        self.0
            .iter()
            .find(|&&(entered, _)| entered == stage)
            .map(|&(_, board)| board)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_ends_with_its_merge_and_not_with_the_sum() {
        for (hex, stage) in [
            ("", Some(GameStage::To8192)),
            ("ccc", Some(GameStage::To8192)),
            ("dd", Some(GameStage::To16384)),
            ("edcb998", Some(GameStage::Before32768)),
            ("edcba", Some(GameStage::LastTo32768)),
            ("eea", Some(GameStage::LastTo32768)),
            ("fdd", Some(GameStage::To49152)),
            ("fedcb", Some(GameStage::Before65536)),
            ("fedcba", Some(GameStage::LastTo65536)),
        ] {
            assert_eq!(
                GameStage::of(format!("{hex:0<16}").parse().unwrap()),
                stage,
                "{hex}"
            );
        }
        assert_eq!(
            GameStage::of("65536 . . . / . . . . / . . . . / . . . .".parse().unwrap()),
            None
        );
    }

    #[test]
    fn every_later_stage_has_start_boards_that_are_not_lost() {
        for stage in &GameStage::VARIANTS[1..] {
            let starts = stage.start_boards();
            assert!(
                !starts.is_empty() && starts.iter().all(|board| !board.is_game_over()),
                "{stage:?}"
            );
        }
    }
}
