//! Chooses the move that `hint` advises, and assesses all four.

use anyhow::Result;

use super::{
    grading::{self, GraderPurpose},
    saved_level,
};
use crate::{
    config::Config,
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, Direction},
    player::{DecisionSource, HeuristicExplainer, PlayerFactory},
    review::{MoveGrader, PlayerLevel, PositionAssessment},
};

/// The advice for one board.
#[derive(Clone, Copy)]
pub struct Hint {
    /// The grader's chances and grades.
    pub assessment: PositionAssessment,
    /// Whether the config's player has chosen `best`, and not the grader.
    pub is_by_settings: bool,
    /// The analysis by which the config's player has chosen `best`, or else the grader's search.
    pub analysis: MoveAnalysis,
    /// That of the config's player, if it has chosen or is to be explained.
    pub player_analysis: Option<MoveAnalysis>,
    /// `None` if no move is legal.
    pub best: Option<Direction>,
}

/// What the flags of `hint` ask for.
#[derive(Clone, Copy)]
pub struct HintOptions {
    /// `None` for the user's own level.
    pub level: Option<PlayerLevel>,
    /// Whether a flag has set the depth or the move time.
    pub has_effort_flag: bool,
    /// Whether the advice is to be explained by the weights.
    pub explains: bool,
}

/// Advises on any number of boards, by one config.
pub struct HintProvider {
    /// The config's players.
    pub players: PlayerFactory,
    /// The players that the grader is made of.
    pub grader_players: PlayerFactory,
    /// Present if the advice is to be explained by the weights.
    pub explainer: Option<HeuristicExplainer>,
    /// Whether the user has set nothing that steers the moves. The advice is then the grader's,
    /// which follows whichever corner the user has built in.
    follows_grader: bool,
    player: Box<dyn Strategy>,
    grader: MoveGrader,
}

impl HintProvider {
    /// `players` are those of `config`.
    pub fn new(config: &Config, mut players: PlayerFactory, options: HintOptions) -> Result<Self> {
        let HintOptions {
            level,
            has_effort_flag,
            explains,
        } = options;
        let shares_network = config.searches_by_built_in_network();
        let grader_players =
            grading::load_players(config, GraderPurpose::Hint { has_effort_flag })?;
        if shares_network {
            // So that the veto goes by the risks that are shown.
            players = players.with_effort(grader_players.context().settings.effort);
        }
        let defaults = Config::default();
        // A user who names a fallible level asks for that level's advice.
        let is_steered = config.has_veto()
            && level.is_none_or(|level| level == PlayerLevel::BOT)
            && (config.heuristic != defaults.heuristic
                || config.search.allowed_risk != defaults.search.allowed_risk);
        let level = level.unwrap_or_else(saved_level::load_or_assume);
        Ok(Self {
            grader: MoveGrader::new(&grader_players, level),
            player: players.player(),
            explainer: explains.then(|| HeuristicExplainer::new(config)),
            follows_grader: shares_network && !is_steered,
            players,
            grader_players,
        })
    }

    /// The caller must first have prepared both sets of players for the board's size.
    pub fn advise(&mut self, board: Board) -> Hint {
        let assessment = self.grader.assess(board);
        let explains = self.explainer.is_some();
        // Where the grader goes by weights, it turns the board, so its values would not add up with
        // the weights' shares.
        let needs_own_values =
            explains && self.players.decision_source(board.size()) == DecisionSource::Weights;
        let is_by_settings = !self.follows_grader || needs_own_values;
        let player_analysis = (is_by_settings || explains).then(|| self.player.analyse(board));
        let (analysis, best) = match player_analysis {
            Some(analysis) if is_by_settings => (analysis, analysis.best_move()),
            _ => (assessment.analysis, assessment.best),
        };
        Hint {
            assessment,
            is_by_settings,
            analysis,
            player_analysis,
            best,
        }
    }
}
