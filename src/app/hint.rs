//! Chooses the move that `hint` advises, and assesses all four.

use anyhow::Result;

use super::grading::{self, GraderPurpose};
use crate::{
    config::Config,
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, Direction},
    player::{DecisionSource, HeuristicExplainer, PlayerFactory},
    review::{MoveGrader, PositionAssessment},
};

/// The advice for one board.
#[derive(Clone, Copy)]
pub struct Hint {
    /// The grader's chances and grades.
    pub assessment: PositionAssessment,
    /// The values by which `best` was chosen.
    pub analysis: MoveAnalysis,
    /// The choice of the config's player. `None` if no move is legal.
    pub best: Option<Direction>,
}

/// Advises on any number of boards, by one config.
pub struct HintProvider {
    /// The config's players.
    pub players: PlayerFactory,
    /// The players that the grader is made of.
    pub grader_players: PlayerFactory,
    /// Whether the config's player would choose as the grader does, and so need not search too.
    pub plays_like_grader: bool,
    /// Present if the advice is to be explained by the weights.
    pub explainer: Option<HeuristicExplainer>,
    player: Box<dyn Strategy>,
    grader: MoveGrader,
}

impl HintProvider {
    /// `players` are those of `config`.
    pub fn new(config: &Config, players: PlayerFactory, explains: bool) -> Result<Self> {
        let plays_like_grader = grading::plays_like_grader(config, &players);
        let grader_players =
            grading::load_players(config, GraderPurpose::Hint { plays_like_grader })?;
        Ok(Self {
            grader: MoveGrader::new(&grader_players),
            player: players.player(),
            explainer: explains.then(|| HeuristicExplainer::new(config)),
            players,
            grader_players,
            plays_like_grader,
        })
    }

    /// The caller must first have prepared both sets of players for the board's size.
    pub fn advise(&mut self, board: Board) -> Hint {
        let assessment = self.grader.assess(board);
        // The grader rotates and mirrors a board, so its values would not add up with the weights'
        // shares.
        let needs_own_values = self.explainer.is_some()
            && self.players.decision_source(board.size()) == DecisionSource::Weights;
        if self.plays_like_grader && !needs_own_values {
            return Hint {
                assessment,
                analysis: assessment.analysis,
                best: assessment.best,
            };
        }
        let analysis = self.player.analyse(board);
        Hint {
            assessment,
            analysis,
            best: analysis.best_move(),
        }
    }
}
