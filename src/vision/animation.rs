//! Reads a board in mid-animation, by the palette alone: tiles that have landed, and a new one
//! that is still growing from the middle of its cell.

use std::ops::{Range, RangeInclusive};

use super::{
    CellObservation, Colour, Frame, Palette, Rect, TileAppearance, colour_at, contrast,
    geometry::PixelSpan,
};
use crate::game::Tile;

/// A smaller tile has too few pixels to show its numeral.
const MIN_TILE_PX: i32 = 16;
/// The largest size of a growing tile, as a fraction of the cell. A larger tile could be one that
/// slides through.
const MAX_TILE_FRACTION: f32 = 0.88;
/// The limit for a second try, for cells whose own rim or shadow reaches further in.
const MAX_TILE_FRACTION_INSIDE_BORDER: f32 = 0.74;
/// The limit where only a tile's presence is asked for, not its value. It can be higher, since no
/// sliding tile has the background on all four sides.
const MAX_UNREAD_TILE_FRACTION: f32 = 0.95;
/// The least step in colour that counts as a tile's edge. A neighbour's glow has none so steep.
const MIN_EDGE_CONTRAST: u8 = 4;
/// How far a tile's edge blurs. The search for an edge starts at least this far into the cell, and
/// the colours on either side are sampled this far from it.
const EDGE_BLUR_PX: i32 = 2;
/// How far a growing tile's height may be from the one that its width implies. This allows for
/// rounding; a shape that is further off is not a scaled tile.
const MAX_HEIGHT_ERROR_PX: i32 = 3;
/// How much the margins on opposite sides of a growing tile may differ, in a cell of any size. A
/// tile that is further off centre may be sliding.
const MAX_MARGIN_DIFFERENCE_PX: i32 = 2;
/// The margins may differ by one more pixel for each this many pixels of the cell.
const CELL_PX_PER_MARGIN_DIFFERENCE: i32 = 20;
/// A tile may fade in as it grows. Fainter than this, rounding hides what it is.
const OPACITY_RANGE: RangeInclusive<f32> = 0.15..=1.2;
/// The fraction of what is drawn that the best tile may leave unexplained. A higher limit reads
/// tiles earlier, and misreads more of them.
const MAX_RESIDUAL: f32 = 0.2;
/// Every other tile must leave this many times as much unexplained, or the match is ambiguous.
const MIN_RUNNER_UP_RATIO: f32 = 2.5;
/// The middle of a cell is a square that starts at this fraction of the cell's side. A popping
/// merge covers it before a new tile is legible.
const MIDDLE_START: f32 = 0.35;
/// The side of that square, as a fraction of the cell's.
const MIDDLE_SIZE: f32 = 0.3;
/// The number of colour samples along each side of that square.
const TINT_SAMPLES: usize = 9;
/// A tile's colour must fill this much of the samples. The numeral may cover most of the others.
const MIN_TINT_PERCENT: usize = 20;

/// What `cell` shows. `appearance` is that of the whole cell, and `spawns` are all the tiles that
/// can be new. The result is never `Landing` or `Growing(None)`.
pub(super) fn observe_cell(
    frame: &Frame,
    cell: Rect,
    appearance: &TileAppearance,
    palette: &Palette,
    spawns: &[Tile],
) -> CellObservation {
    let landed = palette.nearly_matching(appearance);
    // A cell with a small tile in it can still pass for an empty one.
    if landed.is_none_or(Tile::is_empty)
        && let Some(tile) = find_growing_tile(frame, cell, palette, spawns)
    {
        return CellObservation::Growing(Some(tile));
    }
    match landed {
        Some(tile) => CellObservation::Landed(tile),
        None => tile_by_centre_colour(frame, cell, palette)
            .map_or(CellObservation::Unclear, CellObservation::Tinted),
    }
}

/// The tile whose colour fills the most of the cell's middle, if no other tile has that colour.
fn tile_by_centre_colour(frame: &Frame, cell: Rect, palette: &Palette) -> Option<Tile> {
    let offsets = || {
        (0..TINT_SAMPLES)
            .map(|index| MIDDLE_START + MIDDLE_SIZE * index as f32 / (TINT_SAMPLES - 1) as f32)
    };
    let colours: Vec<Colour> = offsets()
        .flat_map(|down| offsets().map(move |across| cell.at([across, down])))
        .map(|point| colour_at(frame, point.x, point.y))
        .collect();
    let votes = |appearance: &TileAppearance| {
        colours
            .iter()
            .filter(|&&colour| appearance.has_fill(colour))
            .count()
    };
    let (tile, appearance) = palette
        .latest()
        .filter(|(tile, _)| !tile.is_empty())
        .max_by_key(|(_, appearance)| votes(appearance))?;
    let has_enough_votes = votes(appearance) * 100 >= colours.len() * MIN_TINT_PERCENT;
    (has_enough_votes && palette.is_colour_unique(appearance)).then_some(tile)
}

/// The bounds of a tile that is centred in `cell` and spans at most `max_fraction` of it, and the
/// background colour beside it.
fn find_small_tile(frame: &Frame, cell: Rect, max_fraction: f32) -> Option<(Rect, Colour)> {
    let centre = cell.centre();
    let x = small_tile_extent(cell.x, max_fraction, |x| colour_at(frame, x, centre.y))?;
    let y = small_tile_extent(cell.y, max_fraction, |y| colour_at(frame, centre.x, y))?;
    let is_in_proportion = (x.len() * cell.y.len() - y.len() * cell.x.len()).abs()
        <= MAX_HEIGHT_ERROR_PX * cell.x.len();
    is_in_proportion.then(|| {
        (
            Rect { x, y },
            colour_at(frame, x.start - EDGE_BLUR_PX, centre.y),
        )
    })
}

/// Whether a tile of any value grows in a cell that is otherwise empty.
pub(super) fn has_small_tile(frame: &Frame, cell: Rect, palette: &Palette) -> bool {
    find_small_tile(frame, cell, MAX_UNREAD_TILE_FRACTION)
        .is_some_and(|(_, background)| palette.has_fill(Tile::EMPTY, background))
}

/// The one of `spawns` that grows in `cell`. Always `None` until the palette has all of them.
fn find_growing_tile(
    frame: &Frame,
    cell: Rect,
    palette: &Palette,
    spawns: &[Tile],
) -> Option<Tile> {
    if !spawns.iter().all(|&tile| palette.knows(tile)) {
        return None;
    }
    [MAX_TILE_FRACTION, MAX_TILE_FRACTION_INSIDE_BORDER]
        .into_iter()
        .filter_map(|max_fraction| find_small_tile(frame, cell, max_fraction))
        .filter_map(|(bounds, background)| best_matching_tile(frame, bounds, background, palette))
        .find(|tile| spawns.contains(tile))
}

/// The tile drawn within `bounds`, perhaps faded into `background`. `None` if no tile fits well, or
/// if another fits nearly as well.
fn best_matching_tile(
    frame: &Frame,
    bounds: Rect,
    background: Colour,
    palette: &Palette,
) -> Option<Tile> {
    let seen = TileAppearance::from_cell(frame, bounds);
    // Every known tile competes, so that an unexpected spawn is not taken for an expected one.
    let mut fits: Vec<_> = palette
        .latest()
        .filter(|(tile, _)| !tile.is_empty())
        .map(|(tile, appearance)| (fit_residual(&seen, appearance, background), tile))
        .collect();
    fits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(residual, tile) = fits.first()?;
    let runner_up = fits.get(1).map_or(1.0, |&(residual, _)| residual);
    log::trace!(
        "{} pixels of {tile}: misfit {residual:.3}, the next {runner_up:.3}",
        bounds.x.len()
    );
    (residual < MAX_RESIDUAL && runner_up > MIN_RUNNER_UP_RATIO * residual).then_some(tile)
}

/// The extent of a small tile along a line through the middle of its cell, if it is centred there.
/// `colour` gives the pixel at a coordinate along that line.
fn small_tile_extent(
    cell: PixelSpan,
    max_fraction: f32,
    colour: impl Fn(i32) -> Colour,
) -> Option<PixelSpan> {
    let min_margin = (cell.len() as f32 * (1.0 - max_fraction) / 2.0) as i32;
    let insets = min_margin.max(EDGE_BLUR_PX)..cell.len() / 2;
    let before = find_edge(insets.clone(), |inset| colour(cell.start + inset))?;
    let after = find_edge(insets, |inset| colour(cell.end - 1 - inset))?;
    let span = PixelSpan {
        start: cell.start + before,
        end: cell.end - after,
    };
    let is_centred = (before - after).abs()
        <= MAX_MARGIN_DIFFERENCE_PX + cell.len() / CELL_PX_PER_MARGIN_DIFFERENCE;
    (span.len() >= MIN_TILE_PX && is_centred).then_some(span)
}

/// The inset of a tile's first pixel, for the first edge within `insets`. `colour` gives the pixel
/// at an inset from the side of the cell.
fn find_edge(mut insets: Range<i32>, colour: impl Fn(i32) -> Colour) -> Option<i32> {
    let edge = insets
        .find(|&inset| contrast(colour(inset - 1), colour(inset + 1)) >= MIN_EDGE_CONTRAST)?;
    let background = colour(edge - 1);
    let fill = colour(edge + EDGE_BLUR_PX);
    // A pixel on the edge is part tile and part background, and counts as the one it is more like.
    (edge..=edge + EDGE_BLUR_PX)
        .find(|&inset| contrast(colour(inset), background) >= contrast(colour(inset), fill))
}

/// The fraction of `seen` that `tile` leaves unexplained, when it is blended over `background` at
/// the opacity that fits best by least squares. 1 if that opacity is implausible.
fn fit_residual(seen: &TileAppearance, tile: &TileAppearance, background: Colour) -> f32 {
    // The dot products of the two patterns, each taken relative to the background.
    let [mut seen_seen, mut seen_tile, mut tile_tile] = [0.0_f32; 3];
    for (seen, tile) in seen.pattern.iter().zip(&tile.pattern) {
        for channel in 0..3 {
            let [seen, tile] = [seen, tile]
                .map(|colour| f32::from(colour[channel]) - f32::from(background[channel]));
            seen_seen += seen * seen;
            seen_tile += seen * tile;
            tile_tile += tile * tile;
        }
    }
    let opacity = seen_tile / tile_tile;
    if OPACITY_RANGE.contains(&opacity) {
        1.0 - opacity * seen_tile / seen_seen
    } else {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use image::imageops;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::vision::synthetic::{SyntheticTheme, overlay_scaled_tile, test_font};

    /// How a tile is observed when it is drawn at `scale`, and moved `shift` pixels to the right.
    fn observe(
        theme: &SyntheticTheme,
        size: u32,
        tile: Tile,
        scale: f32,
        shift: i64,
    ) -> CellObservation {
        let cell = Rect::new(0, 0, size as i32, size as i32);
        let known = (0..4).map(Tile::from_rank).map(|tile| {
            (
                tile,
                TileAppearance::from_cell(&theme.render_tile(tile, size), cell),
            )
        });
        let mut frame = theme.render_tile(Tile::EMPTY, size);
        let drawn = overlay_scaled_tile(&frame, &theme.render_tile(tile, size), scale, scale);
        imageops::replace(&mut frame, &drawn, shift, 0);
        observe_cell(
            &frame,
            cell,
            &TileAppearance::from_cell(&frame, cell),
            &known.collect(),
            &[Tile::TWO, Tile::FOUR],
        )
    }

    #[test]
    fn a_classic_tile_is_read_at_under_half_its_size_unless_it_is_off_centre_or_no_spawn() {
        let theme = SyntheticTheme::classic(test_font());
        for tile in [Tile::TWO, Tile::FOUR] {
            assert_eq!(
                observe(&theme, 106, tile, 0.4, 0),
                CellObservation::Growing(Some(tile))
            );
            assert_eq!(observe(&theme, 106, tile, 0.6, 9), CellObservation::Unclear);
            assert_eq!(
                observe(&theme, 106, tile, 1.0, 0),
                CellObservation::Landed(tile)
            );
        }
        assert_eq!(
            observe(&theme, 106, Tile::from_rank(3), 0.6, 0),
            CellObservation::Unclear
        );
    }

    #[test]
    fn a_half_grown_4_that_passed_for_settled_does_not_turn_a_growing_2_into_a_4() {
        let theme = SyntheticTheme::classic(test_font());
        let cell = Rect::new(0, 0, 106, 106);
        let drawn = |tile| theme.render_tile(tile, 106);
        let appearance = |frame: &Frame| TileAppearance::from_cell(frame, cell);
        let [two, four] = [Tile::TWO, Tile::FOUR]
            .map(|tile| overlay_scaled_tile(&drawn(Tile::EMPTY), &drawn(tile), 0.45, 0.45));
        assert!(appearance(&two).nearly_matches(&appearance(&four)));
        assert!(!appearance(&two).nearly_matches(&appearance(&drawn(Tile::EMPTY))));

        let mut palette = Palette::default();
        for tile in [Tile::EMPTY, Tile::TWO, Tile::FOUR] {
            palette.learn(tile, &appearance(&drawn(tile)));
        }
        palette.learn(Tile::FOUR, &appearance(&four));
        let spawns = [Tile::TWO, Tile::FOUR];
        assert_eq!(
            observe_cell(&two, cell, &appearance(&two), &palette, &spawns),
            CellObservation::Growing(Some(Tile::TWO))
        );
    }

    #[test]
    fn a_merge_that_pops_over_the_old_tiles_is_told_by_its_colour() {
        let theme = SyntheticTheme::classic(test_font());
        let cell = Rect::new(0, 0, 106, 106);
        let drawn = |rank| theme.render_tile(Tile::from_rank(rank), 106);
        let palette = (0..=11)
            .map(|rank| {
                (
                    Tile::from_rank(rank),
                    TileAppearance::from_cell(&drawn(rank), cell),
                )
            })
            .collect();
        for (rank, scale) in (3..=11).flat_map(|rank| [(rank, 0.5), (rank, 0.8)]) {
            let frame = overlay_scaled_tile(&drawn(rank - 1), &drawn(rank), scale, 1.0);
            let observation = observe_cell(
                &frame,
                cell,
                &TileAppearance::from_cell(&frame, cell),
                &palette,
                &[Tile::TWO, Tile::FOUR],
            );
            assert_eq!(
                observation,
                CellObservation::Tinted(Tile::from_rank(rank)),
                "at a scale of {scale}"
            );
        }
    }

    #[test]
    fn in_any_theme_a_growing_tile_is_never_taken_for_another() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(5);
        let mut read = 0;
        for _ in 0..2000 {
            let theme = SyntheticTheme::random(test_font(), &mut rng);
            let tile = Tile::from_rank(rng.random_range(1..=3));
            match observe(
                &theme,
                rng.random_range(45..160),
                tile,
                rng.random_range(0.1..1.0),
                0,
            ) {
                CellObservation::Landed(Tile::EMPTY)
                | CellObservation::Tinted(_)
                | CellObservation::Unclear => {}
                CellObservation::Landed(seen)
                | CellObservation::Landing(seen)
                | CellObservation::Growing(Some(seen)) => {
                    assert_eq!(seen, tile);
                    read += 1;
                }
                CellObservation::Growing(None) => panic!("a growing {tile} has no value"),
            }
        }
        assert!(read > 500, "{read}");
    }
}
