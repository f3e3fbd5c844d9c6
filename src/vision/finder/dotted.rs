//! Finds boards of text in which every cell has a word: a numeral, or a zero or a small
//! mark where the cell is empty. Any such mark is called a *dot* here.

use std::ops::RangeInclusive;

use super::grouping::group_rects;
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Frame, Rect,
        geometry::{PixelSpan, clip_spans},
        median,
    },
};

/// The height of a digit, including the margin that the edge map adds. Smaller marks may be dots,
/// and taller ones are not a terminal's text.
const DIGIT_HEIGHT_RANGE_PX: RangeInclusive<i32> = 8..=72;
/// Anything wider than this many times its height is a line or prose, and not a numeral.
const MAX_WORD_WIDTH_IN_HEIGHTS: i32 = 8;
/// A run of dashes or underscores may be as wide as a word of this height.
const MIN_DASH_LINE_HEIGHT_PX: i32 = 16;
/// A mark at least this many times as high as it is wide is no digit of a terminal's font.
const MIN_BAR_HEIGHT_IN_WIDTHS: i32 = 3;
/// The greatest distance from one column or row to the next, in digit heights. It keeps unrelated
/// words from forming a table.
const MAX_PITCH_IN_HEIGHTS: i32 = 12;
/// Marks closer than their height divided by this form one word. Digits must pass, and a space
/// between two columns must not.
const DIGIT_GAP_DIVISOR: i32 = 3;
/// How far a word may lie from its place, as a percentage of the digit height. A dash floats above
/// the baseline, an underscore hangs below it, and a centred numeral may be half a digit to one
/// side.
const POSITION_TOLERANCE_PERCENT: i32 = 60;
/// How far the distance between two words may differ from the pitch, as a percentage of that
/// tolerance. It is larger because both words may be out of place.
const PITCH_TOLERANCE_PERCENT: i32 = 150;
/// The height of the tallest word in a table, as a percentage of the seed's. All digits have one
/// font, so a taller word is something else.
const MAX_WORD_HEIGHT_PERCENT: i32 = 125;
/// Words within this percentage of the pitch from a table's outer column may be a further one.
/// Those of a side panel lie further off.
const MAX_FURTHER_COLUMN_PERCENT: i32 = 160;
/// A cell is at most this high, as a percentage of the digit height, so that it does not reach a
/// heading or a prompt.
const MAX_CELL_HEIGHT_PERCENT: i32 = 170;
/// A word taller than this many thirds of the tallest is a numeral. The others are dots.
const MIN_NUMERAL_HEIGHT_THIRDS: i32 = 2;
/// A cell extends beyond the aligned side of its words by the digit height divided by this. More
/// would take in the next column's numerals.
const CELL_MARGIN_DIVISOR: f32 = 3.0;
/// How far a column or row may lie from an even spacing, as a fraction of the pitch. With more,
/// cells of equal size would cut through its words.
const MAX_UNEVENNESS_FRACTION: f32 = 0.25;

/// How the words of a column line up.
#[derive(Clone, Copy)]
enum WordAlignment {
    Centre,
    Right,
    Left,
}

impl WordAlignment {
    /// The x coordinate that `word` shares with the rest of its column.
    fn anchor(self, word: Rect) -> i32 {
        match self {
            Self::Centre => word.x.at(0.5),
            Self::Right => word.x.end,
            Self::Left => word.x.start,
        }
    }
}

/// The bounds of a square table's words, row by row.
type WordGrid = Vec<Vec<Rect>>;

/// The grid of each square table of words among `marks`, clipped to the frame. Short numerals fit
/// every alignment, so one board may give several grids, the centred one first.
pub fn find_grids(frame: &Frame, marks: &[Rect]) -> Vec<CellGrid> {
    let bounds = Rect::of_frame(frame);
    let words = group_into_words(marks.to_vec());
    let mut grids = Vec::new();
    for alignment in [
        WordAlignment::Centre,
        WordAlignment::Right,
        WordAlignment::Left,
    ] {
        let mut found_areas: Vec<Rect> = Vec::new();
        for &seed in &words {
            let search = WordGridSearch {
                words: &words,
                alignment,
                seed,
            };
            if DIGIT_HEIGHT_RANGE_PX.contains(&seed.y.len())
                && !found_areas.iter().any(|area| area.contains(seed.centre()))
                && let Some(table) = search.find_table()
            {
                found_areas.extend(table.concat().into_iter().reduce(Rect::union));
                grids.extend(grid_of(&table, alignment, bounds));
            }
        }
    }
    grids
}

/// Joins the marks that lie as close as the digits of a numeral. Returns the words from the top
/// down.
fn group_into_words(mut marks: Vec<Rect>) -> Vec<Rect> {
    marks.retain(|mark| is_word_sized(mark) && !is_bar(*mark));
    let all_marks = marks.clone();
    marks.retain(|&mark| !is_box_round_word(mark, &all_marks));
    let mut words: Vec<Rect> = group_rects(marks, |mark| mark.y.end - 1, are_in_one_word)
        .into_iter()
        .filter_map(|group| group.into_iter().reduce(Rect::union))
        .filter(is_word_sized)
        .collect();
    words.sort_by_key(|word| (word.y.end, word.x.start));
    words
}

fn is_word_sized(rect: &Rect) -> bool {
    rect.y.len() <= *DIGIT_HEIGHT_RANGE_PX.end()
        && rect.x.len() <= MAX_WORD_WIDTH_IN_HEIGHTS * rect.y.len().max(MIN_DASH_LINE_HEIGHT_PX)
}

/// Whether `mark` is the outline of a coloured cell. It is wider than high, as no digit is, and has
/// one of `marks` inside that is a digit of at most half its height.
fn is_box_round_word(mark: Rect, marks: &[Rect]) -> bool {
    let digit_heights = *DIGIT_HEIGHT_RANGE_PX.start()..=mark.y.len() / 2;
    let is_digit_inside =
        |inner: &Rect| digit_heights.contains(&inner.y.len()) && mark.encloses(*inner);
    !digit_heights.is_empty() && mark.x.len() >= mark.y.len() && marks.iter().any(is_digit_inside)
}

/// Whether `mark` is a `|` or the like, which may stand between the columns.
fn is_bar(mark: Rect) -> bool {
    mark.x.len() * MIN_BAR_HEIGHT_IN_WIDTHS <= mark.y.len()
}

/// Whether two marks are close together, and share more than half of the smaller one's height.
fn are_in_one_word(a: Rect, b: Rect) -> bool {
    let height = a.y.len().min(b.y.len());
    a.x.gap_to(b.x) * DIGIT_GAP_DIVISOR < height
        && a.y
            .intersection(b.y)
            .is_some_and(|shared| shared.len() * 2 > height)
}

/// A search for the table that one numeral belongs to.
struct WordGridSearch<'a> {
    /// All words in the frame, from the top down.
    words: &'a [Rect],
    alignment: WordAlignment,
    /// The numeral to start from. Its height is taken for the digit height.
    seed: Rect,
}

impl WordGridSearch<'_> {
    /// How many pixels a word may lie from its place.
    fn tolerance(&self) -> i32 {
        self.seed.y.len() * POSITION_TOLERANCE_PERCENT / 100
    }

    /// The words whose bottom is at most `distance` above or below `y`.
    fn words_near_y(&self, y: i32, distance: i32) -> &[Rect] {
        let index_of = |y: i32| self.words.partition_point(|word| word.y.end < y);
        &self.words[index_of(y - distance)..index_of(y + distance + 1)]
    }

    /// The words in the row whose baseline is at `y`.
    fn words_in_row(&self, y: i32) -> impl Iterator<Item = Rect> {
        self.words_near_y(y, self.tolerance()).iter().copied()
    }

    /// Whether `word` is in the column that is anchored at `x`.
    fn is_in_column(&self, word: Rect, x: i32) -> bool {
        (self.alignment.anchor(word) - x).abs() <= self.tolerance()
    }

    /// The word in column `x` and row `y`, unless it is too tall for this table.
    fn word_at(&self, x: i32, y: i32) -> Option<Rect> {
        self.words_in_row(y).find(|&word| {
            self.is_in_column(word, x)
                && word.y.len() * 100 <= self.seed.y.len() * MAX_WORD_HEIGHT_PERCENT
        })
    }

    /// The square of evenly spaced words that the seed belongs to. `None` if it has no board's
    /// size, lacks a word, has one too many, or has a further column beside it.
    fn find_table(&self) -> Option<WordGrid> {
        let seed_x = self.alignment.anchor(self.seed);
        let seed_y = self.seed.y.end;
        let max_pitch = MAX_PITCH_IN_HEIGHTS * self.seed.y.len();
        let row_xs = self
            .words_in_row(seed_y)
            .map(|word| self.alignment.anchor(word))
            .collect();
        let mut xs = longest_evenly_spaced_run(row_xs, seed_x, self.tolerance(), max_pitch)?;
        let column_ys = self
            .words_near_y(seed_y, max_pitch * BoardSize::MAX_SIDE as i32 / 2)
            .iter()
            .filter(|&&word| self.is_in_column(word, seed_x))
            .map(|word| word.y.end)
            .collect();
        let mut ys = longest_evenly_spaced_run(column_ys, seed_y, self.tolerance(), max_pitch)?;

        // A score or a heading may continue one row or column, but hardly half of them.
        xs.retain(|&x| {
            x == seed_x || 2 * ys.iter().filter_map(|&y| self.word_at(x, y)).count() > ys.len()
        });
        ys.retain(|&y| {
            y == seed_y || 2 * xs.iter().filter_map(|&x| self.word_at(x, y)).count() > xs.len()
        });
        if xs.len() != ys.len()
            || !BoardSize::SIDE_RANGE.contains(&xs.len())
            || self.has_further_column(&xs, &ys)
            || ys.iter().any(|&y| self.has_word_between_columns(&xs, y))
        {
            return None;
        }
        ys.iter()
            .map(|&y| xs.iter().map(|&x| self.word_at(x, y)).collect())
            .collect()
    }

    /// Whether the row `y` has more words than the columns `xs` account for, as a row of dashes
    /// has.
    fn has_word_between_columns(&self, xs: &[i32], y: i32) -> bool {
        let is_between = |&word: &Rect| {
            (xs[0]..xs[xs.len() - 1]).contains(&self.alignment.anchor(word))
                && !xs.iter().any(|&x| self.is_in_column(word, x))
        };
        self.words_in_row(y).any(|word| is_between(&word))
    }

    /// Whether most of the rows `ys` have a word just left of the columns `xs`, or most have one
    /// just right of them. A longer numeral may have pushed those words out of line.
    fn has_further_column(&self, xs: &[i32], ys: &[i32]) -> bool {
        let pitch = xs[1] - xs[0];
        let is_column = |outer_x: i32, outwards: i32| {
            let has_word_beyond = |&&y: &&i32| {
                self.words_in_row(y).any(|word| {
                    let distance = (self.alignment.anchor(word) - outer_x) * outwards;
                    (self.tolerance() + 1..=pitch * MAX_FURTHER_COLUMN_PERCENT / 100)
                        .contains(&distance)
                })
            };
            2 * ys.iter().filter(has_word_beyond).count() > ys.len()
        };
        is_column(xs[0], -1) || is_column(xs[xs.len() - 1], 1)
    }
}

/// The longest run of evenly spaced `positions` that includes `seed`, in ascending order. Its pitch
/// is above `tolerance` and at most `max_pitch`. `None` if it is shorter than any board's side.
fn longest_evenly_spaced_run(
    mut positions: Vec<i32>,
    seed: i32,
    tolerance: i32,
    max_pitch: i32,
) -> Option<Vec<i32>> {
    positions.sort_unstable();
    let index = positions.iter().position(|&position| position == seed)?;
    let run_with_pitch = |pitch: i32| {
        let fits = |pair: &&[i32]| {
            (pair[1] - pair[0] - pitch).abs() <= tolerance * PITCH_TOLERANCE_PERCENT / 100
        };
        let before = positions[..=index]
            .windows(2)
            .rev()
            .take_while(fits)
            .count();
        let after = positions[index..].windows(2).take_while(fits).count();
        &positions[index - before..=index + after]
    };
    // The distances to the seed's two neighbours are the only possible pitches.
    [index.wrapping_sub(1), index + 1]
        .into_iter()
        .filter_map(|neighbour| positions.get(neighbour))
        .map(|neighbour| (neighbour - seed).abs())
        .filter(|pitch| (tolerance + 1..=max_pitch).contains(pitch))
        .map(run_with_pitch)
        .max_by_key(|run| run.len())
        .filter(|run| run.len() >= *BoardSize::SIDE_RANGE.start())
        .map(<[i32]>::to_vec)
}

/// A grid with no gutters round the words of `table`, in which each cell has room for the longest
/// numeral that its column can hold. `None` if the words are unevenly spaced, or a whole line lies
/// outside `bounds`.
fn grid_of(table: &WordGrid, alignment: WordAlignment, bounds: Rect) -> Option<CellGrid> {
    let digit_height = table.iter().flatten().map(|word| word.y.len()).max()?;
    let margin = digit_height as f32 / CELL_MARGIN_DIVISOR;
    let columns =
        equal_spans(
            &column_anchors(table, alignment, digit_height),
            |pitch| match alignment {
                WordAlignment::Centre => pitch / 2.0,
                WordAlignment::Right => pitch - margin,
                WordAlignment::Left => margin,
            },
        )?;
    let mut rows = equal_spans(&row_centres(table, digit_height), |pitch| pitch / 2.0)?;
    for row in &mut rows {
        let excess = row.len() - digit_height * MAX_CELL_HEIGHT_PERCENT / 100;
        *row = row.grown(-excess.max(0) / 2);
    }
    CellGrid::new(
        clip_spans(&columns, bounds.x)?,
        clip_spans(&rows, bounds.y)?,
    )
}

/// For each column, the median anchor of its narrowest words.
fn column_anchors(table: &WordGrid, alignment: WordAlignment, digit_height: i32) -> Vec<i32> {
    (0..table.len())
        .map(|column| {
            let words = table.iter().map(|row| row[column]);
            let narrowest = words.clone().map(|word| word.x.len()).min().unwrap_or(0);
            median(
                words
                    .filter(|word| word.x.len() <= narrowest + digit_height / 2)
                    .map(|word| alignment.anchor(word)),
            )
        })
        .collect()
}

/// For each row, the middle of the height that its numerals and its dots take up, or would.
fn row_centres(table: &WordGrid, digit_height: i32) -> Vec<i32> {
    let is_numeral = |word: &&Rect| word.y.len() * 3 > digit_height * MIN_NUMERAL_HEIGHT_THIRDS;
    // How far the dots end below the numerals. Only a row that has both shows that.
    let dot_descent = table
        .iter()
        .find_map(|row| {
            let dot = row.iter().find(|word| !is_numeral(word))?;
            let numeral = row.iter().find(is_numeral)?;
            Some(dot.y.end - numeral.y.end)
        })
        .unwrap_or(0);
    let baseline = |row: &Vec<Rect>| match row.iter().find(is_numeral) {
        Some(numeral) => numeral.y.end,
        None => row[0].y.end - dot_descent,
    };
    let centre_to_baseline = (digit_height - dot_descent.max(0)) / 2;
    table
        .iter()
        .map(|row| baseline(row) - centre_to_baseline)
        .collect()
}

/// Adjoining spans of equal length, one for each anchor. `anchor_offset` gives, for a pitch, how
/// far into its span an anchor lies. `None` if the anchors are unevenly spaced.
fn equal_spans(anchors: &[i32], anchor_offset: impl Fn(f32) -> f32) -> Option<Vec<PixelSpan>> {
    let first = *anchors.first()?;
    let pitch = (anchors.last()? - first) as f32 / (anchors.len() - 1) as f32;
    let expected = |index: usize| first as f32 + pitch * index as f32;
    let is_even = anchors.iter().enumerate().all(|(index, &anchor)| {
        (anchor as f32 - expected(index)).abs() <= pitch * MAX_UNEVENNESS_FRACTION
    });
    if !is_even {
        return None;
    }
    let boundary = |index: usize| (expected(index) - anchor_offset(pitch)).round() as i32;
    Some(
        (0..anchors.len())
            .map(|index| PixelSpan {
                start: boundary(index),
                end: boundary(index + 1),
            })
            .collect(),
    )
}
