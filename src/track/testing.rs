//! Trackers and readings of drawn boards, for tests.

use super::{Tracker, Views};
use crate::{
    game::SpawnOdds,
    vision::{
        Eyes, Palette, Rect,
        scene::{Theme, test_font},
    },
};

/// A tracker that has joined the board `believed`, and its readings of a frame of the board `shown`.
pub fn tracker_seeing(believed: &str, shown: &str) -> (Tracker, Views) {
    let theme = Theme::classic(test_font());
    let place = Rect::new(0, 0, 300, 300);
    let grid = theme.grid(place);
    let frame_of = |board: &str| {
        let mut frame = theme.page(300, 300);
        theme.draw(&mut frame, place, board.parse().unwrap());
        frame
    };
    let mut classifier = Eyes::default();
    let first_reading = classifier.view(&frame_of(believed), &grid, &Palette::default());
    let tracker = Tracker::join(&first_reading, &Palette::default(), &SpawnOdds::with_four_chance(0.1)).unwrap();
    let readings = tracker.view(&mut classifier, &frame_of(shown), &grid);
    (tracker, readings)
}
