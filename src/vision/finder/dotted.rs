//! Finds boards of text in which every cell has a word: a numeral, or a dot or a zero where it is empty.

use imageproc::union_find::DisjointSetForest;

use super::EdgeMap;
use crate::{
    game::BoardSize,
    vision::{CellGrid, Rect, geometry::PixelSpan, median},
};

/// In pixels, with the edge that a mark has round it.
const DIGIT_HEIGHT_RANGE_PX: std::ops::RangeInclusive<i32> = 8..=72;
/// These are in digit heights.
const MAX_WORD_WIDTH_IN_HEIGHTS: i32 = 8;
const MAX_PITCH_IN_HEIGHTS: i32 = 12;

/// What the words of a column have in line.
#[derive(Clone, Copy)]
enum ColumnAlignment {
    Centre,
    Right,
    Left,
}

impl ColumnAlignment {
    fn anchor(self, word: Rect) -> i32 {
        match self {
            Self::Centre => word.x.at(0.5),
            Self::Right => word.x.end,
            Self::Left => word.x.start,
        }
    }
}

/// Rows of words.
type WordTable = Vec<Vec<Rect>>;

/// Short numerals look alike in every alignment, so one board may give several grids, the centred one first.
pub fn find_grids(steps: &EdgeMap, bounds: Rect) -> Vec<CellGrid> {
    let words = group_into_words(steps.edge_components());
    let mut grids = Vec::new();
    for alignment in [
        ColumnAlignment::Centre,
        ColumnAlignment::Right,
        ColumnAlignment::Left,
    ] {
        let mut taken: Vec<Rect> = Vec::new();
        for &seed in words
            .iter()
            .filter(|word| DIGIT_HEIGHT_RANGE_PX.contains(&word.y.len()))
        {
            if taken.iter().any(|area| area.contains(seed.centre())) {
                continue;
            }
            let Some(table) = (WordTableSearch {
                words: &words,
                alignment,
                seed,
            })
            .find_table() else {
                continue;
            };
            taken.extend(table.concat().into_iter().reduce(Rect::union));
            grids.extend(grid_of(&table, alignment, bounds));
        }
    }
    grids
}

/// Joins the marks that stand as close as the digits of a numeral. The words come from the top down.
fn group_into_words(mut marks: Vec<Rect>) -> Vec<Rect> {
    let is_short = |mark: &Rect| {
        mark.y.len() <= *DIGIT_HEIGHT_RANGE_PX.end()
            && mark.x.len() <= MAX_WORD_WIDTH_IN_HEIGHTS * mark.y.len()
    };
    marks.retain(is_short);
    marks.sort_by_key(|mark| mark.y.start);
    let mut groups = DisjointSetForest::new(marks.len());
    for (first, a) in marks.iter().enumerate() {
        for (second, b) in marks
            .iter()
            .enumerate()
            .skip(first + 1)
            .take_while(|(_, b)| b.y.start < a.y.end)
        {
            let gap = a.x.union(b.x).len() - a.x.len() - b.x.len();
            let shorter = a.y.len().min(b.y.len());
            if gap * 3 < shorter
                && a.y
                    .intersection(b.y)
                    .is_some_and(|shared| shared.len() * 2 > shorter)
            {
                groups.union(first, second);
            }
        }
    }
    let joined = |group: Vec<usize>| {
        group
            .into_iter()
            .map(|index| marks[index])
            .reduce(Rect::union)
    };
    let mut words: Vec<Rect> = groups
        .trees()
        .into_iter()
        .filter_map(joined)
        .filter(is_short)
        .collect();
    words.sort_by_key(|word| (word.y.at(0.5), word.x.start));
    words
}

/// A search for the table round one numeral.
struct WordTableSearch<'a> {
    /// From the top down.
    words: &'a [Rect],
    alignment: ColumnAlignment,
    seed: Rect,
}

impl WordTableSearch<'_> {
    /// How far a word may lie from its place: a dot may stand on the baseline, and a numeral half a digit aside.
    fn tolerance(&self) -> i32 {
        self.seed.y.len() * 3 / 5
    }

    /// The words whose middle is within `reach` of the height `y`.
    fn words_near_y(&self, y: i32, reach: i32) -> &[Rect] {
        let place = |y: i32| self.words.partition_point(|word| word.y.at(0.5) < y);
        &self.words[place(y - reach)..place(y + reach + 1)]
    }

    fn word_at(&self, x: i32, y: i32) -> Option<Rect> {
        let is_there = |word: &&Rect| {
            (self.alignment.anchor(**word) - x).abs() <= self.tolerance()
                && word.y.len() * 4 <= self.seed.y.len() * 5
        };
        self.words_near_y(y, self.tolerance())
            .iter()
            .find(is_there)
            .copied()
    }

    /// The square of evenly spaced words that the seed belongs to, if it is a board's size and nothing like a
    /// further line adjoins it.
    fn find_table(&self) -> Option<WordTable> {
        let (x, y) = (self.alignment.anchor(self.seed), self.seed.y.at(0.5));
        let reach = MAX_PITCH_IN_HEIGHTS * self.seed.y.len();
        let row = self
            .words_near_y(y, self.tolerance())
            .iter()
            .map(|&word| self.alignment.anchor(word));
        let mut xs = longest_evenly_spaced_run(row.collect(), x, self.tolerance(), reach)?;
        let column = self
            .words_near_y(y, reach * BoardSize::MAX_SIDE as i32 / 2)
            .iter();
        let column =
            column.filter(|&&word| (self.alignment.anchor(word) - x).abs() <= self.tolerance());
        let mut ys = longest_evenly_spaced_run(
            column.map(|word| word.y.at(0.5)).collect(),
            y,
            self.tolerance(),
            reach,
        )?;

        // A score or a heading may continue one row or column, but hardly half of them.
        let [seed_x, seed_y] = [x, y];
        xs.retain(|&x| {
            x == seed_x
                || 2 * ys.iter().filter(|&&y| self.word_at(x, y).is_some()).count() > ys.len()
        });
        ys.retain(|&y| {
            y == seed_y
                || 2 * xs.iter().filter(|&&x| self.word_at(x, y).is_some()).count() > xs.len()
        });
        BoardSize::new(xs.len(), ys.len()).filter(|size| size.is_square())?;
        // The words of a further column may have another alignment than the one that is being tried.
        let pitch = xs[1] - xs[0];
        let is_column = |x: i32| {
            let is_near = |word: &Rect| (word.x.at(0.5) - x).abs() * 2 < pitch;
            ys.iter()
                .all(|&y| self.words_near_y(y, self.tolerance()).iter().any(is_near))
        };
        if is_column(xs[0] - pitch) || is_column(xs[xs.len() - 1] + pitch) {
            return None;
        }
        ys.iter()
            .map(|&y| xs.iter().map(|&x| self.word_at(x, y)).collect())
            .collect()
    }
}

/// The longest run of at least three evenly spaced `places` that has `seed` in it, at a pitch of at most `widest`.
fn longest_evenly_spaced_run(
    mut places: Vec<i32>,
    seed: i32,
    slack: i32,
    widest: i32,
) -> Option<Vec<i32>> {
    places.sort_unstable();
    let at = places.iter().position(|&place| place == seed)?;
    let run = |pitch: i32| {
        let is_step = |pair: &&[i32]| (pair[1] - pair[0] - pitch).abs() <= slack * 3 / 2;
        let before = places[..=at].windows(2).rev().take_while(is_step).count();
        let after = places[at..].windows(2).take_while(is_step).count();
        &places[at - before..=at + after]
    };
    let neighbours = [at.wrapping_sub(1), at + 1]
        .into_iter()
        .filter_map(|other| places.get(other));
    let pitches = neighbours
        .map(|other| (other - seed).abs())
        .filter(|pitch| (slack + 1..=widest).contains(pitch));
    pitches
        .map(run)
        .max_by_key(|run| run.len())
        .filter(|run| run.len() >= *BoardSize::SIDE_RANGE.start())
        .map(<[i32]>::to_vec)
}

/// Cells with no gaps, each with room for the longest numeral that its column can hold.
fn grid_of(table: &WordTable, alignment: ColumnAlignment, bounds: Rect) -> Option<CellGrid> {
    let height = table.iter().flatten().map(|word| word.y.len()).max()?;
    let is_numeral = |word: &&Rect| word.y.len() * 3 > height * 2;
    let middle = |word: &Rect| word.y.at(0.5);
    // Dots may stand lower than the middle of a numeral.
    let drop_in = |row: &Vec<Rect>| {
        Some(
            middle(row.iter().find(|word| !is_numeral(word))?)
                - middle(row.iter().find(is_numeral)?),
        )
    };
    let drop = table.iter().find_map(drop_in).unwrap_or(0);
    let row_middle = |row: &Vec<Rect>| {
        row.iter()
            .find(is_numeral)
            .map_or(middle(&row[0]) - drop, middle)
    };
    let column_anchor = |column: usize| {
        let narrowest = table
            .iter()
            .map(|row| row[column].x.len())
            .min()
            .unwrap_or(0);
        let short_words = table
            .iter()
            .map(|row| row[column])
            .filter(|word| word.x.len() <= narrowest + height / 2);
        median(
            &mut short_words
                .map(|word| alignment.anchor(word))
                .collect::<Vec<_>>(),
        )
    };
    let margin = height as f32 / 3.0;
    let columns = equal_spans(
        &(0..table.len()).map(column_anchor).collect::<Vec<_>>(),
        |pitch| match alignment {
            ColumnAlignment::Centre => pitch / 2.0,
            ColumnAlignment::Right => pitch - margin,
            ColumnAlignment::Left => margin,
        },
    )?;
    let rows = equal_spans(&table.iter().map(row_middle).collect::<Vec<_>>(), |pitch| {
        pitch / 2.0
    })?;
    let within = |spans: Vec<PixelSpan>, side: PixelSpan| {
        spans
            .iter()
            .map(|span| span.intersection(side))
            .collect::<Option<_>>()
    };
    CellGrid::new(within(columns, bounds.x)?, within(rows, bounds.y)?)
}

/// Equal spans, one for each anchor, which lies `lead` of the pitch into it. `None` if the anchors are uneven.
fn equal_spans(anchors: &[i32], lead: impl Fn(f32) -> f32) -> Option<Vec<PixelSpan>> {
    let (&first, &last) = (anchors.first()?, anchors.last()?);
    let pitch = (last - first) as f32 / (anchors.len() - 1) as f32;
    let place = |index: usize| first as f32 + pitch * index as f32;
    let border = |index: usize| (place(index) - lead(pitch)).round() as i32;
    let is_even = anchors
        .iter()
        .enumerate()
        .all(|(index, &anchor)| (anchor as f32 - place(index)).abs() <= pitch / 4.0);
    is_even.then(|| {
        (0..anchors.len())
            .map(|index| PixelSpan {
                start: border(index),
                end: border(index + 1),
            })
            .collect()
    })
}
