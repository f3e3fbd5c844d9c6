//! The recursion, where the search spends its time.

use std::{array, sync::Arc, time::Duration};

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::spawns::Spawns;
use crate::{
    eval::{Evaluator, Glance, larger},
    game::Bitboard,
    memory::prefetch,
    search::{budget::Stopwatch, cache::Cache},
    stop::Stop,
};

/// Reading the clock costs little beside a subtree of this depth.
const CLOCK_FROM_DEPTH: u8 = 3;

/// What all passes over the game tree share.
pub struct Context<E> {
    pub evaluator: Arc<E>,
    pub spawns: Spawns,
    pub prune_margin: f32,
    pub cache: Cache,
    pub stop: Stop,
}

/// One pass over the game tree. `depth` counts the own moves still to come, and `None` means
/// that the pass was interrupted.
pub struct Tree<'a, E> {
    pub context: &'a Context<E>,
    pub deadline: Option<(Stopwatch, Duration)>,
}

impl<E: Evaluator> Tree<'_, E> {
    /// Like [`Self::spawn`] for each legal move, but shared among threads, and no spawn is left
    /// out: it is about to happen.
    pub fn first_spawns(&self, afters: [Option<Bitboard>; 4], depth: u8, parallel: bool) -> Option<[Option<f32>; 4]> {
        let Context { evaluator, spawns, .. } = self.context;
        let mut branches = Vec::new();
        for (index, after) in afters.iter().enumerate().filter_map(|(index, after)| Some((index, (*after)?))) {
            for spawn in &spawns.all {
                let (share, depth) = (spawn.chance / after.empty_count() as f32, depth.saturating_sub(spawn.cost));
                evaluator.glance_at(after, spawn.tile, |glance| branches.push((index, share, glance, depth)));
            }
        }
        let value = |&(_, share, glance, depth): &(_, f32, _, _)| Some(share * self.best_move(glance, depth)?);
        let parts: Option<Vec<f32>> = match parallel {
            true => branches.par_iter().with_max_len(1).map(value).collect(),
            false => branches.iter().map(value).collect(),
        };
        // Summed in order either way, so that rounding does not depend on the threads.
        let mut values = [None; 4];
        for (&(index, ..), part) in branches.iter().zip(parts?) {
            *values[index].get_or_insert(0.0) += part;
        }
        Some(values)
    }

    /// The mean over all spawns on `after`, for a depth of at least 1.
    #[inline]
    fn spawn(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let slot = self.context.cache.slot(after, depth);
        slot.get(after, depth).or_else(|| {
            let value = self.total_over_spawns(after, depth)? / after.empty_count() as f32;
            slot.put(after, depth, value);
            Some(value)
        })
    }

    fn total_over_spawns(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let Context { evaluator, cache, spawns, stop, .. } = self.context;
        if depth >= CLOCK_FROM_DEPTH
            && (stop.is_requested() || self.deadline.is_some_and(|(stopwatch, limit)| stopwatch.is_past(limit)))
        {
            return None;
        }
        let mut total = 0.0;
        for spawn in if depth > 1 { &spawns.all } else { &spawns.common } {
            let (depth, mut sum) = (depth - spawn.cost, 0.0);
            if depth == 0 {
                evaluator.glance_at(after, spawn.tile, |glance| sum += self.or_lost(glance.best().1, &glance));
            } else {
                // All at once, so that the cache's lines arrive while the first are searched.
                let mut glances = ArrayVec::<Glance, 16>::new();
                evaluator.glance_at(after, spawn.tile, |glance| {
                    glance.afters.iter().for_each(|&after| prefetch(cache.slot(after, depth)));
                    glances.push(glance);
                });
                for &glance in &glances {
                    sum += self.best_move(glance, depth)?;
                }
            }
            total += spawn.chance * sum;
        }
        Some(total)
    }

    /// The best of a board's moves, with `depth` more to follow it.
    #[inline(always)]
    fn best_move(&self, mut glance: Glance, depth: u8) -> Option<f32> {
        let mut best = if depth == 0 { glance.best().1 } else { Glance::ILLEGAL };
        // The best-looking move first. One that knocks a large tile loose is then searched only
        // if those before it turn out as bad.
        while depth > 0
            && let (next, looks) = glance.best()
            && looks + self.context.prune_margin > best
        {
            glance.values = array::from_fn(|at| if at == next { Glance::ILLEGAL } else { glance.values[at] });
            best = larger(best, self.spawn(glance.afters[next], depth)?);
        }
        Some(self.or_lost(best, &glance))
    }

    #[inline]
    fn or_lost(&self, best: f32, glance: &Glance) -> f32 {
        if best == Glance::ILLEGAL { self.context.evaluator.lost(glance.afters[0]) } else { best }
    }
}
