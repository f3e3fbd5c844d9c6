//! Finished games in words.

use crate::{
    bot::{End, Summary},
    cli::output,
};

/// The final board, and the line below.
pub fn text(summary: &Summary) -> String {
    let board = summary.board.map_or(String::new(), |board| output::board_text(board) + "\n");
    board + &line(summary)
}

pub fn line(summary: &Summary) -> String {
    let Summary { end, moves, score, max_tile, seconds, resyncs, is_joined, .. } = summary;
    let end = match end {
        End::GameOver => "Game over",
        End::MaxMoves => "Reached the move limit",
        End::Until => "Made the tile",
        End::UntilScore => "Reached the score",
        End::Interrupted => "Stopped",
        End::Replaced => "Left for another game",
        End::LostBoard => "Could not go on",
    };
    let points = if *is_joined { format!("{score} points gained") } else { format!("score {score}") };
    format!("{end}: {points}, largest tile {}, {moves} moves in {seconds:.1} s, {resyncs} resyncs.", max_tile.value())
}

/// Of two games or more.
pub fn totals(games: &[Summary]) -> String {
    let points: u64 = games.iter().map(|game| game.score).sum();
    let best = games.iter().map(|game| game.score).max().unwrap_or(0);
    let largest = games.iter().map(|game| game.max_tile.value()).max().unwrap_or(0);
    let moves: u64 = games.iter().map(|game| game.moves).sum();
    let seconds: f64 = games.iter().map(|game| game.seconds).sum();
    format!(
        "In all {} games: {points} points gained (mean {:.0}, best {best}), largest tile {largest}, {moves} moves in \
         {seconds:.1} s.",
        games.len(),
        points as f64 / games.len() as f64
    )
}
