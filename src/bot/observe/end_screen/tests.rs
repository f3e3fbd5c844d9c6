//! Tests on screenshots of real games. The other end screen tests use the simulated desktop.

mod needs_shared {
    use std::{path::Path, time::Duration};

    use serde_json::Value;

    use crate::{
        bot::observe::{
            end_screen::{
                BoardOcclusion, EndScreen, EndScreenFrames,
                elements::{ScreenElement, read_elements},
                learned::{apply_learned_button, learn_from_click},
            },
            overlay::OverlaySigns,
            page::WindowCapture,
        },
        config::EndScreenKind,
        vision::{CellGrid, Frame, LabelMeaning, Palette, Point, decode_image, detect_board},
    };

    /// What the bot would capture of a screenshot as the run starts.
    struct Captures {
        window: WindowCapture,
        board_frame: Frame,
        grid: CellGrid,
    }

    impl Captures {
        fn new(frame: Frame, grid: &CellGrid) -> Self {
            let inner = grid.inner_bounds();
            Self {
                board_frame: inner.crop(&frame),
                grid: grid.shifted(-inner.origin()),
                window: WindowCapture {
                    frame,
                    origin: Point::default(),
                    board: grid.outer_bounds(),
                    score: 0,
                    at: Duration::ZERO,
                },
            }
        }

        fn frames(&self) -> EndScreenFrames<'_> {
            EndScreenFrames {
                window: self.window.clone(),
                baseline: None,
                board_frame: &self.board_frame,
                grid: &self.grid,
            }
        }
    }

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
            let captures = Captures::new(frame, &detected.grid);
            let overlay = OverlaySigns::detect(&captures.board_frame, &captures.grid);
            assert_eq!(overlay.is_clear(), kind.is_none(), "{file}: {overlay:?}");
            let screen = EndScreen::read_at_startup(captures.frames(), &detected.reading, &[]);
            assert_eq!(screen.as_ref().map(EndScreen::kind), kind, "{file}");
            if let Some(screen) = screen.filter(|screen| screen.kind() == EndScreenKind::Win) {
                // A dialog may have left between the captures of the board and of the window.
                let other_frame = image::imageops::flip_vertical(&captures.board_frame);
                let is_current = [&captures.board_frame, &other_frame].map(|board_frame| {
                    let cover = BoardOcclusion::Hidden;
                    screen.was_read_from(screen.window(), board_frame, screen.kind(), cover)
                });
                assert_eq!(is_current, [true, false]);
            }
            checked += 1;
        }
        assert!(checked > 50, "{checked}");
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn a_learned_screen_is_known_again_though_the_board_was_measured_too_narrow() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/screens/original/won.png");
        let frame = decode_image(&std::fs::read(path).unwrap()).unwrap();
        let detection = detect_board(&frame, &Palette::default());
        let captures = Captures::new(frame, &detection.detected_grid().unwrap().grid);
        let frames = captures.frames();
        let mut elements = read_elements(&frames);
        let is_continue = |element: &ScreenElement| element.label == LabelMeaning::Continue;
        let clicked = elements.iter().position(is_continue).unwrap();
        let narrow = WindowCapture {
            board: frames.window.board.grown(-10),
            ..frames.window.clone()
        };
        let (kind, palette) = (EndScreenKind::Win, Palette::default());
        let button = learn_from_click(&elements[clicked], &elements, &narrow, kind, &palette);
        apply_learned_button(&button.unwrap(), &mut elements, &frames.window);
        assert!(elements[clicked].is_learned);
    }
}
