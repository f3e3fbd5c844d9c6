//! Gives each move of a board its chance and its grade.

use std::cmp::Reverse;

use super::{
    chance::{self, ChanceFeatures, GoalChanceModel},
    grade::{MoveCost, MoveGrade},
};
use crate::{
    config::Config,
    engine::{
        eval,
        search::{
            self, MoveAnalysis, SearchContext, SearchEffort, Strategy, StrategyKind, ValueSource,
        },
    },
    game::{Board, BoardSize, Direction, SpawnOdds, Symmetry, Tile},
    player::PlayerFactory,
};

/// The grader's search depth. Unlike a time limit, a fixed depth gives a board the same figures
/// every time.
const GRADING_DEPTH: u8 = 4;
/// Where the absolute risk is not known, the best move is taken to leave this much. From a risk of
/// 0, even a tiny difference would be graded as a mistake.
const BASELINE_RISK: f32 = 0.01;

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
    /// Whether the assessment assumes perfect play, from the solution of 3x3. If not, any chances
    /// are estimates for the bot's play with no look-ahead.
    pub is_exact: bool,
    /// `None` only when no move is legal.
    pub best: Option<Direction>,
    /// The values by which `best` was chosen.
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
    /// The risk of losing soon, which is the input of [`ChanceFeatures::new`].
    pub risk: f32,
}

/// Assesses boards of any size, the same way each time.
pub struct MoveGrader {
    /// It has no veto, so on 4x4 it prefers the safest move.
    player: Box<dyn Strategy>,
    /// The tile that the solution of 3x3 plays for, if any.
    solver_goal: Option<Tile>,
    /// Turns a risk into a chance.
    pub model: GoalChanceModel,
}

impl MoveGrader {
    /// `players` must be loaded from a [`grader_config`], whose effort may have been changed.
    pub fn new(players: &PlayerFactory) -> Self {
        let context = players.context();
        Self {
            player: search::for_any_size(SearchContext {
                has_veto: false,
                ..context.clone()
            }),
            solver_goal: context
                .solver
                .as_ref()
                .and_then(|solver| solver.objective().tile()),
            model: GoalChanceModel::built_in(),
        }
    }

    /// Sets the spawn odds for later assessments.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.player.set_spawn_odds(odds);
    }

    /// Finds the best move on `board`, and grades every legal one.
    pub fn assess(&mut self, board: Board) -> PositionAssessment {
        // Assessing a canonical orientation makes ties fall the same way in all eight.
        let symmetry = Symmetry::ALL
            .into_iter()
            .min_by_key(|symmetry| Reverse(symmetry.apply_to_board(board)))
            .unwrap_or(Symmetry::IDENTITY);
        let canonical = match board.size() {
            BoardSize::CLASSIC => self.assess_classic(symmetry.apply_to_board(board)),
            _ => self.assess_by_values(symmetry.apply_to_board(board)),
        };
        let indices =
            Direction::ALL.map(|direction| symmetry.apply_to_direction(direction) as usize);
        PositionAssessment {
            board,
            best: Direction::ALL
                .into_iter()
                .find(|&direction| Some(symmetry.apply_to_direction(direction)) == canonical.best),
            analysis: MoveAnalysis {
                values: indices.map(|index| canonical.analysis.values[index]),
                ..canonical.analysis
            },
            moves: indices.map(|index| canonical.moves[index]),
            ..canonical
        }
    }

    /// Assesses a board that is not 4x4. Each move is graded by how far its value falls short of
    /// the best, as a share of the cost of losing.
    fn assess_by_values(&mut self, board: Board) -> PositionAssessment {
        let analysis = self.player.analyse(board);
        let goal = self
            .solver_goal
            .filter(|_| matches!(analysis.basis, ValueSource::Table(_)));
        let assess_move = |direction| {
            let risk = (BASELINE_RISK + analysis.regret(direction)?).min(1.0);
            let cost = MoveCost::of(risk, BASELINE_RISK);
            Some(MoveAssessment {
                chance: goal.and(analysis.value(direction)),
                grade: cost.grade(),
                cost,
                risk,
            })
        };
        PositionAssessment {
            board,
            goal,
            is_exact: analysis.basis.is_table(),
            best: analysis.best_move(),
            analysis,
            moves: Direction::ALL.map(assess_move),
        }
    }

    /// Assesses a 4x4 board by the risks that the search and the endgame tables find.
    fn assess_classic(&mut self, board: Board) -> PositionAssessment {
        let analysis = self.player.analyse(board);
        let goal = chance::goal_tile(board);
        let is_by_table = analysis.basis.is_table();
        let mut assessment = PositionAssessment {
            board,
            goal: Some(goal),
            is_exact: false,
            best: analysis.best_move(),
            analysis,
            moves: [None; 4],
        };
        let Some(best) = assessment.best else {
            return assessment;
        };

        let risk = |direction| match analysis.value(direction) {
            Some(chance) if is_by_table => 1.0 - chance,
            Some(negated_risk) => negated_risk.abs(),
            None => 1.0,
        };
        let best_risk = risk(best);
        let mut moves: Vec<_> = board
            .legal_moves()
            .map(|(direction, slide)| (direction, slide.after, risk(direction)))
            .collect();
        // The best move first, then the others from the safest to the riskiest.
        moves.sort_by(|(a, _, a_risk), (b, _, b_risk)| {
            (*a != best)
                .cmp(&(*b != best))
                .then(a_risk.total_cmp(b_risk))
        });
        // A riskier move never gets the higher chance, unless it makes the goal at once.
        let mut ceiling = if goal <= Tile::MAX_CLASSIC { 1.0 } else { 0.0 };
        for (direction, after, risk) in moves {
            let chance = if after.max_tile() >= goal {
                1.0
            } else {
                let features = ChanceFeatures::new(after, goal, risk, is_by_table);
                ceiling = f32::min(ceiling, self.model.chance(&features));
                ceiling
            };
            let cost = MoveCost::of(risk, best_risk);
            let grade = if direction == best || risk == best_risk {
                MoveGrade::Best
            } else {
                cost.grade().max(MoveGrade::Good)
            };
            assessment.moves[direction as usize] = Some(MoveAssessment {
                chance: Some(chance),
                grade,
                cost,
                risk,
            });
        }
        assessment
    }
}
