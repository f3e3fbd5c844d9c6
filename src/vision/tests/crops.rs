//! Property tests: part of a board is never taken for a smaller one.

use proptest::prelude::*;

use super::*;
use crate::vision::geometry::PixelSpan;

/// So little of a cell or a character is no trace: it may be the blur of a picture's edge.
const MAX_TRACELESS_PX: i32 = 4;

/// A square board with at least two tiles.
fn square_board() -> impl Strategy<Value = Board> {
    (4..=6usize, prop::collection::vec(0..9u8, 36)).prop_map(|(side, ranks)| {
        let size = BoardSize::new(side, side).unwrap();
        let tile = |cell| Tile::from_rank(ranks[size.index(cell)].saturating_sub(2));
        let board = Board::from_fn(size, tile).with(Cell::new(1, 1), Tile::TWO);
        board.with(Cell::new(2, 2), Tile::FOUR)
    })
}

/// For each side, how many cell widths of the board a crop takes away; a negative number leaves a
/// margin. Most crops lose one line each way, since only that leaves a square.
fn any_cuts() -> impl Strategy<Value = [f32; 4]> {
    let cut = || prop_oneof![3 => 0.3..1.3f32, 1 => -1.0..2.3f32];
    let axis = || (cut(), -1.0..0.0f32, any::<bool>());
    (axis(), axis()).prop_map(|axes| {
        let [[left, right], [top, bottom]] = [axes.0, axes.1].map(|(cut, margin, is_first)| {
            if is_first {
                [cut, margin]
            } else {
                [margin, cut]
            }
        });
        [left, right, top, bottom]
    })
}

/// Checks that a crop of `frame` gives no board but `board`, unless the crop shows nothing of the
/// cells that it loses. `marks` has the bounds of what is drawn in each cell.
fn assert_no_smaller_board(frame: &Frame, board: Board, marks: &[Rect], cuts: [f32; 4]) {
    let whole = marks.iter().copied().reduce(Rect::union).unwrap();
    let cut = |span: PixelSpan, from: f32, to: f32| {
        let side = board.size().rows() as f32;
        span.part(from / side, 1.0 - to / side)
    };
    let crop = Rect {
        x: cut(whole.x, cuts[0], cuts[1]),
        y: cut(whole.y, cuts[2], cuts[3]),
    };
    let crop = crop.intersection(Rect::of_frame(frame)).unwrap();
    let Some(found) = board_of(detect(&crop.crop(frame))) else {
        return;
    };
    let traces = marks.iter().filter_map(|mark| mark.intersection(crop));
    let is_trace =
        |shown: &Rect| marks.contains(shown) || shown.x.len().min(shown.y.len()) > MAX_TRACELESS_PX;
    let shown_cells = traces.filter(is_trace).count();
    assert!(
        shown_cells <= found.size().cell_count(),
        "[{found}] from {shown_cells} cells of [{board}], in the crop {crop}"
    );
}

/// The lines of a terminal that shows `board`, in one of several layouts.
fn printed(board: Board, layout: usize) -> Vec<String> {
    let cell = |tile: &Tile| match layout {
        0 => format!("{tile:>4}"),
        1 => format!("{:<4}", tile.value()),
        2 => format!("{tile:^4}").replace('.', "_"),
        _ => format!("{} ", tile.value()),
    };
    board
        .rows()
        .map(|row| row.iter().map(cell).collect())
        .collect()
}

/// The bounds of the ink of each word of `lines`, as [`terminal_frame`] draws them.
fn word_bounds(lines: &[String], line_height: i32) -> Vec<Rect> {
    let mut bounds = Vec::new();
    for (row, line) in lines.iter().enumerate() {
        for word in line.split_whitespace() {
            let column = word.as_ptr().addr() - line.as_ptr().addr();
            let alone = format!("{}{}{word}", "\n".repeat(row), " ".repeat(column));
            let frame = terminal_frame(&alone, line_height);
            let band = Rect::new(0, row as i32 * line_height, 900, 2 * line_height);
            let pixels = band
                .y
                .range()
                .flat_map(|y| band.x.range().map(move |x| (x, y)));
            let ink = pixels.filter(|&(x, y)| colour_at(&frame, x, y)[0] > 100);
            bounds.extend(ink.map(|(x, y)| Rect::new(x, y, 1, 1)).reduce(Rect::union));
        }
    }
    bounds
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn no_crop_of_tiles_is_a_smaller_board_unless_it_leaves_no_trace(
        board in square_board(),
        cuts in any_cuts(),
        theme_seed: u64,
        draws_empty_cells: bool,
    ) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(theme_seed);
        let mut theme = SyntheticTheme::random(test_font(), &mut rng);
        theme.corner_radius = theme.corner_radius.min(0.1);
        if !draws_empty_cells {
            theme.fills[0] = theme.board;
        }
        let mut frame = theme.blank_page(660, 600);
        theme.draw(&mut frame, BOARD_RECT, board);
        let grid = theme.sized_grid(BOARD_RECT, board.size());
        let drawn = board.cells().filter(|&cell| draws_empty_cells || !board[cell].is_empty());
        let marks: Vec<Rect> = drawn.map(|cell| grid.cell(cell)).collect();
        assert_no_smaller_board(&frame, board, &marks, cuts);
    }

    #[test]
    fn no_crop_of_text_is_a_smaller_board_unless_it_leaves_no_trace(
        board in square_board(),
        cuts in any_cuts(),
        layout in 0..4usize,
        line_height in 16..34,
    ) {
        let lines = printed(board, layout);
        let frame = terminal_frame(&lines.join("\n"), line_height);
        let uncropped = board_of(detect(&frame));
        prop_assert!(uncropped.is_none_or(|found| found == board), "{uncropped:?}");
        assert_no_smaller_board(&frame, board, &word_bounds(&lines, line_height), cuts);
    }
}

#[test]
fn a_typed_board_with_a_numeral_out_of_line_is_not_a_smaller_one() {
    for cell in BoardSize::CLASSIC.cells() {
        let board: Board = "2 4 8 2 / . . 2 4 / . 2 . 2 / . . . .".parse().unwrap();
        let board = board.with(cell, Tile::from_rank(4));
        for line_height in [16, 24] {
            let frame = terminal_frame(&printed(board, 3).join("\n"), line_height);
            let found = board_of(detect(&frame));
            assert!(found.is_none_or(|found| found == board), "{found:?}");
        }
    }
}
