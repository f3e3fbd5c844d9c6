//! Decides from successive frames when the board has settled, and whether it then shows the
//! expected move, no change, or something else. No I/O.

use std::time::Duration;

use crate::{
    bot::timing::{self, CaptureTimeBounds, Debounced, LatencyEstimator},
    game::{Board, BoardSize, Cell, Direction, PerCell, SpawnOdds},
    track::{BeliefReadings, BeliefTransitions, BoardTracker, BoardTransition, TransitionEvidence},
};

/// A lasting mismatch is reported again after its age divided by this. Each report costs a search
/// of the screen, but rarer ones delay the recovery.
const MISMATCH_BACKOFF_DIVISOR: u32 = 40;

/// What a [`SettleDetector`] waits for.
#[derive(Clone, Debug)]
pub struct WatchExpectation {
    /// For each expected move, the directions that it may have. The first that fits is taken.
    pub plan: Vec<Vec<Direction>>,
    /// The earliest time at which an unchanged board ends the watch.
    pub unchanged_from: Duration,
    /// How long the board must have read as unchanged for that.
    pub unchanged_for: Duration,
    /// How long the moves' result must have read the same, in addition to having settled.
    pub moved_for: Duration,
    /// When the bot sent its last key, if one is pending. A result is not accepted before that key
    /// could show.
    pub sent_at: Option<Duration>,
}

impl WatchExpectation {
    /// Whether the expected moves are the user's.
    pub fn is_human_move(&self) -> bool {
        self.sent_at.is_none() && !self.plan.is_empty()
    }
}

/// The conclusion from the frames so far.
pub enum SettleOutcome {
    /// More frames are needed.
    Pending,
    Moved(SettledMove),
    Unchanged,
    /// The board fits no expectation, and has been stable for long enough to investigate.
    Mismatch(MismatchDurations),
    /// The board has kept changing for far longer than any move takes.
    Unstable,
}

/// An expected move whose animation has ended.
pub struct SettledMove {
    pub steps: BeliefTransitions,
    pub readings: BeliefReadings,
    /// For each cell, whether it was still for long enough to learn its appearance from.
    pub is_settled: PerCell<bool>,
    /// When the result first showed.
    pub shown_at: Duration,
    /// When the move's cells last changed; `None` if they were hidden before they settled.
    pub settled_at: Option<Duration>,
}

/// How long the board has fitted no expectation.
#[derive(Clone, Copy, Debug)]
pub struct MismatchDurations {
    /// How long the board has read the same.
    pub stable_for: Duration,
    /// How long ago a frame last fitted the expectation.
    pub unexplained_for: Duration,
}

/// What one frame reads as.
#[derive(PartialEq)]
enum FrameClass {
    Moved(Board),
    Unchanged,
    /// Not what was expected. Holds the board if all of it is legible.
    Other(Option<Board>),
}

/// Follows the board from a key or a pause until it settles. Each watch uses a new one.
pub struct SettleDetector {
    expectation: WatchExpectation,
    cell_changes: CellChangeTimes,
    frame_class: Debounced<FrameClass>,
    /// The expected move, if a legible frame showed that it ends the game.
    game_ending_move: Option<SettledMove>,
    /// When a frame last fitted the expectation.
    last_explained_at: Duration,
    /// When the board had last read the same for [`timing::MISMATCH_DEBOUNCE`].
    last_stable_at: Duration,
    /// The earliest time for the next [`SettleOutcome::Mismatch`].
    next_mismatch_at: Duration,
}

impl SettleDetector {
    pub fn new(expectation: WatchExpectation, size: BoardSize, now: Duration) -> Self {
        Self {
            expectation,
            cell_changes: CellChangeTimes {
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

    /// Handles the next frame, given as the `readings` that `tracker` made of it.
    pub fn handle_frame(
        &mut self,
        readings: &BeliefReadings,
        capture: CaptureTimeBounds,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
        timing: &LatencyEstimator,
    ) -> SettleOutcome {
        self.cell_changes.update(readings, capture);
        let plan: Vec<&[Direction]> = self.expectation.plan.iter().map(Vec::as_slice).collect();
        let transitions = tracker.match_plan(readings, &plan, odds);
        let class = match &transitions {
            Some(transitions) => FrameClass::Moved(transitions.likeliest().board),
            None if tracker.is_consistent_with(readings, tracker.board()) => FrameClass::Unchanged,
            None => FrameClass::Other(readings.likeliest().board()),
        };
        let is_unchanged = class == FrameClass::Unchanged;
        let stable_for = self.frame_class.update(class, capture);
        if transitions.is_some() || is_unchanged {
            self.last_explained_at = capture.ended;
        }
        if stable_for >= timing::MISMATCH_DEBOUNCE {
            self.last_stable_at = capture.ended;
        }
        let is_too_early = self
            .expectation
            .sent_at
            .is_some_and(|sent_at| capture.began < sent_at + timing.min_response_time());
        let outcome = match transitions {
            Some(_) if is_too_early => SettleOutcome::Pending,
            Some(transitions) => {
                let moved =
                    self.settled_move(transitions, readings, tracker.board(), capture, stable_for);
                self.handle_moved(moved, tracker, capture, stable_for, odds, timing)
            }
            None if is_unchanged => self.handle_unchanged(capture, stable_for),
            None => self.handle_unexpected(capture, stable_for, timing),
        };
        let is_unstable = capture.began > self.last_stable_at + timing::LONG_HANG_TIMEOUT;
        if is_unstable && matches!(outcome, SettleOutcome::Pending) {
            SettleOutcome::Unstable
        } else {
            outcome
        }
    }

    /// Records that the investigation of a mismatch ended at `now`. The longer the mismatch has
    /// lasted, the later it is reported again.
    pub fn note_investigated(&mut self, now: Duration) {
        let unexplained_for = now - self.last_explained_at;
        self.next_mismatch_at = now
            + (unexplained_for / MISMATCH_BACKOFF_DIVISOR)
                .clamp(timing::MISMATCH_DEBOUNCE, timing::UNEXPLAINED_DEBOUNCE);
    }

    fn settled_move(
        &self,
        transitions: BeliefTransitions,
        readings: &BeliefReadings,
        before: Board,
        capture: CaptureTimeBounds,
        stable_for: Duration,
    ) -> SettledMove {
        let settled_at = self
            .cell_changes
            .last_change(cells_touched(before, transitions.likeliest()));
        let is_settled = |cell| {
            capture.began
                >= self.cell_changes.changed_at[cell]
                    + timing::settle_time(TransitionEvidence::Recognised)
        };
        SettledMove {
            steps: transitions,
            readings: readings.clone(),
            is_settled: before.size().map_cells(is_settled),
            shown_at: capture.began - stable_for,
            settled_at: Some(settled_at),
        }
    }

    /// Accepts `moved` once its cells are still, or only pulse, and it has read the same for long
    /// enough. The weaker the match, the longer the cells must be still.
    fn handle_moved(
        &mut self,
        moved: SettledMove,
        tracker: &BoardTracker,
        capture: CaptureTimeBounds,
        stable_for: Duration,
        odds: &SpawnOdds,
        timing: &LatencyEstimator,
    ) -> SettleOutcome {
        let transition = moved.steps.likeliest();
        // In mid-animation, a burst may look like its own result with other new tiles.
        let min_basis = if transition.moves.len() > 1 {
            TransitionEvidence::Read
        } else {
            TransitionEvidence::Recognised
        };
        let basis = if tracker.certain_board().is_some() {
            transition.basis.max(min_basis)
        } else {
            TransitionEvidence::Inferred
        };
        let is_still = moved
            .settled_at
            .is_some_and(|settled_at| capture.began >= settled_at + timing::settle_time(basis));
        let is_pulsing = stable_for >= timing.max_pulse_time();
        let required_time = self
            .expectation
            .moved_for
            .max(min_stable_time(transition, odds, timing));
        if (is_still || is_pulsing) && stable_for >= required_time {
            return SettleOutcome::Moved(moved);
        }
        if transition.basis < TransitionEvidence::Inferred {
            self.game_ending_move = transition.board.is_game_over().then_some(SettledMove {
                is_settled: transition.board.size().map_cells(|_| false),
                settled_at: None,
                ..moved
            });
        }
        SettleOutcome::Pending
    }

    fn handle_unchanged(&self, capture: CaptureTimeBounds, stable_for: Duration) -> SettleOutcome {
        let is_due = capture.began >= self.expectation.unchanged_from;
        if is_due && stable_for >= self.expectation.unchanged_for {
            SettleOutcome::Unchanged
        } else {
            SettleOutcome::Pending
        }
    }

    fn handle_unexpected(
        &mut self,
        capture: CaptureTimeBounds,
        stable_for: Duration,
        timing: &LatencyEstimator,
    ) -> SettleOutcome {
        // Frames that lag are also infrequent, so one from mid-animation may stay for long.
        if stable_for < timing::MISMATCH_DEBOUNCE + timing.frame_lag()
            || capture.began < self.next_mismatch_at
        {
            return SettleOutcome::Pending;
        }
        // A game's last new tile may show for only a moment before its overlay hides it.
        if let Some(moved) = self.game_ending_move.take() {
            return SettleOutcome::Moved(moved);
        }
        let changed_at = self
            .cell_changes
            .last_change(self.cell_changes.changed_at.size().cells());
        let is_still = capture.began >= changed_at + timing::MISMATCH_DEBOUNCE;
        if !is_still && stable_for < timing::UNEXPLAINED_DEBOUNCE {
            return SettleOutcome::Pending;
        }
        SettleOutcome::Mismatch(MismatchDurations {
            stable_for,
            unexplained_for: capture.began.saturating_sub(self.last_explained_at),
        })
    }
}

/// How long frames must show `transition` before it is accepted. What looks like its new tile may
/// be an old one that a slow or frozen frame has not removed yet.
fn min_stable_time(
    transition: &BoardTransition,
    odds: &SpawnOdds,
    timing: &LatencyEstimator,
) -> Duration {
    let has_unexpected_spawn = transition
        .moves
        .iter()
        .any(|&(_, tile)| odds.chance(tile) == 0.0);
    match transition.basis {
        _ if has_unexpected_spawn => timing::HANG_TIMEOUT,
        TransitionEvidence::Recognised => Duration::ZERO,
        TransitionEvidence::Read | TransitionEvidence::Inferred => timing.frame_lag(),
    }
}

/// When each cell last changed.
struct CellChangeTimes {
    fingerprints: PerCell<u64>,
    changed_at: PerCell<Duration>,
}

impl CellChangeTimes {
    /// Dates a change to the end of its capture, so that a slow capture never counts as stillness.
    fn update(&mut self, readings: &BeliefReadings, capture: CaptureTimeBounds) {
        let fingerprints = readings.likeliest().fingerprints();
        for cell in fingerprints.size().cells() {
            if fingerprints[cell] != self.fingerprints[cell] {
                self.changed_at[cell] = capture.ended;
            }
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

/// The cells that a transition's animation may touch: all those in the lines that it changes.
fn cells_touched(before: Board, transition: &BoardTransition) -> impl Iterator<Item = Cell> {
    let after = transition.board;
    let is_burst = transition.moves.len() > 1;
    let is_sideways = matches!(transition.moves[0].0, Direction::Left | Direction::Right);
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

    /// The first outcome that is not pending, and its time. Frames come every 10 ms and cycle
    /// through the boards of `shown`, on a desktop that answers keys in `response_ms`.
    fn first_outcome(
        expectation: WatchExpectation,
        before: &str,
        shown: &[&str],
        response_ms: u64,
    ) -> (SettleOutcome, Duration) {
        let odds = SpawnOdds::with_four_chance(0.1);
        let frames: Vec<_> = shown
            .iter()
            .map(|shown| tracker_seeing(before, shown))
            .collect();
        let mut timing = LatencyEstimator::new(None);
        timing.note_response(Duration::from_millis(response_ms));
        let mut detector = SettleDetector::new(expectation, BoardSize::CLASSIC, Duration::ZERO);
        for (millis, (tracker, readings)) in (0..60_000).step_by(10).zip(frames.iter().cycle()) {
            let at = Duration::from_millis(millis);
            let outcome = detector.handle_frame(
                readings,
                CaptureTimeBounds {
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

    /// After how many milliseconds a frame that keeps showing `shown` is accepted as the result of
    /// Left on `before`.
    fn moved_after(
        expectation: WatchExpectation,
        before: &str,
        shown: &str,
        response_ms: u64,
    ) -> u128 {
        let (SettleOutcome::Moved(moved), at) =
            first_outcome(expectation, before, &[shown], response_ms)
        else {
            panic!("it is not taken for the move");
        };
        assert_eq!(moved.steps.likeliest().board, shown.parse().unwrap());
        at.as_millis()
    }

    #[test]
    fn a_new_tile_that_may_be_an_old_one_must_outlast_a_slow_frame() {
        let times = |shown| {
            [200, 900]
                .map(|response_ms| moved_after(expecting_left(), TWO_AT_RIGHT, shown, response_ms))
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
    fn a_move_must_be_stable_for_as_long_as_is_asked() {
        let expectation = WatchExpectation {
            moved_for: Duration::from_millis(700),
            ..expecting_left()
        };
        assert_eq!(moved_after(expectation, TWO_AT_RIGHT, MOVED, 200), 700);
    }

    #[test]
    fn a_move_is_not_accepted_before_its_key_is_sent() {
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
    fn a_stable_frame_of_another_board_or_of_another_move_is_a_mismatch() {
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
    fn a_board_that_keeps_changing_is_never_accepted_and_is_reported_as_unstable() {
        let (outcome, at) = first_outcome(expecting_left(), TWO_AT_RIGHT, &[MOVED, UNRELATED], 200);
        assert!(matches!(outcome, SettleOutcome::Unstable));
        assert_eq!(at, timing::LONG_HANG_TIMEOUT + Duration::from_millis(10));
    }
}
