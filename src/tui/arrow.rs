//! An arrow that is large enough to be caught from the corner of the eye.

use ratatui::{
    style::{Color, Style},
    text::{Line, Span},
};

use crate::game::Direction;

/// The arrow's width and height in dots. A dot is one row high and two columns wide.
const SIZE: usize = 7;
/// In terminal rows.
pub const HEIGHT: u16 = SIZE as u16;
/// Green, orange, red and blue among the terminal's 256 colours. They are of medium brightness, and
/// so show on both light and dark ground.
const COLOURS: [u8; 4] = [34, 172, 160, 33];
const UP_ARROW: [&str; SIZE] = [
    "   #   ", "  ###  ", " ##### ", "#######", "  ###  ", "  ###  ", "  ###  ",
];

/// The arrow for a move. Each direction has its own colour, since peripheral vision picks that up
/// most easily.
pub fn lines(direction: Direction) -> Vec<Line<'static>> {
    let colour = Color::Indexed(COLOURS[direction as usize]);
    let dot = |row: usize, column: usize| {
        let (along, across) = match direction {
            Direction::Up => (row, column),
            Direction::Right => (SIZE - 1 - column, row),
            Direction::Down => (SIZE - 1 - row, column),
            Direction::Left => (column, row),
        };
        if UP_ARROW[along].as_bytes()[across] == b'#' {
            "██"
        } else {
            "\u{a0}\u{a0}"
        }
    };
    let line = |row| {
        Span::styled(
            (0..SIZE).map(|column| dot(row, column)).collect::<String>(),
            Style::new().fg(colour),
        )
    };
    (0..SIZE).map(|row| line(row).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tip_lies_on_the_side_of_the_move() {
        let dots = |line: &Line| line.to_string().matches("██").count();
        let in_column = |lines: &[Line], column| {
            lines
                .iter()
                .filter(|line| line.to_string().chars().nth(column) == Some('█'))
                .count()
        };
        let [up, right, down, left] = Direction::ALL.map(lines);
        assert_eq!(
            [
                dots(&up[0]),
                in_column(&right, 13),
                dots(&down[6]),
                in_column(&left, 0)
            ],
            [1; 4]
        );
    }
}
