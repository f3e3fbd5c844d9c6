//! The page that `report` writes, as a browser shows it.

use super::*;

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
    assert_eq!(succeeded(&stage.bot("report long.jsonl --json").output().unwrap())[0]["cut_short"], true);
    // The page forbids itself the network, which the spy needs.
    let page = fs::read_to_string(stage.path("long.html")).unwrap();
    fs::write(stage.path("long.html"), page.replacen("default-src 'none'", "default-src 'none'; connect-src *", 1))
        .unwrap();
    let truth = "({ text: document.body.innerText, corner: $('board').firstChild.textContent, images: document.images.length })";
    stage.open(Page { folder: stage.path(""), file: "long.html", setup: String::new(), truth });
    let showing = |stage: &Stage, words: &str| {
        wait_for(words, || stage.states().last().unwrap()["text"].as_str().unwrap().contains(words));
        stage.states().pop().unwrap()
    };
    showing(&stage, "The record was cut short");
    stage.run("xdotool mousemove 880 900 sleep 0.5 click 1 key Right Right Right Left");
    assert_eq!(showing(&stage, "Key 3 of 30,000, score 8, at 0.4 s")["corner"], "8");
    stage.run("xdotool key End");
    showing(&stage, "Key 30,000 of 30,000");
    showing(&stage, "75%");
    assert_eq!(showing(&stage, MARKUP)["images"], 0);
}
