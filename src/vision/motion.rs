//! Tells a single picture that was taken in the middle of a move. On a screen, a second look does that.

use super::{
    BoardDetection, DetectionFailure, Frame, Rect, colour_at, contrast,
    finder::{Axis, side_contrasts},
};
use crate::game::Cell;

/// The least step in colour that counts as a tile's edge.
const MIN_EDGE_CONTRAST: u8 = 6;

/// The reading of `frame` as it is, unless a tile of its board is off its place or has another on it.
pub fn reject_if_moving(frame: &Frame, reading: BoardDetection) -> BoardDetection {
    let BoardDetection::Board(finding, board) = &reading else {
        return reading;
    };
    if finding.grid.text_style().is_some() {
        return reading;
    }
    let tiles: Vec<Cell> = board
        .cells()
        .filter(|&cell| !board[cell].is_empty())
        .collect();
    let places: Vec<Rect> = tiles.iter().map(|&cell| finding.grid.cell(cell)).collect();
    let displaced = [Axis::X, Axis::Y]
        .into_iter()
        .find_map(|axis| find_displaced_tile(frame, &places, axis));
    match displaced.or_else(|| find_stacked_tile(frame, &places)) {
        Some(index) => BoardDetection::Failed(DetectionFailure::Moving(
            finding.grid.outer_bounds(),
            tiles[index],
        )),
        None => reading,
    }
}

/// The first of these tiles that reaches into the gutter on one side only.
fn find_displaced_tile(frame: &Frame, places: &[Rect], axis: Axis) -> Option<usize> {
    let leans: Vec<i32> = places
        .iter()
        .map(|&place| overhang(frame, place, axis, 1) - overhang(frame, place, axis, -1))
        .collect();
    let longest = places
        .iter()
        .map(|&place| axis.span_of(place).len())
        .max()?;
    // In a blurred picture a cell may have been found a few pixels too short, and its tile then reaches beyond it.
    let most =
        |place: Rect| 3 + longest / 60 + (longest - axis.span_of(place).len()).min(longest / 20);
    // In a photograph, or where the tiles have a rim on one side, most of them seem to lean.
    let upright = leans.iter().filter(|lean| lean.abs() <= 1).count();
    leans
        .iter()
        .zip(places)
        .position(|(lean, &place)| lean.abs() > most(place))
        .filter(|_| 2 * upright >= leans.len() - 1)
}

/// How far the tile's fill runs on beyond its cell to a sharp edge, on the side that `outwards`, 1 or -1, leads to.
fn overhang(frame: &Frame, place: Rect, axis: Axis, outwards: i32) -> i32 {
    // A tile in nearly the gutters' colour would seem to run on to its neighbour.
    if side_contrasts(frame, place)
        .into_iter()
        .filter(|&strength| strength >= 2 * MIN_EDGE_CONTRAST)
        .count()
        < 2
    {
        return 0;
    }
    let along = axis.span_of(place);
    let side = if outwards > 0 {
        along.end - 1
    } else {
        along.start
    };
    let along_line = |share: f32| {
        let colour = |beyond: i32| {
            let point = axis.point(
                side + beyond * outwards,
                axis.other().span_of(place).at(share),
            );
            colour_at(frame, point.x, point.y)
        };
        let fill = colour(-3);
        let end = (-2..along.len() / 2)
            .find(|&beyond| contrast(colour(beyond), fill) >= MIN_EDGE_CONTRAST);
        end.filter(|&end| contrast(colour(end - 1), colour(end + 1)) >= 2 * MIN_EDGE_CONTRAST)
            .map_or(0, |end| (end - 1).max(0))
    };
    [0.2, 0.5, 0.8]
        .map(along_line)
        .into_iter()
        .min()
        .unwrap_or(0)
}

/// The first of these tiles that has a smaller one in its middle. If they all have, that is how the game draws them.
fn find_stacked_tile(frame: &Frame, places: &[Rect]) -> Option<usize> {
    let has_inner: Vec<bool> = places
        .iter()
        .map(|&place| has_inner_tile(frame, place))
        .collect();
    let count = has_inner.iter().filter(|&&has| has).count();
    has_inner
        .iter()
        .position(|&has| has)
        .filter(|_| count < places.len() || count == 1)
}

/// Whether four straight edges run round the middle of `place`, with one colour within and another without.
fn has_inner_tile(frame: &Frame, place: Rect) -> bool {
    let side = place.x.len().min(place.y.len());
    (side / 16..side * 2 / 5).any(|inset| {
        let ring = |by: i32| {
            let rect = place.grown(by - inset);
            let shares = [0.2, 0.35, 0.5, 0.65, 0.8];
            let level = shares.into_iter().flat_map(move |share| {
                [rect.y.start, rect.y.end - 1].map(|y| (rect.x.at(share), y))
            });
            let upright = shares.into_iter().flat_map(move |share| {
                [rect.x.start, rect.x.end - 1].map(|x| (x, rect.y.at(share)))
            });
            level
                .chain(upright)
                .map(|(x, y)| colour_at(frame, x, y))
                .collect::<Vec<_>>()
        };
        let is_even = |ring: &[[u8; 3]]| {
            ring.iter()
                .all(|&colour| contrast(colour, ring[0]) < MIN_EDGE_CONTRAST)
        };
        let [within, without] = [ring(-2), ring(2)];
        is_even(&within)
            && is_even(&without)
            && contrast(within[0], without[0]) >= 2 * MIN_EDGE_CONTRAST
    })
}
