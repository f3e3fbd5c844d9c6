//! Splits a typed or pasted grid into its cells. A cell that was left blank gives an empty word.

use crate::game::Size;

/// Between the rows of a board that is written on one line, besides the slash.
const ROW_MARKS: [char; 6] = [']', ')', '}', ';', '|', ','];
const CLASSIC_SIDE: usize = Size::CLASSIC.columns();
const CLASSIC_CELLS: usize = Size::CLASSIC.cell_count();

type Rows<'a> = Vec<Vec<&'a str>>;

/// Why some cells make no board.
pub enum Misfit {
    /// They are not in rows, or in too few or too many, and they are not sixteen.
    Count,
    /// This row, counted from 1, has `cells` where the others have `usual`.
    Row { row: usize, cells: usize, usual: usize },
}

/// The words of all the cells in reading order, and the size that their rows give. Where blank cells leave a
/// doubt, the classic size wins, and then a square.
pub fn cells(text: &str) -> (Vec<&str>, Result<Size, Misfit>) {
    let boards = ways_to_split(text).into_iter().filter_map(|rows| Some((Size::of_rows(&rows)?, rows)));
    if let Some((size, rows)) = boards.min_by_key(|(size, _)| (*size != Size::CLASSIC, !size.is_square())) {
        return (rows.concat(), Ok(size));
    }
    let by_lines = rows(text, CLASSIC_SIDE, is_rule);
    let words = by_lines.concat();
    let uneven = [by_lines].into_iter().chain(rows_by_marks(text)).find_map(|rows| uneven_row(&rows));
    let size = match uneven {
        Some(misfit) => Err(misfit),
        None if words.len() == CLASSIC_CELLS => Ok(Size::CLASSIC),
        None => Err(Misfit::Count),
    };
    (words, size)
}

/// Whether these lines are the first rows of a square board. Where blank cells leave a doubt, the classic size wins.
pub fn may_grow(text: &str) -> bool {
    let is_even = |rows: &Rows| rows.first().is_some_and(|first| rows.iter().all(|row| row.len() == first.len()));
    let has_width = |rows: &Rows| is_even(rows) && Size::SIDES.contains(&rows[0].len());
    let ways: Vec<Rows> = Size::SIDES.flat_map(|width| rows_by_lines(text, width)).filter(has_width).collect();
    let is_short = |rows: &Rows| rows.len() < rows[0].len();
    let are_all_short = !ways.is_empty() && ways.iter().all(is_short);
    let is_short_classic = ways.iter().any(|rows| rows[0].len() == CLASSIC_SIDE && is_short(rows))
        && ways.iter().all(|rows| rows.len() < CLASSIC_SIDE);
    !text.contains('/') && (are_all_short || is_short_classic)
}

fn ways_to_split(text: &str) -> Vec<Rows<'_>> {
    Size::SIDES.flat_map(|width| rows_by_lines(text, width)).chain(rows_by_marks(text)).collect()
}

/// With and without the lines that may be either rules or rows of empty cells.
fn rows_by_lines(text: &str, width: usize) -> [Rows<'_>; 2] {
    let without_rules = rows(text, width, is_rule);
    // Runs of dashes or underscores are a row of empty cells only if other rows write theirs so too.
    let is_empty_row = |line: &str| {
        let words = words(line);
        words.len() == width && words.iter().all(|word| without_rules.iter().any(|row| row.contains(word)))
    };
    [rows(text, width, |line| is_rule(line) && !is_empty_row(line)), without_rules]
}

/// For text on one line. On several, only brackets can enclose a row.
fn rows_by_marks(text: &str) -> impl Iterator<Item = Rows<'_>> {
    let is_on_one_line = rows(text, CLASSIC_SIDE, is_rule).len() == 1;
    let marks = ROW_MARKS.into_iter().filter(move |&mark| is_on_one_line || mark == ']');
    marks.map(|mark| text.split(mark).map(words).filter(|row| !row.is_empty()).collect())
}

/// One or two rows are only a list that was wrapped, and so are sixteen cells in fours or in many short rows.
fn uneven_row(rows: &Rows) -> Option<Misfit> {
    let lengths: Vec<usize> = rows.iter().map(Vec::len).collect();
    let is_classic = lengths.iter().sum::<usize>() == CLASSIC_CELLS;
    let most_rows = if is_classic { CLASSIC_SIDE + 2 } else { Size::LONGEST_SIDE };
    if !(*Size::SIDES.start()..=most_rows).contains(&rows.len()) {
        return None;
    }
    let count = |length: usize| lengths.iter().filter(|&&other| other == length).count();
    let commonest = lengths.iter().copied().max_by_key(|&length| (count(length), length == rows.len()))?;
    let usual = if is_classic { CLASSIC_SIDE } else { commonest };
    let is_odd = |cells: usize| if is_classic { !cells.is_multiple_of(usual) } else { cells != usual };
    let (row, &cells) = (1..).zip(&lengths).find(|&(_, &cells)| is_odd(cells))?;
    Size::SIDES.contains(&usual).then_some(Misfit::Row { row, cells, usual })
}

/// A line such as `+----+----+` between the rows of a pasted grid. Lone dashes are empty cells.
pub fn is_rule(line: &str) -> bool {
    let is_drawing = |mark: char| "+-=_:|".contains(mark) || mark.is_whitespace() || is_box_drawing(mark);
    line.chars().all(is_drawing) && ["--", "==", "__", "─", "━", "═", "+"].iter().any(|rule| line.contains(rule))
}

fn is_box_drawing(mark: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&mark)
}

fn is_bar(mark: char) -> bool {
    mark == '|' || is_box_drawing(mark)
}

/// The cells of each line, and of each part between slashes, that has any. Blank cells count where they give a
/// row of `width`.
fn rows(text: &str, width: usize, is_rule: impl Fn(&str) -> bool) -> Rows<'_> {
    let lines: Vec<&str> = text.split(['\n', '\r', '/']).collect();
    let band = |lines: &[_]| -> Rows {
        lines.iter().copied().map(|line| line_cells(line, width)).filter(|cells| !cells.is_empty()).collect()
    };
    let bands: Vec<_> = lines.split(|line| is_rule(line)).map(band).filter(|band| !band.is_empty()).collect();
    // Cells that are several lines high have their numbers on just one of them.
    let has_numbers = |cells: &Vec<&str>| cells.iter().any(|word| !word.is_empty());
    let is_padded = |band: &Vec<Vec<&str>>| {
        band.len() == bands[0].len() && band.iter().filter(|cells| has_numbers(cells)).count() <= 1
    };
    if bands.len() > 1 && bands.iter().all(is_padded) {
        return bands.into_iter().filter_map(|band| band.into_iter().max_by_key(has_numbers)).collect();
    }
    bands.concat()
}

/// Its words, unless bars, tabs, commas or semicolons mark out a whole row or board in which some cells are blank.
fn line_cells<'a>(line: &'a str, width: usize) -> Vec<&'a str> {
    let as_cells = |fields: Vec<&'a str>| -> Option<Vec<&'a str>> {
        let cell =
            |field| Some(words(field)).filter(|words| words.len() <= 1).map(|mut words| words.pop().unwrap_or(""));
        fields.into_iter().map(cell).collect()
    };
    // Between two bars that frame it, a row's cells are beyond doubt.
    let framed = line.trim().strip_prefix(is_bar).and_then(|line| line.strip_suffix(is_bar));
    let framed = framed.and_then(|line| as_cells(line.split(is_bar).collect()));
    let plain = words(line);
    let is_whole_board = |cells: &[&str]| cells.len() == CLASSIC_CELLS && !plain.is_empty();
    if let Some(cells) = framed.filter(|cells| Size::SIDES.contains(&cells.len()) || is_whole_board(cells)) {
        return cells;
    }
    // A comma after a row's closing bracket marks no cell.
    let line = line.rsplit_once(']').map_or(line, |(row, rest)| if words(rest).is_empty() { row } else { line });
    let fields: [Vec<&str>; 4] = [
        line.split(is_bar).collect(),
        line.split('\t').collect(),
        line.split(',').collect(),
        line.split(';').collect(),
    ];
    let is_whole = |cells: &Vec<&str>| cells.len() == width || is_whole_board(cells);
    fields.into_iter().filter_map(as_cells).find(is_whole).unwrap_or(plain.clone())
}

fn words(text: &str) -> Vec<&str> {
    let is_separator = |mark: char| mark.is_whitespace() || is_bar(mark) || ",;/[](){}\"'".contains(mark);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}
