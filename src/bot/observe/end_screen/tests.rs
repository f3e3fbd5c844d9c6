//! Tests on screenshots of real games. The other end screen tests use the simulated desktop.

mod needs_shared {
    use std::{path::Path, time::Duration};

    use serde_json::Value;

    use crate::{
        bot::observe::{
            end_screen::{EndScreen, EndScreenFrames},
            overlay::OverlaySigns,
            page::WindowCapture,
        },
        config::EndScreenKind,
        vision::{Palette, Point, decode_image, detect_board},
    };

    /// A button or a panel detected on a clear board would keep the bot from playing that game.
    #[test]
    #[ignore = "needs ../shared"]
    fn real_boards_are_clear_and_the_originals_overlays_are_recognised_at_startup() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/screens");
        let mut checked = 0;
        for line in std::fs::read_to_string(folder.join("truth.jsonl"))
            .unwrap()
            .lines()
        {
            let truth: Value = serde_json::from_str(line).unwrap();
            let file = truth["file"].as_str().unwrap();
            let kind = match file {
                "original/won.png" => Some(EndScreenKind::Win),
                "original/over.png" => Some(EndScreenKind::Loss),
                _ if truth["expect"] == "board" => None,
                _ => continue,
            };
            let frame = decode_image(&std::fs::read(folder.join(file)).unwrap()).unwrap();
            let detection = detect_board(&frame, &Palette::default());
            let Some(detected) = detection.detected_grid() else {
                continue;
            };
            let inner = detected.grid.inner_bounds();
            let board_frame = inner.crop(&frame);
            let grid = detected.grid.shifted(-inner.origin());
            let overlay = OverlaySigns::detect(&board_frame, &grid);
            assert_eq!(overlay.is_clear(), kind.is_none(), "{file}: {overlay:?}");
            let board = detected.grid.outer_bounds();
            let window = WindowCapture {
                frame,
                origin: Point::default(),
                board,
                score: 0,
                at: Duration::ZERO,
            };
            let frames = EndScreenFrames {
                window,
                baseline: None,
                board_frame: &board_frame,
                grid: &grid,
            };
            let screen = EndScreen::read_at_startup(frames, &detected.reading, &[]);
            assert_eq!(screen.map(|screen| screen.kind()), kind, "{file}");
            checked += 1;
        }
        assert!(checked > 50, "{checked}");
    }
}
