//! The default player, at a fixed depth and on fixed seeds. Each mark lies about three standard errors below its
//! true figure, so a change that only reshuffles the games still passes.

use super::*;

const LAST_STEP: &str = "--stage last-to-32768 --games 600 --depth 3";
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
fn the_last_step_to_32768_is_played_much_by_its_table_and_mostly_succeeds() {
    let statistics = bench(LAST_STEP);
    assert!(
        statistics["table_share"].as_f64().unwrap() > 0.5,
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
fn two_32768s_are_merged_when_they_stand_apart() {
    for start in ["F21F000000000000", "F000210000F00000", "F4310F2100000000"] {
        let statistics = bench(&format!(
            "--start {start} --until 65536 --games 20 --depth 3"
        ));
        assert_eq!(reached(&statistics, "65536"), 1.0, "{statistics}");
        assert!(
            statistics["moves"].as_u64() < Some(20 * 300),
            "{statistics}"
        );
    }
}
