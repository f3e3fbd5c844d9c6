//! Trackers and readings of drawn boards, for tests.

use super::{BeliefReadings, BoardTracker};
use crate::{
    game::{Board, SpawnOdds},
    vision::{
        CellClassifier, Palette, Rect,
        synthetic::{SyntheticTheme, test_font},
    },
};

/// A tracker that has joined the board `believed`, and its readings of a frame of the board
/// `shown`.
pub fn tracker_seeing(believed: &str, shown: &str) -> (BoardTracker, BeliefReadings) {
    let theme = SyntheticTheme::classic(test_font());
    let place = Rect::new(0, 0, 300, 300);
    let grid = theme.grid(place);
    let frame_of = |board: &str| {
        let mut frame = theme.blank_page(300, 300);
        theme.draw(&mut frame, place, board.parse().unwrap());
        frame
    };
    let mut classifier = CellClassifier::default();
    let first_reading = classifier.read_board(&frame_of(believed), &grid, &Palette::default());
    let tracker = BoardTracker::join(
        &first_reading,
        &Palette::default(),
        &SpawnOdds::with_four_chance(0.1),
    )
    .unwrap();
    let readings = tracker.read_frame(&mut classifier, &frame_of(shown), &grid);
    (tracker, readings)
}

/// A classic board from one hexadecimal rank for each cell. Cells that are left out are empty.
pub fn hex_board(hex: &str) -> Board {
    format!("{hex:0<16}").parse().unwrap()
}
