//! Finds the afterstates that good play visits, and solves those again with no limits: there the walls may
//! slide, and the tiles may be untidy.

use std::io;

use arrayvec::ArrayVec;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::{
    formation::Formation,
    rules::{FormationRules, FormationTransition},
    solve::FormationSolution,
};
use crate::{game::Bitboard, nn::vectors::fast_max};

/// How many times as many afterstates are followed as the table will hold.
const BEAM_FACTOR: usize = 4;
/// The same in the last layers before a merge, where the board is so crowded that sliding a wall can pay.
const LATE_BEAM_FACTOR: usize = 96;
/// By how much the tiles fall short of the target when those layers begin.
const LATE_MAX_SHORTFALL: u32 = 72;

/// How readily a move is made, where the best counts 1: one that is just as good,
const RUNNER_UP_WEIGHT: f32 = 0.1;
/// and one whose chance is unknown.
const EXPLORATION_WEIGHT: f32 = 0.02;
/// A move that adds this share to the risk is made a quarter as readily as one that adds nothing.
const REGRET_SCALE: f32 = 0.02;

/// Games enter a formation in its first layers, on boards that the search has chosen. To reach such boards,
/// any move that keeps most of the chance is made readily there.
const ENTRY_LAYERS: usize = 20;
const ENTRY_MOVE_WEIGHT: f32 = 0.5;
const ENTRY_MIN_CHANCE_RATIO: f32 = 0.95;

/// While exploring, a position whose moves are all unknown counts this share of its known siblings' chance.
/// That draws the next round to it.
const UNKNOWN_DISCOUNT: f32 = 0.95;

/// An afterstate, and the share of games that pass through it.
#[derive(Clone, Copy)]
pub struct AfterstateVisit {
    pub after: Bitboard,
    pub layer: usize,
    pub frequency: f32,
}

/// What a pass over the layers is for.
#[derive(Clone, Copy, PartialEq)]
pub enum RefinementPhase {
    /// Moves whose chance is unknown are tried too.
    Explore,
    /// Only what is known counts.
    Finalise,
}

pub struct TableRefiner<'a> {
    formation: &'a Formation,
    rules: &'a FormationRules,
    solution: FormationSolution,
    /// How many afterstates the table is to hold.
    table_size: usize,
    /// For each layer, the chances that were solved again. They overrule `solution`.
    refined: Vec<HashMap<Bitboard, f32>>,
}

impl<'a> TableRefiner<'a> {
    pub fn new(
        formation: &'a Formation,
        rules: &'a FormationRules,
        solution: FormationSolution,
        kept: usize,
    ) -> Self {
        Self {
            formation,
            rules,
            solution,
            table_size: kept,
            refined: vec![HashMap::new(); formation.layer_count()],
        }
    }

    /// The chance of success from an afterstate of `layer`, if it is known.
    #[inline]
    pub fn chance(&self, layer: usize, after: Bitboard) -> Option<f32> {
        let solved = || {
            self.rules
                .is_in_place(after)
                .then(|| self.solution.chance(layer, after))?
        };
        self.refined
            .get(layer)?
            .get(&after)
            .copied()
            .or_else(solved)
    }

    /// For each layer, the afterstates that are visited most. `layer_done` may end the work.
    pub fn visits(
        &self,
        purpose: RefinementPhase,
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Vec<Vec<AfterstateVisit>>> {
        let layer_count = self.formation.layer_count();
        let mut shares = vec![HashMap::new(); layer_count + 2];
        shares[0].insert(self.formation.walls(), 1.0);
        let mut layers = Vec::new();
        for layer in 0..layer_count {
            let arrivals = std::mem::take(&mut shares[layer]).into_iter();
            let visits = most_visited(
                arrivals
                    .map(|(after, share)| AfterstateVisit {
                        after,
                        layer,
                        frequency: share,
                    })
                    .collect(),
                self.beam_width(layer),
            );
            let onward: Vec<Vec<AfterstateVisit>> = visits
                .par_chunks(1024)
                .map(|visits| self.successors(visits, purpose))
                .collect();
            for AfterstateVisit {
                after,
                layer,
                frequency: share,
            } in onward.into_iter().flatten()
            {
                *shares[layer].entry(after).or_default() += share;
            }
            layers.push(visits);
            layer_done()?;
        }
        Ok(layers)
    }

    /// How many afterstates of a layer are followed.
    fn beam_width(&self, layer: usize) -> usize {
        let mean = self.table_size / self.formation.layer_count();
        let is_late = 2 * layer as u32 + LATE_MAX_SHORTFALL >= self.formation.target.value();
        mean * if is_late && self.formation.has_twin() {
            LATE_BEAM_FACTOR
        } else {
            BEAM_FACTOR
        }
    }

    /// Where the games go with the next spawn and move.
    fn successors(
        &self,
        visits: &[AfterstateVisit],
        purpose: RefinementPhase,
    ) -> Vec<AfterstateVisit> {
        let mut onward = Vec::new();
        for visit in visits {
            self.rules.for_each_spawn(visit.after, |spawned| {
                let layer = visit.layer + spawned.layers_up;
                let choices = self.move_weights(layer, spawned.board, purpose);
                let total: f32 = choices.iter().map(|(_, weight)| weight).sum();
                let share = visit.frequency * spawned.chance / total;
                onward.extend(choices.into_iter().map(|(after, weight)| AfterstateVisit {
                    after,
                    layer,
                    frequency: share * weight,
                }));
            });
        }
        onward
    }

    /// The moves that a good player makes on a position of `layer`, each with how readily. None if it has won.
    fn move_weights(
        &self,
        layer: usize,
        board: Bitboard,
        purpose: RefinementPhase,
    ) -> ArrayVec<(Bitboard, f32), 4> {
        let mut moves = ArrayVec::<(Bitboard, Option<f32>), 4>::new();
        let mut made = 0.0;
        for step in self.rules.transitions(board) {
            match step {
                FormationTransition::Illegal => {}
                FormationTransition::TargetMade(chance) => made = fast_max(made, chance),
                FormationTransition::Afterstate(after) => {
                    moves.push((after, self.chance(layer, after)))
                }
            }
        }
        let best = moves
            .iter()
            .filter_map(|(_, chance)| *chance)
            .fold(0.0, fast_max);
        if made > 0.0 && made >= best {
            return ArrayVec::new();
        }
        let is_entry = layer < ENTRY_LAYERS;
        let weight = |chance: Option<f32>| match chance {
            None if purpose == RefinementPhase::Explore => Some(EXPLORATION_WEIGHT),
            None => None,
            Some(chance) if chance == best => Some(1.0),
            Some(chance) if is_entry && chance > ENTRY_MIN_CHANCE_RATIO * best => {
                Some(ENTRY_MOVE_WEIGHT)
            }
            Some(chance) => {
                let regret = (best - chance) / (REGRET_SCALE * best * (1.0 - best)).max(1e-9);
                Some(RUNNER_UP_WEIGHT / (1.0 + regret).powi(2))
            }
        };
        moves
            .into_iter()
            .filter_map(|(after, chance)| Some((after, weight(chance)?)))
            .collect()
    }

    /// Solves the visited afterstates again, from the highest layer down.
    pub fn refine(
        &mut self,
        purpose: RefinementPhase,
        visits: &[Vec<AfterstateVisit>],
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<()> {
        for (layer, visits) in visits.iter().enumerate().rev() {
            let refined = |visit: &AfterstateVisit| {
                Some((visit.after, self.backed_up_chance(visit, purpose)?))
            };
            let refined: Vec<_> = visits.par_iter().filter_map(refined).collect();
            if purpose == RefinementPhase::Finalise {
                self.refined[layer].clear();
            }
            self.refined[layer].extend(refined);
            layer_done()?;
        }
        Ok(())
    }

    /// The mean over the spawns of the best move's chance; `None` if no such chance is known.
    fn backed_up_chance(&self, visit: &AfterstateVisit, purpose: RefinementPhase) -> Option<f32> {
        let mut unknown = 0.0;
        let known = self.rules.mean_over_spawns(visit.after, |spawned| {
            let chances = self
                .rules
                .transitions(spawned.board)
                .map(|step| match step {
                    FormationTransition::Illegal => None,
                    FormationTransition::TargetMade(chance) => Some(Some(chance)),
                    FormationTransition::Afterstate(after) => {
                        Some(self.chance(visit.layer + spawned.layers_up, after))
                    }
                });
            let best = chances.into_iter().flatten().flatten().reduce(fast_max);
            if best.is_none() && chances != [None; 4] {
                unknown += spawned.chance;
            }
            best.unwrap_or(0.0)
        });
        let hope = if purpose == RefinementPhase::Explore {
            UNKNOWN_DISCOUNT
        } else {
            0.0
        };
        (unknown < 0.999).then(|| known + hope * unknown * known / (1.0 - unknown))
    }
}

/// The `count` visits with the largest shares. Their order depends on nothing else, so a build can be repeated.
pub fn most_visited(mut visits: Vec<AfterstateVisit>, count: usize) -> Vec<AfterstateVisit> {
    if visits.len() > count {
        visits.select_nth_unstable_by(count, |a, b| {
            b.frequency
                .total_cmp(&a.frequency)
                .then(a.after.cmp(&b.after))
        });
        visits.truncate(count);
        visits.shrink_to_fit();
    }
    visits.sort_unstable_by_key(|visit| visit.after);
    visits
}
