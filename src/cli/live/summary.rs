//! Finished games, as text and as JSON.

use serde::Serialize;

use crate::{
    app::messages::{format::pluralise, grades},
    bot::{EndReason, GameSummary},
    cli::output,
    review::{GradeTally, PlayerLevel},
};

/// A finished game, with the grades of any moves that the user made in it.
#[derive(Clone)]
pub struct FinishedGame {
    pub summary: GameSummary,
    pub tally: GradeTally,
}

/// The field names are those of `play --json`.
#[derive(Serialize)]
struct FinishedGameJson<'a> {
    #[serde(flatten)]
    summary: &'a GameSummary,
    #[serde(flatten)]
    by_hand: Option<UserMovesJson>,
}

/// Present only if the user made moves.
#[derive(Serialize)]
struct UserMovesJson {
    level: Option<PlayerLevel>,
    accuracy: Option<f64>,
    judged: u64,
    missed: u64,
}

impl FinishedGame {
    /// Whether the user made any move, graded or missed.
    pub fn has_user_moves(&self) -> bool {
        self.tally.graded_count() + self.tally.missed > 0
    }

    pub fn to_json(&self) -> impl Serialize {
        let by_hand = UserMovesJson {
            level: self.tally.level,
            accuracy: self.tally.accuracy(),
            judged: self.tally.graded_count(),
            missed: self.tally.missed,
        };
        FinishedGameJson {
            summary: &self.summary,
            by_hand: self.has_user_moves().then_some(by_hand),
        }
    }

    /// The final board, with the summary and the grades of the user's moves below it.
    pub fn format_full(&self) -> String {
        let board = self.summary.board.map(output::format_board);
        let tally = self
            .has_user_moves()
            .then(|| grades::format_tally(&self.tally));
        [board, Some(format_summary(&self.summary)), tally]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The summary and the user's accuracy, on one line.
    pub fn format_line(&self) -> String {
        let summary = format_summary(&self.summary);
        if self.has_user_moves() {
            format!("{summary} {}", grades::format_tally_line(&self.tally))
        } else {
            summary
        }
    }
}

fn format_summary(summary: &GameSummary) -> String {
    let GameSummary {
        end,
        moves,
        score,
        max_tile,
        seconds,
        resyncs,
        is_joined,
        ..
    } = summary;
    let end = match end {
        EndReason::GameOver => "Game over",
        EndReason::MaxMoves => "Reached the move limit",
        EndReason::Until => "Made the tile",
        EndReason::UntilScore => "Reached the score",
        EndReason::Interrupted => "Stopped",
        EndReason::Replaced => "Left for another game",
        EndReason::LostBoard => "Could not go on",
    };
    let points = if *is_joined {
        format!("{score} points gained")
    } else {
        format!("score {score}")
    };
    let moves = pluralise(*moves, "move", "moves");
    let resync_text = match resyncs {
        0 => String::new(),
        1 => " Read the board anew once.".to_owned(),
        times => format!(" Read the board anew {times} times."),
    };
    format!(
        "{end}: {points}, largest tile {}, {moves} in {seconds:.1} s.{resync_text}",
        max_tile.value()
    )
}

/// The totals of a run of two games or more.
pub fn format_totals(finished: &[FinishedGame]) -> String {
    let games: Vec<&GameSummary> = finished.iter().map(|game| &game.summary).collect();
    let points: u64 = games.iter().map(|game| game.score).sum();
    let best = games.iter().map(|game| game.score).max().unwrap_or(0);
    let largest = games
        .iter()
        .map(|game| game.max_tile.value())
        .max()
        .unwrap_or(0);
    let moves = pluralise(games.iter().map(|game| game.moves).sum(), "move", "moves");
    let seconds: f64 = games.iter().map(|game| game.seconds).sum();
    format!(
        "In all {} games: {points} points gained (mean {:.0}, best {best}), largest tile \
         {largest}, {moves} in {seconds:.1} s.",
        games.len(),
        points as f64 / games.len() as f64
    )
}
