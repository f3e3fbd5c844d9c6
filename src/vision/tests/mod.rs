//! Tests of board detection on drawn pictures.

mod crops;
mod looks;

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    synthetic::{SyntheticTheme, fill_rect, test_font},
    *,
};
use crate::game::{Board, BoardSize, Cell, Tile};

const BOARD_RECT: Rect = Rect::new(130, 90, 400, 400);

fn descending_board() -> Board {
    "131072 65536 32768 16384 / 8192 4096 2048 1024 / 512 256 128 64 / 32 . 4 2"
        .parse()
        .unwrap()
}

fn classic_frame(at: Rect) -> Frame {
    let theme = SyntheticTheme::classic(test_font());
    let mut frame = theme.blank_page(1000, 600);
    theme.draw(&mut frame, at, descending_board());
    frame
}

fn detect(frame: &Frame) -> BoardDetection {
    detect_board(frame, &Palette::default())
}

fn board_of(detection: BoardDetection) -> Option<Board> {
    match detection {
        BoardDetection::Board(_, board) => Some(board),
        BoardDetection::Failed(_) => None,
    }
}

fn detection_state(frame: &Frame) -> &'static str {
    detect(frame).state_name()
}

fn random_board(rng: &mut impl Rng) -> Board {
    let top_rank = rng.random_range(3..=17);
    let fullness = rng.random_range(0.15..1.0);
    let board = Board::from_fn(BoardSize::CLASSIC, |_| {
        Tile::from_rank(if rng.random_bool(fullness) {
            rng.random_range(1..=top_rank)
        } else {
            0
        })
    });
    board.with(
        Cell::new(rng.random_range(0..4), rng.random_range(0..4)),
        Tile::from_rank(top_rank),
    )
}

#[test]
#[ignore = "needs the fonts that scripts/test installs"]
fn boards_in_unseen_fonts_and_palettes_are_read_or_rejected_but_never_wrong() {
    let fonts = synthetic::unseen_fonts();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(20_481);
    let boards = 400;
    let mut right = 0;
    for index in 0..boards {
        let theme =
            SyntheticTheme::random(fonts[rng.random_range(0..fonts.len())].clone(), &mut rng);
        let board = random_board(&mut rng);
        let size = rng.random_range(280..760);
        let mut frame = theme.blank_page(size as u32 + 160, size as u32 + 120);
        theme.draw(
            &mut frame,
            Rect::new(
                rng.random_range(0..160),
                rng.random_range(0..120),
                size,
                size,
            ),
            board,
        );
        if let Some(found) = board_of(detect(&frame)) {
            assert_eq!(found, board, "board {index}");
            right += 1;
        }
    }
    println!("{right} of {boards} right, none wrong");
    assert!(right * 100 >= boards * 97, "{right} of {boards}");
}

#[test]
fn the_board_is_found_from_200_to_1500_pixels_wide() {
    let theme = SyntheticTheme::classic(test_font());
    let board = "2048 512 64 2 / . 1024 . 4 / . . 8 . / 16 32 128 256"
        .parse()
        .unwrap();
    for size in [200, 333, 500, 871, 1500] {
        let at = Rect::new(size / 7, 31, size, size);
        let mut frame = theme.blank_page(size as u32 * 3 / 2, size as u32 + 70);
        theme.draw(&mut frame, at, board);
        let detection = detect(&frame);
        assert_eq!(
            detection
                .detected_grid()
                .map(|detected| detected.grid.clone()),
            Some(theme.grid(at)),
            "{size}"
        );
        assert_eq!(board_of(detection), Some(board), "{size}");
    }
}

#[test]
fn a_tight_crop_is_read() {
    let inner = SyntheticTheme::classic(test_font())
        .grid(BOARD_RECT)
        .inner_bounds();
    for crop in [BOARD_RECT, inner] {
        assert_eq!(
            board_of(detect(&crop.crop(&classic_frame(BOARD_RECT)))),
            Some(descending_board())
        );
    }
}

#[test]
fn a_board_cut_off_on_any_side_is_reported_as_clipped() {
    for (x, y) in [
        (-60, 90),
        (700, 90),
        (700, 300),
        (-100, -100),
        (130, -150),
        (130, 260),
        (130, 380),
    ] {
        assert_eq!(
            detection_state(&classic_frame(Rect::new(x, y, 400, 400))),
            "clipped",
            "at {x},{y}"
        );
    }
}

#[test]
fn a_glow_on_the_page_beside_each_row_is_not_taken_for_another_column() {
    let mut frame = classic_frame(BOARD_RECT);
    for &row in SyntheticTheme::classic(test_font()).grid(BOARD_RECT).rows() {
        fill_rect(
            &mut frame,
            Rect::new(BOARD_RECT.x.end, row.start, 20, row.len()),
            [248, 243, 223],
        );
    }
    assert_eq!(board_of(detect(&frame)), Some(descending_board()));
}

#[test]
fn a_region_picks_one_of_two_boards() {
    let mut frame = classic_frame(BOARD_RECT);
    let second = Rect::new(560, 120, 400, 400);
    let other: Board = "1200000000000003".parse().unwrap();
    SyntheticTheme::classic(test_font()).draw(&mut frame, second, other);
    assert_eq!(detection_state(&frame), "two-boards");
    assert_eq!(
        board_of(detect_board_in_region(
            &frame,
            BOARD_RECT,
            &Palette::default()
        )),
        Some(descending_board())
    );
    assert_eq!(
        board_of(detect_board_in_region(&frame, second, &Palette::default())),
        Some(other)
    );
}

fn sized_board(columns: usize, rows: usize) -> Board {
    let size = BoardSize::new(columns, rows).unwrap();
    Board::from_fn(size, |cell| {
        Tile::from_rank((size.index(cell) * 5 % 12) as u8)
    })
}

#[test]
fn every_size_is_detected_even_near_the_edge() {
    let theme = SyntheticTheme::classic(test_font());
    for board in BoardSize::SIDE_RANGE
        .flat_map(|columns| BoardSize::SIDE_RANGE.map(move |rows| sized_board(columns, rows)))
    {
        let width = 70 * board.size().columns() as i32;
        let mut frame = theme.blank_page(700, 700);
        theme.draw(&mut frame, Rect::new(12, 20, width, width), board);
        assert_eq!(board_of(detect(&frame)), Some(board));
    }
}

#[test]
fn a_small_board_is_read_in_the_corner_of_a_larger_frame() {
    let theme = SyntheticTheme::classic(test_font());
    let board = sized_board(3, 3);
    let at = Rect::new(40, 40, 220, 220);
    let mut frame = theme.blank_page(600, 600);
    theme.draw(&mut frame, at, board);
    let gutter_colour = colour_at(&frame, at.centre().x, at.y.start + 2);
    fill_rect(&mut frame, Rect::new(40, 40, 500, 500), gutter_colour);
    theme.draw(&mut frame, at, board);
    assert_eq!(board_of(detect(&frame)), Some(board));
}

#[test]
fn no_part_of_a_board_passes_for_a_smaller_one() {
    let theme = SyntheticTheme::classic(test_font());
    for board in [descending_board(), sized_board(5, 5)] {
        let mut whole = theme.blank_page(600, 600);
        theme.draw(&mut whole, BOARD_RECT, board);
        let rows = theme.sized_grid(BOARD_RECT, board.size()).rows().to_vec();
        for cut in rows[rows.len() - 2].end - 8..rows[rows.len() - 1].start + 12 {
            let shown = Rect::new(0, 0, 600, cut);
            let mut in_window = whole.clone();
            fill_rect(&mut in_window, Rect::new(0, cut, 600, 600), [40, 60, 90]);
            for frame in [shown.crop(&whole), in_window] {
                assert_eq!(
                    detection_state(&frame),
                    "clipped",
                    "{} cut at {cut}",
                    board.size()
                );
            }
        }
    }
}

#[test]
fn a_picture_from_the_middle_of_a_merge_is_rejected_as_moving() {
    let theme = SyntheticTheme::classic(test_font());
    let board: Board = "4 2 . . / 2 16 . . / . . . . / . . . 2".parse().unwrap();
    let grid = theme.grid(BOARD_RECT);
    let tile_of_rank = |rank| theme.render_tile(Tile::from_rank(rank), grid.rows()[0].len() as u32);
    let detect_with = |cell: Cell, tile: &Frame, [right, down]: [i32; 2]| {
        let mut frame = theme.blank_page(700, 600);
        theme.draw(&mut frame, BOARD_RECT, board);
        let Point { x, y } = grid.cell(cell).origin();
        image::imageops::replace(&mut frame, tile, (x + right).into(), (y + down).into());
        reject_if_moving(&frame, detect(&frame))
    };
    assert_eq!(
        board_of(detect_with(Cell::new(0, 0), &tile_of_rank(2), [0, 0])),
        Some(board)
    );
    for scale in [0.08, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8] {
        let growing =
            synthetic::overlay_scaled_tile(&tile_of_rank(2), &tile_of_rank(3), scale, 1.0);
        assert_eq!(
            board_of(detect_with(Cell::new(0, 0), &growing, [0, 0])),
            None,
            "an 8 at {scale} of its size"
        );
    }
    for pixels in 5..30 {
        assert_eq!(
            board_of(detect_with(Cell::new(0, 1), &tile_of_rank(1), [pixels, 0])),
            None,
            "{pixels} to the right"
        );
        assert_eq!(
            board_of(detect_with(Cell::new(1, 0), &tile_of_rank(1), [0, pixels])),
            None,
            "{pixels} down"
        );
    }
    assert!(matches!(
        detect_with(Cell::new(0, 1), &tile_of_rank(1), [5, 0]),
        BoardDetection::Failed(DetectionFailure::Moving(..))
    ));
}

#[test]
fn a_dialog_that_hides_whole_rows_covers_the_board() {
    let mut frame = classic_frame(BOARD_RECT);
    fill_rect(&mut frame, Rect::new(160, 60, 340, 225), [255; 3]);
    assert_eq!(detection_state(&frame), "covered");
}

#[test]
fn a_dithered_picture_is_read() {
    let theme = SyntheticTheme::classic(test_font());
    let board = "8 2 . . / 64 16 . . / . 4 . . / . . . 2".parse().unwrap();
    let mut frame = theme.blank_page(700, 700);
    theme.draw(&mut frame, Rect::new(30, 30, 640, 640), board);
    for (x, y, pixel) in frame.enumerate_pixels_mut() {
        let threshold = [0, 24, 36, 12][(x % 2 + y % 2 * 2) as usize];
        pixel.0 = pixel
            .0
            .map(|level| level.saturating_add(threshold) / 48 * 48);
    }
    assert_eq!(board_of(detect(&frame)), Some(board));
}

#[test]
fn a_numeral_that_overflows_its_tile_is_read() {
    let theme = SyntheticTheme::classic(test_font());
    let cell = Cell::new(1, 1);
    let board: Board = "8 2 . . / . 16384 . . / . 4 . . / . . . 2".parse().unwrap();
    let mut frame = theme.blank_page(700, 600);
    theme.draw(&mut frame, BOARD_RECT, board);
    let tile = theme.grid(BOARD_RECT).cell(cell);
    fill_rect(&mut frame, tile, theme.fills[14]);
    let numeral = Rect {
        x: tile.x.grown(5),
        y: tile.y.part(0.25, 0.75),
    };
    SyntheticTheme::draw_words(
        &mut frame,
        numeral,
        test_font(),
        "16384",
        theme.text_colours[14],
    );
    assert_eq!(board_of(detect(&frame)), Some(board));
}

/// A picture of `text` in a terminal whose lines are `line_height` pixels high.
fn terminal_frame(text: &str, line_height: i32) -> Frame {
    let font = ab_glyph::FontArc::try_from_slice(dejavu::sans_mono::regular()).unwrap();
    let renderer = text_renderer::TextRenderer::plain(font, line_height as f32 * 0.62);
    let width = renderer.width("0");
    let mut frame = Frame::from_pixel(900, 600, image::Rgba([16, 16, 16, 255]));
    for (row, line) in (1..).zip(text.lines()) {
        for (column, character) in (2..)
            .zip(line.chars())
            .filter(|&(_, character)| character != ' ')
        {
            let centre = Point {
                x: column * width.round() as i32,
                y: row * line_height,
            };
            renderer.draw(&mut frame, &character.to_string(), centre, [220; 3]);
        }
    }
    frame
}

#[test]
fn boards_in_a_terminal_are_read_with_rules_marks_or_zeros_but_not_with_a_row_lost() {
    let board: Board = "2048 2 . . / 16 . 4 . / . . . . / 128 8 . 2"
        .parse()
        .unwrap();
    let lines = |cell: &dyn Fn(Tile) -> String, end: &str| -> Vec<String> {
        board
            .rows()
            .map(|row| row.iter().map(|&tile| cell(tile)).collect::<String>() + end)
            .collect()
    };
    let numeral_or_blank = |tile: Tile| {
        if tile.is_empty() {
            String::new()
        } else {
            tile.to_string()
        }
    };
    let rule = "+------+------+------+------+\n";
    let ruled: String = lines(&|tile| format!("|{:>5} ", numeral_or_blank(tile)), "|\n")
        .iter()
        .map(|line| format!("{line}{rule}"))
        .collect();
    let layouts = [
        format!("{rule}{ruled}"),
        format!(
            "{rule}{}{rule}",
            lines(&|tile| format!("|{:^6}", numeral_or_blank(tile)), "|\n").concat()
        ),
        lines(&|tile| format!("{tile:>6}"), "\n").concat(),
        lines(&|tile| format!("{:^7}", tile.value()), "\n\n").concat(),
        lines(&|tile| format!("{:<7}", tile.value()), "\n").concat(),
        lines(&|tile| format!("{tile:>6}").replace('.', "_"), "\n").concat(),
        lines(&|tile| format!("{tile:>6}").replace("   .", "____"), "\n\n").concat(),
        lines(&|tile| format!("{tile:>6}").replace('.', "*"), "\n").concat(),
    ];
    for (layout, line_height) in layouts
        .iter()
        .flat_map(|layout| [16, 22, 34].map(|height| (layout, height)))
    {
        let read_text = |text: &str| board_of(detect(&terminal_frame(text, line_height)));
        assert_eq!(
            read_text(&format!("Score: 20480\n\n{layout}")),
            Some(board),
            "at {line_height}:\n{layout}"
        );
        let (_, scrolled) = layout
            .split_once("2048")
            .and_then(|(_, rest)| rest.split_once('\n'))
            .unwrap();
        assert_eq!(read_text(scrolled), None, "at {line_height}:\n{scrolled}");
    }
}

#[test]
fn a_game_of_tiles_wins_over_a_board_that_is_printed_beside_it() {
    let printed = detect(&terminal_frame("\n2   .   .\n.   4   .\n.   .   .", 22));
    assert!(printed.is_game());
    let game = detect(&classic_frame(Rect::new(500, 150, 400, 400)));
    assert_eq!(
        [printed.clone().combine(game.clone()), game.combine(printed)].map(board_of),
        [Some(descending_board()); 2]
    );
}

#[test]
fn a_popup_on_the_board_never_gives_a_wrong_board() {
    let clean = classic_frame(BOARD_RECT);
    let read_under = |popup: Rect, colour: Colour| {
        let mut frame = clean.clone();
        fill_rect(&mut frame, popup, colour);
        board_of(detect(&frame))
    };

    // A blank patch over a whole tile is the most like an empty cell: it has that cell's outline,
    // or its colour. One with both, or that ends within the gutters, cannot be told from an empty
    // cell.
    let grid = SyntheticTheme::classic(test_font()).grid(BOARD_RECT);
    let empty_centre = grid
        .cell(descending_board().empty_cells().next().unwrap())
        .centre();
    let empty_colour = colour_at(&clean, empty_centre.x, empty_centre.y);
    for cell in descending_board()
        .cells()
        .filter(|&cell| !descending_board()[cell].is_empty())
    {
        let tile = grid.cell(cell);
        for (popup, colour) in [
            (tile, [255; 3]),
            (tile, [40, 90, 200]),
            (tile.grown(16), empty_colour),
        ] {
            assert_eq!(read_under(popup, colour), None, "{colour:?} over {cell}");
        }
    }

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut still_read = 0;
    for _ in 0..300 {
        let [width, height] = [0, 1].map(|_| rng.random_range(12..220));
        let popup = Rect::new(
            rng.random_range(80..500),
            rng.random_range(40..460),
            width,
            height,
        );
        let colour = if rng.random() { [255; 3] } else { rng.random() };
        if let Some(board) = read_under(popup, colour) {
            assert_eq!(board, descending_board(), "under {popup}");
            still_read += 1;
        }
    }
    assert!(
        still_read >= 10,
        "only {still_read} were read, though many pop-ups hide no numeral"
    );
}

#[test]
fn pictures_without_a_game_give_no_board() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    for (width, height) in [(1, 1), (1, 500), (500, 1), (3, 3), (64, 64), (700, 500)] {
        assert_eq!(detection_state(&Frame::new(width, height)), "no-board");
        assert_eq!(
            detection_state(&Frame::from_fn(width, height, |_, _| image::Rgba(
                rng.random()
            ))),
            "no-board"
        );
        let chequered = Frame::from_fn(width, height, |x, y| {
            image::Rgba([((x / 40 + y / 40) % 2 * 200) as u8; 4])
        });
        assert_eq!(detection_state(&chequered), "no-board");
    }
}

#[test]
fn tiles_of_one_colour_are_not_taken_for_the_one_in_the_palette() {
    let theme = SyntheticTheme::classic(test_font());
    let palette = [0, 1, 2, 12].map(Tile::from_rank).into_iter().map(|tile| {
        let picture = theme.render_tile(tile, theme.grid(BOARD_RECT).rows()[0].len() as u32);
        (
            tile,
            TileAppearance::from_cell(&picture, Rect::of_frame(&picture)),
        )
    });
    let reading = CellClassifier::default().read_board(
        &classic_frame(BOARD_RECT),
        &theme.grid(BOARD_RECT),
        &palette.collect(),
    );
    assert_eq!(reading.board(), Some(descending_board()));
    assert_eq!(
        reading[Cell::new(3, 3)].classification,
        CellClassification::Known(Tile::TWO)
    );
}
