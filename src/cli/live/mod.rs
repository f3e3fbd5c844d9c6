//! The user's side of `play`: what it shows, the keys that steer it, and the config that may change under it.

mod goal;
mod hotkey;
mod scene;
mod summary;
mod tempo;
mod terminal;
mod tweaks;

use anyhow::Result;
use goal::Speedometer;
use hotkey::Hotkey;
use scene::{Keys, Scene};
use terminal::View;
pub use tweaks::Tweaks;

use super::{
    notices,
    output::{self, Output},
};
use crate::{
    bot::{Limits, Notice, Observer, Remote, Revision, Summary, Turn},
    report::{Entry, Recorder},
    stop::Stop,
};

/// What a run is, as far as the user's side must know.
pub struct Run {
    pub output: Output,
    pub limits: Limits,
    pub is_coach: bool,
    /// Whether the pointer can stop the bot.
    pub sees_pointer: bool,
    pub remote: Remote,
    pub stop: Stop,
}

pub struct Live<'a> {
    run: Run,
    tweaks: Tweaks<'a>,
    recorder: Option<Recorder>,
    /// Without one, all is told in plain lines.
    view: Option<View>,
    hotkey: Option<Hotkey>,
    speedometer: Speedometer,
    summaries: Vec<Summary>,
}

impl<'a> Live<'a> {
    /// Takes over the terminal, if there is one for a view.
    pub fn open(run: Run, tweaks: Tweaks<'a>, recorder: Option<Recorder>) -> Self {
        let scene = Scene { games: run.limits.games, is_coach: run.is_coach, ..Scene::default() };
        let view = if run.output.is_json { None } else { View::open(scene, run.remote.clone(), run.stop.clone()) };
        let speedometer = Speedometer::default();
        let mut live = Self { run, tweaks, recorder, view, hotkey: None, speedometer, summaries: Vec::new() };
        live.take_up_settings();
        if live.view.is_none() {
            output::note(live.tweaks.in_use());
            if let Some(line) = live.keys().anywhere(live.run.is_coach, false) {
                output::note(line);
            }
        }
        live
    }

    /// Gives the terminal back, and prints what the view held back, and the totals.
    pub fn close(mut self) -> Result<()> {
        if let Some(view) = self.view.take() {
            drop(view);
            self.summaries.iter().try_for_each(|summary| output::print(summary::text(summary)))?;
        }
        if self.summaries.len() > 1 {
            output::note(summary::totals(&self.summaries));
        }
        Ok(())
    }

    fn keys(&self) -> Keys {
        Keys { hotkey: self.hotkey.as_ref().map(Hotkey::key), sees_pointer: self.run.sees_pointer }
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

    fn show(&self, change: impl FnOnce(&mut Scene)) {
        if let Some(view) = &self.view {
            view.change(change);
        }
    }

    fn tell(&self, line: String) {
        match &self.view {
            Some(view) => view.change(|scene| scene.add_news(line)),
            None => output::note(line),
        }
    }

    fn print_turn(&self, turn: &Turn) -> Result<()> {
        let pace = turn.moves as f64 / turn.elapsed.as_secs_f64().max(0.001);
        let board = turn.board.map_or("?".to_owned(), |board| board.to_string());
        let mut line =
            format!("move {}: {:<5}  score {}  {pace:.1} moves/s  [{board}]", turn.moves + 1, turn.best, turn.score);
        if self.run.is_coach {
            line = format!("{line}  {}", output::values_text(&turn.analysis));
        }
        match self.run.output.is_json {
            false => return output::print(line),
            true if self.run.is_coach => output::note(line),
            true => log::debug!("{line}"),
        }
        Ok(())
    }
}

impl Observer for Live<'_> {
    fn turn(&mut self, turn: &Turn) -> Result<()> {
        if self.view.is_none() {
            return self.print_turn(turn);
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

    fn key(&mut self, entry: Entry) -> Result<()> {
        self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.append(&[entry]))
    }

    fn notice(&mut self, notice: Notice) {
        let text = notices::text(&notice);
        let Some(view) = &self.view else { return output::note(text) };
        match notice {
            Notice::Searching(..) => view.change(|scene| scene.searching = Some(text)),
            Notice::Paused(pause) => view.change(|scene| scene.pause = Some(pause)),
            Notice::Resumed => {
                self.speedometer.restart();
                view.change(|scene| scene.pause = None);
            }
            _ => view.change(|scene| scene.add_news(text)),
        }
    }

    fn game_ended(&mut self, summary: &Summary) -> Result<()> {
        self.summaries.push(summary.clone());
        match &self.view {
            Some(view) => view.change(|scene| scene.add_news(summary::line(summary))),
            None => self.run.output.result(summary, || summary::text(summary))?,
        }
        // A game with no key still leaves a record, of its header alone.
        self.recorder.as_mut().filter(|_| summary.board.is_some()).map_or(Ok(()), |recorder| recorder.append(&[]))
    }

    fn revision(&mut self) -> Option<Revision> {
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
            self.tweaks.revision()
        })
    }
}
