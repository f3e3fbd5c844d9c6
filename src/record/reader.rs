//! Reads a record into its games.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::writer::{FORMAT, VERSION};
use crate::{
    game::{Board, BoardSize, Direction, Tile},
    util::files,
};

const MAX_LINE_BYTES: u64 = 1 << 16;
/// Beyond this many moves, only the best game keeps its replay, so that the page stays quick.
const MAX_REPLAYED_MOVES: usize = 100_000;
/// Far more than a classic game can last, and as much as a page can show.
const MAX_GAME_MOVES: usize = 1_000_000;

#[derive(Deserialize)]
struct RecordHeader {
    format: Option<String>,
    version: u32,
}

/// Only `move` is needed, so that another program's record will do.
#[derive(Deserialize)]
struct RawRecordLine {
    game: Option<u32>,
    #[serde(rename = "move")]
    direction: Direction,
    board: Option<Vec<Vec<u32>>>,
    score: Option<u64>,
    values: Option<[Option<f32>; 4]>,
    depth: Option<u8>,
    table: Option<String>,
    ms: Option<u64>,
    #[serde(default)]
    resync: bool,
    #[serde(default)]
    by_hand: bool,
    #[serde(default)]
    missed: u32,
    result: Option<Vec<Vec<u32>>>,
}

/// One line of a record.
pub struct RecordedMove {
    /// In its game, counted from 1. Moves that were missed count too.
    pub number: u64,
    pub board: Option<Board>,
    pub direction: Direction,
    pub score: u64,
    pub values: Option<[Option<f32>; 4]>,
    /// Of the values: a table's name, a depth, or null.
    pub values_source: serde_json::Value,
    pub ms: Option<u64>,
    pub resync: bool,
    pub by_hand: bool,
}

/// One game of a record.
#[derive(Default)]
pub struct RecordedGame {
    pub number: u32,
    pub score: u64,
    pub max_tile: Tile,
    /// The user's moves that have no line.
    pub missed: u64,
    /// After the last move, with the new tile only if the record has it.
    pub last_board: Option<Board>,
    /// Empty for a game that is not replayed.
    pub moves: Vec<RecordedMove>,
    move_count: usize,
}

impl RecordedGame {
    /// That of its first board that was seen.
    pub fn size(&self) -> BoardSize {
        self.moves
            .iter()
            .find_map(|step| step.board)
            .unwrap_or_default()
            .size()
    }
}

/// The games of a record.
#[derive(Default)]
pub struct ParsedRecord {
    pub games: Vec<RecordedGame>,
    pub is_truncated: bool,
    /// The game that is replayed whatever its place.
    pub best_game: usize,
    move_count: usize,
    games_within_replay_limit: usize,
    /// The number of the last game of the records before this one.
    game_number_offset: u32,
}

fn board_from_rows(rows: Vec<Vec<u32>>) -> Result<Board> {
    let size =
        BoardSize::from_rows(&rows).context("a board needs 3 to 8 equal rows of 3 to 8 cells")?;
    let tile = |&value| Tile::from_value(value).with_context(|| format!("{value} is not a tile"));
    let tiles = rows
        .iter()
        .flatten()
        .map(tile)
        .collect::<Result<Vec<_>>>()?;
    Ok(Board::from_fn(size, |cell| tiles[size.index(cell)]))
}

/// Whether `text` is a record's header. It fails on one of a later version.
fn is_header(text: &str) -> Result<bool> {
    let header = serde_json::from_str::<RecordHeader>(text).ok();
    let Some(header) = header.filter(|header| {
        header
            .format
            .as_deref()
            .is_none_or(|format| format == FORMAT)
    }) else {
        return Ok(false);
    };
    ensure!(
        header.version <= VERSION,
        "its version is {}, which needs a newer bot2048",
        header.version
    );
    Ok(true)
}

impl ParsedRecord {
    /// Takes one record, or several that were joined end to end.
    pub fn read(source: impl Read) -> Result<Self> {
        let mut source = files::text_reader(source);
        let mut digest = Self::default();
        for number in 1u64.. {
            let mut line = String::new();
            let length = source.by_ref().take(MAX_LINE_BYTES).read_line(&mut line);
            let length = length
                .ok()
                .filter(|&length| (length as u64) < MAX_LINE_BYTES);
            let length = length.with_context(|| {
                format!("line {number} is unreadable, or longer than {MAX_LINE_BYTES} bytes")
            })?;
            if number == 1 {
                ensure!(is_header(&line)?, "its first line is not a record's header");
            } else if length == 0 {
                break;
            } else {
                let is_last = source.fill_buf()?.is_empty();
                digest
                    .add_line(line.trim(), is_last)
                    .with_context(|| format!("line {number}"))?;
            }
        }
        digest.end_game();
        Ok(digest)
    }

    fn add_line(&mut self, line: &str, is_last: bool) -> Result<()> {
        // The next record's header follows a line that was cut short with no break.
        let (line, rest) = match line.rfind('{') {
            Some(start) if line.contains("\"version\"") && is_header(&line[start..])? => {
                line.split_at(start)
            }
            _ => (line, ""),
        };
        let is_at_joint = !rest.is_empty();
        let line = line.trim_end_matches('\u{feff}');
        if !line.is_empty() {
            match serde_json::from_str(line) {
                Err(error) if error.is_eof() && (is_last || is_at_joint) => {
                    self.is_truncated = true
                }
                parsed => self.add_move(parsed?)?,
            }
        }
        if is_at_joint {
            self.game_number_offset = self.games.last().map_or(0, |game| game.number);
        }
        Ok(())
    }

    fn add_move(&mut self, line: RawRecordLine) -> Result<()> {
        let number = line
            .game
            .unwrap_or(1)
            .saturating_add(self.game_number_offset);
        let board = line.board.map(board_from_rows).transpose()?;
        if self.games.last().is_none_or(|game| game.number != number) {
            self.end_game();
            self.games.push(RecordedGame {
                number,
                ..RecordedGame::default()
            });
        }
        let game = self.games.last_mut().expect("there is a game by now");
        ensure!(
            game.move_count < MAX_GAME_MOVES,
            "game {number} has more than {MAX_GAME_MOVES} moves, which no page can show; record a shorter one, with --until"
        );
        let (score, slide) = (
            line.score.unwrap_or(game.score),
            board.and_then(|board| board.slide(line.direction)),
        );
        game.score = score.saturating_add(slide.map_or(0, |slide| slide.gain.into()));
        game.max_tile = slide
            .map(|slide| slide.after)
            .or(board)
            .map_or(game.max_tile, Board::max_tile);
        game.last_board = line
            .result
            .map(board_from_rows)
            .transpose()?
            .or(slide.map(|slide| slide.after));
        game.move_count += 1;
        game.missed += u64::from(line.missed);
        game.moves.push(RecordedMove {
            number: game.move_count as u64 + game.missed,
            board,
            direction: line.direction,
            score,
            values: line.values,
            values_source: line.table.map_or(line.depth.into(), Into::into),
            ms: line.ms,
            resync: line.resync,
            by_hand: line.by_hand,
        });
        Ok(())
    }

    /// Drops the replay of a late game that is not, or no longer, the best.
    fn end_game(&mut self) {
        let Some(last) = self.games.len().checked_sub(1) else {
            return;
        };
        self.move_count += self.games[last].move_count;
        self.games_within_replay_limit += usize::from(self.move_count <= MAX_REPLAYED_MOVES);
        let beaten = if self.games[last].score > self.games[self.best_game].score {
            std::mem::replace(&mut self.best_game, last)
        } else {
            last
        };
        if beaten >= self.games_within_replay_limit && beaten != self.best_game {
            self.games[beaten].moves = Vec::new();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const RECORD: &str = r#"{"format":"bot2048-record","version":1}
{"game":1,"move":"left","board":[[2,2,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]],"score":8,"values":[null,1,2,3],"table":"</script>"}
{"game":2,"move":"up","board":null,"score":0,"ms":5,"resync":true}
"#;

    #[test]
    fn the_last_move_counts() {
        let digest =
            ParsedRecord::read(format!("\u{feff}{}", RECORD.replace('\n', "\r\n")).as_bytes())
                .unwrap();
        assert_eq!(
            (
                digest.games.len(),
                digest.games[0].score,
                digest.games[0].max_tile
            ),
            (2, 12, Tile::FOUR)
        );
    }

    #[test]
    fn a_record_cut_anywhere_opens_with_its_whole_lines() {
        for end in RECORD.find('\n').unwrap()..RECORD.len() {
            let (text, digest) = (
                &RECORD[..end],
                ParsedRecord::read(&RECORD.as_bytes()[..end]).unwrap(),
            );
            assert_eq!(
                (digest.games.len() + 1, digest.is_truncated),
                (text.matches('}').count(), !text.trim().ends_with('}'))
            );
        }
    }

    #[test]
    fn joined_records_count_their_games_on_even_after_one_that_was_cut_short() {
        let joined = format!("{RECORD}\u{feff}{}{RECORD}", &RECORD[..RECORD.len() - 9]);
        let digest = ParsedRecord::read(joined.as_bytes()).unwrap();
        assert_eq!(
            digest
                .games
                .iter()
                .map(|game| game.number)
                .collect::<Vec<_>>(),
            [1, 2, 3, 4, 5]
        );
        assert!(digest.is_truncated);
    }

    #[test]
    fn of_the_late_games_only_the_best_is_replayed() {
        let game = |(number, score)| {
            format!("{{\"game\":{number},\"move\":\"up\",\"score\":{score}}}\n")
                .repeat(MAX_REPLAYED_MOVES * 2 / 3)
        };
        let record: String = (1..).zip([5, 7, 9, 8]).map(game).collect();
        let digest = ParsedRecord::read(format!("{{\"version\":1}}\n{record}").as_bytes()).unwrap();
        assert_eq!(
            digest
                .games
                .iter()
                .map(|game| game.moves.is_empty())
                .collect::<Vec<_>>(),
            [false, true, false, true]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(1000))]

        #[test]
        fn a_damaged_record_is_read_or_refused_with_a_reason(at in 0..RECORD.len(), junk in "[\\PC\n0-9e{}\"-]{0,6}") {
            if let Err(error) = ParsedRecord::read(format!("{}{junk}{}", &RECORD[..at], &RECORD[at + 1..]).as_bytes()) {
                prop_assert!(["line", "version"].iter().any(|word| error.to_string().contains(word)), "{}", error);
            }
        }
    }
}
