//! The files that `bench` writes: the record, and the boards on which the stages began.

use std::path::PathBuf;

use anyhow::Result;
use strum::VariantArray;

use crate::{
    lab::arena::{GameStage, SimulatedGameResult, SimulatedMove},
    record::{RecordEntry, RecordWriter},
};

/// Appends one game to the record. The first call returns the new name of any earlier file.
pub fn record_game(
    recorder: &mut RecordWriter,
    game: u32,
    moves: Vec<SimulatedMove>,
) -> Result<Option<PathBuf>> {
    let entries: Vec<RecordEntry> = moves
        .into_iter()
        .map(|played| record_entry(game, played))
        .collect();
    recorder.append(&entries)
}

/// A move that was made without seeing the board has no board in the record, as in `play`.
fn record_entry(game: u32, played: SimulatedMove) -> RecordEntry {
    RecordEntry {
        game,
        direction: played.direction,
        board: played.analysis.map(|_| played.board),
        score: played.score,
        analysis: played.analysis,
        chooser: played.analysis.and_then(|analysis| analysis.chooser()),
        ms: None,
        resync: false,
        by_hand: false,
        missed: 0,
        result: played.result,
    }
}

/// The boards on which the games entered each stage after the first: one a line, stage by stage.
pub fn format_start_boards(games: &[SimulatedGameResult]) -> String {
    let entry_boards = |&stage| {
        games
            .iter()
            .filter_map(move |game| game.stage_history.entry_board(stage))
    };
    GameStage::VARIANTS[1..]
        .iter()
        .flat_map(entry_boards)
        .map(|board| format!("{board}\n"))
        .collect()
}
