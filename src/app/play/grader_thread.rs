//! Assesses positions and grades the user's moves on a thread of its own, so that the loop never
//! misses a frame for it.

use std::{
    mem,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use anyhow::{Context, Result};

use crate::{
    bot::Turn,
    game::{Board, Direction, SpawnOdds},
    review::{GradeTally, GradedMove, MoveGrader, PlayerLevel, PositionAssessment},
};

/// A result from the grader's thread.
pub enum GraderEvent {
    Advice(Turn, Box<PositionAssessment>),
    MoveGraded(GradedMove),
}

/// A message to the grader's thread; see the methods of [`GraderThread`].
enum GraderRequest {
    Advise(Turn),
    GradeMove {
        number: u64,
        board: Board,
        played: Direction,
    },
    AssumeOdds(SpawnOdds),
    AssumeLevel(PlayerLevel),
    EndGame(Sender<GradeTally>),
}

/// A handle to the grader's thread, which ends when this is dropped.
pub struct GraderThread {
    requests: Sender<GraderRequest>,
}

impl GraderThread {
    /// `on_event` is called on the new thread.
    pub fn spawn(
        grader: MoveGrader,
        on_event: impl FnMut(GraderEvent) + Send + 'static,
    ) -> Result<Self> {
        let (requests, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || run_worker(grader, &receiver, on_event))
            .context("cannot start the coach's thread")?;
        Ok(Self { requests })
    }

    /// Asks for a [`GraderEvent::Advice`]. It is skipped if a later turn or move is next in the
    /// queue.
    pub fn request_advice(&self, turn: Turn) {
        self.send(GraderRequest::Advise(turn));
    }

    /// Asks for a [`GraderEvent::MoveGraded`]. It is never skipped, however far behind the thread
    /// is. `number` counts from 1 in each game.
    pub fn request_grade(&self, number: u64, board: Board, played: Direction) {
        self.send(GraderRequest::GradeMove {
            number,
            board,
            played,
        });
    }

    pub fn set_spawn_odds(&self, odds: SpawnOdds) {
        self.send(GraderRequest::AssumeOdds(odds));
    }

    pub fn set_level(&self, level: PlayerLevel) {
        self.send(GraderRequest::AssumeLevel(level));
    }

    /// Waits until all moves are graded, and returns the tally of those since the last call.
    pub fn end_game(&self) -> GradeTally {
        let (reply, tally) = mpsc::channel();
        self.send(GraderRequest::EndGame(reply));
        tally.recv().expect("the thread answers every request")
    }

    fn send(&self, request: GraderRequest) {
        self.requests
            .send(request)
            .expect("the thread lasts as long as its handle");
    }
}

fn run_worker(
    mut grader: MoveGrader,
    receiver: &Receiver<GraderRequest>,
    mut on_event: impl FnMut(GraderEvent),
) {
    let mut tally = GradeTally::default();
    // Kept so that a move is graded by the same figures that the user was shown.
    let mut advice: Option<PositionAssessment> = None;
    let mut next_request = None;
    while let Some(request) = next_request.take().or_else(|| receiver.recv().ok()) {
        next_request = receiver.try_recv().ok();
        match request {
            GraderRequest::Advise(turn) => {
                let is_overtaken = matches!(
                    next_request,
                    Some(GraderRequest::Advise(_) | GraderRequest::GradeMove { .. })
                );
                advice = match turn.board {
                    Some(board) if !is_overtaken => Some(grader.assess(board)),
                    _ => None,
                };
                if let Some(assessment) = advice {
                    on_event(GraderEvent::Advice(turn, Box::new(assessment)));
                }
            }
            GraderRequest::GradeMove {
                number,
                board,
                played,
            } => {
                let assessment = advice
                    .filter(|advice| advice.board == board)
                    .unwrap_or_else(|| grader.assess(board));
                if let Some(graded) = GradedMove::new(number, &assessment, played) {
                    tally.add(graded);
                    on_event(GraderEvent::MoveGraded(graded));
                }
            }
            GraderRequest::AssumeOdds(odds) => grader.set_spawn_odds(&odds),
            GraderRequest::AssumeLevel(level) => grader.set_level(level),
            GraderRequest::EndGame(reply) => _ = reply.send(mem::take(&mut tally)),
        }
    }
}
