//! `hint --interactive`: follows a game on another device, from the moves and the new tiles that the user types.

use std::io::{self, BufRead};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::{
    app::messages::grades,
    cli::output,
    game::{Board, Cell, Direction, Tile, TileNotation},
    review::{GradeTally, GradedMove, MoveGrade, PositionAssessment},
    util::files,
};

const BOARD_PROMPT: &str =
    "Type the board, top row first, such as: 2 . . . / . . . . / . . 2 . / . . . .";
const HELP: &str = "After each move, type it and the cell of the new tile, such as `left b3`, or `left b3 4` for a 4.\n\
                    l, r, u and d will do, and `b3` alone means that you took the advice.\n\
                    `undo` takes a move back, a whole board starts from there, and `quit` ends.";

/// One line from the user.
#[derive(Debug, PartialEq)]
enum PlayAlongCommand {
    Move { direction: Direction, result: Board },
    Board(Board),
    Undo,
    Quit,
}

/// Plays along until the game or the input ends. `advise` shows the advice for a board, and gives its grounds and
/// the move advised. A line that makes no sense is answered, and changes nothing.
pub fn run(
    first: Option<Board>,
    notation: TileNotation,
    mut advise: impl FnMut(Board) -> Result<(PositionAssessment, Option<Direction>)>,
) -> Result<()> {
    let mut lines = files::text_reader(io::stdin()).lines();
    // Each board that was left, with the verdict on the move that left it.
    let mut past: Vec<(Board, Option<GradedMove>)> = Vec::new();
    let mut current = first.map(&mut advise).transpose()?;
    output::print_stderr(if current.is_some() {
        HELP
    } else {
        BOARD_PROMPT
    });
    while current.is_none_or(|(assessment, _)| assessment.best.is_some())
        && let Some(line) = lines
            .next()
            .transpose()
            .context("cannot read standard input")?
    {
        if line.trim().is_empty() {
            continue;
        }
        let standing = current.map(|(assessment, _)| assessment);
        let position = current.map(|(assessment, advised)| (assessment.board, advised));
        let next = match parse_command(&line, notation, position) {
            Ok(PlayAlongCommand::Quit) => break,
            Ok(PlayAlongCommand::Undo) => past
                .pop()
                .map(|(board, _)| board)
                .context("there is no move to take back"),
            Ok(PlayAlongCommand::Board(board)) => {
                past.extend(standing.map(|assessment| (assessment.board, None)));
                Ok(board)
            }
            Ok(PlayAlongCommand::Move { direction, result }) => {
                let number =
                    past.iter().filter(|(_, verdict)| verdict.is_some()).count() as u64 + 1;
                let verdict =
                    standing.and_then(|assessment| GradedMove::new(number, &assessment, direction));
                if let Some(slip) =
                    verdict.filter(|verdict| verdict.grade() >= MoveGrade::Inaccuracy)
                {
                    output::print_stderr(grades::format_graded_move(&slip));
                }
                past.extend(standing.map(|assessment| (assessment.board, verdict)));
                Ok(result)
            }
            Err(error) => Err(error),
        };
        match next {
            Ok(board) => current = Some(advise(board)?),
            Err(error) => output::print_stderr(format!("Not taken: {error}.")),
        }
        if standing.is_none() && current.is_some() {
            output::print_stderr(HELP);
        }
    }
    let mut tally = GradeTally::default();
    past.into_iter()
        .filter_map(|(_, verdict)| verdict)
        .for_each(|verdict| tally.add(verdict));
    output::print_stderr(grades::format_tally(&tally));
    Ok(())
}

/// The board with a letter over each column and a number beside each row.
pub fn labelled_board(board: Board) -> String {
    let letters = ('a'..)
        .take(board.size().columns())
        .map(|letter| format!("{letter:^8}"))
        .collect::<Vec<_>>()
        .join(" ");
    let rows: String = (1..)
        .zip(output::format_board(board).lines())
        .map(|(at, row)| format!("\n{at} {row}"))
        .collect();
    format!("  {letters}{rows}")
}

/// `position` is the board that stands, if one does, with the move that was advised.
fn parse_command(
    line: &str,
    notation: TileNotation,
    position: Option<(Board, Option<Direction>)>,
) -> Result<PlayAlongCommand> {
    const MAX_MOVE_WORDS: usize = 3;
    const MAX_MOVE_WORD_LEN: usize = 12;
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

/// A direction, a cell and a tile, in any order. Each may be left out where it goes without saying.
fn parse_move(
    words: &[&str],
    board: Board,
    advised: Option<Direction>,
) -> Result<PlayAlongCommand> {
    let (mut direction, mut cell, mut tile) = (None, None, None);
    for &word in words {
        let named = Direction::ALL
            .into_iter()
            .find(|direction| direction.name().starts_with(word));
        let is_repeat = match (
            named,
            board.cells().find(|&cell| cell_name(cell) == word),
            word.parse::<Tile>(),
        ) {
            (Some(named), ..) => direction.replace(named).is_some(),
            (_, Some(named), _) => cell.replace(named).is_some(),
            (_, _, Ok(named)) => tile.replace(named).is_some(),
            _ => bail!(
                "`{word}` is no move, no cell from a1 to {}, and no tile; type a line such as `left b3 4`",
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
    let free: Vec<Cell> = after.empty_cells().collect();
    let cell = match (cell, free.as_slice()) {
        (None, &[only]) => Some(only),
        _ => cell.filter(|cell| free.contains(cell)),
    };
    let names = free
        .iter()
        .map(|&cell| cell_name(cell))
        .collect::<Vec<_>>()
        .join(", ");
    let cell = cell.ok_or_else(|| {
        anyhow!("after {direction}, the new tile must be on one of {names}; name its cell")
    })?;
    Ok(PlayAlongCommand::Move {
        direction,
        result: after.with(cell, tile.unwrap_or(Tile::TWO)),
    })
}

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
    fn a_line_that_cannot_be_is_refused_with_its_cause() {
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
