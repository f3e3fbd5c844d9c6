//! Judges positions and the user's moves on a thread of its own, so that thinking never costs the bot a frame.

use std::{
    mem,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use anyhow::{Context, Result};

use crate::{
    bot::Turn,
    game::{Board, Direction, SpawnOdds},
    review::{GradeTally, GradedMove, MoveGrader, PositionAssessment},
};

/// What the commentary has to say.
pub enum Remark {
    Advice(Turn, Box<PositionAssessment>),
    Verdict(GradedMove),
}

enum Task {
    Advise(Turn),
    Judge { number: u64, board: Board, played: Direction },
    AssumeOdds(SpawnOdds),
    EndGame(Sender<GradeTally>),
}

/// Its thread ends when it is dropped.
pub struct Commentary {
    tasks: Sender<Task>,
}

impl Commentary {
    /// `say` is called on the new thread.
    pub fn start(judge: MoveGrader, say: impl FnMut(Remark) + Send + 'static) -> Result<Self> {
        let (tasks, queue) = mpsc::channel();
        thread::Builder::new().spawn(move || work(judge, &queue, say)).context("cannot start the coach's thread")?;
        Ok(Self { tasks })
    }

    /// Advice that play has overtaken is not given.
    pub fn advise(&self, turn: Turn) {
        self.order(Task::Advise(turn));
    }

    /// Every move gets its verdict, however far behind that is.
    pub fn judge(&self, number: u64, board: Board, played: Direction) {
        self.order(Task::Judge { number, board, played });
    }

    pub fn assume_odds(&self, odds: SpawnOdds) {
        self.order(Task::AssumeOdds(odds));
    }

    /// Waits for all verdicts, and gives those since the last call.
    pub fn end_game(&self) -> GradeTally {
        let (reply, answer) = mpsc::channel();
        self.order(Task::EndGame(reply));
        answer.recv().expect("the thread answers every task")
    }

    fn order(&self, task: Task) {
        self.tasks.send(task).expect("the thread lasts as long as the commentary");
    }
}

fn work(mut judge: MoveGrader, queue: &Receiver<Task>, mut say: impl FnMut(Remark)) {
    let mut tally = GradeTally::default();
    // A move is graded by the very advice that was given for it.
    let mut advice: Option<PositionAssessment> = None;
    let mut waiting = None;
    while let Some(task) = waiting.take().or_else(|| queue.recv().ok()) {
        waiting = queue.try_recv().ok();
        match task {
            Task::Advise(turn) => {
                let is_overtaken = matches!(waiting, Some(Task::Advise(_) | Task::Judge { .. }));
                advice = turn.board.filter(|_| !is_overtaken).map(|board| judge.assess(board));
                advice.into_iter().for_each(|assessment| say(Remark::Advice(turn, Box::new(assessment))));
            }
            Task::Judge { number, board, played } => {
                let assessment = advice.filter(|advice| advice.board == board).unwrap_or_else(|| judge.assess(board));
                if let Some(verdict) = GradedMove::new(number, &assessment, played) {
                    tally.add(verdict);
                    say(Remark::Verdict(verdict));
                }
            }
            Task::AssumeOdds(odds) => judge.assume_odds(&odds),
            Task::EndGame(reply) => _ = reply.send(mem::take(&mut tally)),
        }
    }
}
