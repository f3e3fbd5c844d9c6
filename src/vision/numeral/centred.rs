//! Reads the numeral in the middle of a tile.

use super::{
    digit::{self, DigitNetwork},
    ink,
    slices::NumeralLine,
};
use crate::{
    game::Tile,
    vision::{Frame, Rect},
};

/// Below this a numeral counts as illegible: a wrong board is far worse than none.
pub const MIN_CONFIDENCE: f32 = 0.98;

/// What is written in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumeralReading {
    Blank,
    Numeral { tile: Tile, confidence: f32 },
    Illegible,
}

/// `cell` lies inside `frame`.
pub fn read(frame: &Frame, cell: Rect) -> NumeralReading {
    if ink::is_blank(frame, cell) {
        return NumeralReading::Blank;
    }
    match read_centred(frame, cell, Tile::all()) {
        NumeralReading::Illegible => read_overflowing(frame, cell),
        writing => writing,
    }
}

/// A long numeral may reach into the gutters on both sides of its tile.
fn read_overflowing(frame: &Frame, cell: Rect) -> NumeralReading {
    let wider = Rect {
        x: cell.x.grown(cell.x.len() / 8),
        ..cell
    };
    if wider.intersection(Rect::of_frame(frame)) != Some(wider)
        || !ink::reaches_both_sides(frame, cell)
    {
        return NumeralReading::Illegible;
    }
    read_centred(
        frame,
        wider,
        Tile::all().filter(|tile| tile.value() >= 1000),
    )
}

/// For a cell that is not blank, and may show one of `tiles`. The empty one is written as 0.
pub(super) fn read_centred(
    frame: &Frame,
    cell: Rect,
    tiles: impl Iterator<Item = Tile> + Clone,
) -> NumeralReading {
    let Some(ink) = ink::extract(frame, cell) else {
        return NumeralReading::Illegible;
    };
    let readings = ink::candidate_lines(&ink)
        .map(|line| best_numeral(&line, digit::embedded(), tiles.clone()));
    let mut readings = readings.inspect(|(tile, confidence)| {
        log::trace!("the cell at {cell} may be {tile}: {confidence:.3}")
    });
    let sure = readings.find(|&(_, confidence)| confidence >= MIN_CONFIDENCE);
    sure.map_or(NumeralReading::Illegible, |(tile, confidence)| {
        NumeralReading::Numeral { tile, confidence }
    })
}

/// The likeliest tile, and its chance against the other tiles and against being none at all.
fn best_numeral(
    line: &NumeralLine,
    network: &DigitNetwork,
    tiles: impl Iterator<Item = Tile>,
) -> (Tile, f32) {
    let judged: Vec<_> = line
        .slices()
        .map(|slice| (slice, network.predict(&line.features(slice))))
        .collect();
    let likelihood = |tile: Tile| {
        // For each cut, the best way to spell the digits so far with the ink to its left.
        let mut reach = vec![0.0f32; line.cut_count()];
        reach[0] = 1.0;
        for digit in tile.value().to_string().bytes() {
            let mut next = vec![0.0f32; reach.len()];
            for (slice, chances) in &judged {
                next[slice.to] =
                    next[slice.to].max(reach[slice.from] * chances[usize::from(digit - b'0')]);
            }
            reach = next;
        }
        reach[reach.len() - 1]
    };
    let has_pieces = |tile: Tile| (tile.value().max(1).ilog10() as usize) < line.cut_count() - 1;
    let likelihoods: Vec<(Tile, f32)> = tiles
        .map(|tile| {
            (
                tile,
                if has_pieces(tile) {
                    likelihood(tile)
                } else {
                    0.0
                },
            )
        })
        .collect();
    let total: f32 = likelihoods.iter().map(|&(_, likelihood)| likelihood).sum();
    let (tile, best) = likelihoods
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("there are tiles");
    // Something else rarely spells a tile by chance, and the longer the numeral the more rarely.
    let coincidence = match tile.value() {
        ..10 => 0.3,
        10..100 => 0.03,
        _ => 0.003,
    };
    (tile, best / (total + coincidence * (1.0 - total).max(0.0)))
}
