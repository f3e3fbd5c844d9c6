//! Follows a game on another device, from the moves and the new tiles that the user types.

use anyhow::{Context, Result, bail, ensure};

use super::hint::Hint;
use crate::{
    game::{Board, Cell, Direction, Tile, TileNotation},
    review::{GradeTally, GradedMove, MoveGrade},
};

/// A move has a direction, a cell and a tile. A line of more words is parsed as a board.
const MAX_MOVE_WORDS: usize = 3;
/// A line with a longer word is parsed as a board, which may be typed as one run of digits.
const MAX_MOVE_WORD_LEN: usize = 12;

/// One line from the user.
#[derive(Debug, PartialEq)]
enum PlayAlongCommand {
    /// `result` is the board after the move, with its new tile.
    Move {
        direction: Direction,
        result: Board,
    },
    Board(Board),
    Undo,
    Quit,
}

/// What a line that was accepted asks of the caller.
pub enum PlayAlongStep {
    /// Advise on `board`, and store that in [`PlayAlongGame::hint`]. `error` is the move that led
    /// to it, if that was an inaccuracy or worse.
    Advise {
        board: Board,
        error: Option<Box<GradedMove>>,
    },
    Quit,
}

/// A game as far as the user has typed it.
#[derive(Default)]
pub struct PlayAlongGame {
    /// The advice for the current board. `None` until there is a board.
    pub hint: Option<Hint>,
    /// Each earlier board, with the move that was made on it; `None` if a typed board replaced it.
    history: Vec<(Board, Option<GradedMove>)>,
}

impl PlayAlongGame {
    /// Whether the current board has no legal move.
    pub fn is_over(&self) -> bool {
        self.hint.is_some_and(|hint| hint.assessment.best.is_none())
    }

    /// Applies one typed line. An error says why it makes no sense, and leaves the game as it was.
    pub fn handle_line(&mut self, line: &str, notation: TileNotation) -> Result<PlayAlongStep> {
        let position = self.hint.map(|hint| (hint.assessment.board, hint.best));
        let (board, graded) = match parse_command(line, notation, position)? {
            PlayAlongCommand::Quit => return Ok(PlayAlongStep::Quit),
            PlayAlongCommand::Undo => {
                let (board, _) = self
                    .history
                    .pop()
                    .context("there is no move to take back")?;
                return Ok(PlayAlongStep::Advise { board, error: None });
            }
            PlayAlongCommand::Board(board) => (board, None),
            PlayAlongCommand::Move { direction, result } => (result, self.grade(direction)),
        };
        if let Some((previous, _)) = position {
            self.history.push((previous, graded));
        }
        let error = graded
            .filter(|graded| graded.grade() >= MoveGrade::Inaccuracy)
            .map(Box::new);
        Ok(PlayAlongStep::Advise { board, error })
    }

    /// The grades of all the moves that were not taken back.
    pub fn tally(&self) -> GradeTally {
        let mut tally = GradeTally::default();
        for graded in self.graded_moves() {
            tally.add(graded);
        }
        tally
    }

    /// Grades `direction` as the next move. `None` if there is no board, or the move is illegal.
    fn grade(&self, direction: Direction) -> Option<GradedMove> {
        let number = self.graded_moves().count() as u64 + 1;
        GradedMove::new(number, &self.hint?.assessment, direction)
    }

    fn graded_moves(&self) -> impl Iterator<Item = GradedMove> {
        self.history.iter().filter_map(|&(_, graded)| graded)
    }
}

/// `position` is the current board, if there is one, with the move that was advised on it.
fn parse_command(
    line: &str,
    notation: TileNotation,
    position: Option<(Board, Option<Direction>)>,
) -> Result<PlayAlongCommand> {
    let line = line.to_lowercase();
    let words: Vec<&str> = line
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty())
        .collect();
    let may_be_move = !line.contains('/')
        && words.len() <= MAX_MOVE_WORDS
        && words.iter().all(|word| word.len() <= MAX_MOVE_WORD_LEN);
    match (words.as_slice(), position) {
        (["q" | "quit" | "exit"], _) => Ok(PlayAlongCommand::Quit),
        (["undo"], _) => Ok(PlayAlongCommand::Undo),
        (_, Some((board, advised))) if may_be_move => parse_move(&words, board, advised),
        _ => Ok(PlayAlongCommand::Board(Board::parse(&line, notation)?)),
    }
}

/// Parses a direction, a cell and a tile, in any order. They default to the advised move, the only
/// empty cell, and a 2.
fn parse_move(
    words: &[&str],
    board: Board,
    advised: Option<Direction>,
) -> Result<PlayAlongCommand> {
    let mut direction = None;
    let mut cell = None;
    let mut tile = None;
    for &word in words {
        let is_repeat = match (
            Direction::ALL
                .into_iter()
                .find(|direction| direction.name().starts_with(word)),
            board.cells().find(|&cell| cell_name(cell) == word),
            word.parse::<Tile>(),
        ) {
            (Some(named), ..) => direction.replace(named).is_some(),
            (_, Some(named), _) => cell.replace(named).is_some(),
            (_, _, Ok(named)) => tile.replace(named).is_some(),
            _ => bail!(
                "`{word}` is no move, no cell from a1 to {}, and no tile; type a line such as \
                 `left b3 4`",
                cell_name(board.size().last_cell())
            ),
        };
        ensure!(
            !is_repeat,
            "`{word}` is one too many; type one move and one new tile, such as `left b3 4`"
        );
    }
    let direction = direction.or(advised).context("no move is left")?;
    let after = board
        .slide(direction)
        .with_context(|| format!("{direction} moves nothing on this board"))?
        .after;
    let empty_cells: Vec<Cell> = after.empty_cells().collect();
    let cell = match (cell, empty_cells.as_slice()) {
        (None, &[only]) => only,
        (Some(cell), _) if empty_cells.contains(&cell) => cell,
        _ => {
            let names: Vec<String> = empty_cells.into_iter().map(cell_name).collect();
            bail!(
                "after {direction}, the new tile must be on one of {}; name its cell",
                names.join(", ")
            )
        }
    };
    Ok(PlayAlongCommand::Move {
        direction,
        result: after.with(cell, tile.unwrap_or(Tile::TWO)),
    })
}

/// The column's letter and the row's number: `a1` is the top left cell.
fn cell_name(cell: Cell) -> String {
    format!(
        "{}{}",
        char::from(b'a' + cell.column() as u8),
        cell.row() + 1
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_on_test_board(line: &str) -> Result<PlayAlongCommand> {
        parse_command(
            line,
            TileNotation::Values,
            Some(("1100000000000000".parse().unwrap(), Some(Direction::Right))),
        )
    }

    #[test]
    fn a_board_may_be_typed_in_exponents() {
        let typed = parse_command(
            "1 3 0 0 / 0 0 0 0 / 0 0 0 0 / 0 0 0 0",
            TileNotation::Exponents,
            None,
        )
        .unwrap();
        assert_eq!(
            typed,
            PlayAlongCommand::Board("1300000000000000".parse().unwrap())
        );
    }

    #[test]
    fn a_move_is_taken_in_any_order_and_case_and_a_cell_alone_means_the_advice() {
        let moved = |direction, result: &str| PlayAlongCommand::Move {
            direction,
            result: result.parse().unwrap(),
        };
        for line in ["left b3 4", "L, 4, B3", " b3 le 4 "] {
            assert_eq!(
                parse_on_test_board(line).unwrap(),
                moved(Direction::Left, "2000000002000000"),
                "{line}"
            );
        }
        assert_eq!(
            parse_on_test_board("d4").unwrap(),
            moved(Direction::Right, "0002000000000001")
        );
        assert_eq!(
            parse_on_test_board("d d4").unwrap(),
            moved(Direction::Down, "0000000000001101")
        );
        assert_eq!(
            parse_on_test_board("1200000000000000").unwrap(),
            PlayAlongCommand::Board("1200000000000000".parse().unwrap())
        );
    }

    #[test]
    fn an_impossible_move_is_refused_with_its_cause() {
        for (line, cause) in [
            ("up a3", "moves nothing"),
            ("left a1", "one of b1, c1"),
            ("left", "name its cell"),
            ("left e5", "`e5` is no move"),
            ("left b3 3", "`3` is no move"),
            ("left b3 c3", "one too many"),
        ] {
            assert!(
                parse_on_test_board(line)
                    .unwrap_err()
                    .to_string()
                    .contains(cause),
                "{line}"
            );
        }
    }
}
