//! Plays 2048 in an open browser tab, from pixels alone.
//!
//! The supported interface is the command line, which [`run`] implements.

mod app;
mod bot;
mod cli;
mod config;
mod desktop;
mod engine;
mod game;
mod lab;
mod nn;
mod player;
mod record;
mod review;
mod track;
mod tui;
mod util;
mod vision;

pub use cli::run;

/// For this crate's own benchmarks. It may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        config::Config,
        engine::{
            eval::{Evaluator, HeuristicEvaluator},
            search::{Expectimax, SearchEffort, SearchSettings, Strategy},
        },
        game::{Bitboard, Board, SimulatedGame},
        util::cancel::CancelToken,
        vision::{
            CellClassifier, Palette, Rect, decode_image, detect_board, encode_png,
            synthetic::SyntheticTheme,
        },
    };
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2048),
        failure_persistence: None,
        ..Config::default()
    }
}
