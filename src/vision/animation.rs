//! Reads a board in mid-animation, by the palette alone: tiles that have landed, and a new one
//! that is still growing from the middle of its cell.

use super::{
    CellObservation, Colour, Frame, Palette, Rect, TileAppearance, colour_at, contrast,
    geometry::PixelSpan,
};
use crate::game::Tile;

/// In pixels; a smaller tile has too few to show its numeral.
const MIN_TILE_PX: i32 = 16;
/// As a share of the cell. A larger tile could be one that slides through.
const MAX_TILE_FRACTION: f32 = 0.88;
/// Where the cell's own rim or shadow reaches further in, a tile is looked for within this share.
const MAX_TILE_FRACTION_INSIDE_BORDER: f32 = 0.74;
/// The same as [`MAX_TILE_FRACTION`] where only its place is asked for. No tile that slides has ground on all four sides.
const MAX_UNREAD_TILE_FRACTION: f32 = 0.95;
/// The least step in colour that counts as a tile's edge. A neighbour's glow has none so steep.
const MIN_EDGE_CONTRAST: u8 = 4;
/// A tile may fade in as it grows. Fainter than this, rounding hides what it is.
const OPACITY_RANGE: std::ops::RangeInclusive<f32> = 0.15..=1.2;
/// The share of what is drawn that the best tile may leave unexplained,
const MAX_RESIDUAL: f32 = 0.2;
/// and how many times as much each other tile must.
const MIN_RUNNER_UP_RATIO: f32 = 2.5;
/// Along each side of the middle of a cell, which a popping tile covers before a new one is legible.
const TINT_SAMPLES: usize = 9;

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
    let places =
        || (0..TINT_SAMPLES).map(|step| 0.35 + 0.3 * step as f32 / (TINT_SAMPLES - 1) as f32);
    let points = places().flat_map(|down| places().map(move |across| cell.at([across, down])));
    let colours: Vec<Colour> = points
        .map(|point| colour_at(frame, point.x, point.y))
        .collect();
    let votes = |look: &TileAppearance| {
        colours
            .iter()
            .filter(|&&colour| look.has_fill(colour))
            .count()
    };
    let (tile, look) = palette
        .latest()
        .filter(|(tile, _)| !tile.is_empty())
        .max_by_key(|(_, look)| votes(look))?;
    (votes(look) * 5 >= colours.len() && palette.is_colour_unique(look)).then_some(tile)
}

/// Where a small tile lies in the middle of the cell, and the colour round it. `largest` is a share of the cell.
fn find_small_tile(frame: &Frame, cell: Rect, largest: f32) -> Option<(Rect, Colour)> {
    let centre = cell.centre();
    let x = small_tile_extent(cell.x, largest, |x| colour_at(frame, x, centre.y))?;
    let y = small_tile_extent(cell.y, largest, |y| colour_at(frame, centre.x, y))?;
    let is_in_proportion =
        (x.len() * cell.y.len() - y.len() * cell.x.len()).abs() <= 3 * cell.x.len();
    is_in_proportion.then(|| (Rect { x, y }, colour_at(frame, x.start - 2, centre.y)))
}

/// Whether a tile of any value grows in a cell that is otherwise empty.
pub(super) fn has_small_tile(frame: &Frame, cell: Rect, palette: &Palette) -> bool {
    find_small_tile(frame, cell, MAX_UNREAD_TILE_FRACTION)
        .is_some_and(|(_, ground)| palette.has_fill(Tile::EMPTY, ground))
}

fn find_growing_tile(
    frame: &Frame,
    cell: Rect,
    palette: &Palette,
    spawns: &[Tile],
) -> Option<Tile> {
    if !spawns.iter().all(|&tile| palette.knows(tile)) {
        return None;
    }
    let places = [MAX_TILE_FRACTION, MAX_TILE_FRACTION_INSIDE_BORDER]
        .into_iter()
        .filter_map(|largest| find_small_tile(frame, cell, largest));
    places
        .filter_map(|(place, ground)| best_matching_tile(frame, place, ground, palette))
        .find(|tile| spawns.contains(tile))
}

/// The tile that `place` shows, perhaps faded into `ground`, if no other comes near.
fn best_matching_tile(
    frame: &Frame,
    place: Rect,
    ground: Colour,
    palette: &Palette,
) -> Option<Tile> {
    let seen = TileAppearance::from_cell(frame, place);
    // Every known tile competes, so that one which was not thought to spawn is not taken for another.
    let mut fits: Vec<_> = palette
        .latest()
        .filter(|(tile, _)| !tile.is_empty())
        .map(|(tile, look)| (fit_residual(&seen, look, ground), tile))
        .collect();
    fits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (&(misfit, tile), runner_up) = (
        fits.first()?,
        fits.get(1).map_or(1.0, |&(misfit, _)| misfit),
    );
    log::trace!(
        "{} pixels of {tile}: misfit {misfit:.3}, the next {runner_up:.3}",
        place.x.len()
    );
    (misfit < MAX_RESIDUAL && runner_up > MIN_RUNNER_UP_RATIO * misfit).then_some(tile)
}

/// Where a small tile lies along a line through the middle of its cell, if it is centred there.
fn small_tile_extent(
    cell: PixelSpan,
    largest: f32,
    colour: impl Fn(i32) -> Colour,
) -> Option<PixelSpan> {
    let margin = (cell.len() as f32 * (1.0 - largest) / 2.0) as i32;
    let inset = |at: &dyn Fn(i32) -> i32| {
        let step = |inset: i32| contrast(colour(at(inset - 1)), colour(at(inset + 1)));
        let first =
            (margin.max(2)..cell.len() / 2).find(|&inset| step(inset) >= MIN_EDGE_CONTRAST)?;
        // The pixel on the edge is part tile and part ground, and goes to the one that it is more like.
        let (ground, fill) = (colour(at(first - 1)), colour(at(first + 2)));
        (first..=first + 2)
            .find(|&inset| contrast(colour(at(inset)), ground) >= contrast(colour(at(inset)), fill))
    };
    let (before, after) = (
        inset(&|inset| cell.start + inset)?,
        inset(&|inset| cell.end - 1 - inset)?,
    );
    Some(PixelSpan {
        start: cell.start + before,
        end: cell.end - after,
    })
    .filter(|span| span.len() >= MIN_TILE_PX && (before - after).abs() <= 2 + cell.len() / 20)
}

/// The share of `seen` that `tile`, at the opacity over `ground` that suits best, leaves unexplained.
fn fit_residual(seen: &TileAppearance, tile: &TileAppearance, ground: Colour) -> f32 {
    let (mut seen_seen, mut seen_tile, mut tile_tile) = (0.0, 0.0, 0.0);
    for (seen, tile) in seen.pattern.iter().zip(&tile.pattern) {
        for channel in 0..3 {
            let [seen, tile] =
                [seen, tile].map(|colour| f32::from(colour[channel]) - f32::from(ground[channel]));
            (seen_seen, seen_tile, tile_tile) = (
                seen_seen + seen * seen,
                seen_tile + seen * tile,
                tile_tile + tile * tile,
            );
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

    /// What a tile drawn at `scale`, and moved `aside`, is taken for.
    fn observe(
        theme: &SyntheticTheme,
        size: u32,
        tile: Tile,
        scale: f32,
        aside: i64,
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
        imageops::replace(&mut frame, &drawn, aside, 0);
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
    fn a_merge_that_pops_over_the_old_tiles_is_told_by_its_colour() {
        let (theme, cell) = (
            SyntheticTheme::classic(test_font()),
            Rect::new(0, 0, 106, 106),
        );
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
            let glimpse = observe_cell(
                &frame,
                cell,
                &TileAppearance::from_cell(&frame, cell),
                &palette,
                &[Tile::TWO, Tile::FOUR],
            );
            assert_eq!(
                glimpse,
                CellObservation::Tinted(Tile::from_rank(rank)),
                "at a scale of {scale}"
            );
        }
    }

    #[test]
    fn in_any_theme_a_growing_tile_is_never_taken_for_another() {
        let (mut rng, mut read) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(5), 0);
        for _ in 0..2000 {
            let (theme, tile) = (
                SyntheticTheme::random(test_font(), &mut rng),
                Tile::from_rank(rng.random_range(1..=3)),
            );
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
