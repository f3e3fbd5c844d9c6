//! Gives each move of a board its chance and its grade.

use super::{
    PlayerLevel, PlayerRating,
    chance::{self, GoalChanceModel},
    grade::{MoveCost, MoveGrade},
    reason::{ReasonWithCells, find_reason},
    risks::PositionRisks,
};
use crate::{
    config::Config,
    engine::{
        eval,
        search::{
            self, MoveAnalysis, SearchContext, SearchEffort, Strategy, StrategyKind, ValueSource,
        },
    },
    game::{Board, BoardSize, Direction, SpawnOdds, Tile},
    player::PlayerFactory,
};

/// The grader's search depth. Unlike a time limit, a fixed depth gives a board the same figures
/// every time.
const GRADING_DEPTH: u8 = 4;

/// The config that a [`MoveGrader`] needs: the game of `config`, played by the built-in risk
/// network, or on other sizes by the default weights.
pub fn grader_config(config: &Config) -> Config {
    let mut config = config.clone();
    config.search.strategy = StrategyKind::Expectimax;
    config.search.evaluator = eval::EvaluatorChoice::Auto;
    config.heuristic = Config::default().heuristic;
    config.search.model = None;
    config.search.effort = SearchEffort::Depth(GRADING_DEPTH);
    config
}

/// A [`MoveGrader`]'s assessment of a board. It is the same however the board is rotated or
/// mirrored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionAssessment {
    pub board: Board,
    /// The tile that the chances refer to. `None` where no chance is known, as on most boards that
    /// are not 4x4.
    pub goal: Option<Tile>,
    /// Whose play the assessment assumes; see [`PlayerLevel::for_board`].
    pub level: PlayerLevel,
    /// Whether that play is perfect, from the solution of 3x3. If not, any chances are estimates.
    pub is_exact: bool,
    /// `None` only when no move is legal.
    pub best: Option<Direction>,
    /// The bot's own values. At a fallible level, `best` need not have the highest.
    pub analysis: MoveAnalysis,
    moves: [Option<MoveAssessment>; 4],
}

impl PositionAssessment {
    /// `None` for an illegal move.
    pub fn for_move(&self, direction: Direction) -> Option<MoveAssessment> {
        self.moves[direction as usize]
    }
}

/// The assessment of one legal move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveAssessment {
    /// The chance of making the goal, if there is a goal.
    pub chance: Option<f32>,
    pub grade: MoveGrade,
    pub cost: MoveCost,
    /// Why it is an inaccuracy or worse, if the rules can tell.
    pub reason: Option<ReasonWithCells>,
    /// What it adds to its player's rating, which is the same at every level.
    pub(super) rating: PlayerRating,
}

/// Assesses boards of any size, the same way each time.
pub struct MoveGrader {
    /// It has no veto, so on 4x4 it prefers the safest move.
    player: Box<dyn Strategy>,
    /// The tile that the solution of 3x3 plays for, if any.
    solver_goal: Option<Tile>,
    odds: SpawnOdds,
    level: PlayerLevel,
    /// For each level, what turns a risk into a chance.
    pub models: [GoalChanceModel; PlayerLevel::COUNT],
}

impl MoveGrader {
    /// `players` must be loaded from a [`grader_config`], whose effort may have been changed.
    pub fn new(players: &PlayerFactory, level: PlayerLevel) -> Self {
        let context = players.context();
        Self {
            player: search::for_any_size(SearchContext {
                has_veto: false,
                values_every_move: true,
                ..context.clone()
            }),
            solver_goal: context
                .solver
                .as_ref()
                .and_then(|solver| solver.objective().tile()),
            odds: context.odds.clone(),
            level,
            models: PlayerLevel::ALL.map(GoalChanceModel::built_in),
        }
    }

    /// Sets the spawn odds for later assessments.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.odds = odds.clone();
        self.player.set_spawn_odds(odds);
    }

    /// Sets the level for later assessments.
    pub fn set_level(&mut self, level: PlayerLevel) {
        self.level = level;
    }

    /// Finds the best move on `board`, and grades every legal one.
    pub fn assess(&mut self, board: Board) -> PositionAssessment {
        let risks = self.search(board);
        self.grade(&risks)
    }

    /// The slow half of [`Self::assess`], which does not depend on the level.
    pub fn search(&mut self, board: Board) -> PositionRisks {
        PositionRisks::search(board, &mut *self.player, &self.odds)
    }

    /// The other half of [`Self::assess`].
    pub fn grade(&self, risks: &PositionRisks) -> PositionAssessment {
        let board = risks.board;
        let is_classic = board.size() == BoardSize::CLASSIC;
        let level = self.level.for_board(board);
        let analysis = risks.analysis_for(level);
        let ranking = risks.ranking(level);
        let (goal, verdicts) = if is_classic {
            self.judge_by_chances(risks, level, &ranking)
        } else {
            self.judge_by_values(&analysis, &ranking)
        };
        let mut moves = [None; 4];
        for (&direction, (chance, cost)) in ranking.iter().zip(verdicts) {
            let best = ranking[0];
            let grade = if is_tie(&analysis, direction, best) {
                MoveGrade::Best
            } else {
                cost.grade()
            };
            let is_error = grade >= MoveGrade::Inaccuracy;
            moves[direction as usize] = Some(MoveAssessment {
                chance,
                grade,
                cost,
                reason: is_error
                    .then(|| find_reason(board, direction, best, &self.odds))
                    .flatten(),
                rating: risks.rating(direction).unwrap_or_default(),
            });
        }
        PositionAssessment {
            board,
            goal,
            level,
            is_exact: !is_classic && analysis.basis.is_table(),
            best: ranking.first().copied(),
            analysis: risks.analysis,
            moves,
        }
    }

    /// The goal on 4x4, and the chance and the cost of each move of `ranking`.
    fn judge_by_chances(
        &self,
        risks: &PositionRisks,
        level: PlayerLevel,
        ranking: &[Direction],
    ) -> (Option<Tile>, MoveVerdicts) {
        let mut best = None;
        // A riskier move never gets the higher chance.
        let mut ceiling = 1.0;
        let features = ranking
            .iter()
            .filter_map(|&direction| risks.chance_features(direction, level));
        let verdict = |features| {
            let chance = self.models[level.index()].chance(&features).capped(ceiling);
            ceiling = chance.survival;
            let cost = MoveCost::of_chance(chance, *best.get_or_insert(chance));
            (Some(chance.total()), cost)
        };
        let goal = chance::goal_tile(risks.board, level);
        (Some(goal), features.map(verdict).collect())
    }

    /// The same on any other size. Each move costs by how far its value falls short of the best.
    /// Only a solution that plays for a tile has a goal and chances.
    fn judge_by_values(
        &self,
        analysis: &MoveAnalysis,
        ranking: &[Direction],
    ) -> (Option<Tile>, MoveVerdicts) {
        let goal = self
            .solver_goal
            .filter(|_| matches!(analysis.basis, ValueSource::Table(_)));
        let verdict = |&direction: &Direction| {
            let cost = MoveCost::of_regret(analysis.regret(direction)?);
            Some((goal.and(analysis.value(direction)), cost))
        };
        (goal, ranking.iter().filter_map(verdict).collect())
    }
}

/// Whether two moves have the same value, apart from the rounding that parts even mirror images.
fn is_tie(analysis: &MoveAnalysis, first: Direction, second: Direction) -> bool {
    const RELATIVE_ROUNDING: f32 = 1e-5;
    let values = analysis.value(first).zip(analysis.value(second));
    values.is_some_and(|(a, b)| (a - b).abs() <= RELATIVE_ROUNDING * b.abs())
}

/// The chance, if there is a goal, and the cost of each legal move, the best first.
type MoveVerdicts = Vec<(Option<f32>, MoveCost)>;
