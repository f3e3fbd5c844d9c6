//! Reads the numeral on a tile: lift the ink off its background, slice it in every plausible
//! way, let a small network judge each slice, and see which of the 17 numerals fits.

mod digit;
mod ink;
mod slices;
pub mod training;

use digit::DigitNetwork;
use slices::Line;

use super::{Frame, Rect};
use crate::game::Tile;

/// Below this a numeral counts as illegible: a wrong board is far worse than none.
pub const MIN_CONFIDENCE: f32 = 0.98;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writing {
    Blank,
    Numeral { tile: Tile, confidence: f32 },
    Illegible,
}

/// `cell` lies inside `frame`.
pub fn read(frame: &Frame, cell: Rect) -> Writing {
    if ink::is_blank(frame, cell) {
        return Writing::Blank;
    }
    let Some(ink) = ink::lift(frame, cell) else { return Writing::Illegible };
    let readings = ink::lines(&ink).map(|line| best_numeral(&line, digit::embedded()));
    let mut readings =
        readings.inspect(|(tile, confidence)| log::trace!("the cell at {cell} may be {tile}: {confidence:.3}"));
    let sure = readings.find(|&(_, confidence)| confidence >= MIN_CONFIDENCE);
    sure.map_or(Writing::Illegible, |(tile, confidence)| Writing::Numeral { tile, confidence })
}

/// The likeliest tile, and its chance against the other tiles and against being none at all.
fn best_numeral(line: &Line, network: &DigitNetwork) -> (Tile, f32) {
    let judged: Vec<_> = line.slices().map(|slice| (slice, network.judge(&line.features(slice)))).collect();
    let likelihood = |tile: Tile| {
        // For each cut, the best way to spell the digits so far with the ink to its left.
        let mut reach = vec![0.0f32; line.cut_count()];
        reach[0] = 1.0;
        for digit in tile.to_string().bytes() {
            let mut next = vec![0.0f32; reach.len()];
            for (slice, chances) in &judged {
                next[slice.to] = next[slice.to].max(reach[slice.from] * chances[usize::from(digit - b'0')]);
            }
            reach = next;
        }
        reach[reach.len() - 1]
    };
    let likelihoods: Vec<(Tile, f32)> = Tile::all().map(|tile| (tile, likelihood(tile))).collect();
    let total: f32 = likelihoods.iter().map(|&(_, likelihood)| likelihood).sum();
    let (tile, best) = likelihoods.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are tiles");
    // Something else rarely spells a tile by chance, and the longer the numeral the more rarely.
    let coincidence = match tile.value() {
        ..10 => 0.3,
        10..100 => 0.03,
        _ => 0.003,
    };
    (tile, best / (total + coincidence * (1.0 - total).max(0.0)))
}
