//! The page that `report` writes, as a browser shows it.

use super::*;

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
    let report = succeeded(&stage.bot("report mine.jsonl --json").output().unwrap()).remove(0);
    assert_eq!(
        report["mistakes"],
        json!([{ "game": 1, "move": 7, "grade": "mistake" }])
    );

    let narrow = "document.body.style.cssText = 'width: 320px; margin: 0'; dispatchEvent(new Event('resize'));
                  addEventListener('paste', event => window.pasted = event.clipboardData.getData('text'));
                  window.middle = element => (box => [box.x + box.width / 2, box.y + box.height / 2 + outerHeight - innerHeight])(element.getBoundingClientRect())";
    let truth = "({ text: document.body.innerText + (window.pasted ?? ''), width: document.body.scrollWidth,
                    mark: middle(document.querySelector('circle')), copy: middle($('copy')),
                    boards: ['played', 'advised', 'final'].map(id => $(id).innerText.split(/\\s+/).join(' ')) })";
    open_page(&mut stage, "mine.html", narrow, truth);
    let click = |place: &Value| {
        let [x, y] = [0, 1].map(|at| place[at].as_f64().unwrap().round());
        stage.run(&format!("xdotool mousemove {x} {y} sleep 0.5 click 1"));
    };
    let first = showing(&stage, "Move 1 of 7");
    assert_eq!(first["width"], 320);
    showing(
        &stage,
        &format!("Accuracy {:.1}%", report["accuracy"].as_f64().unwrap()),
    );
    showing(&stage, "5 not judged");
    click(&first["mark"]);
    let mistake = showing(&stage, "Move 7 of 7");
    let boards = [
        "1024 512 256 4 8 16 128 2 4 2 32 Played: ↓ down",
        "1024 512 256 128 4 8 16 32 2 4 2 Best: → right",
        "2 1024 512 256 4 8 16 128 2 4 2 32",
    ];
    assert_eq!(
        (&mistake["boards"], &mistake["width"]),
        (&json!(boards), &json!(320))
    );
    click(&mistake["copy"]);
    showing(&stage, "Copied");
    stage.run("xdotool key ctrl+v");
    showing(&stage, BEFORE_MISTAKE);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_long_record_that_was_cut_short_is_stepped_through_and_its_text_stays_text() {
    const MARKUP: &str = "</script><img src=x onerror='document.title=1'>";
    let mut stage = Stage::x11(1.0);
    let key = |at: u64| {
        let board = [[2 << (at % 11), 0, 0, 0], [0; 4], [0; 4], [0, 0, 0, 2]];
        let entry = json!({ "game": 1, "move": "down", "board": board, "score": at * 4, "ms": at * 200,
                            "values": [null, 0.5, 0.75, 0.25], "table": MARKUP, "resync": at == 12_345 });
        format!("{entry}\n")
    };
    let keys: String = (0..30_000).map(key).collect();
    fs::write(
        stage.path("long.jsonl"),
        format!("{{\"format\":\"bot2048-record\",\"version\":1}}\n{keys}{{\"game\":1,\"mo"),
    )
    .unwrap();
    assert_eq!(
        succeeded(
            &stage
                .bot("report long.jsonl --json --depth 2")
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
    showing(&stage, "75%");
    assert_eq!(showing(&stage, MARKUP)["images"], 0);
}
