//! Solves the likeliest boards of a stretch of the game, and estimates the rest.
//!
//! The tile sum grows with every move, so afterstates fall into layers by their sum. Probability is
//! pushed forward through the layers under the estimated best play, and only some boards of each
//! layer are followed. Those are then solved backwards. A wide solution makes a table, and a narrow
//! one makes training samples for the network.

use std::collections::BTreeMap;

use arrayvec::ArrayVec;
use foldhash::HashMap;

use crate::{
    engine::eval::risk::horizon,
    game::{Bitboard, SpawnOdds},
};

/// A move that is estimated to be as good as the best is followed this often for each time that the
/// best is. Such slips correct the estimates of the moves that were not preferred.
const SLIP_RATE: f32 = 0.5;
/// Slips fall off with this power of the odds: by half for a move whose odds are 3% worse.
const CLOSE_SLIP_EXPONENT: i32 = 24;
/// This share of the slips falls off only in proportion to the odds, to try moves that look bad.
const FAR_SLIP_SHARE: f32 = 0.05;
/// And this share does not fall off at all, so that even a blunder gets a true risk.
const BLUNDER_SHARE: f32 = 0.004;
/// A layer gets the full width from this variance of the outcome on, `risk * (1 - risk)`.
const FULL_WIDTH_VARIANCE: f32 = 0.05;
/// Even the safest layer gets this share of the width.
const MIN_WIDTH_SHARE: f32 = 0.25;
/// In a priority, every board counts as having at least this risk, and this chance.
const MIN_PRIORITY_RISK: f32 = 2e-5;
const MIN_PRIORITY_CHANCE: f32 = 0.003;

/// An afterstate, and how likely play is to meet it.
#[derive(Clone, Copy, Debug)]
pub struct WeightedBoard {
    pub after: Bitboard,
    pub probability: f32,
    /// Its risk of losing soon: estimated, or in [`SparseSolution::solved`] backed up.
    pub risk: f32,
}

impl WeightedBoard {
    /// How much it is worth to solve this board. Risky boards count for more than their
    /// probability, since the losses come from them; hopeless ones count for less.
    pub fn priority(&self) -> f32 {
        let danger = (self.risk + MIN_PRIORITY_RISK).sqrt();
        let hope = 1.0 - self.risk + MIN_PRIORITY_CHANCE;
        self.probability * danger * hope
    }
}

pub fn total_probability(boards: &[WeightedBoard]) -> f32 {
    boards.iter().map(|board| board.probability).sum()
}

/// Chooses the boards of a layer that are followed.
pub trait LayerPruner {
    /// Sets the probability of all but about `width` boards to 0. It may raise those of the others.
    fn prune(&mut self, layer: &mut [WeightedBoard], width: f32);
}

/// The stretch of the game to solve.
#[derive(Clone, Copy)]
pub struct SparseProblem<'a> {
    /// The afterstates to start from, with their probabilities.
    pub starts: &'a [(Bitboard, f32)],
    /// Boards with at least this tile sum are left at their estimates.
    pub end_sum: u32,
    /// About how many boards of a risky layer are followed.
    pub width: f32,
    pub odds: &'a SpawnOdds,
}

pub struct SparseSolution {
    /// The boards that were followed, from the highest tile sum down.
    pub solved: Vec<WeightedBoard>,
    /// Those that would be followed beyond the end. They can start the next stretch.
    pub frontier: Vec<WeightedBoard>,
}

/// An index into [`BoardGraph::nodes`].
type NodeId = u32;

/// One spawn on a followed board.
struct Spawn {
    chance: f32,
    /// The afterstates of its legal moves, the one with the lowest estimate first.
    moves: ArrayVec<NodeId, 4>,
}

/// The boards that have been met with one tile sum.
#[derive(Default)]
struct Layer {
    ids: HashMap<Bitboard, NodeId>,
    /// The same, in the order in which they were met, since that of a map varies from run to run.
    order: Vec<NodeId>,
}

/// Every board that has been met, and the moves between them.
struct BoardGraph<F> {
    estimate: F,
    nodes: Vec<WeightedBoard>,
    /// The layers that have yet to be followed, by tile sum.
    pending: BTreeMap<u32, Layer>,
    /// The followed boards in order, each with the index of its first spawn in `spawns`.
    followed: Vec<(NodeId, usize)>,
    spawns: Vec<Spawn>,
}

impl SparseProblem<'_> {
    /// `estimate` gives the risk of an afterstate. It guides the play, and stands for the boards
    /// that are not followed.
    pub fn solve(
        self,
        estimate: impl Fn(Bitboard) -> f32,
        pruner: &mut impl LayerPruner,
    ) -> SparseSolution {
        let mut graph = BoardGraph {
            estimate,
            nodes: Vec::new(),
            pending: BTreeMap::new(),
            followed: Vec::new(),
            spawns: Vec::new(),
        };
        for &(after, probability) in self.starts {
            let id = graph.meet(after, after.tile_sum());
            graph.board_mut(id).probability += probability;
        }
        let mut frontier = Vec::new();
        while let Some((sum, layer)) = graph.pending.pop_first() {
            let mut boards: Vec<_> = layer.order.iter().map(|&id| graph.board(id)).collect();
            let width = self.width * width_share(&boards);
            pruner.prune(&mut boards, width);
            for (id, board) in layer.order.into_iter().zip(boards) {
                if board.probability <= 0.0 {
                    continue;
                }
                if sum < self.end_sum {
                    *graph.board_mut(id) = board;
                    graph.follow(id, sum, self.odds);
                } else {
                    frontier.push(board);
                }
            }
        }
        SparseSolution {
            solved: graph.back_up(),
            frontier,
        }
    }
}

/// The share of the full width that a layer deserves, by how open its outcome is.
fn width_share(layer: &[WeightedBoard]) -> f32 {
    let variance = |board: &WeightedBoard| board.probability * board.risk * (1.0 - board.risk);
    let total = total_probability(layer);
    let mean_variance = layer.iter().map(variance).sum::<f32>() / total.max(f32::MIN_POSITIVE);
    (mean_variance / FULL_WIDTH_VARIANCE)
        .cbrt()
        .clamp(MIN_WIDTH_SHARE, 1.0)
}

/// How often a move with this risk is followed, for each time that the best move is.
fn slip_weight(risk: f32, min_risk: f32) -> f32 {
    /// Below this ratio of the odds, its power would be a subnormal number, which is very slow.
    const MIN_CLOSE_RATIO: f32 = 0.5;
    let ratio = horizon::odds(min_risk) / horizon::odds(risk);
    let close = if ratio > MIN_CLOSE_RATIO {
        ratio.powi(CLOSE_SLIP_EXPONENT)
    } else {
        0.0
    };
    SLIP_RATE * (close + FAR_SLIP_SHARE * ratio + BLUNDER_SHARE)
}

impl<F: Fn(Bitboard) -> f32> BoardGraph<F> {
    fn board(&self, id: NodeId) -> WeightedBoard {
        self.nodes[id as usize]
    }

    fn board_mut(&mut self, id: NodeId) -> &mut WeightedBoard {
        &mut self.nodes[id as usize]
    }

    /// The node of `after` in the layer of `sum`. A new one is estimated, and has no probability.
    fn meet(&mut self, after: Bitboard, sum: u32) -> NodeId {
        let layer = self.pending.entry(sum).or_default();
        *layer.ids.entry(after).or_insert_with(|| {
            let id = self.nodes.len() as NodeId;
            self.nodes.push(WeightedBoard {
                after,
                probability: 0.0,
                risk: (self.estimate)(after),
            });
            layer.order.push(id);
            id
        })
    }

    /// Passes a board's probability on, through each spawn, to the afterstates that follow.
    fn follow(&mut self, id: NodeId, sum: u32, odds: &SpawnOdds) {
        let WeightedBoard {
            after, probability, ..
        } = self.board(id);
        self.followed.push((id, self.spawns.len()));
        for (tile, tile_chance) in odds.iter() {
            let chance = tile_chance as f32 / after.empty_count() as f32;
            for board in after.spawns(tile) {
                let legal = board
                    .afterstates()
                    .into_iter()
                    .filter(|&next| next != board);
                let mut moves: ArrayVec<NodeId, 4> = legal
                    .map(|next| self.meet(next, sum + tile.value()))
                    .collect();
                moves.sort_unstable_by(|&a, &b| self.board(a).risk.total_cmp(&self.board(b).risk));
                self.share_out(probability * chance, &moves);
                self.spawns.push(Spawn { chance, moves });
            }
        }
    }

    /// Gives `probability` to the first of `moves`, but for the slips to the others.
    fn share_out(&mut self, probability: f32, moves: &[NodeId]) {
        let [best, others @ ..] = moves else { return };
        let min_risk = self.board(*best).risk;
        let mut weights = ArrayVec::<f32, 4>::from_iter([1.0]);
        weights.extend(
            others
                .iter()
                .map(|&id| slip_weight(self.board(id).risk, min_risk)),
        );
        let total: f32 = weights.iter().sum();
        for (&id, weight) in moves.iter().zip(weights) {
            self.board_mut(id).probability += probability * weight / total;
        }
    }

    /// Solves the followed boards, the last first, and returns them in that order.
    fn back_up(mut self) -> Vec<WeightedBoard> {
        let mut solved = Vec::with_capacity(self.followed.len());
        while let Some((id, first_spawn)) = self.followed.pop() {
            let weighted_risk = |spawn: &Spawn| spawn.chance * self.min_risk(&spawn.moves);
            let next_risk: f32 = self.spawns[first_spawn..].iter().map(weighted_risk).sum();
            self.spawns.truncate(first_spawn);
            let board = self.board_mut(id);
            board.risk = horizon::discount_with_hazard(board.after, next_risk.min(1.0));
            solved.push(*board);
        }
        solved
    }

    /// The risk after the best of `moves`, or 1 if there is none.
    fn min_risk(&self, moves: &[NodeId]) -> f32 {
        let risks = moves.iter().map(|&id| self.board(id).risk);
        risks.fold(1.0, f32::min)
    }
}
