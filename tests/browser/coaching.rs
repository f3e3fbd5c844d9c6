//! The coach behind a brisk player, on the original.

use super::*;

const KEYS: usize = 200;
const START: &str = "[2,2,0,0, 0,0,0,0, 0,0,0,0, 0,0,0,0]";
/// The page holds each key's board and direction, and picks the next key as a tidy player would.
/// The new tiles come from a seed with which that player lasts for 308 moves from `START`.
const LOG_MOVES: &str = "; window.made = [];
    let seed = 5;
    Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
    const rows = () => [0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0));
    const move = GameManager.prototype.move;
    addEventListener('keydown', event => {
      // Telling the test of each move would cost the page frames.
      window.isDone = event.key === 'Escape';
      if (event.key !== ' ') return;
      event.preventDefault();
      event.stopImmediatePropagation();
      const before = rows();
      const order = made.length % 2 ? [3, 2, 1, 0] : [2, 3, 1, 0];
      const direction = order.find(direction => (move.call(game, direction), String(rows()) !== String(before)));
      if (direction !== undefined) made.push([before, ['up', 'right', 'down', 'left'][direction]]);
    }, true)";

/// What share of the moves is judged depends on the machine's frame rate, so the simulated desktop tests that.
#[test]
#[ignore = "needs Xvfb and Chromium"]
fn of_keys_a_fifth_of_a_second_apart_none_is_judged_wrongly_and_the_missed_ones_are_counted() {
    let page = original(Some(START));
    let mut stage = stage_with(
        1.0,
        Page {
            setup: page.setup + LOG_MOVES,
            truth: "window.isDone ? made : []",
            ..page
        },
    );
    let mut coach = stage.bot("play --coach --json --record record.jsonl");
    coach.stderr(fs::File::create(stage.path("said")).unwrap());
    let coach = coach.spawn().unwrap();
    let log = stage.path("said");
    wait_for("the first advice", || {
        fs::read_to_string(&log)
            .unwrap()
            .contains("chance of making 2048")
    });
    let mut keys = stage.command(&format!(
        "xdotool key --delay 0 --repeat {KEYS} --repeat-delay 200 space"
    ));
    keys.stderr(std::process::Stdio::inherit());
    assert!(stage.start(keys).wait().unwrap().success());
    stage.run("xdotool key Escape sleep 3");
    wait_for("the page's list of moves", || stage.states().len() > 1);
    signal("INT", coach.id().to_string());
    let mut output = coach.wait_with_output().unwrap();
    output.stderr = fs::read(&log).unwrap();
    let summary = succeeded(&output).remove(0);
    let made = stage.states().pop().unwrap();
    let mut unseen = made.as_array().unwrap().as_slice();
    assert_eq!(unseen.len(), KEYS);

    let record = json_lines(&fs::read(stage.path("record.jsonl")).unwrap()).split_off(1);
    for entry in &record {
        let at = unseen
            .iter()
            .position(|truth| *truth == json!([entry["board"], entry["move"]]));
        unseen = &unseen[at.unwrap_or_else(|| panic!("{entry} was never played")) + 1..];
    }
    let [judged, missed] =
        ["judged", "missed"].map(|name| summary[name].as_u64().unwrap() as usize);
    eprintln!("{judged} judged, {missed} missed");
    assert_eq!(judged, record.len());
    // Missed moves may have to be counted by the sum of the tiles, in which a 4 weighs as much as two 2s.
    let truly_missed = KEYS - judged;
    assert!((truly_missed.div_ceil(2)..=2 * truly_missed).contains(&missed));
    assert!(stage.path(".local/share/bot2048/level.json").exists());
    assert!(said(&output, "Accuracy") && said(&output, "bot2048 report --open record.jsonl"));
}
