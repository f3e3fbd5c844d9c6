use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    scene::{Theme, fill, test_font},
    *,
};
use crate::game::{Board, Cell, Tile};

const AT: Rect = Rect::new(130, 90, 400, 400);

fn ladder() -> Board {
    "131072 65536 32768 16384 / 8192 4096 2048 1024 / 512 256 128 64 / 32 . 4 2".parse().unwrap()
}

fn classic(at: Rect) -> Frame {
    let theme = Theme::classic(test_font());
    let mut frame = theme.page(1000, 600);
    theme.draw(&mut frame, at, ladder());
    frame
}

fn board_of(reading: Reading) -> Option<Board> {
    if let Reading::Board(_, board) = reading { Some(board) } else { None }
}

fn state(frame: &Frame) -> &'static str {
    read(frame, &Palette::default()).state()
}

fn random_board(rng: &mut impl Rng) -> Board {
    let (top, fullness) = (rng.random_range(3..=17), rng.random_range(0.15..1.0));
    let board =
        Board::from_fn(|_| Tile::from_rank(if rng.random_bool(fullness) { rng.random_range(1..=top) } else { 0 }));
    board.with(Cell::at(rng.random_range(0..4), rng.random_range(0..4)), Tile::from_rank(top))
}

#[test]
#[ignore = "needs the fonts that scripts/test installs"]
fn boards_in_unseen_fonts_and_palettes_are_read_or_refused_but_never_wrong() {
    let fonts = scene::unseen_fonts();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(20_481);
    let (boards, mut right) = (400, 0);
    for index in 0..boards {
        let theme = Theme::random(fonts[rng.random_range(0..fonts.len())].clone(), &mut rng);
        let (board, size) = (random_board(&mut rng), rng.random_range(280..760));
        let mut frame = theme.page(size as u32 + 160, size as u32 + 120);
        theme.draw(&mut frame, Rect::new(rng.random_range(0..160), rng.random_range(0..120), size, size), board);
        if let Some(found) = board_of(read(&frame, &Palette::default())) {
            assert_eq!(found, board, "board {index}");
            right += 1;
        }
    }
    println!("{right} of {boards} right, none wrong");
    assert!(right * 100 >= boards * 97, "{right} of {boards}");
}

#[test]
fn the_board_is_found_from_200_to_1500_pixels_wide() {
    let (theme, board) =
        (Theme::classic(test_font()), "2048 512 64 2 / . 1024 . 4 / . . 8 . / 16 32 128 256".parse().unwrap());
    for size in [200, 333, 500, 871, 1500] {
        let at = Rect::new(size / 7, 31, size, size);
        let mut frame = theme.page(size as u32 * 3 / 2, size as u32 + 70);
        theme.draw(&mut frame, at, board);
        let reading = read(&frame, &Palette::default());
        assert_eq!(reading.finding().map(|finding| finding.grid), Some(theme.grid(at)), "{size}");
        assert_eq!(board_of(reading), Some(board), "{size}");
    }
}

#[test]
fn a_tight_crop_reads() {
    let inner = Theme::classic(test_font()).grid(AT).inner();
    for crop in [AT, inner] {
        assert_eq!(board_of(read(&crop.cut_from(&classic(AT)), &Palette::default())), Some(ladder()));
    }
}

#[test]
fn a_board_cut_off_on_any_side_is_named_so() {
    for (x, y) in [(-60, 90), (700, 90), (130, -150), (130, 260), (130, 380)] {
        assert_eq!(state(&classic(Rect::new(x, y, 400, 400))), "clipped", "at {x},{y}");
    }
}

#[test]
fn of_two_boards_a_region_picks_one() {
    let (mut frame, second) = (classic(AT), Rect::new(560, 120, 400, 400));
    let other: Board = "1200000000000003".parse().unwrap();
    Theme::classic(test_font()).draw(&mut frame, second, other);
    assert_eq!(state(&frame), "two-boards");
    assert_eq!(board_of(read_region(&frame, AT, &Palette::default())), Some(ladder()));
    assert_eq!(board_of(read_region(&frame, second, &Palette::default())), Some(other));
}

#[test]
fn a_five_by_five_board_is_named_so() {
    let theme = Theme::classic(test_font());
    let mut frame = theme.page(700, 700);
    fill(&mut frame, Rect::new(90, 90, 460, 460), theme.board);
    for index in 0..25 {
        image::imageops::replace(
            &mut frame,
            &theme.tile(Tile::from_rank(index as u8 % 4), 80),
            100 + index % 5 * 90,
            100 + index / 5 * 90,
        );
    }
    assert!(matches!(
        read(&frame, &Palette::default()),
        Reading::Refused(Refusal::OtherSize { columns: 5, rows: 5, .. })
    ));
}

#[test]
fn nothing_that_lies_on_the_board_gives_a_wrong_one() {
    let clean = classic(AT);
    let read_under = |popup: Rect, colour: Colour| {
        let mut frame = clean.clone();
        fill(&mut frame, popup, colour);
        board_of(read(&frame, &Palette::default()))
    };

    // A blank patch over a whole tile is the most like an empty cell: it has that cell's outline, or its colour.
    // One with both, or that ends within the gutters, cannot be told from an empty cell.
    let grid = Theme::classic(test_font()).grid(AT);
    let gap = grid.cell(ladder().empty_cells().next().unwrap()).centre();
    let empty_colour = colour_at(&clean, gap.x, gap.y);
    for cell in Cell::all().filter(|&cell| !ladder()[cell].is_empty()) {
        let tile = grid.cell(cell);
        for (popup, colour) in [(tile, [255; 3]), (tile, [40, 90, 200]), (tile.grown(16), empty_colour)] {
            assert_eq!(read_under(popup, colour), None, "{colour:?} over {cell}");
        }
    }

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut still_read = 0;
    for _ in 0..300 {
        let [width, height] = [0, 1].map(|_| rng.random_range(12..220));
        let popup = Rect::new(rng.random_range(80..500), rng.random_range(40..460), width, height);
        if let Some(board) = read_under(popup, if rng.random() { [255; 3] } else { rng.random() }) {
            assert_eq!(board, ladder(), "under {popup}");
            still_read += 1;
        }
    }
    assert!(still_read >= 10, "only {still_read} were read, though many pop-ups hide no numeral");
}

#[test]
fn pictures_with_no_game_are_no_board() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    for (width, height) in [(1, 1), (1, 500), (500, 1), (3, 3), (64, 64), (700, 500)] {
        assert_eq!(state(&Frame::new(width, height)), "no-board");
        assert_eq!(state(&Frame::from_fn(width, height, |_, _| image::Rgba(rng.random()))), "no-board");
        let chequered = Frame::from_fn(width, height, |x, y| image::Rgba([((x / 40 + y / 40) % 2 * 200) as u8; 4]));
        assert_eq!(state(&chequered), "no-board");
    }
}

#[test]
fn tiles_of_one_colour_are_not_taken_for_the_one_in_the_palette() {
    let theme = Theme::classic(test_font());
    let palette = [0, 1, 2, 12].map(Tile::from_rank).into_iter().map(|tile| {
        let picture = theme.tile(tile, theme.grid(AT).rows[0].len() as u32);
        (tile, Look::of(&picture, Rect::of(&picture)))
    });
    let view = Eyes::default().view(&classic(AT), &theme.grid(AT), &palette.collect());
    assert_eq!(view.board(), Some(ladder()));
    assert_eq!(view[Cell::at(3, 3)].identity, Identity::Known(Tile::TWO));
}
