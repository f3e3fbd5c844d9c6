//! Finds boards of text whose cells are drawn with lines, or with characters such as `+`, `-` and
//! `|`. A *rule* is a horizontal line, a *bar* a vertical one, and a *band* the area between two
//! rules.

use super::EdgeMap;
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Frame, Rect, colour_at, contrast,
        geometry::{PixelSpan, ScaledTolerance},
        median_colour,
    },
};

/// The shortest rule. A lower limit would take single words for rules.
const MIN_RULE_LENGTH_PX: i32 = 70;
/// The thickest rule or bar. It admits a double line, but not a block of text.
const MAX_RULE_THICKNESS_PX: i32 = 16;
/// The shortest side of a cell that has room for a legible digit.
const MIN_CELL_SIZE_PX: i32 = 9;
/// How far a rule or a bar may lie from its place, since both are found only to a few pixels.
const TOLERANCE_PX: i32 = 4;
/// How far the ends of one board's rules may differ. A corner may add a character's width to one
/// rule and not to the next.
const RULE_END_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: TOLERANCE_PX,
    divisor: 25,
};
/// The least contrast between a bar and the background. Below it, a tinted cell would be a bar.
const MIN_BAR_CONTRAST: u8 = 28;
/// How far the antialiased fringe of a bar reaches.
const BAR_FRINGE_PX: i32 = 1;
/// How much of a band's height a bar must cover. A `|` fills one of the two lines of text from rule
/// to rule.
const MIN_BAR_COVERAGE_PERCENT: i32 = 45;
/// How much of the rules' length must lie between the outer bars. With less, the strokes of a few
/// digits could pass for a board's bars.
const MIN_BAR_SPAN_PERCENT: i32 = 80;
/// To save time, a tall band is sampled on at least this many lines of pixels, and on at most twice
/// as many.
const MIN_SAMPLED_LINES: usize = 24;
/// More rules of one length than this are a table or a page of text.
const MAX_RULES: usize = 24;
/// Digits sit higher in their line than a dash does, by the line's height divided by this.
const DIGIT_RISE_DIVISOR: i32 = 7;

/// The square grids that the rules and bars in `frame` may form.
pub fn find_grids(frame: &Frame, edges: &EdgeMap) -> Vec<CellGrid> {
    let mut rules = find_horizontal_rules(edges);
    let mut grids = Vec::new();
    while let Some(&first) = rules.first() {
        let aligned: Vec<Rect> = rules
            .extract_if(.., |rule| {
                first.x.coincides_with(rule.x, RULE_END_TOLERANCE)
            })
            .collect();
        if aligned.len() <= MAX_RULES {
            let x_span = aligned
                .iter()
                .fold(first.x, |span, rule| span.union(rule.x));
            let y_spans: Vec<PixelSpan> = aligned.iter().map(|rule| rule.y).collect();
            for gaps in evenly_spaced_gaps(&y_spans) {
                grids.extend(grids_between(frame, x_span, &gaps));
            }
        }
    }
    grids
}

/// The rules, from the top down. A double line counts as one.
fn find_horizontal_rules(edges: &EdgeMap) -> Vec<Rect> {
    let mut rules: Vec<Rect> = Vec::new();
    for edge in edges.horizontal_edges(MIN_RULE_LENGTH_PX) {
        let adjoining = rules.iter_mut().rev().take(MAX_RULES).find(|rule| {
            edge.y.start <= rule.y.end + TOLERANCE_PX
                && rule.x.coincides_with(edge.x, RULE_END_TOLERANCE)
        });
        match adjoining {
            Some(rule) => *rule = rule.union(edge),
            None => rules.push(edge),
        }
    }
    rules.retain(|rule| rule.y.len() <= MAX_RULE_THICKNESS_PX);
    rules
}

/// For each maximal series of evenly spaced rules, the gaps between them. `rules` are vertical
/// extents, from the top down. Other rules within a series are skipped, since a full row of
/// numerals may look like one.
fn evenly_spaced_gaps(rules: &[PixelSpan]) -> Vec<Vec<PixelSpan>> {
    let rule_at = |y: i32| {
        rules
            .iter()
            .copied()
            .find(|rule| (rule.at(0.5) - y).abs() <= TOLERANCE_PX)
    };
    let mut all_gaps = Vec::new();
    for (index, &first) in rules.iter().enumerate() {
        for second in &rules[index + 1..] {
            let pitch = second.at(0.5) - first.at(0.5);
            if second.start - first.end >= MIN_CELL_SIZE_PX
                && rule_at(first.at(0.5) - pitch).is_none()
            {
                let series: Vec<PixelSpan> =
                    std::iter::successors(Some(first), |rule| rule_at(rule.at(0.5) + pitch))
                        .collect();
                all_gaps.push(gaps_between(&series).collect());
            }
        }
    }
    all_gaps
}

/// The space between each of these spans and the next.
fn gaps_between(spans: &[PixelSpan]) -> impl Iterator<Item = PixelSpan> {
    spans.windows(2).map(|pair| PixelSpan {
        start: pair[0].end,
        end: pair[1].start,
    })
}

/// The boards that may lie in these gaps between rules, which extend over `x_span`. A single gap
/// may hold a board that is ruled only above and below.
fn grids_between(frame: &Frame, x_span: PixelSpan, gaps: &[PixelSpan]) -> Vec<CellGrid> {
    let Some(x) = x_span
        .grown(TOLERANCE_PX)
        .intersection(Rect::of_frame(frame).x)
    else {
        return Vec::new();
    };
    let coverages: Vec<Vec<i32>> = gaps
        .iter()
        .map(|&y| bar_coverage(frame, Rect { x, y }))
        .collect();
    let mut sides = BoardSize::SIDE_RANGE.rev();
    if let [only_gap] = gaps[..] {
        match sides.find_map(|side| find_columns(&coverages[0], side, x.start)) {
            Some(columns) => grids_with_even_rows(&columns, only_gap),
            None => Vec::new(),
        }
    } else {
        Vec::from_iter(sides.find_map(|side| grid_with_ruled_rows(x, gaps, &coverages, side)))
    }
}

/// The grid of `side` by `side` cells whose rows are consecutive `gaps`, if there is one.
/// `coverages` holds the [`bar_coverage`] of each gap over `x_span`.
fn grid_with_ruled_rows(
    x_span: PixelSpan,
    gaps: &[PixelSpan],
    coverages: &[Vec<i32>],
    side: usize,
) -> Option<CellGrid> {
    let grid_from = |first: usize| {
        let rows = first..first + side;
        let shared_coverage: Vec<i32> = (0..x_span.len() as usize)
            .filter_map(|x| coverages[rows.clone()].iter().map(|row| row[x]).min())
            .collect();
        let columns = find_columns(&shared_coverage, side, x_span.start)?;
        // A box for the score may adjoin the board, but it has other bars.
        let has_same_bars = |coverage: &Vec<i32>| {
            let bars = find_bars(coverage, x_span.start);
            gaps_between(&columns).all(|gap| bars.iter().any(|bar| bar.intersection(gap).is_some()))
        };
        let mut neighbours = [first.wrapping_sub(1), rows.end].into_iter();
        if neighbours.any(|row| coverages.get(row).is_some_and(has_same_bars)) {
            return None;
        }
        CellGrid::new(columns, gaps[rows].to_vec())
    };
    (0..=gaps.len().checked_sub(side)?).find_map(grid_from)
}

/// Up to two square grids with rows of equal height in `gap`. In the first, the rows fill it. The
/// second leaves out half a line at each end, since a rule of dashes runs through the middle of its
/// line of text.
fn grids_with_even_rows(columns: &[PixelSpan], gap: PixelSpan) -> Vec<CellGrid> {
    let side = columns.len() as i32;
    let line_height = gap.len() / (side + 1);
    let between_dashes = gap
        .grown(-line_height / 2)
        .shifted(-line_height / DIGIT_RISE_DIVISOR);
    [gap, between_dashes]
        .into_iter()
        .filter(|span| span.len() >= side * MIN_CELL_SIZE_PX)
        .filter_map(|span| {
            let rows = (0..side)
                .map(|row| span.part(row as f32 / side as f32, (row + 1) as f32 / side as f32));
            CellGrid::new(columns.to_vec(), rows.collect())
        })
        .collect()
}

/// For each column of pixels in `band`, the percentage that differs from the band's background.
fn bar_coverage(frame: &Frame, band: Rect) -> Vec<i32> {
    let top_line: Vec<_> = band
        .x
        .range()
        .map(|x| colour_at(frame, x, band.y.start + 1))
        .collect();
    let background = median_colour(&top_line);
    let sampled_ys = band
        .y
        .range()
        .step_by((band.y.len() as usize / MIN_SAMPLED_LINES).max(1));
    band.x
        .range()
        .map(|x| {
            let covered = sampled_ys
                .clone()
                .filter(|&y| contrast(colour_at(frame, x, y), background) >= MIN_BAR_CONTRAST);
            (covered.count() * 100 / sampled_ys.len()) as i32
        })
        .collect()
}

/// The `count` columns between bars, of which the outer two are at the ends of the
/// rules. `coverage` is a [`bar_coverage`] that begins at x = `left`. `None` if a bar is missing
/// or a column is too narrow.
fn find_columns(coverage: &[i32], count: usize, left: i32) -> Option<Vec<PixelSpan>> {
    let all = find_bars(coverage, left);
    // A window's edge just beside the board runs out of the range that was measured.
    let right = left + coverage.len() as i32;
    let mut inner = all.clone();
    inner.retain(|bar| left < bar.start && bar.end < right);
    let is_isolated = |bar: &PixelSpan| {
        let is_clear = |x: i32| {
            coverage
                .get((x - left) as usize)
                .is_none_or(|&percent| percent == 0)
        };
        is_clear(bar.start - 1 - BAR_FRINGE_PX) && is_clear(bar.end + BAR_FRINGE_PX)
    };
    let bars = [all, inner].into_iter().find_map(|candidates| {
        let width = candidates.last()?.at(0.5) - candidates.first()?.at(0.5);
        if width * 100 < coverage.len() as i32 * MIN_BAR_SPAN_PERCENT {
            return None;
        }
        evenly_spaced_bars(&candidates, count)
            .or_else(|| unevenly_spaced_bars(&candidates, count, is_isolated))
    })?;
    gaps_between(&bars)
        .map(|gap| gap.grown(-1))
        .map(|column| (column.len() >= MIN_CELL_SIZE_PX).then_some(column))
        .collect()
}

/// Those of `candidates` that bound `count` equal columns from the first of them to the last.
fn evenly_spaced_bars(candidates: &[PixelSpan], count: usize) -> Option<Vec<PixelSpan>> {
    let first_x = candidates.first()?.at(0.5);
    let width = candidates.last()?.at(0.5) - first_x;
    let bar_near = |x: i32| {
        let mut bars = candidates.iter().copied();
        bars.find(|bar| (bar.at(0.5) - x).abs() < TOLERANCE_PX)
    };
    (0..=count as i32)
        .map(|index| bar_near(first_x + width * index / count as i32))
        .collect()
}

/// The same for a game that makes each column as wide as its longest numeral. The bars are then the
/// thin candidates with no ink beside them, which the stroke of a digit has.
fn unevenly_spaced_bars(
    candidates: &[PixelSpan],
    count: usize,
    is_isolated: impl Fn(&PixelSpan) -> bool,
) -> Option<Vec<PixelSpan>> {
    let max_width = candidates.first()?.len() + BAR_FRINGE_PX;
    let is_bar = |bar: &PixelSpan| bar.len() <= max_width && is_isolated(bar);
    let bars: Vec<PixelSpan> = candidates.iter().copied().filter(is_bar).collect();
    let has_both_ends = bars.first() == candidates.first() && bars.last() == candidates.last();
    (has_both_ends && bars.len() == count + 1).then_some(bars)
}

/// The horizontal extent of each possible bar, from the left. A double line counts as one.
fn find_bars(coverage: &[i32], left: i32) -> Vec<PixelSpan> {
    let mut bars: Vec<PixelSpan> = Vec::new();
    for (x, _) in (left..)
        .zip(coverage)
        .filter(|&(_, &percent)| percent >= MIN_BAR_COVERAGE_PERCENT)
    {
        match bars.last_mut() {
            Some(bar) if x - bar.end < TOLERANCE_PX && x - bar.start < MAX_RULE_THICKNESS_PX => {
                bar.end = x + 1
            }
            _ => bars.push(PixelSpan {
                start: x,
                end: x + 1,
            }),
        }
    }
    bars
}
