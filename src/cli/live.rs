//! What `play` shows as it goes: a board redrawn in place on a terminal, plain lines in a pipe.

use anyhow::Result;
use console::Term;

use super::{
    notices,
    output::{self, Output},
};
use crate::{
    bot::{End, Notice, Observer, Summary, Turn},
    report::{Entry, Recorder},
};

pub struct Live {
    output: Output,
    recorder: Option<Recorder>,
    is_coach: bool,
    how_to_stop: &'static str,
    /// Where the board is drawn, if there is a terminal for it.
    terminal: Option<Term>,
    /// The lines on the terminal that the next picture replaces.
    picture: Vec<String>,
}

impl Live {
    pub fn new(output: Output, recorder: Option<Recorder>, is_coach: bool, sees_pointer: bool) -> Self {
        let terminal = if output.is_json { Term::buffered_stderr() } else { Term::buffered_stdout() };
        // A log would be overdrawn.
        let terminal = Some(terminal).filter(|terminal| terminal.is_term() && !log::log_enabled!(log::Level::Debug));
        let how_to_stop = match sees_pointer {
            true => "To stop: Ctrl-C, or throw the pointer into a screen corner.",
            false => "To stop: Ctrl-C.",
        };
        Self { output, recorder, is_coach, how_to_stop, terminal, picture: Vec::new() }
    }

    /// Replaces the picture, and gives the old one. A terminal that has gone is no reason to stop a game.
    fn draw(&mut self, picture: Vec<String>) -> Vec<String> {
        if let Some(terminal) = &self.terminal {
            // Lines that wrapped could not be counted back.
            let width = usize::from(terminal.size().1).saturating_sub(1);
            let _ = terminal.clear_line().and_then(|()| terminal.clear_last_lines(self.picture.len()));
            let _ = picture.iter().try_for_each(|line| terminal.write_line(&console::truncate_str(line, width, "")));
            let _ = terminal.flush();
        }
        std::mem::replace(&mut self.picture, picture)
    }
}

impl Observer for Live {
    fn turn(&mut self, turn: &Turn) -> Result<()> {
        let pace = turn.moves as f64 / turn.elapsed.as_secs_f64().max(0.001);
        let status = format!("move {}: {:<5}  score {}  {pace:.1} moves/s", turn.moves + 1, turn.best, turn.score);
        let values = output::values_text(&turn.analysis);
        if self.terminal.is_some() {
            let board = turn.board.map_or("Learning which picture is which tile.".to_owned(), |board| {
                output::board_text(board, self.output.is_json)
            });
            let help = if self.is_coach { &values } else { self.how_to_stop };
            self.draw(board.lines().chain([status.as_str(), help]).map(str::to_owned).collect());
            return Ok(());
        }
        let board = turn.board.map_or("?".to_owned(), |board| board.to_string());
        let line =
            if self.is_coach { format!("{status}  [{board}]  {values}") } else { format!("{status}  [{board}]") };
        match self.output.is_json {
            false => return output::print(line),
            true if self.is_coach => output::note(line),
            true => log::debug!("{line}"),
        }
        Ok(())
    }

    fn key(&mut self, entry: Entry) -> Result<()> {
        self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.append(&[entry]))
    }

    fn notice(&mut self, notice: Notice) {
        let picture = self.draw(Vec::new());
        output::note(notices::text(&notice));
        self.draw(picture);
    }

    fn game_ended(&mut self, summary: &Summary) -> Result<()> {
        self.draw(Vec::new());
        self.output.result(summary, || summary_text(summary))?;
        // A game with no key still leaves a record, of its header alone.
        self.recorder.as_mut().filter(|_| summary.board.is_some()).map_or(Ok(()), |recorder| recorder.append(&[]))
    }
}

fn summary_text(summary: &Summary) -> String {
    let Summary { end, moves, score, max_tile, board, seconds, resyncs } = summary;
    let end = match end {
        End::GameOver => "Game over",
        End::MaxMoves => "Reached the move limit",
        End::Until => "Made the tile",
        End::Interrupted => "Stopped",
        End::Replaced => "Left for another game",
        End::LostBoard => "Could not go on",
    };
    let board = board.map_or(String::new(), |board| output::board_text(board, false) + "\n");
    format!(
        "{board}{end}: score {score}, largest tile {}, {moves} moves in {seconds:.1} s, {resyncs} resyncs.",
        max_tile.value()
    )
}
