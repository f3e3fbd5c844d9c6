//! Gives each move of a board its chance and its grade.

use std::cmp::Reverse;

use super::{
    chance::{self, ChanceFeatures, GoalChanceModel},
    grade::{MoveCost, MoveGrade},
};
use crate::{
    config::Config,
    engine::{
        endgame::{EndgameAdvice, EndgameAdviser},
        eval,
        search::{
            self, MoveAnalysis, SearchEffort, Strategy, StrategyKind, TableSearchBlend, ValueSource,
        },
    },
    game::{Board, BoardSize, Direction, SpawnOdds, Symmetry, Tile},
    player::PlayerFactory,
};

/// A fixed depth gives a board the same figures every time.
const GRADING_DEPTH: u8 = 4;
/// Where the risk is not known, the best move is taken to leave this much, so that a trifle is no mistake.
const BASELINE_RISK: f32 = 0.01;

/// The config that a [`MoveGrader`] needs: the game of `config`, played by the built-in risk network, or on
/// other sizes by the default weights.
pub fn grader_config(config: &Config) -> Config {
    let mut config = config.clone();
    config.search.strategy = StrategyKind::Expectimax;
    config.search.evaluator = eval::EvaluatorChoice::Auto;
    config.heuristic = Config::default().heuristic;
    config.search.model = None;
    config.search.effort = SearchEffort::Depth(GRADING_DEPTH);
    config
}

/// What a judge makes of a board. It is the same however the board is turned or mirrored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionAssessment {
    pub board: Board,
    /// What the chances are of. `None` where no chance is known, as on most boards that are not 4x4.
    pub goal: Option<Tile>,
    /// Whether it goes by perfect play: by a table whose target makes the goal, or by the solution of 3x3.
    /// If not, any chances are estimates for the bot's play with no look-ahead.
    pub is_exact: bool,
    /// `None` only when no move is legal.
    pub best: Option<Direction>,
    /// The values by which the bot itself would choose.
    pub analysis: MoveAnalysis,
    moves: [Option<MoveAssessment>; 4],
}

impl PositionAssessment {
    /// `None` for an illegal move.
    pub fn for_move(&self, direction: Direction) -> Option<MoveAssessment> {
        self.moves[direction as usize]
    }
}

/// What a legal move leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveAssessment {
    /// Of making the goal, if there is one.
    pub chance: Option<f32>,
    pub grade: MoveGrade,
    pub cost: MoveCost,
    /// As [`ChanceFeatures::new`] takes it.
    pub risk: f32,
}

/// Assesses boards of any size, the same way each time.
pub struct MoveGrader {
    /// For the classic size.
    classic_search: Box<dyn Strategy>,
    /// For the others.
    other_size_player: Box<dyn Strategy>,
    /// The tile that the solution of 3x3 plays for, if any.
    solver_goal: Option<Tile>,
    adviser: EndgameAdviser,
    blend: TableSearchBlend,
    pub model: GoalChanceModel,
}

impl MoveGrader {
    /// `players` are those of a [`grader_config`] config, whose effort may have been changed.
    pub fn new(players: &PlayerFactory) -> Self {
        let parts = players.context();
        Self {
            classic_search: search::build(parts),
            other_size_player: players.player(),
            solver_goal: parts
                .solver
                .as_ref()
                .and_then(|solver| solver.objective().tile()),
            adviser: EndgameAdviser::new(parts.endgames.clone()),
            blend: TableSearchBlend::for_evaluator(&parts.evaluator),
            model: GoalChanceModel::built_in(),
        }
    }

    pub fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.classic_search.set_spawn_odds(odds);
        self.other_size_player.set_spawn_odds(odds);
        self.adviser.set_spawn_odds(odds);
    }

    pub fn assess(&mut self, board: Board) -> PositionAssessment {
        // Ties then fall the same way however the board lies.
        let turns = Symmetry::ALL.into_iter();
        let turn = turns
            .min_by_key(|turn| Reverse(turn.apply_to_board(board)))
            .unwrap_or(Symmetry::IDENTITY);
        let turned = match board.size() {
            BoardSize::CLASSIC => self.assess_classic(turn.apply_to_board(board)),
            _ => self.assess_by_values(turn.apply_to_board(board)),
        };
        let places = Direction::ALL.map(|direction| turn.apply_to_direction(direction) as usize);
        PositionAssessment {
            board,
            best: Direction::ALL
                .into_iter()
                .find(|&direction| Some(turn.apply_to_direction(direction)) == turned.best),
            analysis: MoveAnalysis {
                values: places.map(|place| turned.analysis.values[place]),
                ..turned.analysis
            },
            moves: places.map(|place| turned.moves[place]),
            ..turned
        }
    }

    /// Grades each move by how much of the stake its value falls short of the best.
    fn assess_by_values(&mut self, board: Board) -> PositionAssessment {
        let analysis = self.other_size_player.analyse(board);
        let goal = self
            .solver_goal
            .filter(|_| matches!(analysis.basis, ValueSource::Table(_)));
        let prospect = |direction| {
            let risk = (BASELINE_RISK + analysis.risk(direction)?).min(1.0);
            let cost = MoveCost::of(risk, BASELINE_RISK);
            Some(MoveAssessment {
                chance: goal.and(analysis.value(direction)),
                grade: cost.grade(),
                cost,
                risk,
            })
        };
        let prospects = Direction::ALL.map(prospect);
        PositionAssessment {
            board,
            goal,
            is_exact: analysis.basis.is_table(),
            best: analysis.best_move(),
            analysis,
            moves: prospects,
        }
    }

    fn assess_classic(&mut self, board: Board) -> PositionAssessment {
        let searched = self.classic_search.analyse(board);
        let advice = self.adviser.advise(board);
        let analysis = self.blend.combine(board, advice, || searched);
        let goal = chance::goal_tile(board);
        let deciding = advice.filter(|_| analysis.basis.is_table());
        let is_exact = deciding.is_some_and(|advice| advice.resulting_tile == goal);
        let mut assessment = PositionAssessment {
            board,
            goal: Some(goal),
            is_exact,
            best: analysis.best_move(),
            analysis,
            moves: [None; 4],
        };
        let Some(best) = assessment.best else {
            return assessment;
        };

        let risk = |direction| match &advice {
            Some(advice) if deciding.is_some() => risk_by_table(advice, &searched, direction, best),
            Some(advice) => risk_near_target(advice, &searched, direction, best),
            None => searched_risk(&searched, direction),
        };
        let least_risk = risk(best);
        let mut moves: Vec<_> = board
            .legal_moves()
            .map(|(direction, slide)| (direction, slide.after, risk(direction)))
            .collect();
        moves.sort_by(|a, b| (a.0 != best).cmp(&(b.0 != best)).then(a.2.total_cmp(&b.2)));
        // A riskier move never gets the higher chance, unless it makes the goal at once.
        let mut ceiling = if goal <= Tile::MAX_CLASSIC { 1.0 } else { 0.0 };
        for (direction, after, risk) in moves {
            let estimate = || {
                self.model
                    .chance(&ChanceFeatures::new(after, goal, risk, deciding.is_some()))
            };
            let is_made = after.max_tile() >= goal;
            if !is_made {
                ceiling = f32::min(ceiling, if is_exact { 1.0 - risk } else { estimate() });
            }
            let cost = MoveCost::of(risk, least_risk);
            let grade = if direction == best || risk == least_risk {
                MoveGrade::Best
            } else {
                cost.grade().max(MoveGrade::Good)
            };
            let chance = Some(if is_made { 1.0 } else { ceiling });
            assessment.moves[direction as usize] = Some(MoveAssessment {
                chance,
                grade,
                cost,
                risk,
            });
        }
        assessment
    }
}

fn searched_risk(searched: &MoveAnalysis, direction: Direction) -> f32 {
    searched.value(direction).map_or(1.0, f32::abs)
}

/// The risk of missing the table's target. A table writes off every game that leaves it, so for a move that does,
/// the search says how much worse than the best it is.
fn risk_by_table(
    advice: &EndgameAdvice,
    searched: &MoveAnalysis,
    direction: Direction,
    best: Direction,
) -> f32 {
    let chance = advice.chances[direction as usize];
    if chance > advice.min_chance {
        return 1.0 - chance;
    }
    let added =
        (searched_risk(searched, direction) - searched_risk(searched, best)).max(f32::EPSILON);
    1.0 - chance.max(advice.chances[best as usize] * (1.0 - added))
}

/// In the last moves to a target, the search sees the merges that follow, and the table what is risked until then.
fn risk_near_target(
    advice: &EndgameAdvice,
    searched: &MoveAnalysis,
    direction: Direction,
    best: Direction,
) -> f32 {
    let until_then = risk_by_table(advice, searched, direction, best)
        - risk_by_table(advice, searched, best, best);
    searched_risk(searched, direction)
        .max(searched_risk(searched, best) + until_then)
        .min(1.0)
}
