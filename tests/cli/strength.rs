//! The default player, at a fixed depth and on fixed seeds. Each mark lies about three standard errors below its
//! true figure, so a change that only reshuffles the games still passes.

use super::*;

const LAST_STEP: &str = "--start EDC2BA9132101000 --until 32768 --games 400 --depth 4";
const TO_16384: &str = "--until 16384 --games 40 --depth 3";

fn bench(flags: &str) -> Value {
    answers(
        TempDir::new().unwrap().path(),
        &format!("bench --seed 1 {flags}"),
        "",
    )
    .remove(0)
}

/// The share of the games that made `tile`.
fn reached(statistics: &Value, tile: &str) -> f64 {
    statistics["reached"][tile].as_f64().unwrap_or(0.0)
}

#[test]
fn the_last_step_to_32768_is_played_by_its_table_and_mostly_succeeds() {
    let statistics = bench(LAST_STEP);
    assert!(
        statistics["table_share"].as_f64().unwrap() > 0.8,
        "{statistics}"
    );
    assert!(reached(&statistics, "32768") > 0.78, "{statistics}");
}

#[test]
fn most_new_games_make_16384_which_the_heuristic_does_not_match() {
    const MARK: f64 = 0.82;
    let statistics = bench(TO_16384);
    assert!(reached(&statistics, "16384") > MARK, "{statistics}");
    let weaker = bench(&format!("{TO_16384} --evaluator heuristic"));
    assert!(reached(&weaker, "16384") < MARK, "{weaker}");
}

#[test]
fn the_merge_that_brings_in_a_table_is_not_put_off() {
    let twins = "16384 8192 1024 2 / 4096 2048 256 4 / . 2 256 4 / 2 . 2 8";
    let hint = answers(
        TempDir::new().unwrap().path(),
        &format!("hint --depth 3 {twins}"),
        "",
    )
    .remove(0);
    // The network alone puts this risk above a third.
    assert!(
        hint["best"] == "up" && hint["moves"]["up"]["value"].as_f64() > Some(-0.15),
        "{hint}"
    );
}
