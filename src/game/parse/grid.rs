//! Splits a typed or pasted grid into its cells. A cell that was left blank gives an empty word.

const SIDE: usize = 4;

/// The words of all the cells, in reading order.
pub fn cells(text: &str) -> Vec<&str> {
    let without_rules = rows(text, is_rule).concat();
    // Four runs of dashes or underscores are a row of empty cells only if other rows write theirs so too.
    let is_empty_row = |line: &str| {
        let words = words(line);
        words.len() == SIDE && words.iter().all(|word| without_rules.contains(word))
    };
    let with_empty_rows = rows(text, |line| is_rule(line) && !is_empty_row(line)).concat();
    if without_rules.len() == SIDE * SIDE { without_rules } else { with_empty_rows }
}

/// The first row, counted from 1, that has too few or too many cells, with their number. One or two rows are only
/// a list that was wrapped.
pub fn uneven_row(text: &str) -> Option<(usize, usize)> {
    let by_lines: Vec<usize> = rows(text, is_rule).iter().map(Vec::len).collect();
    let by_mark = |mark: char| -> Vec<usize> {
        text.split(mark).map(|row| words(row).len()).filter(|&cells| cells > 0).collect()
    };
    let on_one_line = (by_lines.len() == 1).then(|| [']', ')', '}', ';', '|', ','].map(by_mark));
    [by_lines].into_iter().chain(on_one_line.into_iter().flatten()).find_map(|lengths| {
        let is_in_rows = (SIDE - 1..=SIDE + 2).contains(&lengths.len()) && lengths.iter().sum::<usize>() == SIDE * SIDE;
        (1..).zip(lengths).find(|(_, cells)| is_in_rows && !cells.is_multiple_of(SIDE))
    })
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

/// The cells of each line, and of each part between slashes, that has any.
fn rows(text: &str, is_rule: impl Fn(&str) -> bool) -> Vec<Vec<&str>> {
    let lines: Vec<&str> = text.split(['\n', '\r', '/']).collect();
    let band =
        |lines: &[_]| lines.iter().copied().map(line_cells).filter(|cells| !cells.is_empty()).collect::<Vec<_>>();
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
fn line_cells<'a>(line: &'a str) -> Vec<&'a str> {
    let plain = words(line);
    let is_whole = |cells: usize| cells == SIDE || cells == SIDE * SIDE && !plain.is_empty();
    let framed = line.trim().strip_prefix(is_bar).and_then(|line| line.strip_suffix(is_bar));
    let fields: [Vec<&str>; 5] = [
        framed.unwrap_or_default().split(is_bar).collect(),
        line.split(is_bar).collect(),
        line.split('\t').collect(),
        line.split(',').collect(),
        line.split(';').collect(),
    ];
    let as_cells = |fields: Vec<&'a str>| {
        let cell = |field: &&'a str| {
            Some(words(field)).filter(|words| words.len() <= 1).map(|mut words| words.pop().unwrap_or(""))
        };
        fields.iter().map(cell).collect::<Option<Vec<_>>>().filter(|cells| is_whole(cells.len()))
    };
    fields.into_iter().find_map(as_cells).unwrap_or(plain.clone())
}

fn words(text: &str) -> Vec<&str> {
    let is_separator = |mark: char| mark.is_whitespace() || is_bar(mark) || ",;/[](){}\"'".contains(mark);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}
