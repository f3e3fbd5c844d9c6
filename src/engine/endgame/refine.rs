//! Improves the first solution where it matters. A forward pass finds the afterstates that good
//! play visits. A backward pass solves those again without the first solution's limits: the walls
//! may slide, and the tiles may have any disorder.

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

/// The forward pass follows this many times as many afterstates as the table will hold. A wider
/// beam misses less, and takes more time and memory.
const BEAM_FACTOR: usize = 4;
/// The same factor for the last layers before a merge with the twin, where the board is so crowded
/// that sliding a wall can pay.
const LATE_BEAM_FACTOR: usize = 96;
/// Those last layers begin when the sum of the free tiles is this far below the target.
const LATE_MAX_SHORTFALL: u32 = 72;

/// The weight with which the forward pass plays a move that is almost as good as the best. The best
/// move has weight 1.
const RUNNER_UP_WEIGHT: f32 = 0.1;
/// The weight of a move whose chance is unknown, while exploring.
const EXPLORATION_WEIGHT: f32 = 0.02;
/// A move that adds this share to the risk gets a quarter of [`RUNNER_UP_WEIGHT`].
const REGRET_SCALE: f32 = 0.02;
/// Keeps the regret finite where the best chance is 0 or 1.
const MIN_REGRET_DIVISOR: f32 = 1e-9;

/// Games enter a formation within this many layers, on boards that the search has chosen. To reach
/// such boards, the forward pass also plays clearly worse moves there.
const ENTRY_LAYERS: usize = 20;
/// The weight of such a move in those layers.
const ENTRY_MOVE_WEIGHT: f32 = 0.5;
/// A move gets that weight if it keeps more than this share of the best move's chance.
const ENTRY_MIN_CHANCE_RATIO: f32 = 0.95;

/// While exploring, a position whose moves are all unknown is credited with this share of the
/// chance of the afterstate's other spawns. That draws the next round to it.
const UNKNOWN_DISCOUNT: f32 = 0.95;
/// From this share of unknown spawns on, an afterstate's chance is unknown too. It is just below 1,
/// since the spawns' chances add up to 1 only roughly.
const MAX_UNKNOWN_SHARE: f32 = 0.999;

/// How many visits one parallel task expands. Fewer would spend more of the time on scheduling.
const VISITS_PER_TASK: usize = 1024;

/// An afterstate, and the share of games that pass through it.
#[derive(Clone, Copy)]
pub struct AfterstateFrequency {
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

/// A formation's first solution, with the corrections that refinement has made so far.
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
        table_size: usize,
    ) -> Self {
        Self {
            formation,
            rules,
            solution,
            table_size,
            refined: vec![HashMap::new(); formation.layer_count()],
        }
    }

    /// The chance of success from an afterstate of `layer`, if it is known.
    #[inline]
    pub fn chance(&self, layer: usize, after: Bitboard) -> Option<f32> {
        if let Some(&chance) = self.refined.get(layer)?.get(&after) {
            Some(chance)
        } else if self.rules.is_in_place(after) {
            self.solution.chance(layer, after)
        } else {
            None
        }
    }

    /// The forward pass: for each layer, the afterstates that are visited most. `layer_done` is
    /// called after each layer, and its error aborts the work.
    pub fn visits(
        &self,
        phase: RefinementPhase,
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Vec<Vec<AfterstateFrequency>>> {
        let layer_count = self.formation.layer_count();
        // A 4 leads two layers up, so the last layer's successors need two more maps.
        let mut frequencies = vec![HashMap::new(); layer_count + 2];
        frequencies[0].insert(self.formation.walls(), 1.0);
        let mut layers = Vec::new();
        for layer in 0..layer_count {
            let arrivals = std::mem::take(&mut frequencies[layer])
                .into_iter()
                .map(|(after, frequency)| AfterstateFrequency {
                    after,
                    layer,
                    frequency,
                })
                .collect();
            let visits = most_visited(arrivals, self.beam_width(layer));
            let successors: Vec<Vec<AfterstateFrequency>> = visits
                .par_chunks(VISITS_PER_TASK)
                .map(|visits| self.successors(visits, phase))
                .collect();
            for next in successors.into_iter().flatten() {
                *frequencies[next.layer].entry(next.after).or_default() += next.frequency;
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
        if is_late && self.formation.has_twin() {
            mean * LATE_BEAM_FACTOR
        } else {
            mean * BEAM_FACTOR
        }
    }

    /// The afterstates that `visits` lead to with one spawn and one move. The same one may be
    /// listed several times.
    fn successors(
        &self,
        visits: &[AfterstateFrequency],
        phase: RefinementPhase,
    ) -> Vec<AfterstateFrequency> {
        let mut successors = Vec::new();
        for visit in visits {
            self.rules.for_each_spawn(visit.after, |spawn| {
                let layer = visit.layer + spawn.layers_up;
                let moves = self.move_weights(layer, spawn.board, phase);
                let total: f32 = moves.iter().map(|(_, weight)| weight).sum();
                let frequency_per_weight = visit.frequency * spawn.chance / total;
                successors.extend(
                    moves
                        .into_iter()
                        .map(|(after, weight)| AfterstateFrequency {
                            after,
                            layer,
                            frequency: frequency_per_weight * weight,
                        }),
                );
            });
        }
        successors
    }

    /// The afterstates that the forward pass moves to from a position of `layer`, each with its
    /// weight. The list is empty if making the target at once is best.
    fn move_weights(
        &self,
        layer: usize,
        board: Bitboard,
        phase: RefinementPhase,
    ) -> ArrayVec<(Bitboard, f32), 4> {
        let mut moves = ArrayVec::<(Bitboard, Option<f32>), 4>::new();
        let mut target_value = 0.0;
        for transition in self.rules.transitions(board) {
            match transition {
                FormationTransition::Illegal => {}
                FormationTransition::TargetMade(chance) => {
                    target_value = fast_max(target_value, chance)
                }
                FormationTransition::Afterstate(after) => {
                    moves.push((after, self.chance(layer, after)))
                }
            }
        }
        let best = moves
            .iter()
            .filter_map(|(_, chance)| *chance)
            .fold(0.0, fast_max);
        if target_value > 0.0 && target_value >= best {
            return ArrayVec::new();
        }
        let is_entry = layer < ENTRY_LAYERS;
        let weight = |chance: Option<f32>| match chance {
            None if phase == RefinementPhase::Explore => Some(EXPLORATION_WEIGHT),
            None => None,
            Some(chance) if chance == best => Some(1.0),
            Some(chance) if is_entry && chance > ENTRY_MIN_CHANCE_RATIO * best => {
                Some(ENTRY_MOVE_WEIGHT)
            }
            Some(chance) => {
                let regret =
                    (best - chance) / (REGRET_SCALE * best * (1.0 - best)).max(MIN_REGRET_DIVISOR);
                Some(RUNNER_UP_WEIGHT / (1.0 + regret).powi(2))
            }
        };
        moves
            .into_iter()
            .filter_map(|(after, chance)| Some((after, weight(chance)?)))
            .collect()
    }

    /// The backward pass: solves the visited afterstates again, from the highest layer down.
    /// `layer_done` is as for [`Self::visits`].
    pub fn refine(
        &mut self,
        phase: RefinementPhase,
        visits: &[Vec<AfterstateFrequency>],
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<()> {
        for (layer, visits) in visits.iter().enumerate().rev() {
            let refined: Vec<_> = visits
                .par_iter()
                .filter_map(|visit| Some((visit.after, self.backed_up_chance(visit, phase)?)))
                .collect();
            if phase == RefinementPhase::Finalise {
                self.refined[layer].clear();
            }
            self.refined[layer].extend(refined);
            layer_done()?;
        }
        Ok(())
    }

    /// The mean over the spawns of the best move's chance; `None` if no such chance is known.
    fn backed_up_chance(&self, visit: &AfterstateFrequency, phase: RefinementPhase) -> Option<f32> {
        let mut unknown = 0.0;
        let known = self.rules.mean_over_spawns(visit.after, |spawn| {
            let transitions = self.rules.transitions(spawn.board);
            let chances = transitions.map(|transition| match transition {
                FormationTransition::Illegal => None,
                FormationTransition::TargetMade(chance) => Some(chance),
                FormationTransition::Afterstate(after) => {
                    self.chance(visit.layer + spawn.layers_up, after)
                }
            });
            let best = chances.into_iter().flatten().reduce(fast_max);
            // A position with no legal move is known to be lost.
            if best.is_none() && transitions != [FormationTransition::Illegal; 4] {
                unknown += spawn.chance;
            }
            best.unwrap_or(0.0)
        });
        let discount = match phase {
            RefinementPhase::Explore => UNKNOWN_DISCOUNT,
            RefinementPhase::Finalise => 0.0,
        };
        (unknown < MAX_UNKNOWN_SHARE).then(|| known + discount * unknown * known / (1.0 - unknown))
    }
}

/// The `count` visits with the highest frequencies, sorted by board. The result does not depend on
/// the order of `visits`, so builds are reproducible.
pub fn most_visited(
    mut visits: Vec<AfterstateFrequency>,
    count: usize,
) -> Vec<AfterstateFrequency> {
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
