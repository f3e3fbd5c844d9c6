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
pub enum GraderEvent {
    Advice(Turn, Box<PositionAssessment>),
    MoveGraded(GradedMove),
}

enum GraderRequest {
    Advise(Turn),
    GradeMove {
        number: u64,
        board: Board,
        played: Direction,
    },
    AssumeOdds(SpawnOdds),
    EndGame(Sender<GradeTally>),
}

/// Its thread ends when it is dropped.
pub struct GraderThread {
    requests: Sender<GraderRequest>,
}

impl GraderThread {
    /// `say` is called on the new thread.
    pub fn spawn(judge: MoveGrader, say: impl FnMut(GraderEvent) + Send + 'static) -> Result<Self> {
        let (tasks, queue) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || run_worker(judge, &queue, say))
            .context("cannot start the coach's thread")?;
        Ok(Self { requests: tasks })
    }

    /// Advice that play has overtaken is not given.
    pub fn request_advice(&self, turn: Turn) {
        self.send(GraderRequest::Advise(turn));
    }

    /// Every move gets its verdict, however far behind that is.
    pub fn request_grade(&self, number: u64, board: Board, played: Direction) {
        self.send(GraderRequest::GradeMove {
            number,
            board,
            played,
        });
    }

    pub fn assume_odds(&self, odds: SpawnOdds) {
        self.send(GraderRequest::AssumeOdds(odds));
    }

    /// Waits for all verdicts, and gives those since the last call.
    pub fn end_game(&self) -> GradeTally {
        let (reply, answer) = mpsc::channel();
        self.send(GraderRequest::EndGame(reply));
        answer.recv().expect("the thread answers every task")
    }

    fn send(&self, task: GraderRequest) {
        self.requests
            .send(task)
            .expect("the thread lasts as long as the commentary");
    }
}

fn run_worker(
    mut judge: MoveGrader,
    queue: &Receiver<GraderRequest>,
    mut say: impl FnMut(GraderEvent),
) {
    let mut tally = GradeTally::default();
    // A move is graded by the very advice that was given for it.
    let mut advice: Option<PositionAssessment> = None;
    let mut waiting = None;
    while let Some(task) = waiting.take().or_else(|| queue.recv().ok()) {
        waiting = queue.try_recv().ok();
        match task {
            GraderRequest::Advise(turn) => {
                let is_overtaken = matches!(
                    waiting,
                    Some(GraderRequest::Advise(_) | GraderRequest::GradeMove { .. })
                );
                advice = turn
                    .board
                    .filter(|_| !is_overtaken)
                    .map(|board| judge.assess(board));
                advice
                    .into_iter()
                    .for_each(|assessment| say(GraderEvent::Advice(turn, Box::new(assessment))));
            }
            GraderRequest::GradeMove {
                number,
                board,
                played,
            } => {
                let assessment = advice
                    .filter(|advice| advice.board == board)
                    .unwrap_or_else(|| judge.assess(board));
                if let Some(verdict) = GradedMove::new(number, &assessment, played) {
                    tally.add(verdict);
                    say(GraderEvent::MoveGraded(verdict));
                }
            }
            GraderRequest::AssumeOdds(odds) => judge.assume_odds(&odds),
            GraderRequest::EndGame(reply) => _ = reply.send(mem::take(&mut tally)),
        }
    }
}
