//! Frames and their times in; pending, moved, unchanged or puzzling out. No I/O.

use std::time::Duration;

use crate::{
    bot::timing::{self, CaptureInterval, Debounced, LatencyEstimator},
    game::{Board, BoardSize, Cell, Direction, PerCell, SpawnOdds},
    track::{BeliefReadings, BeliefTransitions, BoardTracker, BoardTransition, MatchBasis},
};

/// What a watch waits for.
#[derive(Clone, Debug)]
pub struct WatchExpectation {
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

impl WatchExpectation {
    /// Whether the moves that it waits for are the user's.
    pub fn is_human_move(&self) -> bool {
        self.sent_at.is_none() && !self.plan.is_empty()
    }
}

/// What the frames so far amount to.
pub enum SettleOutcome {
    Pending,
    Moved(SettledMove),
    Unchanged,
    /// The picture fits no expectation, and has stood for long enough to look into.
    Mismatch(Mismatch),
    /// The picture has kept changing for far longer than any move takes.
    Unstable,
}

/// An expected move that has come to rest.
pub struct SettledMove {
    pub steps: BeliefTransitions,
    pub readings: BeliefReadings,
    /// For each cell, whether it was still enough to learn its look from.
    pub is_settled: PerCell<bool>,
    /// When its result first showed.
    pub shown_at: Duration,
    /// When its cells last changed; `None` if they were hidden before that could be told.
    pub settled_at: Option<Duration>,
}

/// How long the picture has made no sense.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    /// How long the picture has read the same.
    pub stable_for: Duration,
    /// How long since a picture last made sense.
    pub unexplained_for: Duration,
}

/// What one frame reads as.
#[derive(PartialEq)]
enum FrameClass {
    Moved(Board),
    Unchanged,
    /// Not what was expected; the board if all of it is legible.
    Other(Option<Board>),
}

/// One watch of the board, from a key or a pause until the picture settles.
pub struct SettleDetector {
    expectation: WatchExpectation,
    motion: CellChangeTimes,
    frame_class: Debounced<FrameClass>,
    /// The expected move, if a legible frame showed that it ends the game.
    game_ending_move: Option<SettledMove>,
    /// When a frame last fitted the expectation.
    last_explained_at: Duration,
    /// When the picture last stood for long enough to be judged.
    last_stable_at: Duration,
    /// The earliest time for the next [`SettleOutcome::Puzzling`].
    next_mismatch_at: Duration,
}

impl SettleDetector {
    pub fn new(expectation: WatchExpectation, size: BoardSize, now: Duration) -> Self {
        Self {
            expectation,
            motion: CellChangeTimes {
                fingerprints: size.map_cells(|_| 0),
                changed_at: size.map_cells(|_| now),
            },
            frame_class: Debounced::default(),
            game_ending_move: None,
            last_explained_at: now,
            last_stable_at: now,
            next_mismatch_at: now + timing::MISMATCH_DEBOUNCE,
        }
    }

    /// Takes the next frame, as `tracker` sees it.
    pub fn handle_frame(
        &mut self,
        views: &BeliefReadings,
        capture: CaptureInterval,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
        timing: &LatencyEstimator,
    ) -> SettleOutcome {
        self.motion.update(views, capture);
        let plan: Vec<&[Direction]> = self.expectation.plan.iter().map(Vec::as_slice).collect();
        let steps = tracker.match_plan(views, &plan, odds);
        let gist = match &steps {
            Some(steps) => FrameClass::Moved(steps.likeliest().board),
            None if tracker.is_consistent_with(views, tracker.board()) => FrameClass::Unchanged,
            None => FrameClass::Other(views.likeliest().board()),
        };
        let is_unchanged = gist == FrameClass::Unchanged;
        let standing = self.frame_class.update(gist, capture);
        if steps.is_some() || is_unchanged {
            self.last_explained_at = capture.ended;
        }
        if standing >= timing::MISMATCH_DEBOUNCE {
            self.last_stable_at = capture.ended;
        }
        let verdict = match steps {
            Some(_)
                if self
                    .expectation
                    .sent_at
                    .is_some_and(|at| capture.began < at + timing.min_response_time()) =>
            {
                SettleOutcome::Pending
            }
            Some(steps) => {
                let landing = self.settled_move(steps, views, tracker.board(), capture, standing);
                let least_standing = self.expectation.moved_for.max(min_stable_time(
                    landing.steps.likeliest(),
                    odds,
                    timing,
                ));
                let has_pulsed = standing >= timing.max_pulse_time();
                self.handle_moved(
                    landing,
                    tracker,
                    capture,
                    has_pulsed,
                    standing >= least_standing,
                )
            }
            None if is_unchanged => self.handle_unchanged(capture, standing),
            None => self.handle_unexpected(capture, standing, timing),
        };
        let is_restless = capture.began > self.last_stable_at + timing::LONG_HANG_TIMEOUT;
        if is_restless && matches!(verdict, SettleOutcome::Pending) {
            SettleOutcome::Unstable
        } else {
            verdict
        }
    }

    /// A puzzle has been looked into, until `now`. The longer it has lasted, the longer until the next look.
    pub fn note_investigated(&mut self, now: Duration) {
        let lasting = now - self.last_explained_at;
        self.next_mismatch_at =
            now + (lasting / 40).clamp(timing::MISMATCH_DEBOUNCE, timing::UNEXPLAINED_DEBOUNCE);
    }

    fn settled_move(
        &self,
        steps: BeliefTransitions,
        views: &BeliefReadings,
        before: Board,
        capture: CaptureInterval,
        standing: Duration,
    ) -> SettledMove {
        let rested_at = self
            .motion
            .last_change(cells_touched(before, steps.likeliest()));
        let is_settled = |cell| {
            capture.began
                >= self.motion.changed_at[cell] + timing::settle_time(MatchBasis::Recognised)
        };
        SettledMove {
            steps,
            readings: views.clone(),
            is_settled: before.size().map_cells(is_settled),
            shown_at: capture.began - standing,
            settled_at: Some(rested_at),
        }
    }

    fn handle_moved(
        &mut self,
        landing: SettledMove,
        tracker: &BoardTracker,
        capture: CaptureInterval,
        has_pulsed: bool,
        has_stood: bool,
    ) -> SettleOutcome {
        let step = landing.steps.likeliest();
        // In mid-animation, a burst may look like the end of another with other new tiles.
        let least = if step.moves.len() > 1 {
            MatchBasis::Read
        } else {
            MatchBasis::Recognised
        };
        let proof = if tracker.certain_board().is_some() {
            step.basis.max(least)
        } else {
            MatchBasis::Inferred
        };
        let is_still = landing
            .settled_at
            .is_some_and(|rested_at| capture.began >= rested_at + timing::settle_time(proof));
        if (is_still || has_pulsed) && has_stood {
            return SettleOutcome::Moved(landing);
        }
        if step.basis < MatchBasis::Inferred {
            let unsettled = SettledMove {
                is_settled: step.board.size().map_cells(|_| false),
                settled_at: None,
                ..landing
            };
            self.game_ending_move =
                Some(unsettled).filter(|landing| landing.steps.likeliest().board.is_game_over());
        }
        SettleOutcome::Pending
    }

    fn handle_unchanged(&self, capture: CaptureInterval, standing: Duration) -> SettleOutcome {
        let is_due = capture.began >= self.expectation.unchanged_from;
        if is_due && standing >= self.expectation.unchanged_for {
            SettleOutcome::Unchanged
        } else {
            SettleOutcome::Pending
        }
    }

    fn handle_unexpected(
        &mut self,
        capture: CaptureInterval,
        standing: Duration,
        timing: &LatencyEstimator,
    ) -> SettleOutcome {
        // Where frames come late, they also come seldom, and one from mid-animation stands for long.
        if standing < timing::MISMATCH_DEBOUNCE + timing.frame_lag()
            || capture.began < self.next_mismatch_at
        {
            return SettleOutcome::Pending;
        }
        // A game's last new tile may show for only a moment before its overlay hides it.
        if let Some(landing) = self.game_ending_move.take() {
            return SettleOutcome::Moved(landing);
        }
        let is_still = capture.began
            >= self
                .motion
                .last_change(self.motion.changed_at.size().cells())
                + timing::MISMATCH_DEBOUNCE;
        if !is_still && standing < timing::UNEXPLAINED_DEBOUNCE {
            return SettleOutcome::Pending;
        }
        SettleOutcome::Mismatch(Mismatch {
            stable_for: standing,
            unexplained_for: capture.began.saturating_sub(self.last_explained_at),
        })
    }
}

/// How long a frame must show `step`, because its new tile may be an old one that a slow or frozen frame has yet to take away.
fn min_stable_time(
    step: &BoardTransition,
    odds: &SpawnOdds,
    timing: &LatencyEstimator,
) -> Duration {
    let is_surprise = step.moves.iter().any(|&(_, tile)| odds.chance(tile) == 0.0);
    match step.basis {
        _ if is_surprise => timing::HANG_TIMEOUT,
        MatchBasis::Recognised => Duration::ZERO,
        MatchBasis::Read | MatchBasis::Inferred => timing.frame_lag(),
    }
}

/// When each cell last changed.
struct CellChangeTimes {
    fingerprints: PerCell<u64>,
    changed_at: PerCell<Duration>,
}

impl CellChangeTimes {
    /// A change is dated to the end of its capture, so that a slow capture never counts as stillness.
    fn update(&mut self, views: &BeliefReadings, capture: CaptureInterval) {
        let fingerprints = views.likeliest().fingerprints();
        for at in fingerprints
            .size()
            .cells()
            .filter(|&at| fingerprints[at] != self.fingerprints[at])
        {
            self.changed_at[at] = capture.ended;
        }
        self.fingerprints = fingerprints;
    }

    fn last_change(&self, cells: impl Iterator<Item = Cell>) -> Duration {
        cells
            .map(|cell| self.changed_at[cell])
            .max()
            .unwrap_or_default()
    }
}

/// The cells that a step's animation may touch: all those in the lines that it changes.
fn cells_touched(before: Board, step: &BoardTransition) -> impl Iterator<Item = Cell> {
    let after = step.board;
    let is_burst = step.moves.len() > 1;
    let is_sideways = matches!(step.moves[0].0, Direction::Left | Direction::Right);
    let line = move |cell: Cell| {
        if is_sideways {
            cell.row()
        } else {
            cell.column()
        }
    };
    after.cells().filter(move |&cell| {
        is_burst
            || after
                .cells()
                .any(|other| line(other) == line(cell) && before[other] != after[other])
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

    fn expecting_left() -> WatchExpectation {
        WatchExpectation {
            plan: vec![vec![Direction::Left]],
            unchanged_from: Duration::MAX,
            unchanged_for: Duration::ZERO,
            moved_for: Duration::ZERO,
            sent_at: None,
        }
    }

    /// The first outcome that is not pending, and its time. A frame comes every 10 ms, and they show the boards of
    /// `shown` in turn, on a desktop that answers keys in `answer_ms`.
    fn first_outcome(
        expectation: WatchExpectation,
        before: &str,
        shown: &[&str],
        answer_ms: u64,
    ) -> (SettleOutcome, Duration) {
        let odds = SpawnOdds::with_four_chance(0.1);
        let frames: Vec<_> = shown
            .iter()
            .map(|shown| tracker_seeing(before, shown))
            .collect();
        let mut timing = LatencyEstimator::new(None);
        timing.note_response(Duration::from_millis(answer_ms));
        let mut settle = SettleDetector::new(expectation, BoardSize::CLASSIC, Duration::ZERO);
        for (millis, (tracker, readings)) in (0..60_000).step_by(10).zip(frames.iter().cycle()) {
            let at = Duration::from_millis(millis);
            let outcome = settle.handle_frame(
                readings,
                CaptureInterval {
                    began: at,
                    ended: at,
                },
                tracker,
                &odds,
                &timing,
            );
            if !matches!(outcome, SettleOutcome::Pending) {
                return (outcome, at);
            }
        }
        panic!("it stays pending");
    }

    /// After how many milliseconds a frame that keeps showing `shown` is taken for the result of Left on `before`.
    fn moved_after(
        expectation: WatchExpectation,
        before: &str,
        shown: &str,
        answer_ms: u64,
    ) -> u128 {
        let (SettleOutcome::Moved(landing), at) =
            first_outcome(expectation, before, &[shown], answer_ms)
        else {
            panic!("it is not taken for the move");
        };
        assert_eq!(landing.steps.likeliest().board, shown.parse().unwrap());
        at.as_millis()
    }

    #[test]
    fn a_new_tile_that_may_be_an_old_one_must_outlast_a_slow_frame() {
        let times = |shown| {
            [200, 900]
                .map(|answer_ms| moved_after(expecting_left(), TWO_AT_RIGHT, shown, answer_ms))
        };
        assert_eq!(times(MOVED), [20, 20]);
        assert_eq!(times("1001000000000000"), [60, 550]);
    }

    #[test]
    fn a_tile_that_the_game_has_never_spawned_must_outlast_a_hang() {
        assert_eq!(
            moved_after(
                expecting_left(),
                "0003000000000000",
                "3003000000000000",
                200
            ),
            3500
        );
    }

    #[test]
    fn a_move_must_stand_for_as_long_as_is_asked() {
        let expectation = WatchExpectation {
            moved_for: Duration::from_millis(700),
            ..expecting_left()
        };
        assert_eq!(moved_after(expectation, TWO_AT_RIGHT, MOVED, 200), 700);
    }

    #[test]
    fn a_move_is_not_believed_before_its_key_has_gone_out() {
        let expectation = WatchExpectation {
            sent_at: Some(Duration::from_millis(400)),
            ..expecting_left()
        };
        assert!(moved_after(expectation, TWO_AT_RIGHT, MOVED, 200) >= 400);
    }

    #[test]
    fn a_board_counts_as_unchanged_only_when_both_its_times_are_up() {
        for (from_ms, for_ms) in [(300, 800), (800, 300)] {
            let expectation = WatchExpectation {
                unchanged_from: Duration::from_millis(from_ms),
                unchanged_for: Duration::from_millis(for_ms),
                ..expecting_left()
            };
            let (outcome, at) = first_outcome(expectation, TWO_AT_RIGHT, &[TWO_AT_RIGHT], 200);
            assert!(matches!(outcome, SettleOutcome::Unchanged));
            assert_eq!(at.as_millis(), 800);
        }
    }

    #[test]
    fn a_still_picture_of_another_board_or_of_another_move_is_reported() {
        let moved_down = "0000000100000001";
        for shown in [UNRELATED, moved_down] {
            let (SettleOutcome::Mismatch(mismatch), at) =
                first_outcome(expecting_left(), TWO_AT_RIGHT, &[shown], 200)
            else {
                panic!("{shown} is not reported");
            };
            assert!(mismatch.stable_for == at && at >= timing::MISMATCH_DEBOUNCE);
        }
    }

    #[test]
    fn a_picture_that_never_stands_is_not_believed_and_is_reported_in_the_end() {
        let (outcome, at) = first_outcome(expecting_left(), TWO_AT_RIGHT, &[MOVED, UNRELATED], 200);
        assert!(matches!(outcome, SettleOutcome::Unstable));
        assert_eq!(at, timing::LONG_HANG_TIMEOUT + Duration::from_millis(10));
    }
}
