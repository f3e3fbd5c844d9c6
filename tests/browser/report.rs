//! The page that `report` writes, as a browser shows it.

use super::*;

/// Makes the page 320 pixels wide, and keeps what is pasted into it.
const NARROW: &str = "document.body.style.cssText = 'width: 320px; margin: 0; padding-top: 300px'; dispatchEvent(new Event('resize'));
                      addEventListener('paste', event => window.pasted = event.clipboardData.getData('text'))";
/// Defines a function that gives an element's middle on the screen.
const MIDDLE: &str = "window.middle = element => (box => [box.x + box.width / 2, box.y + box.height / 2 + outerHeight - innerHeight])(element.getBoundingClientRect())";

fn click(stage: &Stage, place: &Value) {
    let [x, y] = [0, 1].map(|at| place[at].as_f64().unwrap().round());
    stage.run(&format!("xdotool mousemove {x} {y} sleep 0.5 click 1"));
}

/// Opens the page of this name, which must tell `truth`.
fn open_page(stage: &mut Stage, file: &'static str, setup: &str, truth: &'static str) {
    // The page forbids itself the network, which the spy needs.
    let page = fs::read_to_string(stage.path(file)).unwrap();
    fs::write(
        stage.path(file),
        page.replacen("default-src 'none'", "default-src 'none'; connect-src *", 1),
    )
    .unwrap();
    stage.open(Page {
        folder: stage.path(""),
        file,
        setup: setup.to_owned(),
        truth,
    });
}

/// Waits until the page's `text` has these words, and gives its state.
fn showing(stage: &Stage, words: &str) -> Value {
    wait_for(words, || {
        stage.states().last().unwrap()["text"]
            .as_str()
            .unwrap()
            .contains(words)
    });
    stage.states().pop().unwrap()
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn at_320_pixels_a_mistake_is_jumped_to_shown_beside_the_best_move_and_copied() {
    const BEFORE_MISTAKE: &str = "1024 512 256 128 / 4 8 16 32 / 2 4 2 0 / 0 0 0 0";
    let mut stage = Stage::x11(1.0);
    let record = [
        json!({ "format": "bot2048-record", "version": 1 }),
        json!({ "move": "left", "board": [[0, 2, 0, 2], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], "by_hand": true }),
        json!({ "move": "down", "board": [[1024, 512, 256, 128], [4, 8, 16, 32], [2, 4, 2, 0], [0, 0, 0, 0]],
                "by_hand": true, "missed": 5, "result": [[2, 0, 0, 0], [1024, 512, 256, 0], [4, 8, 16, 128], [2, 4, 2, 32]] }),
    ];
    fs::write(
        stage.path("mine.jsonl"),
        record.map(|line| format!("{line}\n")).concat(),
    )
    .unwrap();
    let report = succeeded(
        &stage
            .bot("report mine.jsonl --json --level 2048")
            .output()
            .unwrap(),
    )
    .remove(0);
    assert_eq!(
        report["mistakes"],
        json!([{ "game": 1, "move": 7, "grade": "mistake", "reason": "This pulls 1024 out of its corner." }])
    );

    let truth = "({ text: document.body.innerText + (window.pasted ?? ''), width: document.body.scrollWidth,
                    mark: middle(document.querySelector('circle')), copy: middle($('copy')),
                    seen: ['played', 'advised'].every(id => (box => box.top >= 0 && box.bottom <= innerHeight)($(id).getBoundingClientRect())),
                    marked: [...document.querySelectorAll('.marked')].map(cell => cell.textContent),
                    boards: ['played', 'advised', 'final'].map(id => $(id).innerText.split(/\\s+/).join(' ')) })";
    open_page(
        &mut stage,
        "mine.html",
        &format!("{NARROW}; {MIDDLE}"),
        truth,
    );
    let first = showing(&stage, "Move 1 of 7");
    assert_eq!(
        [&first["width"], &first["seen"]],
        [&json!(320), &json!(false)]
    );
    showing(
        &stage,
        &format!("Accuracy {:.1}%", report["accuracy"].as_f64().unwrap()),
    );
    showing(&stage, "5 not judged");
    click(&stage, &first["mark"]);
    let mistake = showing(&stage, "Move 7 of 7");
    let boards = [
        "1024 512 256 4 8 16 128 2 4 2 32 Played: ↓ down",
        "1024 512 256 128 4 8 16 32 2 4 2 Best: → right",
        "2 1024 512 256 4 8 16 128 2 4 2 32",
    ];
    assert_eq!(
        json!([
            mistake["boards"],
            mistake["width"],
            mistake["seen"],
            mistake["marked"]
        ]),
        json!([boards, 320, true, ["1024"]])
    );
    stage.run("xdotool key --repeat 6 Down sleep 1");
    click(&stage, &showing(&stage, "Copy board")["copy"]);
    showing(&stage, "Copied");
    stage.run("xdotool key ctrl+v");
    showing(&stage, BEFORE_MISTAKE);
}

/// Opens the review of three games that greedy has lost. Its state has the middle of each control.
/// F2 leaves it for a page that goes back at once.
fn open_greedy_games(stage: &mut Stage) {
    for command in [
        "bench --games 3 --strategy greedy --record games.jsonl --json",
        "report games.jsonl --json",
    ] {
        succeeded(&stage.bot(command).output().unwrap());
    }
    let truth = "({ text: document.body.innerText, status: $('status').textContent, current, slider: +$('slider').value,
                    game: games.indexOf(game), chooser: +$('game').value, playing: !!timer, visits: window.visits,
                    keysInField: window.keysInField, goals: document.querySelectorAll('.new-goal').length,
                    best: steps[current].best, played: steps[current].move, top: game.top,
                    at: Object.fromEntries([...document.querySelectorAll('[id]')].map(element => [element.id, middle(element)])) })";
    let listeners = "addEventListener('pageshow', () => window.visits = sessionStorage.visits = +(sessionStorage.visits ?? 0) + 1);
                        window.keysInField = 0;
                        addEventListener('keydown', event => keysInField += event.target === $('typed') && !event.defaultPrevented);
                        addEventListener('keydown', event => event.key === 'F2' && (location.href = new URL('back.html', document.baseURI)))";
    fs::write(
        stage.path("back.html"),
        "<body onload='setTimeout(() => history.back(), 300)'>",
    )
    .unwrap();
    open_page(
        stage,
        "games.html",
        &format!("{MIDDLE}; {listeners}"),
        truth,
    );
}

/// Waits until the page's state passes `test`, and gives it.
fn state_when(stage: &Stage, what: &str, test: impl Fn(&Value) -> bool) -> Value {
    wait_for(what, || test(stage.states().last().unwrap()));
    stage.states().pop().unwrap()
}

fn press(stage: &Stage, id: &str) {
    click(stage, &stage.states().pop().unwrap()["at"][id]);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn autoplay_stops_at_a_step_keys_stay_in_a_field_and_the_controls_agree_after_back() {
    let mut stage = Stage::x11(1.0);
    open_greedy_games(&mut stage);
    let first = showing(&stage, "The commonest mistakes");
    assert!(
        first["top"].as_u64() >= Some(512) && first["goals"] != 0,
        "{first}"
    );
    let stops: [&dyn Fn(); 3] = [
        &|| drop(stage.run("xdotool key Right")),
        &|| press(&stage, "next-mistake"),
        &|| {
            press(&stage, "game");
            stage.run(&format!(
                "xdotool sleep 0.5 key {} Return",
                if first["game"] == 0 { "Down" } else { "Up" }
            ));
        },
    ];
    for stop in stops {
        press(&stage, "play");
        state_when(&stage, "autoplay", |state| state["playing"] == true);
        stop();
        state_when(&stage, "the end of autoplay", |state| {
            state["playing"] == false
        });
    }

    press(&stage, "status");
    stage.run("xdotool key End");
    let last = showing(&stage, "and the game is lost");
    assert_ne!(last["game"], first["game"]);
    press(&stage, "copy");
    stage.run("xdotool key Home Right Right");
    let typed = state_when(&stage, "the keys", |state| state["keysInField"] == 3);
    assert_eq!(typed["current"], last["current"]);

    stage.run("xdotool key F2");
    let back = state_when(&stage, "the second visit", |state| state["visits"] == 2);
    assert_eq!(
        [&back["chooser"], &back["slider"]],
        [&back["game"], &back["current"]]
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_practice_hides_the_answer_until_a_try_and_grades_that() {
    const KEYS: [&str; 4] = ["Up", "Right", "Down", "Left"];
    let mut stage = Stage::x11(1.0);
    open_greedy_games(&mut stage);
    showing(&stage, "Practise");
    press(&stage, "practise");
    for (position, tried, verdict) in [
        (1, "best", "first try: 1 of 1"),
        (2, "played", "first try: 1 of 2"),
    ] {
        let asked = showing(&stage, &format!("Position {position} of"));
        let text = asked["text"].as_str().unwrap();
        assert!(
            text.contains("Which move") && !text.contains("Best") && !text.contains("Grade"),
            "{text}"
        );
        stage.run(&format!(
            "xdotool key {}",
            KEYS[asked[tried].as_u64().unwrap() as usize]
        ));
        let answered = showing(&stage, verdict);
        assert_eq!(
            answered["text"]
                .as_str()
                .unwrap()
                .contains("is the best move"),
            tried == "best"
        );
        press(&stage, "next-position");
    }
    showing(&stage, "Position 3 of");
    press(&stage, "leave");
    showing(&stage, "The costliest moves");
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_long_record_that_was_cut_short_is_stepped_through_and_its_text_stays_text() {
    const MARKUP: &str = "<img src=x onerror='document.title=1'>";
    let mut stage = Stage::x11(1.0);
    let key = |at: u64| {
        let board = [[2 << (at % 11), 0, 0, 0], [0; 4], [0; 4], [0, 0, 0, 2]];
        let entry = json!({ "game": 1, "move": "down", "board": board, "score": at * 4, "ms": at * 200,
                            "values": [null, 0.5, 0.75, 0.25], "table": "six-512", "resync": at == 12_345 });
        format!("{entry}\n")
    };
    let keys: String = (0..30_000).map(key).collect();
    fs::write(
        stage.path(MARKUP),
        format!("{{\"format\":\"bot2048-record\",\"version\":1}}\n{keys}{{\"game\":1,\"mo"),
    )
    .unwrap();
    assert_eq!(
        succeeded(
            &stage
                .bot("report --out long.html --json --depth 2")
                .arg(MARKUP)
                .output()
                .unwrap()
        )[0]["cut_short"],
        true
    );
    let truth = "({ text: document.body.innerText, corner: $('board').firstChild.textContent, images: document.images.length })";
    open_page(&mut stage, "long.html", "", truth);
    showing(&stage, "The record was cut short");
    stage.run("xdotool mousemove 880 900 sleep 0.5 click 1 key Right Right Right Left");
    assert_eq!(
        showing(&stage, "Move 3 of 30,000, score 8, at 0.4 s")["corner"],
        "8"
    );
    stage.run("xdotool key End");
    showing(&stage, "Move 30,000 of 30,000");
    assert_eq!(showing(&stage, MARKUP)["images"], 0);
}
