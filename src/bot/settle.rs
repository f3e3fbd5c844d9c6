//! Frames and their times in; pending, moved, unchanged or puzzling out. No I/O.

use std::time::Duration;

use super::timing::{self, Capture, Held, Timing};
use crate::{
    game::{Board, BoardSize, Cell, Direction, PerCell, SpawnOdds},
    track::{BeliefReadings, BeliefTransitions, BoardTracker, BoardTransition, MatchBasis},
};

/// What a watch waits for.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// For each move that may come, the directions that it may have. The first that fits is taken.
    pub plan: Vec<Vec<Direction>>,
    /// From then on, a frame with the board as it was ends the watch.
    pub unchanged_from: Duration,
    /// How long such a frame must have stood.
    pub unchanged_for: Duration,
    /// How long the move's result must stand, beyond coming to rest.
    pub moved_for: Duration,
    /// When the last key went out, if it is the bot's. Its result is not believed before it could show.
    pub sent_at: Option<Duration>,
}

impl Expectation {
    /// Whether the moves that it waits for are the user's.
    pub fn is_by_hand(&self) -> bool {
        self.sent_at.is_none() && !self.plan.is_empty()
    }
}

/// What the frames so far amount to.
pub enum Verdict {
    Pending,
    Moved(Landing),
    Unchanged,
    /// The picture fits no expectation, and has stood for long enough to look into.
    Puzzling(Puzzle),
    /// The picture has kept changing for far longer than any move takes.
    Restless,
}

/// An expected move that has come to rest.
pub struct Landing {
    pub steps: BeliefTransitions,
    pub views: BeliefReadings,
    /// For each cell, whether it was still enough to learn its look from.
    pub is_settled: PerCell<bool>,
    /// When its result first showed.
    pub shown_at: Duration,
    /// When its cells last changed; `None` if they were hidden before that could be told.
    pub rested_at: Option<Duration>,
}

/// How long the picture has made no sense.
#[derive(Clone, Copy, Debug)]
pub struct Puzzle {
    /// How long the picture has read the same.
    pub standing: Duration,
    /// How long since a picture last made sense.
    pub lasting: Duration,
}

/// What one frame reads as.
#[derive(PartialEq)]
enum Gist {
    Moved(Board),
    Unchanged,
    /// Not what was expected; the board if all of it is legible.
    Other(Option<Board>),
}

/// One watch of the board, from a key or a pause until the picture settles.
pub struct Settle {
    expectation: Expectation,
    motion: Motion,
    gist: Held<Gist>,
    /// The expected move, if a legible frame showed that it ends the game.
    last_move: Option<Landing>,
    /// When a frame last fitted the expectation.
    understood_at: Duration,
    /// When the picture last stood for long enough to be judged.
    judged_at: Duration,
    /// The earliest time for the next [`Verdict::Puzzling`].
    next_puzzle_at: Duration,
}

impl Settle {
    pub fn new(expectation: Expectation, size: BoardSize, now: Duration) -> Self {
        Self {
            expectation,
            motion: Motion { fingerprints: size.map_cells(|_| 0), changed_at: size.map_cells(|_| now) },
            gist: Held::default(),
            last_move: None,
            understood_at: now,
            judged_at: now,
            next_puzzle_at: now + timing::PUZZLING,
        }
    }

    /// Takes the next frame, as `tracker` sees it.
    pub fn judge(
        &mut self,
        views: &BeliefReadings,
        capture: Capture,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
        timing: &Timing,
    ) -> Verdict {
        self.motion.note(views, capture);
        let plan: Vec<&[Direction]> = self.expectation.plan.iter().map(Vec::as_slice).collect();
        let steps = tracker.match_plan(views, &plan, odds);
        let gist = match &steps {
            Some(steps) => Gist::Moved(steps.likeliest().board),
            None if tracker.is_consistent_with(views, tracker.board()) => Gist::Unchanged,
            None => Gist::Other(views.likeliest().board()),
        };
        let is_unchanged = gist == Gist::Unchanged;
        let standing = self.gist.standing(gist, capture);
        if steps.is_some() || is_unchanged {
            self.understood_at = capture.ended;
        }
        if standing >= timing::PUZZLING {
            self.judged_at = capture.ended;
        }
        let verdict = match steps {
            Some(_) if self.expectation.sent_at.is_some_and(|at| capture.began < at + timing.blind_time()) => {
                Verdict::Pending
            }
            Some(steps) => {
                let landing = self.landing(steps, views, tracker.board(), capture, standing);
                let least_standing = self.expectation.moved_for.max(doubt(landing.steps.likeliest(), odds, timing));
                let has_pulsed = standing >= timing.longest_pulse();
                self.judge_move(landing, tracker, capture, has_pulsed, standing >= least_standing)
            }
            None if is_unchanged => self.judge_unchanged(capture, standing),
            None => self.judge_other(capture, standing, timing),
        };
        let is_restless = capture.began > self.judged_at + timing::LONG_HANG;
        if is_restless && matches!(verdict, Verdict::Pending) { Verdict::Restless } else { verdict }
    }

    /// A puzzle has been looked into, until `now`. The longer it has lasted, the longer until the next look.
    pub fn note_investigated(&mut self, now: Duration) {
        let lasting = now - self.understood_at;
        self.next_puzzle_at = now + (lasting / 40).clamp(timing::PUZZLING, timing::UNEXPLAINED);
    }

    fn landing(
        &self,
        steps: BeliefTransitions,
        views: &BeliefReadings,
        before: Board,
        capture: Capture,
        standing: Duration,
    ) -> Landing {
        let rested_at = self.motion.last_change(cells_touched(before, steps.likeliest()));
        let is_settled =
            |cell| capture.began >= self.motion.changed_at[cell] + timing::stillness(MatchBasis::Recognised);
        Landing {
            steps,
            views: views.clone(),
            is_settled: before.size().map_cells(is_settled),
            shown_at: capture.began - standing,
            rested_at: Some(rested_at),
        }
    }

    fn judge_move(
        &mut self,
        landing: Landing,
        tracker: &BoardTracker,
        capture: Capture,
        has_pulsed: bool,
        has_stood: bool,
    ) -> Verdict {
        let step = landing.steps.likeliest();
        // In mid-animation, a burst may look like the end of another with other new tiles.
        let least = if step.moves.len() > 1 { MatchBasis::Read } else { MatchBasis::Recognised };
        let proof = if tracker.certain_board().is_some() { step.basis.max(least) } else { MatchBasis::Inferred };
        let is_still = landing.rested_at.is_some_and(|rested_at| capture.began >= rested_at + timing::stillness(proof));
        if (is_still || has_pulsed) && has_stood {
            return Verdict::Moved(landing);
        }
        if step.basis < MatchBasis::Inferred {
            let unsettled = Landing { is_settled: step.board.size().map_cells(|_| false), rested_at: None, ..landing };
            self.last_move = Some(unsettled).filter(|landing| landing.steps.likeliest().board.is_game_over());
        }
        Verdict::Pending
    }

    fn judge_unchanged(&self, capture: Capture, standing: Duration) -> Verdict {
        let is_due = capture.began >= self.expectation.unchanged_from;
        if is_due && standing >= self.expectation.unchanged_for { Verdict::Unchanged } else { Verdict::Pending }
    }

    fn judge_other(&mut self, capture: Capture, standing: Duration, timing: &Timing) -> Verdict {
        // Where frames come late, they also come seldom, and one from mid-animation stands for long.
        if standing < timing::PUZZLING + timing.lateness() || capture.began < self.next_puzzle_at {
            return Verdict::Pending;
        }
        // A game's last new tile may show for only a moment before its overlay hides it.
        if let Some(landing) = self.last_move.take() {
            return Verdict::Moved(landing);
        }
        let is_still =
            capture.began >= self.motion.last_change(self.motion.changed_at.size().cells()) + timing::PUZZLING;
        if !is_still && standing < timing::UNEXPLAINED {
            return Verdict::Pending;
        }
        Verdict::Puzzling(Puzzle { standing, lasting: capture.began.saturating_sub(self.understood_at) })
    }
}

/// How long a frame must show `step`, because its new tile may be an old one that a slow or frozen frame has yet to take away.
fn doubt(step: &BoardTransition, odds: &SpawnOdds, timing: &Timing) -> Duration {
    let is_surprise = step.moves.iter().any(|&(_, tile)| odds.chance(tile) == 0.0);
    match step.basis {
        _ if is_surprise => timing::HANG,
        MatchBasis::Recognised => Duration::ZERO,
        MatchBasis::Read | MatchBasis::Inferred => timing.lateness(),
    }
}

/// When each cell last changed.
struct Motion {
    fingerprints: PerCell<u64>,
    changed_at: PerCell<Duration>,
}

impl Motion {
    /// A change is dated to the end of its capture, so that a slow capture never counts as stillness.
    fn note(&mut self, views: &BeliefReadings, capture: Capture) {
        let fingerprints = views.likeliest().fingerprints();
        for at in fingerprints.size().cells().filter(|&at| fingerprints[at] != self.fingerprints[at]) {
            self.changed_at[at] = capture.ended;
        }
        self.fingerprints = fingerprints;
    }

    fn last_change(&self, cells: impl Iterator<Item = Cell>) -> Duration {
        cells.map(|cell| self.changed_at[cell]).max().unwrap_or_default()
    }
}

/// The cells that a step's animation may touch: all those in the lines that it changes.
fn cells_touched(before: Board, step: &BoardTransition) -> impl Iterator<Item = Cell> {
    let after = step.board;
    let is_burst = step.moves.len() > 1;
    let is_sideways = matches!(step.moves[0].0, Direction::Left | Direction::Right);
    let line = move |cell: Cell| if is_sideways { cell.row() } else { cell.column() };
    after.cells().filter(move |&cell| {
        is_burst || after.cells().any(|other| line(other) == line(cell) && before[other] != after[other])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::track::testing::tracker_seeing;

    const TWO_AT_RIGHT: &str = "0001000000000000";
    /// Left has moved that 2, and a new one has come below it.
    const MOVED: &str = "1000100000000000";
    const UNRELATED: &str = "5432000000000000";

    fn expecting_left() -> Expectation {
        Expectation {
            plan: vec![vec![Direction::Left]],
            unchanged_from: Duration::MAX,
            unchanged_for: Duration::ZERO,
            moved_for: Duration::ZERO,
            sent_at: None,
        }
    }

    /// The first outcome that is not pending, and its time. A frame comes every 10 ms, and they show the boards of
    /// `shown` in turn, on a desktop that answers keys in `answer_ms`.
    fn first_outcome(expectation: Expectation, before: &str, shown: &[&str], answer_ms: u64) -> (Verdict, Duration) {
        let odds = SpawnOdds::with_four_chance(0.1);
        let frames: Vec<_> = shown.iter().map(|shown| tracker_seeing(before, shown)).collect();
        let mut timing = Timing::new(None);
        timing.note_answer(Duration::from_millis(answer_ms));
        let mut settle = Settle::new(expectation, BoardSize::CLASSIC, Duration::ZERO);
        for (millis, (tracker, readings)) in (0..60_000).step_by(10).zip(frames.iter().cycle()) {
            let at = Duration::from_millis(millis);
            let outcome = settle.judge(readings, Capture { began: at, ended: at }, tracker, &odds, &timing);
            if !matches!(outcome, Verdict::Pending) {
                return (outcome, at);
            }
        }
        panic!("it stays pending");
    }

    /// After how many milliseconds a frame that keeps showing `shown` is taken for the result of Left on `before`.
    fn moved_after(expectation: Expectation, before: &str, shown: &str, answer_ms: u64) -> u128 {
        let (Verdict::Moved(landing), at) = first_outcome(expectation, before, &[shown], answer_ms) else {
            panic!("it is not taken for the move");
        };
        assert_eq!(landing.steps.likeliest().board, shown.parse().unwrap());
        at.as_millis()
    }

    #[test]
    fn a_new_tile_that_may_be_an_old_one_must_outlast_a_slow_frame() {
        let times = |shown| [200, 900].map(|answer_ms| moved_after(expecting_left(), TWO_AT_RIGHT, shown, answer_ms));
        assert_eq!(times(MOVED), [20, 20]);
        assert_eq!(times("1001000000000000"), [60, 550]);
    }

    #[test]
    fn a_tile_that_the_game_has_never_spawned_must_outlast_a_hang() {
        assert_eq!(moved_after(expecting_left(), "0003000000000000", "3003000000000000", 200), 3500);
    }

    #[test]
    fn a_move_must_stand_for_as_long_as_is_asked() {
        let expectation = Expectation { moved_for: Duration::from_millis(700), ..expecting_left() };
        assert_eq!(moved_after(expectation, TWO_AT_RIGHT, MOVED, 200), 700);
    }

    #[test]
    fn a_move_is_not_believed_before_its_key_has_gone_out() {
        let expectation = Expectation { sent_at: Some(Duration::from_millis(400)), ..expecting_left() };
        assert!(moved_after(expectation, TWO_AT_RIGHT, MOVED, 200) >= 400);
    }

    #[test]
    fn a_board_counts_as_unchanged_only_when_both_its_times_are_up() {
        for (from_ms, for_ms) in [(300, 800), (800, 300)] {
            let expectation = Expectation {
                unchanged_from: Duration::from_millis(from_ms),
                unchanged_for: Duration::from_millis(for_ms),
                ..expecting_left()
            };
            let (outcome, at) = first_outcome(expectation, TWO_AT_RIGHT, &[TWO_AT_RIGHT], 200);
            assert!(matches!(outcome, Verdict::Unchanged));
            assert_eq!(at.as_millis(), 800);
        }
    }

    #[test]
    fn a_still_picture_of_another_board_or_of_another_move_is_reported() {
        let moved_down = "0000000100000001";
        for shown in [UNRELATED, moved_down] {
            let (Verdict::Puzzling(mismatch), at) = first_outcome(expecting_left(), TWO_AT_RIGHT, &[shown], 200) else {
                panic!("{shown} is not reported");
            };
            assert!(mismatch.standing == at && at >= timing::PUZZLING);
        }
    }

    #[test]
    fn a_picture_that_never_stands_is_not_believed_and_is_reported_in_the_end() {
        let (outcome, at) = first_outcome(expecting_left(), TWO_AT_RIGHT, &[MOVED, UNRELATED], 200);
        assert!(matches!(outcome, Verdict::Restless));
        assert_eq!(at, timing::LONG_HANG + Duration::from_millis(10));
    }
}
