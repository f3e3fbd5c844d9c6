//! Splits a typed or pasted grid into its cells. A cell that was left blank gives an empty word.

use crate::game::BoardSize;

/// Between the rows of a board that is written on one line, besides the slash.
const ROW_SEPARATORS: [char; 6] = [']', ')', '}', ';', '|', ','];
const CLASSIC_SIDE: usize = BoardSize::CLASSIC.columns();
const CLASSIC_CELLS: usize = BoardSize::CLASSIC.cell_count();

type TokenRows<'a> = Vec<Vec<&'a str>>;

/// Why some cells make no board.
pub enum GridShapeError {
    /// They are not in rows, or in too few or too many, and they are not sixteen.
    CellCount,
    /// This row, counted from 1, has `cells` where the others have `usual`.
    RowLength {
        row: usize,
        cells: usize,
        expected: usize,
    },
}

/// The words of all the cells in reading order, and the size that their rows give. Where blank cells leave a
/// doubt, the classic size wins, and then a square.
pub fn split_cells(text: &str) -> (Vec<&str>, Result<BoardSize, GridShapeError>) {
    let boards = candidate_splits(text)
        .into_iter()
        .filter_map(|rows| Some((BoardSize::from_rows(&rows)?, rows)));
    if let Some((size, rows)) =
        boards.min_by_key(|(size, _)| (*size != BoardSize::CLASSIC, !size.is_square()))
    {
        return (rows.concat(), Ok(size));
    }
    let by_lines = split_rows(text, CLASSIC_SIDE, is_horizontal_rule);
    let words = by_lines.concat();
    let uneven = [by_lines]
        .into_iter()
        .chain(rows_by_separators(text))
        .find_map(|rows| find_uneven_row(&rows));
    let size = match uneven {
        Some(misfit) => Err(misfit),
        None if words.len() == CLASSIC_CELLS => Ok(BoardSize::CLASSIC),
        None => Err(GridShapeError::CellCount),
    };
    (words, size)
}

/// Whether these lines are the first rows of a square board. Where blank cells leave a doubt, the classic size wins.
pub fn is_incomplete(text: &str) -> bool {
    let is_even = |rows: &TokenRows| {
        rows.first()
            .is_some_and(|first| rows.iter().all(|row| row.len() == first.len()))
    };
    let has_width =
        |rows: &TokenRows| is_even(rows) && BoardSize::SIDE_RANGE.contains(&rows[0].len());
    let ways: Vec<TokenRows> = BoardSize::SIDE_RANGE
        .flat_map(|width| rows_by_lines(text, width))
        .filter(has_width)
        .collect();
    let is_short = |rows: &TokenRows| rows.len() < rows[0].len();
    let are_all_short = !ways.is_empty() && ways.iter().all(is_short);
    let is_short_classic = ways
        .iter()
        .any(|rows| rows[0].len() == CLASSIC_SIDE && is_short(rows))
        && ways.iter().all(|rows| rows.len() < CLASSIC_SIDE);
    !text.contains('/') && (are_all_short || is_short_classic)
}

fn candidate_splits(text: &str) -> Vec<TokenRows<'_>> {
    BoardSize::SIDE_RANGE
        .flat_map(|width| rows_by_lines(text, width))
        .chain(rows_by_separators(text))
        .collect()
}

/// With and without the lines that may be either rules or rows of empty cells.
fn rows_by_lines(text: &str, width: usize) -> [TokenRows<'_>; 2] {
    let without_rules = split_rows(text, width, is_horizontal_rule);
    // Runs of dashes or underscores are a row of empty cells only if other rows write theirs so too.
    let is_empty_row = |line: &str| {
        let words = tokens(line);
        words.len() == width
            && words
                .iter()
                .all(|word| without_rules.iter().any(|row| row.contains(word)))
    };
    [
        split_rows(text, width, |line| {
            is_horizontal_rule(line) && !is_empty_row(line)
        }),
        without_rules,
    ]
}

/// For text on one line. On several, only brackets can enclose a row.
fn rows_by_separators(text: &str) -> impl Iterator<Item = TokenRows<'_>> {
    let is_on_one_line = split_rows(text, CLASSIC_SIDE, is_horizontal_rule).len() == 1;
    let marks = ROW_SEPARATORS
        .into_iter()
        .filter(move |&mark| is_on_one_line || mark == ']');
    marks.map(|mark| {
        text.split(mark)
            .map(tokens)
            .filter(|row| !row.is_empty())
            .collect()
    })
}

/// One or two rows are only a list that was wrapped, and so are sixteen cells in fours or in many short rows.
fn find_uneven_row(rows: &TokenRows) -> Option<GridShapeError> {
    let lengths: Vec<usize> = rows.iter().map(Vec::len).collect();
    let is_classic = lengths.iter().sum::<usize>() == CLASSIC_CELLS;
    let most_rows = if is_classic {
        CLASSIC_SIDE + 2
    } else {
        BoardSize::MAX_SIDE
    };
    if !(*BoardSize::SIDE_RANGE.start()..=most_rows).contains(&rows.len()) {
        return None;
    }
    let count = |length: usize| lengths.iter().filter(|&&other| other == length).count();
    let commonest = lengths
        .iter()
        .copied()
        .max_by_key(|&length| (count(length), length == rows.len()))?;
    let usual = if is_classic { CLASSIC_SIDE } else { commonest };
    let is_odd = |cells: usize| {
        if is_classic {
            !cells.is_multiple_of(usual)
        } else {
            cells != usual
        }
    };
    let (row, &cells) = (1..).zip(&lengths).find(|&(_, &cells)| is_odd(cells))?;
    BoardSize::SIDE_RANGE
        .contains(&usual)
        .then_some(GridShapeError::RowLength {
            row,
            cells,
            expected: usual,
        })
}

/// A line such as `+----+----+` between the rows of a pasted grid. Lone dashes are empty cells.
pub fn is_horizontal_rule(line: &str) -> bool {
    let is_drawing =
        |mark: char| "+-=_:|".contains(mark) || mark.is_whitespace() || is_box_drawing(mark);
    line.chars().all(is_drawing)
        && ["--", "==", "__", "─", "━", "═", "+"]
            .iter()
            .any(|rule| line.contains(rule))
}

fn is_box_drawing(mark: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&mark)
}

fn is_vertical_bar(mark: char) -> bool {
    mark == '|' || is_box_drawing(mark)
}

/// The cells of each line, and of each part between slashes, that has any. Blank cells count where they give a
/// row of `width`.
fn split_rows(text: &str, width: usize, is_rule: impl Fn(&str) -> bool) -> TokenRows<'_> {
    let lines: Vec<&str> = text.split(['\n', '\r', '/']).collect();
    let band = |lines: &[_]| -> TokenRows {
        lines
            .iter()
            .copied()
            .map(|line| line_cells(line, width))
            .filter(|cells| !cells.is_empty())
            .collect()
    };
    let bands: Vec<_> = lines
        .split(|line| is_rule(line))
        .map(band)
        .filter(|band| !band.is_empty())
        .collect();
    // Cells that are several lines high have their numbers on just one of them.
    let has_numbers = |cells: &Vec<&str>| cells.iter().any(|word| !word.is_empty());
    let is_padded = |band: &Vec<Vec<&str>>| {
        band.len() == bands[0].len() && band.iter().filter(|cells| has_numbers(cells)).count() <= 1
    };
    if bands.len() > 1 && bands.iter().all(is_padded) {
        return bands
            .into_iter()
            .filter_map(|band| band.into_iter().max_by_key(has_numbers))
            .collect();
    }
    bands.concat()
}

/// Its words, unless bars, tabs, commas or semicolons mark out a whole row or board in which some cells are blank.
fn line_cells<'a>(line: &'a str, width: usize) -> Vec<&'a str> {
    let as_cells = |fields: Vec<&'a str>| -> Option<Vec<&'a str>> {
        let cell = |field| {
            Some(tokens(field))
                .filter(|words| words.len() <= 1)
                .map(|mut words| words.pop().unwrap_or(""))
        };
        fields.into_iter().map(cell).collect()
    };
    // Between two bars that frame it, a row's cells are beyond doubt.
    let framed = line
        .trim()
        .strip_prefix(is_vertical_bar)
        .and_then(|line| line.strip_suffix(is_vertical_bar));
    let framed = framed.and_then(|line| as_cells(line.split(is_vertical_bar).collect()));
    let plain = tokens(line);
    let is_whole_board = |cells: &[&str]| cells.len() == CLASSIC_CELLS && !plain.is_empty();
    if let Some(cells) =
        framed.filter(|cells| BoardSize::SIDE_RANGE.contains(&cells.len()) || is_whole_board(cells))
    {
        return cells;
    }
    // A comma after a row's closing bracket marks no cell.
    let line = line.rsplit_once(']').map_or(
        line,
        |(row, rest)| if tokens(rest).is_empty() { row } else { line },
    );
    let fields: [Vec<&str>; 4] = [
        line.split(is_vertical_bar).collect(),
        line.split('\t').collect(),
        line.split(',').collect(),
        line.split(';').collect(),
    ];
    let is_whole = |cells: &Vec<&str>| cells.len() == width || is_whole_board(cells);
    fields
        .into_iter()
        .filter_map(as_cells)
        .find(is_whole)
        .unwrap_or(plain.clone())
}

fn tokens(text: &str) -> Vec<&str> {
    let is_separator =
        |mark: char| mark.is_whitespace() || is_vertical_bar(mark) || ",;/[](){}\"'".contains(mark);
    text.split(is_separator)
        .filter(|word| !word.is_empty())
        .collect()
}
