//! Splits a typed or pasted grid into one token for each cell. A blank cell gives an empty token.
//!
//! Blank cells make the text ambiguous, so it is split in every plausible way, and the split that
//! gives the likeliest board size is kept.

use super::ParseBoardError;
use crate::game::BoardSize;

/// What may separate the rows of a board that is written on one line, besides the slash.
const ROW_SEPARATORS: [char; 6] = [']', ')', '}', ';', '|', ','];
const CLASSIC_SIDE: usize = BoardSize::CLASSIC.columns();
const CLASSIC_CELLS: usize = BoardSize::CLASSIC.cell_count();
/// Sixteen cells in more rows than this are taken for a wrapped list. In fewer, rows of the wrong
/// length are more likely a typing mistake, and are reported.
const MAX_UNEVEN_CLASSIC_ROWS: usize = CLASSIC_SIDE + 2;

/// The tokens of each row.
type TokenRows<'a> = Vec<Vec<&'a str>>;

/// Returns the tokens of all the cells in reading order, and the size that their rows give or the
/// reason why they give none. Where blank cells make the size ambiguous, 4x4 is preferred, and then
/// a square.
pub fn split_cells(text: &str) -> (Vec<&str>, Result<BoardSize, ParseBoardError>) {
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
    let uneven_row = [by_lines]
        .into_iter()
        .chain(rows_by_separators(text))
        .find_map(|rows| find_uneven_row(&rows));
    let size = match uneven_row {
        Some(error) => Err(error),
        None if words.len() == CLASSIC_CELLS => Ok(BoardSize::CLASSIC),
        None => Err(ParseBoardError::CellCount(words.len())),
    };
    (words, size)
}

/// Whether these lines are only the first rows of a square board. Where blank cells make the width
/// ambiguous, 4x4 is preferred.
pub fn is_incomplete(text: &str) -> bool {
    let is_valid_rectangle = |rows: &TokenRows| {
        rows.first().is_some_and(|first| {
            BoardSize::SIDE_RANGE.contains(&first.len())
                && rows.iter().all(|row| row.len() == first.len())
        })
    };
    let splits: Vec<TokenRows> = BoardSize::SIDE_RANGE
        .flat_map(|width| rows_by_lines(text, width))
        .filter(is_valid_rectangle)
        .collect();
    let is_short = |rows: &TokenRows| rows.len() < rows[0].len();
    let are_all_short = !splits.is_empty() && splits.iter().all(is_short);
    let is_short_classic = splits
        .iter()
        .any(|rows| rows[0].len() == CLASSIC_SIDE && is_short(rows))
        && splits.iter().all(|rows| rows.len() < CLASSIC_SIDE);
    !text.contains('/') && (are_all_short || is_short_classic)
}

/// Every plausible way to split `text` into rows.
fn candidate_splits(text: &str) -> Vec<TokenRows<'_>> {
    BoardSize::SIDE_RANGE
        .flat_map(|width| rows_by_lines(text, width))
        .chain(rows_by_separators(text))
        .collect()
}

/// Splits at line breaks and slashes, in two ways: a line that may be either a rule or a row of
/// empty cells is a row in the first, and a rule in the second.
fn rows_by_lines(text: &str, width: usize) -> [TokenRows<'_>; 2] {
    let without_rules = split_rows(text, width, is_horizontal_rule);
    // Runs of dashes or underscores are a row of empty cells only if other rows write their empty
    // cells the same way.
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

/// One split for each of [`ROW_SEPARATORS`]. In text of several lines, only a closing bracket can
/// end a row.
fn rows_by_separators(text: &str) -> impl Iterator<Item = TokenRows<'_>> {
    let is_on_one_line = split_rows(text, CLASSIC_SIDE, is_horizontal_rule).len() == 1;
    ROW_SEPARATORS
        .into_iter()
        .filter(move |&separator| is_on_one_line || separator == ']')
        .map(|separator| {
            text.split(separator)
                .map(tokens)
                .filter(|row| !row.is_empty())
                .collect()
        })
}

/// The error for the first row of the wrong length, if any. A list that was merely wrapped has
/// none: that is one or two rows, or sixteen cells in multiples of four or in many short rows.
fn find_uneven_row(rows: &TokenRows) -> Option<ParseBoardError> {
    let lengths: Vec<usize> = rows.iter().map(Vec::len).collect();
    let is_classic = lengths.iter().sum::<usize>() == CLASSIC_CELLS;
    let max_rows = if is_classic {
        MAX_UNEVEN_CLASSIC_ROWS
    } else {
        BoardSize::MAX_SIDE
    };
    if !(*BoardSize::SIDE_RANGE.start()..=max_rows).contains(&rows.len()) {
        return None;
    }
    let count = |length: usize| lengths.iter().filter(|&&other| other == length).count();
    let most_common = lengths
        .iter()
        .copied()
        .max_by_key(|&length| (count(length), length == rows.len()))?;
    let expected = if is_classic {
        CLASSIC_SIDE
    } else {
        most_common
    };
    let is_wrong_length = |cells: usize| {
        if is_classic {
            !cells.is_multiple_of(expected)
        } else {
            cells != expected
        }
    };
    let (row, &cells) = (1..)
        .zip(&lengths)
        .find(|&(_, &cells)| is_wrong_length(cells))?;
    BoardSize::SIDE_RANGE
        .contains(&expected)
        .then_some(ParseBoardError::RowLength {
            row,
            cells,
            expected,
        })
}

/// Whether `line` is a rule such as `+----+----+` between the rows of a pasted grid. Lone dashes
/// are empty cells, not a rule.
pub fn is_horizontal_rule(line: &str) -> bool {
    let is_drawing = |c: char| "+-=_:|".contains(c) || c.is_whitespace() || is_box_drawing(c);
    line.chars().all(is_drawing)
        && ["--", "==", "__", "─", "━", "═", "+"]
            .iter()
            .any(|rule| line.contains(rule))
}

fn is_box_drawing(c: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&c)
}

fn is_vertical_bar(c: char) -> bool {
    c == '|' || is_box_drawing(c)
}

/// Splits `text` at line breaks and slashes into rows of cells, leaving out rules and lines with no
/// cells. Blank cells count where they give a row of `width` cells.
fn split_rows(text: &str, width: usize, is_rule: impl Fn(&str) -> bool) -> TokenRows<'_> {
    let lines: Vec<&str> = text.split(['\n', '\r', '/']).collect();
    // A band is the lines between two rules.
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

/// The cells of one line. These are its tokens, unless bars, tabs, commas or semicolons delimit a
/// whole row or board, in which case the blank cells are kept.
fn line_cells<'a>(line: &'a str, width: usize) -> Vec<&'a str> {
    // One cell for each field; `None` if a field holds more than one token.
    let as_cells = |fields: Vec<&'a str>| -> Option<Vec<&'a str>> {
        fields
            .into_iter()
            .map(|field| match tokens(field)[..] {
                [] => Some(""),
                [token] => Some(token),
                _ => None,
            })
            .collect()
    };
    // A bar at each end of the line makes its cells unambiguous.
    let framed = line
        .trim()
        .strip_prefix(is_vertical_bar)
        .and_then(|line| line.strip_suffix(is_vertical_bar))
        .and_then(|line| as_cells(line.split(is_vertical_bar).collect()));
    let plain_tokens = tokens(line);
    let is_whole_board = |cells: &[&str]| cells.len() == CLASSIC_CELLS && !plain_tokens.is_empty();
    if let Some(cells) = framed
        && (BoardSize::SIDE_RANGE.contains(&cells.len()) || is_whole_board(&cells))
    {
        return cells;
    }
    // A comma after a row's closing bracket marks no cell.
    let line = match line.rsplit_once(']') {
        Some((row, rest)) if tokens(rest).is_empty() => row,
        _ => line,
    };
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
        .unwrap_or(plain_tokens.clone())
}

/// The runs of text between whitespace, bars, commas, semicolons, slashes, brackets and quotes.
fn tokens(text: &str) -> Vec<&str> {
    let is_separator =
        |c: char| c.is_whitespace() || is_vertical_bar(c) || ",;/[](){}\"'".contains(c);
    text.split(is_separator)
        .filter(|word| !word.is_empty())
        .collect()
}
