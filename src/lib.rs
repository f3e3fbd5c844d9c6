//! Plays 2048 in an open browser tab, from pixels alone.
//!
//! The supported interface is the command line, which [`run`] implements.

mod arena;
mod bot;
mod cancel;
mod cli;
mod config;
#[cfg(target_arch = "x86_64")]
mod cpu_features;
mod desktop;
mod doctor;
mod dump;
mod endgame;
mod error;
mod eval;
mod files;
mod game;
mod learn;
mod memory;
mod model;
mod player;
mod report;
mod review;
mod search;
mod solver;
mod table_files;
mod track;
mod vectors;
mod vision;

pub use cli::run;

/// For this crate's own benchmarks. It may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        cancel::CancelToken,
        config::Config,
        eval::{Evaluator, HeuristicEvaluator},
        game::{Bitboard, Board, SimulatedGame},
        search::{Expectimax, SearchEffort, SearchSettings, Strategy},
        vision::{CellClassifier, Palette, Rect, decode_image, detect_board, encode_png, synthetic::SyntheticTheme},
    };
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}
