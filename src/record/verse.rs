//! Reads the replays of 2048verse.com, in its current form and its old one. docs/formats.md
//! describes both.

use anyhow::{Context, Result, bail, ensure};

use super::reader::{RecordedGame, RecordedMove};
use crate::game::{Board, BoardSize, Cell, Direction, Tile};

/// What a replay of the old form begins with, before `_` or `:`.
const OLD_PREFIX: &str = "replay";
/// The old form's characters after the printable ASCII ones: 128 to 160 of code page 850.
const OLD_HIGH_CHARACTERS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá";
/// In the current form, a step is this many digits in base 128.
const DIGITS_PER_STEP: usize = 3;

/// A move and the new tile that follows it. The first two steps only place the starting tiles.
struct ReplayStep {
    direction: Direction,
    tile: Tile,
    cell: Cell,
}

/// A replay's game.
pub struct VerseReplay {
    pub game: RecordedGame,
    /// Whether the text ends in the middle of a step.
    pub is_truncated: bool,
}

/// Whether a file that begins with this text is meant as a replay.
pub fn is_replay(start: &str) -> bool {
    let start = start.trim_start();
    start.starts_with(OLD_PREFIX)
        || split_size(start).is_some_and(|(_, rest)| rest.starts_with('-'))
}

/// Plays a replay out under the rules. Fails at the first step that breaks them.
pub fn read(bytes: &[u8]) -> Result<VerseReplay> {
    // The site writes Latin-1, and a replay that was pasted into a file is Unicode.
    let encoding = match str::from_utf8(bytes) {
        Ok(_) => encoding_rs::UTF_8,
        Err(_) => encoding_rs::WINDOWS_1252,
    };
    let text = encoding
        .decode(bytes)
        .0
        .trim_start()
        .replace(['\r', '\n'], "");
    let (sides, steps, is_truncated) = match text.strip_prefix(OLD_PREFIX) {
        Some(rest) => {
            let rest = rest
                .strip_prefix(['_', ':'])
                .context("`replay` lacks its `_`")?;
            let (sides, body) = split_size(rest).unwrap_or(([4, 4], rest));
            (
                sides,
                body.chars().map(old_step).collect::<Result<Vec<_>>>()?,
                false,
            )
        }
        None => {
            let (sides, rest) = split_size(&text).context("it does not begin with a size")?;
            let (_, body) = rest.split_once('_').context("its heading lacks the `_`")?;
            let digits = body
                .trim_end()
                .chars()
                .map(digit)
                .collect::<Result<Vec<_>>>()?;
            let (whole, left_over) = digits.as_chunks();
            let steps = whole.iter().map(current_step).collect::<Result<_>>()?;
            (sides, steps, !left_over.is_empty())
        }
    };
    let [rows, columns] = sides;
    let size = BoardSize::new(columns, rows).with_context(|| {
        format!("its board is {rows}x{columns}, and bot2048 needs 3 to 8 rows and columns")
    })?;
    Ok(VerseReplay {
        game: play_out(size, &steps)?,
        is_truncated,
    })
}

/// The rows and the columns in a text that begins like `3x4`, and the rest of it.
fn split_size(text: &str) -> Option<([usize; 2], &str)> {
    let mut characters = text.chars();
    let rows = characters.next()?.to_digit(10)?;
    characters.next().filter(|&between| between == 'x')?;
    let columns = characters.next()?.to_digit(10)?;
    Some(([rows as usize, columns as usize], characters.as_str()))
}

/// The place of `character` in `alphabet`.
fn position_in(mut alphabet: impl Iterator<Item = char>, character: char) -> Result<usize> {
    alphabet
        .position(|other| other == character)
        .with_context(|| {
            format!("{character:?} is no character of a replay; save it from the site again")
        })
}

/// A digit of the current form, from 0 to 127.
fn digit(character: char) -> Result<usize> {
    let ranges = ['0'..='9', 'a'..='z', 'A'..='Z', 'À'..='ÿ'];
    position_in(ranges.into_iter().flatten().chain(['¤', '¾']), character)
}

fn current_step(digits: &[usize; DIGITS_PER_STEP]) -> Result<ReplayStep> {
    use Direction::{Down, Left, Right, Up};
    let bits = digits.iter().fold(0, |bits, digit| bits << 7 | digit);
    let tile = [Tile::TWO, Tile::FOUR].get(bits >> 2 & 3);
    Ok(ReplayStep {
        direction: [Up, Down, Left, Right][bits & 3],
        tile: *tile.context("it has a new tile that is neither a 2 nor a 4")?,
        cell: Cell::new(bits >> 7 & 7, bits >> 4 & 7),
    })
}

fn old_step(character: char) -> Result<ReplayStep> {
    let bits = position_in((' '..='~').chain(OLD_HIGH_CHARACTERS.chars()), character)?;
    Ok(ReplayStep {
        direction: Direction::ALL[bits >> 5],
        tile: [Tile::TWO, Tile::FOUR][bits >> 4 & 1],
        cell: Cell::new(bits & 3, bits >> 2 & 3),
    })
}

fn play_out(size: BoardSize, steps: &[ReplayStep]) -> Result<RecordedGame> {
    let Some((starts, moves)) = steps.split_at_checked(Board::MAX_STARTING_TILES) else {
        bail!("it ends before its two starting tiles")
    };
    let mut board = starts.iter().try_fold(Board::empty(size), with_new_tile)?;
    let mut game = RecordedGame::numbered(1);
    game.is_replay = true;
    for (number, step) in (1..).zip(moves) {
        let play = || {
            let direction = step.direction;
            let slide = board
                .slide(direction)
                .with_context(|| format!("{direction} moves nothing"))?;
            with_new_tile(slide.after, step)
        };
        let result = play().with_context(|| format!("its move {number} breaks the rules"))?;
        let recorded = RecordedMove {
            number,
            board: Some(board),
            direction: step.direction,
            score: game.score,
            ms: None,
            resync: false,
            by_hand: true,
        };
        game.add_move(recorded, Some(result))?;
        board = result;
    }
    Ok(game)
}

fn with_new_tile(board: Board, step: &ReplayStep) -> Result<Board> {
    ensure!(
        board.empty_cells().any(|cell| cell == step.cell),
        "the new tile's place, {}, is no empty cell",
        step.cell
    );
    Ok(board.with(step.cell, step.tile))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A 2 in the first and in the second cell of the top row. Then left, with a new 4 in row 2,
    /// column 4.
    const CURRENT: &str = "4x4-1_000¾0g01S";
    const OLD: &str = "replay_ $×";

    #[test]
    fn both_forms_give_the_same_game_however_the_text_was_saved() {
        for text in [CURRENT, OLD] {
            let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes);
            for bytes in [
                text.as_bytes().to_vec(),
                format!("\u{feff}\n{text}\r\n").into_bytes(),
                encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
                [0xff, 0xfe].into_iter().chain(utf16).collect(),
            ] {
                let game = read(&bytes).unwrap().game;
                assert_eq!((game.moves.len(), game.score), (1, 4), "{text}");
                assert_eq!(game.last_board, "2000000200000000".parse().ok(), "{text}");
            }
        }
    }

    #[test]
    fn a_replay_that_was_cut_short_opens_and_an_impossible_one_names_the_cause() {
        assert!(read(format!("{CURRENT}0").as_bytes()).unwrap().is_truncated);
        for (text, cause) in [
            (
                "4x4-1_00000g00M",
                "move 1 breaks the rules: up moves nothing",
            ),
            ("4x4-1_00000g002", "row 1, column 1, is no empty cell"),
            ("4x4-1_000?", "'?' is no character"),
            ("replay_2x4 $", "2x4"),
            ("3x3-1_000", "starting tiles"),
        ] {
            let error = format!("{:#}", read(text.as_bytes()).err().unwrap());
            assert!(error.contains(cause), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn any_text_is_refused_or_gives_only_legal_moves(
            text in "(replay_(3x4)?|[2-9]x[2-9]-1_)[0-9a-zA-Z $øÀ]{0,15}",
        ) {
            for recorded in read(text.as_bytes()).map_or(Vec::new(), |replay| replay.game.moves) {
                prop_assert!(recorded.board.unwrap().slide(recorded.direction).is_some());
            }
        }
    }
}
