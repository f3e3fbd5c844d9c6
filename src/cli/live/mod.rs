//! The user's side of `play`: what it shows, the keys that steer it, and the config that may change under it.

mod arrow;
mod commentary;
mod goal;
mod hotkey;
mod scene;
mod solving;
mod summary;
mod tempo;
mod terminal;
mod tweaks;
mod voice;

use anyhow::Result;
use commentary::Commentary;
use goal::Speedometer;
use hotkey::Hotkey;
use scene::{Keys, Scene};
use solving::Solving;
use summary::Outcome;
use terminal::View;
pub use tweaks::Tweaks;
use voice::Voice;

use super::{
    grades, notices,
    output::{self, Output},
};
use crate::{
    bot::{ConfigUpdate, GameSummary, PauseControl, SessionLimits, SessionNotice, SessionObserver, Turn},
    game::BoardSize,
    learned_buttons,
    report::{RecordEntry, RecordWriter},
    review::MoveGrader,
    stop::CancelToken,
};

/// What a run is, as far as the user's side must know.
pub struct Run {
    pub output: Output,
    pub limits: SessionLimits,
    pub is_coach: bool,
    /// The coach gives no advice, and speaks only of mistakes.
    pub is_quiet: bool,
    /// Whether the pointer can stop the bot.
    pub stops_at_corner: bool,
    pub remote: PauseControl,
    pub stop: CancelToken,
}

/// The observer of a run of `play`.
pub struct Live<'a> {
    run: Run,
    tweaks: Tweaks<'a>,
    recorder: Option<RecordWriter>,
    /// Without one, all is told in plain lines.
    view: Option<View>,
    hotkey: Option<Hotkey>,
    speedometer: Speedometer,
    commentary: Commentary,
    solving: Option<Solving>,
    /// In this game's record, the missed ones included.
    moves_recorded: u64,
    /// In this game.
    moves_missed: u64,
    outcomes: Vec<Outcome>,
}

impl<'a> Live<'a> {
    /// Takes over the terminal, if there is one for a view.
    pub fn open(run: Run, tweaks: Tweaks<'a>, judge: MoveGrader, recorder: Option<RecordWriter>) -> Result<Self> {
        let scene =
            Scene { games: run.limits.games, is_coach: run.is_coach, is_quiet: run.is_quiet, ..Scene::default() };
        let view = if run.output.is_json { None } else { View::open(scene, run.remote.clone(), run.stop.clone()) };
        let voice = Voice {
            scene: view.as_ref().map(|view| view.scene.clone()),
            output: run.output,
            is_quiet: run.is_quiet,
            stop: run.stop.clone(),
        };
        let mut live = Self {
            run,
            tweaks,
            recorder,
            view,
            hotkey: None,
            speedometer: Speedometer::default(),
            commentary: Commentary::start(judge, move |remark| voice.say(remark))?,
            solving: None,
            moves_recorded: 0,
            moves_missed: 0,
            outcomes: Vec::new(),
        };
        live.take_up_settings();
        if live.view.is_none() {
            output::note(live.tweaks.in_use());
            if let Some(line) = live.keys().anywhere(live.run.is_coach, false) {
                output::note(line);
            }
        }
        Ok(live)
    }

    /// Gives the terminal back, and prints what the view held back, and the totals.
    pub fn close(mut self) -> Result<()> {
        if let Some(view) = self.view.take() {
            drop(view);
            self.outcomes.iter().try_for_each(|outcome| output::print(outcome.text()))?;
        }
        if self.outcomes.len() > 1 {
            output::note(summary::totals(&self.outcomes));
        }
        let has_verdicts = self.outcomes.iter().any(|outcome| outcome.tally.graded_count() > 0);
        if let Some(recorder) = self.recorder.as_ref().filter(|_| has_verdicts) {
            output::note(format!("For the review, run: bot2048 report --open {}", output::typed_path(recorder.path())));
        }
        Ok(())
    }

    fn keys(&self) -> Keys {
        Keys { hotkey: self.hotkey.as_ref().map(Hotkey::key), stops_at_corner: self.run.stops_at_corner }
    }

    /// Listens for the config's hotkey, and shows what is in force.
    fn take_up_settings(&mut self) {
        let wanted = self.tweaks.settings().hotkey;
        if wanted != self.keys().hotkey {
            self.hotkey = wanted.and_then(|key| Hotkey::listen(key, self.run.remote.clone(), self.run.stop.clone()));
        }
        self.show(|scene| {
            scene.keys = self.keys();
            scene.config = self.tweaks.in_use();
            scene.tempo = self.tweaks.tempo.to_string();
        });
    }

    /// Says what a board of this size is played by, and has it solved if that is due.
    fn take_up_size(&mut self, size: BoardSize) -> Result<()> {
        if size != self.tweaks.size {
            self.tweaks.size = size;
            self.take_up_settings();
            if self.view.is_none() {
                output::note(format!("The board is {size}. {}", self.tweaks.in_use()));
            }
        }
        if let Some(solver) = self.tweaks.unsolved().filter(|_| self.solving.is_none()) {
            self.solving = Some(Solving::start(solver.clone(), self.view.as_ref().map(|view| view.scene.clone()))?);
        }
        Ok(())
    }

    fn show(&self, change: impl FnOnce(&mut Scene)) {
        if let Some(view) = &self.view {
            view.scene.change(change);
        }
    }

    fn record(&mut self, entries: &[RecordEntry]) -> Result<()> {
        if let Some(recorder) = &mut self.recorder
            && let Some(kept) = recorder.append(entries)?
        {
            self.tell(output::kept_text(&kept));
        }
        Ok(())
    }

    fn tell(&self, line: String) {
        match &self.view {
            Some(view) => view.scene.change(|scene| scene.add_news(line)),
            None => output::note(line),
        }
    }
}

impl SessionObserver for Live<'_> {
    fn on_turn(&mut self, turn: &Turn) -> Result<()> {
        turn.board.map_or(Ok(()), |board| self.take_up_size(board.size()))?;
        if (self.run.is_coach || self.view.is_some()) && !self.run.is_quiet {
            self.commentary.advise(*turn);
        }
        match (&self.view, self.run.is_coach, self.run.output.is_json) {
            (None, false, false) => output::print(voice::turn_line(turn))?,
            (None, false, true) => log::debug!("{}", voice::turn_line(turn)),
            _ => {}
        }
        self.speedometer.note(turn);
        let speed = self.speedometer.moves_a_second();
        self.show(|scene| {
            scene.turn = Some(*turn);
            scene.speed = speed;
            scene.goal = goal::text(self.run.limits, turn, speed);
            scene.searching = None;
        });
        Ok(())
    }

    fn on_move(&mut self, entry: RecordEntry) -> Result<()> {
        self.moves_recorded += entry.missed + 1;
        if let Some(board) = entry.board.filter(|_| entry.by_hand) {
            self.commentary.judge(self.moves_recorded, board, entry.direction);
        }
        self.record(&[entry])
    }

    fn on_notice(&mut self, notice: SessionNotice) {
        match &notice {
            SessionNotice::ButtonLearned(button) => {
                if let Err(error) = learned_buttons::save(button) {
                    return self.tell(format!("That button is known for this run only: {error:#}"));
                }
            }
            SessionNotice::MissedMoves(count) => self.moves_missed += count,
            SessionNotice::SpawnsLearned(odds) => self.commentary.assume_odds(odds.clone()),
            _ => {}
        }
        let text = notices::text(&notice);
        let Some(view) = &self.view else { return output::note(text) };
        match notice {
            SessionNotice::Searching(..) => view.scene.change(|scene| scene.searching = Some(text)),
            SessionNotice::Paused(pause) => view.scene.change(|scene| scene.pause = Some(pause)),
            SessionNotice::Resumed => {
                self.speedometer.restart();
                view.scene.change(|scene| scene.pause = None);
            }
            _ => view.scene.change(|scene| scene.add_news(text)),
        }
    }

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        let mut tally = self.commentary.end_game();
        tally.missed = std::mem::take(&mut self.moves_missed);
        self.moves_recorded = 0;
        let outcome = Outcome { summary: summary.clone(), tally };
        self.outcomes.push(outcome.clone());
        match &self.view {
            Some(view) => view.scene.change(|scene| scene.add_news(outcome.line())),
            None => self.run.output.result(&outcome.json(), || outcome.text())?,
        }
        if self.run.output.is_json && outcome.has_users_moves() {
            output::note(grades::tally_text(&outcome.tally));
        }
        // A game with no key still leaves a record, of its header alone.
        if summary.board.is_some() { self.record(&[]) } else { Ok(()) }
    }

    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        let mut is_revised = false;
        for change in self.view.iter().flat_map(View::tempo_changes) {
            self.tweaks.tempo = self.tweaks.tempo.changed(change);
            is_revised = true;
        }
        if let Some(reload) = self.tweaks.reload() {
            is_revised |= reload.is_in_force;
            self.tell(reload.line);
        }
        is_revised.then(|| {
            self.take_up_settings();
            let revision = self.tweaks.revision();
            self.commentary.assume_odds(revision.odds.clone());
            revision
        })
    }
}
