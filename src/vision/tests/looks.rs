//! Boards whose empty cells, frame or surroundings are unlike the original's.

use imageproc::drawing::{draw_filled_circle_mut, draw_hollow_rect_mut};

use super::*;

const WHITE: image::Rgba<u8> = image::Rgba([255; 4]);

fn sparse_board() -> Board {
    "128 4 2 . / 32 4 . . / 8 . 2 . / . . . .".parse().unwrap()
}

fn classic_theme() -> SyntheticTheme {
    SyntheticTheme::classic(test_font())
}

fn theme_without_empty_cells() -> SyntheticTheme {
    let mut theme = classic_theme();
    theme.fills[0] = theme.board;
    theme
}

fn drawn(theme: &SyntheticTheme, board: Board) -> Frame {
    let mut frame = theme.blank_page(700, 640);
    theme.draw(&mut frame, BOARD_RECT, board);
    frame
}

#[track_caller]
fn assert_reads(frame: &Frame, board: Board) {
    assert_eq!(
        board_of(reject_if_moving(frame, detect(frame))),
        Some(board)
    );
}

#[test]
fn one_tile_on_a_patterned_panel_shows_the_board_wherever_it_is() {
    for cell in BoardSize::CLASSIC.cells() {
        let board = Board::empty(BoardSize::CLASSIC).with(cell, Tile::TWO);
        let theme = theme_without_empty_cells();
        let mut frame = drawn(&theme, board);
        for (x, y, pixel) in frame.enumerate_pixels_mut() {
            if pixel.0[..3] == theme.board && ((x + y) / 30 + (x + 700 - y) / 30) % 2 == 0 {
                pixel.0 = pixel.0.map(|level| level - 5);
            }
        }
        assert_reads(&frame, board);
    }
}

#[test]
fn other_sizes_need_no_empty_cells_if_their_tiles_span_them() {
    for side in [3, 5, 6] {
        let size = BoardSize::new(side, side).unwrap();
        let board = Board::empty(size)
            .with(Cell::new(1, 0), Tile::TWO)
            .with(Cell::new(1, side - 1), Tile::FOUR);
        assert_reads(&drawn(&theme_without_empty_cells(), board), board);
    }
}

#[test]
fn tiles_are_read_inside_a_ruled_grid() {
    let theme = theme_without_empty_cells();
    let mut frame = drawn(&theme, sparse_board());
    for cell in sparse_board().cells() {
        let ruled = theme.grid(BOARD_RECT).cell(cell).grown(6);
        draw_hollow_rect_mut(&mut frame, ruled.into(), image::Rgba([0, 0, 0, 255]));
    }
    assert_reads(&frame, sparse_board());
}

#[test]
fn tiles_that_are_only_outlines_are_read() {
    let mut theme = classic_theme();
    theme.page = [0; 3];
    theme.board = theme.page;
    theme.fills.fill(theme.page);
    theme.text_colours.fill([255; 3]);
    let mut frame = drawn(&theme, sparse_board());
    draw_hollow_rect_mut(&mut frame, BOARD_RECT.into(), WHITE);
    for cell in sparse_board().cells() {
        if !sparse_board()[cell].is_empty() {
            draw_hollow_rect_mut(&mut frame, theme.grid(BOARD_RECT).cell(cell).into(), WHITE);
        }
    }
    assert_reads(&frame, sparse_board());
}

#[test]
fn a_row_of_buttons_below_the_board_is_no_part_of_it() {
    let mut theme = classic_theme();
    for page in [theme.page, theme.board] {
        theme.page = page;
        for height in [50, 85] {
            let mut frame = drawn(&theme, sparse_board());
            for (column, label) in theme
                .grid(BOARD_RECT)
                .columns()
                .iter()
                .zip(["Up", "Down", "Left", "New"])
            {
                let button = Rect::new(column.start, BOARD_RECT.y.end + 2, column.len(), height);
                fill_rect(&mut frame, button, [90, 90, 140]);
                let text = Rect::new(button.x.start + 8, button.centre().y - 12, 69, 24);
                SyntheticTheme::draw_words(&mut frame, text, test_font(), label, [255; 3]);
            }
            assert_reads(&frame, sparse_board());
        }
    }
}

#[test]
fn a_large_board_may_fill_its_picture() {
    for side in 5..=8 {
        let board = sized_board(side, side);
        let at = Rect::new(2, 2, 70 * side as i32, 70 * side as i32);
        let mut frame = classic_theme().blank_page(at.x.end as u32, at.y.end as u32);
        classic_theme().draw(&mut frame, at, board);
        assert_reads(&frame, board);
    }
}

#[test]
fn grain_in_the_empty_cells_is_no_numeral() {
    let theme = classic_theme();
    let mut frame = drawn(&theme, sparse_board());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    for pixel in frame
        .pixels_mut()
        .filter(|pixel| pixel.0[..3] == theme.fills[0])
    {
        let grain = rng.random_range(-12..=12);
        pixel.0 = pixel.0.map(|level| level.saturating_add_signed(grain));
    }
    assert_reads(&frame, sparse_board());
}

#[test]
fn a_picture_that_shows_through_the_cells_is_no_numeral() {
    let mut theme = classic_theme();
    theme.fills.fill([120, 120, 130]);
    theme.board = [10, 10, 40];
    theme.text_colours.fill([0; 3]);
    let mut frame = drawn(&theme, sparse_board());
    let star = image::Rgba([170, 170, 190, 255]);
    for cell in sparse_board().cells() {
        let rect = theme.grid(BOARD_RECT).cell(cell);
        let is_busy = sparse_board()[cell].is_empty() && cell.column() > 0;
        let places = [[0.16, 0.2], [0.82, 0.84], [0.4, 0.55]];
        for place in places.iter().take(if is_busy { 3 } else { 2 }) {
            let Point { x, y } = rect.at(*place);
            draw_filled_circle_mut(&mut frame, (x, y), 3, star);
        }
    }
    assert_reads(&frame, sparse_board());
}

#[test]
fn numerals_may_be_nearly_as_high_as_their_tiles() {
    let mut theme = classic_theme();
    theme.digit_height = 0.82;
    let board = "8 4 2 . / 2 4 . . / 8 . 2 . / . . . .".parse().unwrap();
    assert_reads(&drawn(&theme, board), board);
}

#[test]
fn a_zero_on_a_tile_marks_an_empty_cell() {
    let theme = classic_theme();
    let board: Board = "8 4 2 . / 2 4 . . / 8 . 2 . / . . . .".parse().unwrap();
    let mut frame = drawn(&theme, board);
    for cell in board.empty_cells() {
        let rect = theme.grid(BOARD_RECT).cell(cell).grown(-20);
        SyntheticTheme::draw_words(&mut frame, rect, test_font(), "0", [60; 3]);
    }
    assert_reads(&frame, board);
}

#[test]
fn columns_of_a_ruled_board_may_differ_in_width() {
    let rule = "+---+------+---+----+\n";
    let rows = [
        "| 4 | 1024 | 4 | 16 |",
        "| 8 |      |   | 2  |",
        "|   | 2    |   |    |",
        "|   |      |   |    |",
    ];
    let text: String = rows.iter().map(|row| format!("{row}\n{rule}")).collect();
    let board = "4 1024 4 16 / 8 . . 2 / . 2 . . / . . . .".parse().unwrap();
    assert_reads(&terminal_frame(&format!("{rule}{text}"), 22), board);
}

#[test]
fn tiles_with_no_outline_round_them_are_not_said_to_be_cut_off() {
    let mut theme = theme_without_empty_cells();
    theme.page = theme.board;
    let board = "8 4 2 . / 2 4 . . / 8 2 . . / 2 . . .".parse().unwrap();
    let frame = drawn(&theme, board);
    let BoardDetection::Failed(failure) = detect(&frame) else {
        panic!("nothing shows its size")
    };
    assert!(
        matches!(failure, DetectionFailure::Unbounded(_)),
        "{failure}"
    );
    let in_region = detect_board_in_region(&frame, BOARD_RECT, &Palette::default());
    assert_eq!(board_of(in_region), Some(board));
}

#[test]
fn the_ghost_of_a_numeral_in_an_empty_cell_is_no_tile() {
    let theme = classic_theme();
    let mut frame = drawn(&theme, sparse_board());
    let cell = theme.grid(BOARD_RECT).cell(Cell::new(3, 1)).grown(-20);
    let ghost = theme.fills[0].map(|level| level - 10);
    SyntheticTheme::draw_words(&mut frame, cell, test_font(), "2", ghost);
    assert_eq!(detection_state(&frame), "unreadable");
}

#[test]
fn the_tiles_in_a_corner_of_a_large_board_with_no_empty_cells_are_no_smaller_board() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    for _ in 0..60 {
        let side = rng.random_range(5..=6);
        let block = rng.random_range(3..side);
        let board = Board::from_fn(BoardSize::new(side, side).unwrap(), |cell| {
            let has_tile = cell.row().max(cell.column()) < block || rng.random_ratio(1, 8);
            Tile::from_rank(u8::from(has_tile) * rng.random_range(1..5))
        });
        match detect(&drawn(&theme_without_empty_cells(), board)) {
            BoardDetection::Board(_, found) => assert_eq!(found, board),
            BoardDetection::Failed(failure) => assert!(
                matches!(failure, DetectionFailure::Unbounded(_)),
                "[{board}]: {failure}"
            ),
        }
    }
}

#[test]
fn a_numeral_may_overflow_an_outer_tile_in_a_frame_that_ends_with_the_cells() {
    let theme = classic_theme();
    let board: Board = "2048 2 . . / . 16 . . / . 4 . . / . . . 2".parse().unwrap();
    let mut frame = drawn(&theme, board);
    let grid = theme.grid(BOARD_RECT);
    let tile = grid.cell(Cell::new(0, 0));
    fill_rect(&mut frame, tile, theme.fills[11]);
    let numeral = Rect {
        x: tile.x.grown(4).shifted(4),
        y: tile.y.part(0.2, 0.8),
    };
    SyntheticTheme::draw_words(
        &mut frame,
        numeral,
        test_font(),
        "2048",
        theme.text_colours[11],
    );
    let cells = grid.inner_bounds();
    let reading = CellClassifier::default().read_board(
        &cells.crop(&frame),
        &grid.shifted(-cells.origin()),
        &Palette::default(),
    );
    assert_eq!(reading.board(), Some(board));
}

#[test]
fn coloured_cells_among_dots_are_read_wherever_they_lie() {
    let cell_rect = |cell: Cell| {
        Rect::new(
            23 + 70 * cell.column() as i32,
            63 + 60 * cell.row() as i32,
            70,
            60,
        )
    };
    for second in BoardSize::CLASSIC.cells().skip(1) {
        let board = Board::empty(BoardSize::CLASSIC)
            .with(Cell::new(0, 0), Tile::TWO)
            .with(second, Tile::TWO);
        let mut frame = Frame::from_pixel(600, 500, WHITE);
        for cell in board.cells() {
            let rect = cell_rect(cell);
            let Point { x, y } = rect.centre();
            if board[cell].is_empty() {
                fill_rect(&mut frame, rect, [128; 3]);
                fill_rect(&mut frame, Rect::new(x - 1, y, 2, 2), [255; 3]);
            } else {
                fill_rect(&mut frame, rect, [205, 0, 0]);
                let text = Rect::new(x - 20, y - 9, 40, 18);
                SyntheticTheme::draw_words(&mut frame, text, test_font(), "2", [255; 3]);
            }
        }
        assert_reads(&frame, board);
    }
}
