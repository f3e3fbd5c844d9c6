//! Grades the moves of recorded games from scratch, whichever program wrote the record.

use rayon::prelude::*;

use super::{
    GradeTally, GradedMove, MoveGrader, PlayerLevel, PlayerRating, PositionAssessment, ReasonCount,
    risks::PositionRisks,
};
use crate::{
    game::BoardSize,
    player::PlayerFactory,
    record::reader::{RecordedGame, RecordedMove},
};

/// How many consecutive moves one grader assesses. Each search reuses the work of the one before,
/// so longer chunks are cheaper, while shorter ones spread better over the threads.
const MOVES_PER_CHUNK: usize = 500;

/// The assessment of each move of one game, and their tally.
pub struct GameReview {
    /// One for each of the game's moves; `None` where the record has no board.
    pub assessments: Vec<Option<PositionAssessment>>,
    /// The tally of the user's own moves, or of all moves if the record marks none as the user's.
    pub tally: GradeTally,
}

/// The reviews of several games, all at one level.
pub struct RecordReview {
    /// One for each game; it is empty for a game that is not replayed.
    pub games: Vec<GameReview>,
    pub level: PlayerLevel,
}

impl RecordReview {
    /// Reviews `games`, the oldest first, on several threads. `players` is as for
    /// [`MoveGrader::new`]. `choose_level` is given the rating of their moves, in which the later
    /// games count more. `progress` is called after each move.
    pub fn of(
        games: &[RecordedGame],
        players: &PlayerFactory,
        choose_level: impl FnOnce(PlayerRating) -> PlayerLevel,
        progress: &(dyn Fn() + Sync),
    ) -> Self {
        let searched: Vec<_> = games
            .par_iter()
            .map(|game| search_game(game, players, progress))
            .collect();
        let ratings = games.iter().zip(&searched).map(|(game, risks)| {
            let moves = judged_moves(game, risks);
            let ratings =
                moves.filter_map(|(recorded, risks)| risks.as_ref()?.rating(recorded.direction));
            ratings.fold(PlayerRating::default(), PlayerRating::plus)
        });
        let rating = ratings.fold(PlayerRating::default(), PlayerRating::updated);
        let is_classic =
            |game: &RecordedGame| !game.moves.is_empty() && game.size() == BoardSize::CLASSIC;
        let level = if games.iter().any(is_classic) {
            choose_level(rating)
        } else {
            PlayerLevel::BOT
        };
        let review = |(game, risks): (_, Vec<_>)| {
            GameReview::new(game, &risks, &MoveGrader::new(players, level))
        };
        Self {
            games: games.par_iter().zip(searched).map(review).collect(),
            level,
        }
    }

    pub fn tallies(&self) -> impl Iterator<Item = &GradeTally> {
        self.games.iter().map(|game| &game.tally)
    }

    /// The accuracy over all the games. `None` if every move was forced.
    pub fn accuracy(&self) -> Option<f64> {
        let ratings = self.tallies().map(|tally| tally.rating);
        ratings.reduce(PlayerRating::plus)?.accuracy()
    }

    /// The kinds of mistake over all the games, the commonest first.
    pub fn reason_counts(&self) -> Vec<ReasonCount> {
        GradeTally::count_reasons(self.tallies())
    }
}

/// The risks on each board of `game`; `None` where the record has no board.
fn search_game(
    game: &RecordedGame,
    players: &PlayerFactory,
    progress: &(dyn Fn() + Sync),
) -> Vec<Option<PositionRisks>> {
    let search_chunk = |moves: &[RecordedMove]| {
        let mut grader = MoveGrader::new(players, PlayerLevel::BOT);
        moves
            .iter()
            .map(|recorded| recorded.board.map(|board| grader.search(board)))
            .inspect(|_| progress())
            .collect::<Vec<_>>()
    };
    game.moves
        .par_chunks(MOVES_PER_CHUNK)
        .flat_map_iter(search_chunk)
        .collect()
}

/// The user's own moves, or all moves if the record marks none as the user's. Each comes with its
/// element of `per_move`.
fn judged_moves<'a, T>(
    game: &'a RecordedGame,
    per_move: &'a [T],
) -> impl Iterator<Item = (&'a RecordedMove, &'a T)> {
    let has_user_moves = game.has_user_moves();
    let moves = game.moves.iter().zip(per_move);
    moves.filter(move |(recorded, _)| recorded.by_hand || !has_user_moves)
}

impl GameReview {
    /// `risks` has an element for each move of `game`.
    fn new(game: &RecordedGame, risks: &[Option<PositionRisks>], grader: &MoveGrader) -> Self {
        let assess = |risks: &Option<PositionRisks>| Some(grader.grade(risks.as_ref()?));
        let assessments: Vec<_> = risks.iter().map(assess).collect();
        let mut tally = GradeTally {
            missed: game.missed,
            ..GradeTally::default()
        };
        for (recorded, assessment) in judged_moves(game, &assessments) {
            match assessment.and_then(|assessment| {
                GradedMove::new(recorded.number, &assessment, recorded.direction)
            }) {
                Some(graded) => tally.add(graded),
                None => tally.missed += 1,
            }
        }
        Self { assessments, tally }
    }
}
