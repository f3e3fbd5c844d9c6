//! What the bot learns about a game beyond its looks: keys, timing and spawns.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::{KeySet, Settings};
use crate::game::{SpawnOdds, Tile};

/// The classic game's time from a key to a still picture, assumed until one is measured.
const USUAL_ANIMATION: Duration = Duration::from_millis(350);
/// A picture that is still as soon as this has had its animation switched off.
const NO_ANIMATION: Duration = Duration::from_millis(100);
const LONGEST_SPACING: Duration = Duration::from_secs(1);
/// How many of the latest moves say when the next will be legible.
const TIMES_KEPT: usize = 8;
const MISSES_FORGIVEN: u32 = 4;
/// After two bursts in a row are cut short, none is sent for this many moves, and twice as many each time.
const FIRST_BURST_PAUSE: u32 = 50;
/// The stated odds count as this many seen spawns.
const PRIOR_SPAWNS: f64 = 4.0;
/// New odds must fit the spawns this much better, as a natural logarithm: about 3000 times.
const CLEARLY_BETTER: f64 = 8.0;

pub struct Habits {
    stated: Settings,
    keys: KeySet,
    has_answered: bool,
    /// Keys in a row that the game has not answered.
    pub unanswered: u32,
    /// Whether new tiles have been seen to grow.
    pub grows_tiles: bool,
    animation: Duration,
    /// From a key to the glimpse that told its result, the latest last.
    glimpse_times: VecDeque<Duration>,
    /// Moves in a row that no glimpse told.
    missed_glimpses: u32,
    /// Bursts in a row of which the game missed a key.
    cut_bursts: u32,
    burst_pause: u32,
    /// The least time from one key to the next.
    spacing: Duration,
    /// How soon after the key before it the first unanswered one came.
    failed_spacing: Duration,
    moves_since_drop: u32,
    stated_odds: SpawnOdds,
    odds: SpawnOdds,
    spawns: BTreeMap<Tile, f64>,
}

impl Habits {
    pub fn new(stated: &Settings, odds: &SpawnOdds) -> Self {
        Self {
            stated: stated.clone(),
            keys: stated.keys.unwrap_or(KeySet::Arrows),
            has_answered: false,
            unanswered: 0,
            grows_tiles: false,
            animation: stated.animation.unwrap_or(USUAL_ANIMATION),
            spacing: if stated.drops_keys == Some(true) {
                stated.animation.unwrap_or(USUAL_ANIMATION)
            } else {
                Duration::ZERO
            },
            glimpse_times: VecDeque::new(),
            missed_glimpses: 0,
            cut_bursts: 0,
            burst_pause: 0,
            failed_spacing: Duration::ZERO,
            moves_since_drop: u32::MAX,
            stated_odds: odds.clone(),
            odds: odds.clone(),
            spawns: BTreeMap::new(),
        }
    }

    pub fn keys(&self) -> KeySet {
        self.keys
    }

    pub fn animation(&self) -> Duration {
        self.animation
    }

    pub fn spacing(&self) -> Duration {
        self.spacing
    }

    pub fn odds(&self) -> &SpawnOdds {
        &self.odds
    }

    /// How long after a key there is nothing to see. It errs early, so that it follows a machine that speeds up.
    pub fn lead(&self) -> Duration {
        self.glimpse_times.iter().min().map_or(Duration::ZERO, |&time| time * 3 / 4)
    }

    /// How long after a key to try glimpses. Where they keep failing, only every eighth move does.
    pub fn patience_with_glimpses(&self) -> Duration {
        let usual = self.glimpse_times.iter().max().map_or(self.animation, |&time| self.animation.max(time * 3 / 2));
        if self.missed_glimpses < MISSES_FORGIVEN || self.missed_glimpses.is_multiple_of(8) {
            usual
        } else {
            Duration::ZERO
        }
    }

    /// A glimpse told a move's result this long after its key, or none did.
    pub fn glimpsed(&mut self, time: Option<Duration>) {
        self.missed_glimpses = if time.is_some() { 0 } else { self.missed_glimpses + 1 };
        self.glimpse_times.extend(time.map(|time| time.min(LONGEST_SPACING)));
        if self.glimpse_times.len() > TIMES_KEPT || time.is_none() {
            self.glimpse_times.pop_front();
        }
    }

    /// Whether a key may follow another at once.
    pub fn takes_bursts(&self) -> bool {
        self.has_answered && self.unanswered == 0 && self.spacing.is_zero() && self.burst_pause == 0
    }

    /// The game played all of `keys` sent together, or only some. Gives a notice if that taught something.
    pub fn burst_answered(&mut self, keys: usize, is_whole: bool) -> Option<String> {
        self.burst_pause = self.burst_pause.saturating_sub(1);
        if keys < 2 {
            return None;
        }
        self.cut_bursts = if is_whole { 0 } else { self.cut_bursts + 1 };
        let doublings = self.cut_bursts.checked_sub(2)?;
        self.burst_pause = FIRST_BURST_PAUSE << doublings.min(10);
        (doublings == 0)
            .then(|| "This game drops keys that follow each other at once; slowing down from turbo.".to_owned())
    }

    /// How long an unchanged picture may be a slow answer. It grows with each try, since a
    /// browser that has only frozen will play every key that it was sent.
    pub fn answer_timeout(&self) -> Duration {
        (self.animation * 2).max(Duration::from_millis(400)) * (2 + self.unanswered) / 2
    }

    /// A key, sent `spacing` after the one before, changed nothing.
    pub fn key_unanswered(&mut self, spacing: Duration) {
        if self.unanswered == 0 {
            self.failed_spacing = spacing;
        }
        self.unanswered += 1;
        // Letters are tried only once the arrows have failed twice, and never after an answer.
        if self.stated.keys.is_none() && !self.has_answered {
            self.keys = if self.unanswered % 4 < 2 { KeySet::Arrows } else { KeySet::Wasd };
        }
    }

    /// The game has answered a key, and was perhaps seen to come to `rest` that long after it.
    /// Gives a notice if that taught something.
    pub fn key_answered(&mut self, rest: Option<Duration>) -> Option<String> {
        if let Some(time) = rest.filter(|_| self.stated.animation.is_none()) {
            // Capped, so that one freeze of the browser is not taken for its habit.
            self.animation = (self.animation * 3 + time.min(self.animation * 2)) / 4;
            self.grows_tiles &= self.animation > NO_ANIMATION;
        }
        let is_first = !std::mem::replace(&mut self.has_answered, true);
        if std::mem::take(&mut self.unanswered) == 0 {
            self.moves_since_drop = self.moves_since_drop.saturating_add(1);
            return None;
        }
        if is_first {
            return (self.keys == KeySet::Wasd && self.stated.keys.is_none())
                .then(|| "This game wants WASD, not the arrows.".to_owned());
        }
        // One lost key may be chance. Two close together mean that the game was not ready.
        let is_habit = std::mem::take(&mut self.moves_since_drop) < 3 && self.stated.drops_keys != Some(false);
        let spacing = (self.failed_spacing * 5 / 4).min(LONGEST_SPACING);
        (is_habit && spacing > self.spacing).then(|| {
            self.spacing = spacing;
            format!("This game drops keys while it animates; leaving {} ms between them.", spacing.as_millis())
        })
    }

    /// Counts a new tile, and says whether that changed the odds.
    pub fn spawn_seen(&mut self, tile: Tile) -> bool {
        if !self.stated.learn_spawns {
            return false;
        }
        *self.spawns.entry(tile).or_default() += 1.0;
        let mut weights = self.spawns.clone();
        for (tile, chance) in self.stated_odds.iter() {
            *weights.entry(tile).or_default() += chance * PRIOR_SPAWNS;
        }
        let seen = SpawnOdds::from_weights(weights).expect("a spawn was just counted");
        let fit =
            |odds: &SpawnOdds| self.spawns.iter().map(|(&tile, count)| count * odds.chance(tile).ln()).sum::<f64>();
        let is_better = fit(&seen) - fit(&self.odds) > CLEARLY_BETTER;
        if is_better {
            self.odds = seen;
        }
        is_better
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::config::Config;

    fn odds_after(spawns: usize, truth: &SpawnOdds, learn_spawns: bool) -> SpawnOdds {
        let config = Config::default();
        let mut habits = Habits::new(&Settings { learn_spawns, ..config.play }, &config.spawns);
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
        for _ in 0..spawns {
            habits.spawn_seen(truth.draw(&mut rng));
        }
        habits.odds
    }

    #[test]
    fn odds_change_only_for_a_game_that_differs() {
        let (classic, even) = (Config::default().spawns, SpawnOdds::with_four_chance(0.5));
        assert_eq!(odds_after(5000, &classic, true), classic);
        assert_eq!(odds_after(500, &even, false), classic);
        assert!((odds_after(2000, &even, true).chance(Tile::FOUR) - 0.5).abs() < 0.05);
        assert!(odds_after(500, &SpawnOdds::with_four_chance(0.0), true).chance(Tile::FOUR) < 0.02);
    }
}
