//! The coach behind a brisk player, on the original.

use super::*;

const KEYS: usize = 200;
/// The page holds each key's board and direction, and picks the next key as a tidy player would.
const LOG_MOVES: &str = "; window.made = [];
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

/// Plays by one key that the page turns into a legal move, so that every key counts. `None` if the game was lost first.
fn coached_keys() -> Option<(Vec<Value>, Vec<Value>, Output)> {
    let page = original(None);
    let mut stage = stage_with(
        1.0,
        Page { setup: page.setup + LOG_MOVES, truth: "[game.over, window.isDone ? made : []]", ..page },
    );
    let mut coach = stage.bot("play --coach --json --record record.jsonl");
    coach.stderr(fs::File::create(stage.path("said")).unwrap());
    let coach = coach.spawn().unwrap();
    let said = stage.path("said");
    wait_for("the first advice", || fs::read_to_string(&said).unwrap().contains("chance of making 2048"));
    let mut keys = stage.command(&format!("xdotool key --delay 0 --repeat {KEYS} --repeat-delay 200 space"));
    keys.stderr(std::process::Stdio::inherit());
    assert!(stage.start(keys).wait().unwrap().success());
    stage.run("xdotool key Escape sleep 3");
    signal("INT", coach.id().to_string());
    let mut output = coach.wait_with_output().unwrap();
    output.stderr = fs::read(&said).unwrap();
    let state = stage.states().pop().unwrap();
    let record = json_lines(&fs::read(stage.path("record.jsonl")).unwrap());
    (state[0] != true).then(|| (state[1].as_array().unwrap().clone(), record[1..].to_vec(), output))
}

/// No move may be judged wrongly, and all others must be counted. Gives how many were judged.
fn judged_of((made, record, output): (Vec<Value>, Vec<Value>, Output)) -> usize {
    let summary = succeeded(&output).remove(0);
    assert_eq!(made.len(), KEYS);
    let mut unseen = made.as_slice();
    for entry in &record {
        let at = unseen.iter().position(|truth| *truth == json!([entry["board"], entry["move"]]));
        unseen = &unseen[at.unwrap_or_else(|| panic!("{entry} was never played")) + 1..];
    }
    let [judged, missed] = ["judged", "missed"].map(|name| summary[name].as_u64().unwrap() as usize);
    eprintln!("{judged} judged, {missed} missed");
    // Where the trail was lost, the coach says that it goes by the sum of the tiles, and a 4 weighs as two 2s do.
    let estimates = String::from_utf8_lossy(&output.stderr).matches("estimated").count();
    assert!(judged == record.len() && (judged + missed).abs_diff(KEYS) <= 2 * estimates);
    assert!(said(&output, "Accuracy") && said(&output, "bot2048 report --open record.jsonl"));
    judged
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn of_keys_a_fifth_of_a_second_apart_nearly_all_are_judged_none_wrongly_and_the_rest_are_counted() {
    // A busy machine draws too few frames, so the share gets three tries. A wrong move fails at once.
    let games = std::iter::repeat_with(coached_keys).take(8).flatten();
    assert!(games.take(3).map(judged_of).any(|judged| judged * 100 >= KEYS * 95));
}
