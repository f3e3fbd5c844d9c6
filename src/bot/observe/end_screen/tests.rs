//! Real games' screenshots. The simulated desktop has the rest.

mod needs_shared {
    use std::{path::Path, time::Duration};

    use serde_json::Value;

    use crate::{
        bot::observe::{
            end_screen::{EndScreen, EndScreenFrames},
            overlay::BoardOverlay,
            page::WindowCapture,
        },
        config::EndScreenKind,
        vision::{Palette, Point, decode_image, detect_board},
    };

    /// A button or a panel seen on a bare board would keep the bot from playing that game.
    #[test]
    #[ignore = "needs ../shared"]
    fn real_boards_are_bare_and_the_originals_overlays_are_known_at_first_sight() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/screens");
        let mut checked = 0;
        for line in std::fs::read_to_string(folder.join("truth.jsonl"))
            .unwrap()
            .lines()
        {
            let truth: Value = serde_json::from_str(line).unwrap();
            let file = truth["file"].as_str().unwrap();
            let occasion = match file {
                "original/won.png" => Some(EndScreenKind::Win),
                "original/over.png" => Some(EndScreenKind::Loss),
                _ if truth["expect"] == "board" => None,
                _ => continue,
            };
            let frame = decode_image(&std::fs::read(folder.join(file)).unwrap()).unwrap();
            let reading = detect_board(&frame, &Palette::default());
            let Some(finding) = reading.detected_grid() else {
                continue;
            };
            let inner = finding.grid.inner_bounds();
            let (board_frame, grid) = (inner.crop(&frame), finding.grid.shifted(-inner.origin()));
            let layer = BoardOverlay::detect(&board_frame, &grid);
            assert_eq!(layer.is_clear(), occasion.is_none(), "{file}: {layer:?}");
            let board = finding.grid.outer_bounds();
            let picture = WindowCapture {
                frame,
                origin: Point::default(),
                board,
                score: 0,
                at: Duration::ZERO,
            };
            let snapshot = EndScreenFrames {
                window: picture,
                baseline: None,
                board_frame: &board_frame,
                grid: &grid,
            };
            let screen = EndScreen::read_at_startup(snapshot, &finding.reading, &[]);
            assert_eq!(screen.map(|screen| screen.kind()), occasion, "{file}");
            checked += 1;
        }
        assert!(checked > 50, "{checked}");
    }
}
