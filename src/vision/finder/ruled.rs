//! Finds boards of text whose cells are drawn with lines, or with characters such as `+`, `-` and `|`.

use super::EdgeMap;
use crate::{
    game::BoardSize,
    vision::{CellGrid, Frame, Rect, colour_at, contrast, geometry::PixelSpan, median_colour},
};

/// These are in pixels.
const MIN_RULE_LENGTH_PX: i32 = 70;
const MAX_RULE_THICKNESS_PX: i32 = 16;
const MIN_CELL_SIZE_PX: i32 = 9;
/// How far a rule or a bar may lie from its place.
const TOLERANCE_PX: i32 = 4;
/// A bar differs from the ground by at least this much,
const MIN_BAR_CONTRAST: u8 = 28;
/// over this many percent of a row's height. A `|` fills one line of the two from rule to rule.
const MIN_BAR_COVERAGE_PERCENT: i32 = 45;
/// A band's bars are judged by at least this many of its lines of pixels, and by fewer than twice as many.
const MIN_SAMPLED_LINES: usize = 24;
/// More rules of one length are a table or a page of text.
const MAX_RULES: usize = 24;

pub fn find_grids(frame: &Frame, steps: &EdgeMap) -> Vec<CellGrid> {
    let mut rules = find_horizontal_rules(steps);
    let mut grids = Vec::new();
    while let Some(&first) = rules.first() {
        let alike: Vec<Rect> = rules
            .extract_if(.., |rule| have_matching_ends(first.x, rule.x))
            .collect();
        if alike.len() <= MAX_RULES {
            let across = alike
                .iter()
                .fold(first.x, |across, rule| across.union(rule.x));
            let heights: Vec<PixelSpan> = alike.iter().map(|rule| rule.y).collect();
            grids.extend(
                evenly_spaced_gaps(&heights)
                    .into_iter()
                    .flat_map(|gaps| grids_between(frame, across, &gaps)),
            );
        }
    }
    grids
}

/// A corner may add a character's width to one rule and not to the next.
fn have_matching_ends(a: PixelSpan, b: PixelSpan) -> bool {
    (a.start - b.start).abs().max((a.end - b.end).abs()) <= TOLERANCE_PX + a.len() / 25
}

/// The level lines, from the top down. A double line counts as one.
fn find_horizontal_rules(steps: &EdgeMap) -> Vec<Rect> {
    let mut rules: Vec<Rect> = Vec::new();
    for edge in steps.horizontal_edges(MIN_RULE_LENGTH_PX) {
        let mut recent = rules.iter_mut().rev().take(MAX_RULES);
        let is_part = |rule: &&mut Rect| {
            edge.y.start <= rule.y.end + TOLERANCE_PX && have_matching_ends(rule.x, edge.x)
        };
        match recent.find(is_part) {
            Some(rule) => *rule = rule.union(edge),
            None => rules.push(edge),
        }
    }
    rules.retain(|rule| rule.y.len() <= MAX_RULE_THICKNESS_PX);
    rules
}

/// The gaps in each longest series of evenly spaced rules. Other rules between them, such as a full row of numerals
/// may seem to be, are passed over.
fn evenly_spaced_gaps(rules: &[PixelSpan]) -> Vec<Vec<PixelSpan>> {
    let at = |height: i32| {
        rules
            .iter()
            .copied()
            .find(|rule| (rule.at(0.5) - height).abs() <= TOLERANCE_PX)
    };
    let mut stacks = Vec::new();
    for (index, &first) in rules.iter().enumerate() {
        for second in &rules[index + 1..] {
            let pitch = second.at(0.5) - first.at(0.5);
            if second.start - first.end < MIN_CELL_SIZE_PX || at(first.at(0.5) - pitch).is_some() {
                continue;
            }
            let series: Vec<PixelSpan> =
                std::iter::successors(Some(first), |rule| at(rule.at(0.5) + pitch)).collect();
            stacks.push(
                series
                    .windows(2)
                    .map(|pair| PixelSpan {
                        start: pair[0].end,
                        end: pair[1].start,
                    })
                    .collect(),
            );
        }
    }
    stacks
}

/// The boards that these gaps between rules may hold. One gap alone may be a board that is ruled only above and below.
fn grids_between(frame: &Frame, across: PixelSpan, gaps: &[PixelSpan]) -> Vec<CellGrid> {
    let Some(across) = across
        .grown(TOLERANCE_PX)
        .intersection(Rect::of_frame(frame).x)
    else {
        return Vec::new();
    };
    let covers: Vec<Vec<i32>> = gaps
        .iter()
        .map(|&y| bar_coverage(frame, Rect { x: across, y }))
        .collect();
    if let [whole] = gaps[..] {
        let columns = BoardSize::SIDE_RANGE
            .rev()
            .find_map(|count| find_columns(&covers[0], count, across.start));
        return columns.map_or_else(Vec::new, |columns| grids_with_even_rows(&columns, whole));
    }
    let grid = BoardSize::SIDE_RANGE.rev().find_map(|count| {
        let columns_in = |cover: &Vec<i32>| find_columns(cover, count, across.start);
        // A box for the score may adjoin the board, but it has other bars.
        let (rows, covers): (Vec<PixelSpan>, Vec<&Vec<i32>>) = gaps
            .iter()
            .zip(&covers)
            .filter(|(_, cover)| columns_in(cover).is_some())
            .unzip();
        let is_board = rows.len() == count && gaps.windows(count).any(|some| some == rows);
        let least: Vec<i32> = (0..across.len() as usize)
            .filter_map(|x| covers.iter().map(|cover| cover[x]).min())
            .collect();
        CellGrid::new(columns_in(&least).filter(|_| is_board)?, rows)
    });
    Vec::from_iter(grid)
}

/// The rows fill `whole`, but for up to half a row at each end, since a rule runs through the middle of its line of text.
fn grids_with_even_rows(columns: &[PixelSpan], whole: PixelSpan) -> Vec<CellGrid> {
    let count = columns.len() as i32;
    let line = whole.len() / (count + 1);
    // Digits stand a little higher in their line than a dash does.
    let heights = [whole, whole.grown(-line / 2).shifted(-line / 7)];
    let grid = |height: PixelSpan| {
        let rows = (0..count)
            .map(|row| height.part(row as f32 / count as f32, (row + 1) as f32 / count as f32));
        CellGrid::new(columns.to_vec(), rows.collect())
    };
    heights
        .into_iter()
        .filter(|height| height.len() >= count * MIN_CELL_SIZE_PX)
        .filter_map(grid)
        .collect()
}

/// For each column of pixels in `band`, the percentage that differs from the band's ground.
fn bar_coverage(frame: &Frame, band: Rect) -> Vec<i32> {
    let top_line: Vec<_> = band
        .x
        .range()
        .map(|x| colour_at(frame, x, band.y.start + 1))
        .collect();
    let ground = median_colour(&top_line);
    let lines = band
        .y
        .range()
        .step_by((band.y.len() as usize / MIN_SAMPLED_LINES).max(1));
    let cover = |x| {
        lines
            .clone()
            .filter(|&y| contrast(colour_at(frame, x, y), ground) >= MIN_BAR_CONTRAST)
            .count()
    };
    band.x
        .range()
        .map(|x| (cover(x) * 100 / lines.len()) as i32)
        .collect()
}

/// The spaces between `count` + 1 evenly spaced bars, of which the outer two are at the ends of the rules.
/// `covers` begins at `left`.
fn find_columns(covers: &[i32], count: usize, left: i32) -> Option<Vec<PixelSpan>> {
    let mut bars: Vec<PixelSpan> = Vec::new();
    for (x, _) in (left..)
        .zip(covers)
        .filter(|&(_, &cover)| cover >= MIN_BAR_COVERAGE_PERCENT)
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
    let (first, last) = (bars.first()?.at(0.5), bars.last()?.at(0.5));
    let spans_rules = (last - first) * 10 >= covers.len() as i32 * 8;
    let bar = |index: i32| {
        let place = first + (last - first) * index / count as i32;
        bars.iter()
            .copied()
            .find(|bar| spans_rules && (bar.at(0.5) - place).abs() < TOLERANCE_PX)
    };
    let bars: Vec<PixelSpan> = (0..=count as i32).map(bar).collect::<Option<_>>()?;
    let between = |pair: &[PixelSpan]| {
        Some(PixelSpan {
            start: pair[0].end + 1,
            end: pair[1].start - 1,
        })
        .filter(|span| span.len() >= MIN_CELL_SIZE_PX)
    };
    bars.windows(2).map(between).collect()
}
