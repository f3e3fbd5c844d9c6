//! Finds the afterstates that good play visits, and solves those again with no limits: there the walls may
//! slide, and the tiles may be untidy.

use std::io;

use arrayvec::ArrayVec;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::{
    formation::Formation,
    rules::{Rules, Step},
    solve::Solution,
};
use crate::{eval::fast_max, game::Bitboard};

/// How many times as many afterstates are followed as the table will hold.
const WIDTH: usize = 4;
/// The same in the last layers before a merge, where the board is so crowded that sliding a wall can pay.
const LATE_WIDTH: usize = 96;
/// By how much the tiles fall short of the target when those layers begin.
const LATE_FROM: u32 = 72;

/// How readily a move is made, where the best counts 1: one that is just as good,
const RUNNER_UP: f32 = 0.1;
/// and one whose chance is unknown.
const CURIOSITY: f32 = 0.02;
/// A move that adds this share to the risk is made a quarter as readily as one that adds nothing.
const SLIP: f32 = 0.02;

/// Games enter a formation in its first layers, on boards that the search has chosen. To reach such boards,
/// any move that keeps most of the chance is made readily there.
const ENTRY_LAYERS: usize = 20;
const ENTRY_READINESS: f32 = 0.5;
const ENTRY_LEAST_SHARE: f32 = 0.95;

/// While exploring, a position whose moves are all unknown counts this share of its known siblings' chance.
/// That draws the next round to it.
const HOPE: f32 = 0.95;

/// An afterstate, and the share of games that pass through it.
#[derive(Clone, Copy)]
pub struct Visit {
    pub after: Bitboard,
    pub layer: usize,
    pub share: f32,
}

/// What a pass over the layers is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Moves whose chance is unknown are tried too.
    Explore,
    /// Only what is known counts.
    Settle,
}

pub struct Survey<'a> {
    formation: &'a Formation,
    rules: &'a Rules,
    solution: Solution,
    /// How many afterstates the table is to hold.
    kept: usize,
    /// For each layer, the chances that were solved again. They overrule `solution`.
    refined: Vec<HashMap<Bitboard, f32>>,
}

impl<'a> Survey<'a> {
    pub fn new(formation: &'a Formation, rules: &'a Rules, solution: Solution, kept: usize) -> Self {
        Self { formation, rules, solution, kept, refined: vec![HashMap::new(); formation.layer_count()] }
    }

    /// The chance of success from an afterstate of `layer`, if it is known.
    #[inline]
    pub fn chance(&self, layer: usize, after: Bitboard) -> Option<f32> {
        let solved = || self.rules.is_in_place(after).then(|| self.solution.chance(layer, after))?;
        self.refined.get(layer)?.get(&after).copied().or_else(solved)
    }

    /// For each layer, the afterstates that are visited most. `layer_done` may end the work.
    pub fn visits(
        &self,
        purpose: Purpose,
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Vec<Vec<Visit>>> {
        let layer_count = self.formation.layer_count();
        let mut shares = vec![HashMap::new(); layer_count + 2];
        shares[0].insert(self.formation.walls(), 1.0);
        let mut layers = Vec::new();
        for layer in 0..layer_count {
            let arrivals = std::mem::take(&mut shares[layer]).into_iter();
            let visits =
                commonest(arrivals.map(|(after, share)| Visit { after, layer, share }).collect(), self.width(layer));
            let onward: Vec<Vec<Visit>> = visits.par_chunks(1024).map(|visits| self.onward(visits, purpose)).collect();
            for Visit { after, layer, share } in onward.into_iter().flatten() {
                *shares[layer].entry(after).or_default() += share;
            }
            layers.push(visits);
            layer_done()?;
        }
        Ok(layers)
    }

    /// How many afterstates of a layer are followed.
    fn width(&self, layer: usize) -> usize {
        let mean = self.kept / self.formation.layer_count();
        let is_late = 2 * layer as u32 + LATE_FROM >= self.formation.target.value();
        mean * if is_late && self.formation.has_twin() { LATE_WIDTH } else { WIDTH }
    }

    /// Where the games go with the next spawn and move.
    fn onward(&self, visits: &[Visit], purpose: Purpose) -> Vec<Visit> {
        let mut onward = Vec::new();
        for visit in visits {
            self.rules.for_each_spawn(visit.after, |spawned| {
                let layer = visit.layer + spawned.layers_up;
                let choices = self.choices(layer, spawned.board, purpose);
                let total: f32 = choices.iter().map(|(_, weight)| weight).sum();
                let share = visit.share * spawned.chance / total;
                onward.extend(choices.into_iter().map(|(after, weight)| Visit { after, layer, share: share * weight }));
            });
        }
        onward
    }

    /// The moves that a good player makes on a position of `layer`, each with how readily. None if it has won.
    fn choices(&self, layer: usize, board: Bitboard, purpose: Purpose) -> ArrayVec<(Bitboard, f32), 4> {
        let mut moves = ArrayVec::<(Bitboard, Option<f32>), 4>::new();
        let mut made = 0.0;
        for step in self.rules.steps(board) {
            match step {
                Step::Illegal => {}
                Step::Made(chance) => made = fast_max(made, chance),
                Step::To(after) => moves.push((after, self.chance(layer, after))),
            }
        }
        let best = moves.iter().filter_map(|(_, chance)| *chance).fold(0.0, fast_max);
        if made > 0.0 && made >= best {
            return ArrayVec::new();
        }
        let is_entry = layer < ENTRY_LAYERS;
        let weight = |chance: Option<f32>| match chance {
            None if purpose == Purpose::Explore => Some(CURIOSITY),
            None => None,
            Some(chance) if chance == best => Some(1.0),
            Some(chance) if is_entry && chance > ENTRY_LEAST_SHARE * best => Some(ENTRY_READINESS),
            Some(chance) => {
                let regret = (best - chance) / (SLIP * best * (1.0 - best)).max(1e-9);
                Some(RUNNER_UP / (1.0 + regret).powi(2))
            }
        };
        moves.into_iter().filter_map(|(after, chance)| Some((after, weight(chance)?))).collect()
    }

    /// Solves the visited afterstates again, from the highest layer down.
    pub fn refine(
        &mut self,
        purpose: Purpose,
        visits: &[Vec<Visit>],
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<()> {
        for (layer, visits) in visits.iter().enumerate().rev() {
            let refined = |visit: &Visit| Some((visit.after, self.looked_ahead(visit, purpose)?));
            let refined: Vec<_> = visits.par_iter().filter_map(refined).collect();
            if purpose == Purpose::Settle {
                self.refined[layer].clear();
            }
            self.refined[layer].extend(refined);
            layer_done()?;
        }
        Ok(())
    }

    /// The mean over the spawns of the best move's chance; `None` if no such chance is known.
    fn looked_ahead(&self, visit: &Visit, purpose: Purpose) -> Option<f32> {
        let mut unknown = 0.0;
        let known = self.rules.over_spawns(visit.after, |spawned| {
            let chances = self.rules.steps(spawned.board).map(|step| match step {
                Step::Illegal => None,
                Step::Made(chance) => Some(Some(chance)),
                Step::To(after) => Some(self.chance(visit.layer + spawned.layers_up, after)),
            });
            let best = chances.into_iter().flatten().flatten().reduce(fast_max);
            if best.is_none() && chances != [None; 4] {
                unknown += spawned.chance;
            }
            best.unwrap_or(0.0)
        });
        let hope = if purpose == Purpose::Explore { HOPE } else { 0.0 };
        (unknown < 0.999).then(|| known + hope * unknown * known / (1.0 - unknown))
    }
}

/// The `count` visits with the largest shares. Their order depends on nothing else, so a build can be repeated.
pub fn commonest(mut visits: Vec<Visit>, count: usize) -> Vec<Visit> {
    if visits.len() > count {
        visits.select_nth_unstable_by(count, |a, b| b.share.total_cmp(&a.share).then(a.after.cmp(&b.after)));
        visits.truncate(count);
        visits.shrink_to_fit();
    }
    visits.sort_unstable_by_key(|visit| visit.after);
    visits
}
