//! What a search finds on one board, before any level is chosen to judge it by.

use std::cmp::Reverse;

use super::{
    PlayerLevel, PlayerRating,
    chance::{ChanceFeatures, goal_tile},
    level_network::LevelNetwork,
};
use crate::{
    engine::{
        eval::risk::horizon,
        search::{MoveAnalysis, Strategy, ValueSource, WeightsRole},
    },
    game::{Bitboard, Board, BoardSize, Direction, SpawnOdds, Symmetry},
};

/// How deep [`LevelNetwork::searched_risks`] looks, counted as a search's depth is.
const LEVEL_SEARCH_DEPTH: u8 = 2;
/// This is added to a chance of survival before anything is divided by it. So where every move is
/// all but lost, none has much to throw away.
const NEGLIGIBLE_SURVIVAL: f32 = 0.02;

/// The values of one board's moves. They are the same however the board is rotated or mirrored.
#[derive(Clone, Copy, Debug)]
pub struct PositionRisks {
    pub board: Board,
    /// The bot's own.
    pub analysis: MoveAnalysis,
    /// Turns the board into the orientation that was searched.
    symmetry: Symmetry,
    /// For each of [`Direction::ALL`], the risk of losing soon at each level. `None` for an illegal
    /// move, and on any size but 4x4.
    risks: [Option<[f32; PlayerLevel::COUNT]>; 4],
}

impl PositionRisks {
    /// `player` must have no veto, and on 4x4 search by the risk network.
    pub fn search(board: Board, player: &mut dyn Strategy, odds: &SpawnOdds) -> Self {
        let symmetry = Symmetry::ALL
            .into_iter()
            .min_by_key(|symmetry| Reverse(symmetry.apply_to_board(board)))
            .unwrap_or(Symmetry::IDENTITY);
        let canonical = symmetry.apply_to_board(board);
        let analysis = player.analyse(canonical);
        let risks_of = |direction: Direction| {
            let value = analysis
                .value(direction)
                .filter(|_| board.size() == BoardSize::CLASSIC)?;
            let bot_risk = if analysis.basis.is_table() {
                1.0 - value
            } else {
                value.abs()
            };
            let after = Bitboard::pack(canonical).afterstates()[direction as usize];
            let level_risks = LevelNetwork::built_in().searched_risks(after, odds);
            // What endangers the bot endangers anyone, and its search sees that far more exactly.
            Some(PlayerLevel::ALL.map(|level| {
                let fallibility = level_risks.get(level.index()).copied().unwrap_or(0.0);
                horizon::add_hazard(bot_risk, fallibility)
            }))
        };
        let turned = Direction::ALL.map(|direction| symmetry.apply_to_direction(direction));
        Self {
            board,
            analysis: MoveAnalysis {
                values: turned.map(|direction| analysis.value(direction)),
                ..analysis
            },
            symmetry,
            risks: turned.map(risks_of),
        }
    }

    /// The risk of losing soon. `None` for an illegal move, and on any size but 4x4.
    fn risk(&self, direction: Direction, level: PlayerLevel) -> Option<f32> {
        Some(self.risks[direction as usize]?[level.index()])
    }

    /// The inputs of the level's chance model for a move. `None` as for [`Self::risk`].
    pub fn chance_features(
        &self,
        direction: Direction,
        level: PlayerLevel,
    ) -> Option<ChanceFeatures> {
        Some(ChanceFeatures::new(
            self.board,
            self.board.slide(direction)?.after,
            goal_tile(self.board, level),
            self.risk(direction, level)?,
            self.analysis.basis.is_table(),
        ))
    }

    /// The values by which the best move for `level` is chosen. On any size but 4x4, that must be
    /// the bot's.
    pub fn analysis_for(&self, level: PlayerLevel) -> MoveAnalysis {
        if level == PlayerLevel::BOT {
            return self.analysis;
        }
        MoveAnalysis {
            values: Direction::ALL.map(|direction| Some(-self.risk(direction, level)?)),
            basis: ValueSource::Risk(LEVEL_SEARCH_DEPTH),
            loss: 1.0,
            weights: WeightsRole::Unused,
        }
    }

    /// The legal moves, the best for `level` first. Ties fall the same way in every orientation.
    pub fn ranking(&self, level: PlayerLevel) -> Vec<Direction> {
        let mut directions = Direction::ALL;
        directions.sort_by_key(|&direction| self.symmetry.apply_to_direction(direction) as usize);
        let analysis = self.analysis_for(level);
        let valued = |direction| Some((direction, analysis.value(direction)?));
        let mut moves: Vec<_> = directions.into_iter().filter_map(valued).collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        moves.into_iter().map(|(direction, _)| direction).collect()
    }

    /// What a move adds to its player's rating: nothing if it is forced. `None` if it is illegal.
    pub fn rating(&self, direction: Direction) -> Option<PlayerRating> {
        let loss = self.loss(direction)?;
        let is_forced = self.analysis.values.iter().flatten().count() == 1;
        Some(if is_forced {
            PlayerRating::default()
        } else {
            PlayerRating::of_move(self.board, self.board.slide(direction)?.after, loss)
        })
    }

    /// The share of the best move's prospects that a move throws away, from 0 to 1. On 4x4 it is the
    /// least at any level, so that no level's advice is held against a player.
    fn loss(&self, direction: Direction) -> Option<f32> {
        if self.board.size() != BoardSize::CLASSIC {
            return Some(self.analysis.regret(direction)?.min(1.0));
        }
        let loss_at = |level| {
            let risks = Direction::ALL.map(|other| self.risk(other, level));
            let best_risk = risks.into_iter().flatten().fold(1.0, f32::min);
            Some(share_lost(
                1.0 - risks[direction as usize]?,
                1.0 - best_risk,
            ))
        };
        PlayerLevel::ALL
            .into_iter()
            .filter_map(loss_at)
            .reduce(f32::min)
    }
}

/// The share of the best move's chance of survival that a move with `survival` gives up.
pub fn share_lost(survival: f32, best_survival: f32) -> f32 {
    (best_survival - survival) / (best_survival + NEGLIGIBLE_SURVIVAL)
}
