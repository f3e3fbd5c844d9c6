//! Reads the numeral in the middle of a tile.

use super::{
    digit::{self, DigitProbabilities},
    ink,
    slices::{DigitSlice, NumeralLine},
    terminal,
};
use crate::{
    game::Tile,
    vision::{Frame, Rect},
};

/// Below this a numeral counts as illegible: a wrong board is far worse than none.
pub const MIN_CONFIDENCE: f32 = 0.98;

/// A numeral may overflow its tile by 1/this of the width on each side. Looking further would take
/// in the neighbouring tiles.
const OVERFLOW_MARGIN_DIVISOR: i32 = 8;
/// Only numerals of four digits or more overflow, so a shorter reading there is a mistake.
const MIN_OVERFLOWING_VALUE: u32 = 1000;

/// How likely something that is no numeral is to spell a tile by chance, by the tile's number of
/// digits. The higher it is, the better the digits must match to reach [`MIN_CONFIDENCE`].
const CHANCE_MATCH_ONE_DIGIT: f32 = 0.3;
const CHANCE_MATCH_TWO_DIGITS: f32 = 0.03;
const CHANCE_MATCH_MORE_DIGITS: f32 = 0.003;

/// What is written in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumeralReading {
    /// Nothing.
    Blank,
    /// A tile's numeral, with a confidence from [`MIN_CONFIDENCE`] to 1.
    Numeral { tile: Tile, confidence: f32 },
    /// Something that cannot be read as any tile with enough confidence.
    Illegible,
}

/// Reads the numeral on the tile at `cell`, which must lie inside `frame`.
pub fn read(frame: &Frame, cell: Rect) -> NumeralReading {
    if ink::is_blank(frame, cell) {
        return NumeralReading::Blank;
    }
    let readers = [
        read_fitting,
        read_overflowing,
        terminal::read_without_margin,
    ];
    let mut readings = readers.iter().map(|read| read(frame, cell));
    match readings.find(|&reading| reading != NumeralReading::Illegible) {
        Some(reading) => reading,
        None if ink::is_only_texture(frame, cell) => NumeralReading::Blank,
        None => NumeralReading::Illegible,
    }
}

/// Reads a numeral that has a margin all round it.
fn read_fitting(frame: &Frame, cell: Rect) -> NumeralReading {
    read_centred(frame, cell, Tile::all())
}

/// Reads a long numeral that reaches into the gutters on both sides of its tile.
fn read_overflowing(frame: &Frame, cell: Rect) -> NumeralReading {
    let widened = Rect {
        x: cell.x.grown(cell.x.len() / OVERFLOW_MARGIN_DIVISOR),
        ..cell
    };
    // A frame of play ends with the outer cells. No long numeral becomes another by losing a digit.
    let visible = widened.intersection(Rect::of_frame(frame));
    let Some(widened) = visible.filter(|_| ink::reaches_both_sides(frame, cell)) else {
        return NumeralReading::Illegible;
    };
    let candidates = Tile::all().filter(|tile| tile.value() >= MIN_OVERFLOWING_VALUE);
    read_centred(frame, widened, candidates)
}

/// Reads a cell that is not blank as one of `candidates`. The numeral of [`Tile::EMPTY`] is 0.
pub(super) fn read_centred(
    frame: &Frame,
    cell: Rect,
    candidates: impl Iterator<Item = Tile> + Clone,
) -> NumeralReading {
    let Some(ink) = ink::extract(frame, cell) else {
        return NumeralReading::Illegible;
    };
    for line in ink::candidate_lines(&ink) {
        let (tile, confidence) = best_numeral(&line, candidates.clone());
        log::trace!("the cell at {cell} may be {tile}: {confidence:.3}");
        if confidence >= MIN_CONFIDENCE {
            return NumeralReading::Numeral { tile, confidence };
        }
    }
    NumeralReading::Illegible
}

/// The likeliest of `candidates`, and its probability against the others and against the line's
/// being no numeral at all.
fn best_numeral(line: &NumeralLine, candidates: impl Iterator<Item = Tile>) -> (Tile, f32) {
    let predictions: Vec<_> = line
        .slices()
        .map(|slice| (slice, digit::embedded().predict(&line.features(slice))))
        .collect();
    let likelihoods: Vec<(Tile, f32)> = candidates
        .map(|tile| (tile, likelihood(tile, &predictions, line.cut_count())))
        .collect();
    let total: f32 = likelihoods.iter().map(|&(_, likelihood)| likelihood).sum();
    let (tile, best) = likelihoods
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("there are tiles");
    let chance_match = match tile.value() {
        ..10 => CHANCE_MATCH_ONE_DIGIT,
        10..100 => CHANCE_MATCH_TWO_DIGITS,
        _ => CHANCE_MATCH_MORE_DIGITS,
    };
    (tile, best / (total + chance_match * (1.0 - total).max(0.0)))
}

/// The probability of the best sequence of slices that covers the whole line and spells `tile`,
/// by the Viterbi algorithm.
fn likelihood(
    tile: Tile,
    predictions: &[(DigitSlice, DigitProbabilities)],
    cut_count: usize,
) -> f32 {
    let digit_count = tile.value().max(1).ilog10() as usize + 1;
    if digit_count >= cut_count {
        return 0.0;
    }
    // For each cut, the best probability that the ink to its left spells the digits so far.
    let mut best = vec![0.0f32; cut_count];
    best[0] = 1.0;
    for digit in tile.value().to_string().bytes() {
        let mut next = vec![0.0f32; cut_count];
        for (slice, probabilities) in predictions {
            next[slice.to] =
                next[slice.to].max(best[slice.from] * probabilities[usize::from(digit - b'0')]);
        }
        best = next;
    }
    best[cut_count - 1]
}
