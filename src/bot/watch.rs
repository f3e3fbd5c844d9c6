//! Watches the board until the picture settles into something that the rules explain.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    Bot, Interrupted, Role,
    recovery::{Finding, Trouble},
};
use crate::{
    game::{Board, Cell, Direction},
    track::{Proof, Step, Steps, Tracker, Views},
};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Half a screen refresh.
const FRAME_INTERVAL: Duration = ms(8);
/// A coach waits on a person, for minutes at a time.
const IDLE_FRAME_INTERVAL: Duration = ms(40);
/// A tile that pulses for ever is accepted once it has read the same for this long.
const RESTLESS: Duration = ms(600);
/// A picture that fits no expectation is investigated after standing for this long.
const PUZZLING: Duration = ms(250);
/// A board that no moves explain has only its stillness to vouch for it.
pub const UNEXPLAINED: Duration = ms(1200);
/// After a request to stop, a move under way gets this long, so that the summary is the game's.
const LAST_LOOK: Duration = ms(700);

pub const RESTLESS_BOARD: &str = "the board never comes to rest; stop whatever else is playing it or drawing on it";

/// How long the cells that a move changed must be still. The least spans a screen refresh.
pub fn stillness(proof: Proof) -> Duration {
    match proof {
        Proof::Recognised => ms(20),
        Proof::Read => ms(60),
        Proof::Inferred => ms(300),
    }
}

/// What the watcher waits for.
#[derive(Clone, Copy)]
pub enum Expect<'a> {
    /// The board as it was.
    NoChange,
    /// The answer to these keys, the last of which was sent at that time.
    Keys(&'a [Direction], Duration),
    /// The answer to a key that is overdue, for this much longer.
    LateKey(&'a [Direction], Duration),
    /// The user's own move, however long it takes; the first direction that fits is taken.
    UserMove(&'a [Direction]),
}

pub enum Outcome {
    Unchanged,
    /// The expected move, and how long after its key it came to rest, if that was seen.
    Moved(Direction, Option<Duration>),
    /// The board changed in another way, and the tracker has caught up.
    Resynced,
    /// The game offers no way on, though moves may be left.
    Finished,
}

/// When each cell last changed.
struct Motion {
    fingerprints: [u64; 16],
    changed: [Duration; 16],
}

impl Motion {
    /// A change is dated to just `after` its capture, so that a slow capture never counts as stillness.
    fn note(&mut self, views: &Views, after: Duration) {
        let fingerprints = views.likeliest().fingerprints();
        for at in (0..16).filter(|&at| fingerprints[at] != self.fingerprints[at]) {
            self.changed[at] = after;
        }
        self.fingerprints = fingerprints;
    }

    fn last_change(&self, cells: impl Iterator<Item = Cell>) -> Duration {
        cells.map(|cell| self.changed[cell.index()]).max().unwrap_or_default()
    }
}

/// A reading that has held since some time.
pub struct Held<T>(pub Option<(T, Duration)>);

impl<T: PartialEq> Held<T> {
    /// Notes the reading of the latest frame, and gives the time since which it has held.
    pub fn since(&mut self, reading: T, now: Duration) -> Duration {
        let since = self.0.take().filter(|(old, _)| *old == reading).map_or(now, |(_, since)| since);
        self.0 = Some((reading, since));
        since
    }
}

/// What one frame amounts to.
#[derive(PartialEq)]
enum Verdict {
    Moved(Board),
    Unchanged,
    /// Not what was expected; the board if all of it is legible.
    Other(Option<Board>),
}

impl Bot<'_> {
    pub(super) fn watch(&mut self, tracker: &mut Tracker, expect: Expect) -> Result<Outcome> {
        let began = self.seat.now();
        let (directions, plan): (_, Vec<&[Direction]>) = match expect {
            Expect::NoChange => (&[][..], Vec::new()),
            Expect::Keys(keys, _) | Expect::LateKey(keys, _) => (keys, keys.chunks(1).collect()),
            Expect::UserMove(directions) => (directions, vec![directions]),
        };
        let sent_at = if let Expect::Keys(_, sent_at) = expect { Some(sent_at) } else { None };
        let mut motion = Motion { fingerprints: [0; 16], changed: [began; 16] };
        let mut held = Held(None);
        let mut glimpse: Option<(Steps, Views)> = None;
        let (mut understood, mut investigated, mut stopped) = (began, began, None);
        // Since when the game has had the focus.
        let mut attended = began;
        if let Some(sent_at) = sent_at {
            // Nothing is at rest before then, and the browser can use the processor.
            self.seat.nap((sent_at + (self.habits.animation() / 3).min(ms(100))).saturating_sub(began));
        }
        loop {
            let before = self.seat.now();
            if self.seat.is_stopped()? {
                ensure!(sent_at.is_some() && before < *stopped.get_or_insert(before) + LAST_LOOK, Interrupted);
            }
            // A picture that keeps changing never stands long enough for any verdict below.
            let time_limit = 2 * self.settings.patience + self.habits.answer_timeout();
            if self.role == Role::Player && before > attended + time_limit {
                ensure!(self.seat.await_focus(self.observer)?, RESTLESS_BOARD);
                attended = self.seat.now();
            }
            let views = self.look(tracker)?;
            let now = self.seat.now();
            motion.note(&views, now);
            let is_settled = motion.changed.map(|changed| before >= changed + stillness(Proof::Recognised));
            let steps = tracker.follow(&views, &plan, self.habits.odds());
            let verdict = match &steps {
                Some(steps) => Verdict::Moved(steps.likeliest().board),
                None if tracker.shows(&views, tracker.board()) => Verdict::Unchanged,
                None => Verdict::Other(views.likeliest().board()),
            };
            let is_unchanged = verdict == Verdict::Unchanged;
            let standing = before.saturating_sub(held.since(verdict, now));
            log::trace!("{:4} ms: {}", (now - began).as_millis(), views.likeliest().partial_board());

            if let Some(steps) = steps {
                let step = steps.likeliest();
                let rested = motion.last_change(cells_touched(tracker.board(), step));
                // In mid-animation, a burst may look like the end of another with other new tiles.
                let least = if plan.len() > 1 { Proof::Read } else { Proof::Recognised };
                let proof = if tracker.certain_board().is_some() { step.proof.max(least) } else { Proof::Inferred };
                if before >= rested + stillness(proof)
                    || standing >= RESTLESS.max(self.habits.animation() * 3 / 2).min(ms(1500))
                {
                    self.advance(tracker, &steps, &views, is_settled);
                    return Ok(Outcome::Moved(step.moves[0].0, sent_at.map(|sent_at| rested - sent_at)));
                }
                understood = now;
                glimpse =
                    Some((steps, views)).filter(|(steps, _)| steps.likeliest().proof < Proof::Inferred).or(glimpse);
            } else if is_unchanged {
                understood = now;
                match expect {
                    Expect::NoChange => return Ok(Outcome::Unchanged),
                    Expect::Keys(_, sent_at)
                        if standing >= PUZZLING && before >= sent_at + self.habits.answer_timeout() =>
                    {
                        return Ok(Outcome::Unchanged);
                    }
                    Expect::LateKey(_, time) if before >= began + time => return Ok(Outcome::Unchanged),
                    _ => {}
                }
            } else if stopped.is_none() && standing >= PUZZLING && before >= investigated + PUZZLING {
                let stillness = before.saturating_sub(motion.last_change(Cell::all()));
                // A game's last spawn may show for only a moment before its overlay hides it.
                if let Some((steps, views)) = glimpse.take_if(|(steps, _)| steps.likeliest().board.is_over()) {
                    self.advance(tracker, &steps, &views, [false; 16]);
                    return Ok(Outcome::Moved(steps.likeliest().moves[0].0, None));
                }
                if self.seat.await_focus(self.observer)? {
                    (understood, attended, held) = (self.seat.now(), self.seat.now(), Held(None));
                } else if stillness >= PUZZLING || standing >= UNEXPLAINED {
                    let is_overdue = plan.len() < 2 || standing >= self.habits.answer_timeout();
                    let trouble = Trouble { directions, standing, lasting: before - understood, is_overdue };
                    match self.investigate(tracker, &views, &trouble)? {
                        Finding::Settled(outcome) => return Ok(outcome),
                        Finding::Paused => {
                            (understood, attended, held) = (self.seat.now(), self.seat.now(), Held(None))
                        }
                        Finding::Nothing => {}
                    }
                    investigated = self.seat.now();
                }
            }
            let interval = if self.role == Role::Player { FRAME_INTERVAL } else { IDLE_FRAME_INTERVAL };
            self.seat.nap((before + interval).saturating_sub(self.seat.now()).max(ms(2)));
        }
    }

    pub(super) fn look(&mut self, tracker: &Tracker) -> Result<Views> {
        let (frame, grid) = self.seat.look()?;
        self.looked_at = self.seat.now();
        let views = tracker.view(&mut self.eyes, &frame, &grid);
        self.film.add(frame, grid, self.looked_at);
        Ok(views)
    }

    pub(super) fn advance(&mut self, tracker: &mut Tracker, steps: &Steps, views: &Views, is_settled: [bool; 16]) {
        tracker.advance(steps, views, is_settled, self.habits.odds());
        self.note_spawn(tracker, steps.likeliest());
    }

    pub(super) fn note_spawn(&mut self, tracker: &Tracker, step: &Step) {
        // Only the last move shows its spawn for sure, and only a known game its value.
        if let Some(&(_, spawn)) = step.moves.last()
            && tracker.certain_board().is_some()
            && self.habits.spawn_seen(spawn)
        {
            let shares: Vec<String> =
                self.habits.odds().iter().map(|(tile, chance)| format!("{tile}: {:.0}%", chance * 100.0)).collect();
            self.observer.notice(&format!("Going by the spawns seen so far ({}).", shares.join(", ")));
            self.strategy.assume_odds(self.habits.odds());
        }
    }
}

/// The cells that a step's animation may touch: all those in the lines that it changes.
fn cells_touched(before: Board, step: &Step) -> impl Iterator<Item = Cell> {
    let (after, is_sideways) = (step.board, matches!(step.moves[0].0, Direction::Left | Direction::Right));
    let is_burst = step.moves.len() > 1;
    let line = move |cell: Cell| if is_sideways { cell.row() } else { cell.column() };
    Cell::all().filter(move |&cell| {
        is_burst || Cell::all().any(|other| line(other) == line(cell) && before[other] != after[other])
    })
}
