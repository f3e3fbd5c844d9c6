//! Expectimax: the best of our moves, averaged over the game's spawns.

use std::{
    array,
    sync::Arc,
    time::{Duration, Instant},
};

use arrayvec::ArrayVec;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::{
    Analysis, Basis, Effort, Settings, Strategy,
    budget::{Budget, Stopwatch, urgency},
    cache::Cache,
};
use crate::{
    eval::{Evaluator, Glance, larger},
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry, Tile},
    stop::Stop,
};

/// Shallower searches end before another thread could wake.
const PARALLEL_FROM_DEPTH: u8 = 5;
/// Reading the clock costs little beside a subtree of this depth.
const CLOCK_FROM_DEPTH: u8 = 3;

/// From this tile on, moving the large tiles to another corner is too risky.
const SETTLED_FROM: Tile = Tile::from_rank(10);

pub struct Expectimax<E> {
    evaluator: Arc<E>,
    spawns: Spawns,
    prune_below: f64,
    prune_margin: f32,
    limit: Limit,
    cache: Cache,
    pool: Option<ThreadPool>,
    stop: Stop,
}

enum Limit {
    Depth(u8),
    Time(Budget),
}

/// A kind of new tile, and how much depth a line spends on it.
#[derive(Clone, Copy)]
struct Spawn {
    tile: Tile,
    chance: f32,
    cost: u8,
}

/// Unlikely branches are pruned by depth, not by a line's probability: a rare spawn costs two
/// moves of depth, and is left out where only one remains. A value then depends on board and
/// depth alone, which keeps the cache exact and threads reproducible.
struct Spawns {
    all: Vec<Spawn>,
    /// Without the rare ones; the chances again sum to 1.
    common: Vec<Spawn>,
}

impl Spawns {
    fn new(odds: &SpawnOdds, prune_below: f64) -> Self {
        let rare_below = prune_below.min(odds.iter().map(|(_, chance)| chance).fold(0.0, f64::max));
        let spawn = |(tile, chance)| Spawn { tile, chance: chance as f32, cost: 1 + u8::from(chance < rare_below) };
        let all: Vec<Spawn> = odds.iter().map(spawn).collect();
        let common = all.iter().filter(|spawn| spawn.cost == 1);
        let total: f32 = common.clone().map(|spawn| spawn.chance).sum();
        Self { common: common.map(|&spawn| Spawn { chance: spawn.chance / total, ..spawn }).collect(), all }
    }
}

impl<E: Evaluator> Expectimax<E> {
    pub fn new(evaluator: Arc<E>, odds: &SpawnOdds, settings: &Settings, stop: Stop) -> Self {
        // A short search gains more from a table that stays in the processor's cache.
        let (limit, is_long) = match settings.effort {
            Effort::Depth(depth) => (Limit::Depth(depth), depth > 6),
            Effort::MeanTime(mean) => (Limit::Time(Budget::new(mean)), mean.as_millis() > 10),
        };
        let threads = settings.thread_count();
        // Where threads cannot be had, one gives the same answers.
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        Self {
            evaluator,
            spawns: Spawns::new(odds, settings.prune_below),
            prune_below: settings.prune_below,
            prune_margin: settings.prune_margin,
            limit,
            cache: Cache::with_index_bits(if is_long { 21 } else { 17 }),
            pool,
            stop,
        }
    }

    /// The weights favour one corner. Large tiles that have settled in another, by accident or
    /// in a game that the user began, are left there, and the board is turned instead.
    fn orientation(&self, board: Board) -> Symmetry {
        if board.max_tile() < SETTLED_FROM {
            return Symmetry::IDENTITY;
        }
        let value = |turn: Symmetry| self.evaluator.value(Bitboard::pack(turn.board(board)));
        // The last of equals wins, which is the identity.
        let valued = Symmetry::ALL.into_iter().rev().map(|turn| (turn, value(turn)));
        valued.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Symmetry::IDENTITY, |(turn, _)| turn)
    }

    /// The boards after the legal moves, and their values with no search. That cannot be
    /// interrupted, so there is always an answer.
    fn root(&self, board: Board) -> Root {
        let turn = self.orientation(board);
        let packed = Bitboard::pack(turn.board(board));
        let slides = packed.slides();
        let afters = Direction::ALL
            .map(|direction| Some(slides[turn.direction(direction) as usize]).filter(|&after| after != packed));
        let values = afters.map(|after| Some(self.evaluator.value(after?)));
        let loss = (self.evaluator.value(packed) - self.evaluator.lost(packed)).max(1.0);
        Root { afters, glance: Analysis { values, basis: Basis::Depth(1), loss } }
    }

    /// Values the legal moves at one depth, unless interrupted.
    fn search(&self, root: &Root, depth: u8, deadline: Option<Instant>) -> Option<Analysis> {
        let tree = Tree { search: self, deadline };
        let values = match &self.pool {
            _ if depth == 1 => root.glance.values,
            Some(pool) if depth >= PARALLEL_FROM_DEPTH => {
                pool.install(|| tree.first_spawns(root.afters, depth - 1, true))?
            }
            _ => tree.first_spawns(root.afters, depth - 1, false)?,
        };
        Some(Analysis { values, basis: Basis::Depth(depth), ..root.glance })
    }

    /// Searches ever deeper, while `allows_deeper` says so of the time spent and the urgency.
    fn deepen(
        &self,
        board: Board,
        stopwatch: &Stopwatch,
        allows_deeper: impl Fn(&Budget, Duration, f64) -> bool,
    ) -> Analysis {
        let root = self.root(board);
        let budget = match &self.limit {
            Limit::Depth(depth) => return self.search(&root, *depth, None).unwrap_or(root.glance),
            Limit::Time(_) if root.afters.iter().flatten().count() < 2 => return root.glance,
            Limit::Time(budget) => budget,
        };
        let (deadline, mut analysis) = (Instant::now() + budget.ceiling(), root.glance);
        for depth in 2..=*Settings::DEPTHS.end() {
            let Some(deeper) = self.search(&root, depth, Some(deadline)) else { break };
            analysis = deeper;
            if !allows_deeper(budget, stopwatch.elapsed(), urgency(board, &root.glance, &analysis)) {
                break;
            }
        }
        analysis
    }
}

/// The position to be searched, turned to its best corner.
struct Root {
    afters: [Option<Bitboard>; 4],
    glance: Analysis,
}

impl<E: Evaluator> Strategy for Expectimax<E> {
    fn analyse(&mut self, board: Board) -> Analysis {
        let stopwatch = Stopwatch::start(self.pool.is_none());
        let analysis = self.deepen(board, &stopwatch, Budget::allows_deeper);
        self.charge(stopwatch.elapsed());
        self.note_move_made();
        analysis
    }

    fn analyse_briefly(&mut self, board: Board) -> Analysis {
        self.deepen(board, &Stopwatch::start(self.pool.is_none()), Budget::allows_deeper_briefly)
    }

    fn note_move_made(&mut self) {
        if let Limit::Time(budget) = &mut self.limit {
            budget.earn();
        }
    }

    fn charge(&mut self, time: Duration) {
        if let Limit::Time(budget) = &mut self.limit {
            budget.charge(time);
        }
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = Spawns::new(odds, self.prune_below);
        self.cache.clear();
    }
}

/// One pass over the game tree. `depth` counts the own moves still to come, and `None` means
/// that the pass was interrupted.
struct Tree<'a, E> {
    search: &'a Expectimax<E>,
    deadline: Option<Instant>,
}

impl<E: Evaluator> Tree<'_, E> {
    /// Like [`Self::spawn`] for each legal move, but shared among threads, and no spawn is left
    /// out: it is about to happen.
    fn first_spawns(&self, afters: [Option<Bitboard>; 4], depth: u8, parallel: bool) -> Option<[Option<f32>; 4]> {
        let Expectimax { evaluator, spawns, .. } = self.search;
        let mut branches = Vec::new();
        for (index, after) in afters.iter().enumerate().filter_map(|(index, after)| Some((index, (*after)?))) {
            for spawn in &spawns.all {
                let (share, depth) = (spawn.chance / after.empty_count() as f32, depth.saturating_sub(spawn.cost));
                evaluator
                    .glance_at(after.with_spawn(spawn.tile), |glance| branches.push((index, share, glance, depth)));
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
        let slot = self.search.cache.slot(after, depth);
        slot.get(after, depth).or_else(|| {
            let value = self.total_over_spawns(after, depth)? / after.empty_count() as f32;
            slot.put(after, depth, value);
            Some(value)
        })
    }

    fn total_over_spawns(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let Expectimax { evaluator, cache, spawns, stop, .. } = self.search;
        if depth >= CLOCK_FROM_DEPTH && (stop.is_requested() || self.deadline.is_some_and(|end| Instant::now() > end)) {
            return None;
        }
        let mut total = 0.0;
        for spawn in if depth > 1 { &spawns.all } else { &spawns.common } {
            let (boards, depth, mut sum) = (after.with_spawn(spawn.tile), depth - spawn.cost, 0.0);
            if depth == 0 {
                evaluator.glance_at(boards, |glance| sum += self.or_lost(glance.best().1, &glance));
            } else {
                // All at once, so that the cache's lines arrive while the first are searched.
                let mut glances = ArrayVec::<Glance, 16>::new();
                evaluator.glance_at(boards, |glance| {
                    cache.slot(glance.afters[glance.best().0], depth).prefetch();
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
            && looks + self.search.prune_margin > best
        {
            glance.values = array::from_fn(|at| if at == next { Glance::ILLEGAL } else { glance.values[at] });
            best = larger(best, self.spawn(glance.afters[next], depth)?);
        }
        Some(self.or_lost(best, &glance))
    }

    #[inline]
    fn or_lost(&self, best: f32, glance: &Glance) -> f32 {
        if best == Glance::ILLEGAL { self.search.evaluator.lost(glance.afters[0]) } else { best }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        num::NonZeroUsize,
        sync::{
            LazyLock,
            atomic::{AtomicU64, Ordering},
        },
        time::Duration,
    };

    use proptest::prelude::{prop_assert, prop_assert_eq, proptest};

    use super::*;
    use crate::{config::Config, eval::Heuristic, game::any_board};

    static HEURISTIC: LazyLock<Arc<Heuristic>> =
        LazyLock::new(|| Arc::new(Heuristic::new(&Config::default().heuristic)));

    fn odds() -> SpawnOdds {
        SpawnOdds::with_four_chance(0.1)
    }

    fn searcher(effort: Effort, threads: usize, prune_below: f64) -> Expectimax<Heuristic> {
        let settings = Settings {
            effort,
            threads: NonZeroUsize::new(threads),
            prune_below,
            prune_margin: if prune_below > 0.0 { 1000.0 } else { f32::MAX },
        };
        Expectimax::new(HEURISTIC.clone(), &odds(), &settings, Stop::default())
    }

    /// The definition, on the exact board, with no cache and no pruning.
    fn brute_force(after: Board, depth: u8) -> f64 {
        if depth == 0 {
            return HEURISTIC.value(Bitboard::pack(after)).into();
        }
        let best = |board: Board| {
            let values = board.legal_moves().map(|(_, slide)| brute_force(slide.after, depth - 1));
            values.reduce(f64::max).unwrap_or_else(|| HEURISTIC.lost(Bitboard::pack(board)).into())
        };
        let mean = |cell| odds().iter().map(|(tile, chance)| chance * best(after.with(cell, tile))).sum::<f64>();
        after.empty_cells().map(mean).sum::<f64>() / after.empty_cells().count() as f64
    }

    /// Any change to what the search visits changes this count. Update it only on purpose.
    #[test]
    fn the_node_count_signature_is_unchanged() {
        struct Counting(AtomicU64);
        impl Evaluator for Counting {
            fn value(&self, board: Bitboard) -> f32 {
                self.0.fetch_add(1, Ordering::Relaxed);
                HEURISTIC.value(board)
            }

            fn lost(&self, board: Bitboard) -> f32 {
                HEURISTIC.lost(board)
            }
        }
        let counter = Arc::new(Counting(AtomicU64::new(0)));
        let settings = Settings { effort: Effort::Depth(6), threads: NonZeroUsize::new(1), ..Config::default().search };
        let mut search = Expectimax::new(counter.clone(), &odds(), &settings, Stop::default());
        for board in ["1000001000000000", "9876345612100000", "EDC1BA9187610100"] {
            search.analyse(board.parse().unwrap());
        }
        assert_eq!(counter.0.load(Ordering::Relaxed), 150_953);
    }

    #[test]
    fn large_tiles_in_another_corner_are_left_there() {
        let board: Board = "CB81952031000000".parse().unwrap();
        let at_home = searcher(Effort::Depth(3), 1, 0.2).analyse(board);
        for turn in Symmetry::ALL {
            let turned = searcher(Effort::Depth(3), 1, 0.2).analyse(turn.board(board));
            assert_eq!(turned.best(), at_home.best().map(|best| turn.direction(best)));
        }
    }

    #[test]
    fn a_stopped_search_still_gives_a_move() {
        let mut search = searcher(Effort::Depth(12), 2, 0.0);
        search.stop.request();
        let analysis = search.analyse("1100000000000000".parse().unwrap());
        assert_eq!((analysis.basis, analysis.best().is_some()), (Basis::Depth(1), true));
    }

    #[test]
    fn new_odds_leave_no_old_value_behind() {
        let board = "9876345612100000".parse().unwrap();
        let (mut used, mut fresh) = (searcher(Effort::Depth(4), 1, 0.2), searcher(Effort::Depth(4), 1, 0.2));
        let before = used.analyse(board);
        for search in [&mut used, &mut fresh] {
            search.assume_odds(&SpawnOdds::with_four_chance(0.5));
        }
        assert_ne!(used.analyse(board), before);
        assert_eq!(used.analyse(board), fresh.analyse(board));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(40))]

        #[test]
        fn without_pruning_values_equal_brute_force(board in any_board(9)) {
            let analysis = searcher(Effort::Depth(3), 1, 0.0).analyse(board);
            for (direction, slide) in board.legal_moves() {
                let (found, exact) = (f64::from(analysis.value(direction).unwrap()), brute_force(slide.after, 2));
                prop_assert!((found - exact).abs() <= 1.0 + exact.abs() * 1e-5, "{} against {}", found, exact);
            }
        }

        #[test]
        fn neither_threads_nor_earlier_searches_change_a_value(board in any_board(17), earlier in any_board(17)) {
            let mut parallel = searcher(Effort::Depth(5), 3, 0.2);
            parallel.analyse(earlier);
            prop_assert_eq!(parallel.analyse(board), searcher(Effort::Depth(5), 1, 0.2).analyse(board));
        }

        #[test]
        fn even_with_no_time_a_legal_move_is_found(board in any_board(17)) {
            let best = searcher(Effort::MeanTime(Duration::ZERO), 1, 0.2).analyse(board).best();
            prop_assert_eq!(best.and_then(|direction| board.slide(direction)).is_some(), !board.is_over());
        }
    }
}
