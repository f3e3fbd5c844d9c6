//! Parses a game record into its games and their moves.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    verse,
    writer::{FORMAT, VERSION},
};
use crate::{
    game::{Board, BoardSize, Direction, Tile},
    util::files,
};

/// A line this long is refused, so that a file that is not a record cannot exhaust the memory.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// Beyond this many moves in a record, only the best game keeps its moves for replay, so that the
/// review page stays quick.
pub const MAX_REPLAYED_MOVES: usize = 100_000;
/// The most moves in one game: far more than a classic game can last, and as many as the review
/// page can show.
const MAX_GAME_MOVES: usize = 1_000_000;

/// So many of a file's first bytes tell a replay from a record.
const START_BYTES: u64 = 64;
/// A replay of [`MAX_GAME_MOVES`] is smaller, in any encoding.
const MAX_REPLAY_MB: u64 = 8;

/// The first line of a record.
#[derive(Deserialize)]
struct RecordHeader {
    format: Option<String>,
    version: u32,
}

/// A move's line as it is stored. Only `move` is required, so that another program's record can be
/// read too.
#[derive(Deserialize)]
struct RawRecordLine {
    game: Option<u32>,
    #[serde(rename = "move")]
    direction: Direction,
    board: Option<Vec<Vec<u32>>>,
    score: Option<u64>,
    ms: Option<u64>,
    #[serde(default)]
    resync: bool,
    #[serde(default)]
    by_hand: bool,
    #[serde(default)]
    missed: u32,
    result: Option<Vec<Vec<u32>>>,
}

/// One move of a record. The fields are those of [`RecordEntry`](super::RecordEntry).
pub struct RecordedMove {
    /// The move's number in its game, counted from 1. Moves that were missed count too.
    pub number: u64,
    pub board: Option<Board>,
    pub direction: Direction,
    pub score: u64,
    pub ms: Option<u64>,
    pub resync: bool,
    pub by_hand: bool,
}

/// One game of a record.
#[derive(Default)]
pub struct RecordedGame {
    pub number: u32,
    /// The name of its file, if several are read together.
    pub file: Option<String>,
    /// Whether it comes from a 2048verse replay, which may be anyone's.
    pub is_replay: bool,
    pub score: u64,
    pub max_tile: Tile,
    /// How many of the user's moves have no line.
    pub missed: u64,
    /// The board after the last move, with the new tile only if the record has it.
    pub last_board: Option<Board>,
    /// Empty for a game that is not replayed.
    pub moves: Vec<RecordedMove>,
    /// How many moves have a line, even if `moves` has been emptied.
    move_count: usize,
}

impl RecordedGame {
    /// A game with no move yet.
    pub(super) fn numbered(number: u32) -> Self {
        Self {
            number,
            ..Self::default()
        }
    }

    /// Adds the next move. `result` is the board after it and its new tile, if that is known.
    pub(super) fn add_move(&mut self, recorded: RecordedMove, result: Option<Board>) -> Result<()> {
        ensure!(
            self.move_count < MAX_GAME_MOVES,
            "game {} has more than {MAX_GAME_MOVES} moves, which no page can show; \
             record a shorter one, with --until",
            self.number
        );
        let slide = recorded
            .board
            .and_then(|board| board.slide(recorded.direction));
        let after = slide.map(|slide| slide.after);
        self.score = recorded
            .score
            .saturating_add(slide.map_or(0, |slide| slide.gain.into()));
        self.max_tile = after
            .or(recorded.board)
            .map_or(self.max_tile, Board::max_tile);
        self.last_board = result.or(after);
        self.move_count += 1;
        self.moves.push(recorded);
        Ok(())
    }

    /// Whether a person made any of the moves that are replayed.
    pub fn has_user_moves(&self) -> bool {
        self.moves.iter().any(|recorded| recorded.by_hand)
    }

    /// The size of the first recorded board, or 4x4 if there is none.
    pub fn size(&self) -> BoardSize {
        self.moves
            .iter()
            .find_map(|recorded| recorded.board)
            .unwrap_or_default()
            .size()
    }
}

/// The games of a record.
#[derive(Default)]
pub struct ParsedRecord {
    pub games: Vec<RecordedGame>,
    /// Whether a line was cut short, at the end of the record or of one that is joined to it.
    pub is_truncated: bool,
    /// The index of the game with the highest score, which is always replayed.
    pub best_game: usize,
    /// The moves of all the games that have ended.
    move_count: usize,
    /// How many of the first games fit within [`MAX_REPLAYED_MOVES`].
    games_within_replay_limit: usize,
    /// In joined records, the number of the last game before the current record. Each record counts
    /// its games from 1.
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

/// Whether `text` is a record's header. Fails on a header of a later version.
fn is_header(text: &str) -> Result<bool> {
    let Ok(RecordHeader { format, version }) = serde_json::from_str(text) else {
        return Ok(false);
    };
    let is_record = format.is_none_or(|format| format == FORMAT);
    ensure!(
        !is_record || version <= VERSION,
        "its version is {version}, which needs a newer bot2048"
    );
    Ok(is_record)
}

/// The next line with its line break, or an empty string at the end. `number` is for the error.
fn read_line(source: &mut impl BufRead, number: u64) -> Result<String> {
    let mut line = String::new();
    let length = source.take(MAX_LINE_BYTES).read_line(&mut line);
    ensure!(
        length.is_ok_and(|length| (length as u64) < MAX_LINE_BYTES),
        "line {number} is unreadable, or longer than {MAX_LINE_BYTES} bytes"
    );
    Ok(line)
}

impl ParsedRecord {
    /// Reads one record, several that were joined end to end, or a 2048verse replay.
    pub fn read(mut source: impl Read) -> Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        let source = start.chain(source);
        if !verse::is_replay(&io::read_to_string(files::text_reader(&start[..]))?) {
            return Self::read_lines(source);
        }
        let replay = verse::read(&files::read_limited(source, MAX_REPLAY_MB)?)?;
        let has_moves = !replay.game.moves.is_empty();
        Ok(Self {
            games: Vec::from_iter(has_moves.then_some(replay.game)),
            is_truncated: replay.is_truncated,
            ..Self::default()
        })
    }

    /// The games of several files, numbered on from one to the next. Each record comes with its
    /// file's name.
    pub fn joined(records: impl ExactSizeIterator<Item = (String, Self)>) -> Self {
        let is_several = records.len() > 1;
        let mut all = Self::default();
        for (name, record) in records {
            let offset = all.games.last().map_or(0, |game| game.number);
            let best_score =
                |record: &Self| record.games.get(record.best_game).map(|game| game.score);
            if best_score(&record) > best_score(&all) {
                all.best_game = all.games.len() + record.best_game;
            }
            all.is_truncated |= record.is_truncated;
            all.games
                .extend(record.games.into_iter().map(|game| RecordedGame {
                    number: game.number.saturating_add(offset),
                    file: is_several.then(|| name.clone()),
                    ..game
                }));
        }
        all
    }

    /// How many moves are kept for replay.
    pub fn replayed_moves(&self) -> usize {
        self.games.iter().map(|game| game.moves.len()).sum()
    }

    fn read_lines(source: impl Read) -> Result<Self> {
        let mut source = files::text_reader(source);
        ensure!(
            is_header(&read_line(&mut source, 1)?)?,
            "its first line is not a record's header"
        );
        let mut record = Self::default();
        for number in 2.. {
            let line = read_line(&mut source, number)?;
            if line.is_empty() {
                break;
            }
            let is_last = source.fill_buf()?.is_empty();
            record
                .add_line(line.trim(), is_last)
                .with_context(|| format!("line {number}"))?;
        }
        record.end_game();
        Ok(record)
    }

    /// Adds a line that holds a move, the header of a joined record, or both.
    fn add_line(&mut self, line: &str, is_last: bool) -> Result<()> {
        // If a record was cut short in mid-line, the next record's header follows on the same line.
        let (line, next_header) = match line.rfind('{') {
            Some(start) if line.contains("\"version\"") && is_header(&line[start..])? => {
                line.split_at(start)
            }
            _ => (line, ""),
        };
        let has_next_header = !next_header.is_empty();
        // The next record may start with a byte order mark.
        let line = line.trim_end_matches('\u{feff}');
        if !line.is_empty() {
            match serde_json::from_str(line) {
                Err(error) if error.is_eof() && (is_last || has_next_header) => {
                    self.is_truncated = true
                }
                parsed => self.add_move(parsed?)?,
            }
        }
        if has_next_header {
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
            self.games.push(RecordedGame::numbered(number));
        }
        let game = self.games.last_mut().expect("there is a game by now");
        game.missed += u64::from(line.missed);
        let recorded = RecordedMove {
            number: game.move_count as u64 + game.missed + 1,
            board,
            direction: line.direction,
            score: line.score.unwrap_or(game.score),
            ms: line.ms,
            resync: line.resync,
            by_hand: line.by_hand,
        };
        game.add_move(recorded, line.result.map(board_from_rows).transpose()?)
    }

    /// Finishes the last game. A game beyond the replay limit loses its moves here if it is not, or
    /// is no longer, the best.
    fn end_game(&mut self) {
        let Some(last) = self.games.len().checked_sub(1) else {
            return;
        };
        self.move_count += self.games[last].move_count;
        if self.move_count <= MAX_REPLAYED_MOVES {
            self.games_within_replay_limit += 1;
        }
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
        let record =
            ParsedRecord::read(format!("\u{feff}{}", RECORD.replace('\n', "\r\n")).as_bytes())
                .unwrap();
        assert_eq!(
            (
                record.games.len(),
                record.games[0].score,
                record.games[0].max_tile
            ),
            (2, 12, Tile::FOUR)
        );
    }

    #[test]
    fn a_record_cut_anywhere_opens_with_its_whole_lines() {
        for end in RECORD.find('\n').unwrap()..RECORD.len() {
            let text = &RECORD[..end];
            let record = ParsedRecord::read(text.as_bytes()).unwrap();
            assert_eq!(
                (record.games.len() + 1, record.is_truncated),
                (text.matches('}').count(), !text.trim().ends_with('}'))
            );
        }
    }

    #[test]
    fn joined_records_number_their_games_consecutively_even_after_a_truncated_one() {
        let joined = format!("{RECORD}\u{feff}{}{RECORD}", &RECORD[..RECORD.len() - 9]);
        let record = ParsedRecord::read(joined.as_bytes()).unwrap();
        assert_eq!(
            record
                .games
                .iter()
                .map(|game| game.number)
                .collect::<Vec<_>>(),
            [1, 2, 3, 4, 5]
        );
        assert!(record.is_truncated);
    }

    #[test]
    fn of_the_late_games_only_the_best_is_replayed() {
        let game = |(number, score)| {
            format!("{{\"game\":{number},\"move\":\"up\",\"score\":{score}}}\n")
                .repeat(MAX_REPLAYED_MOVES * 2 / 3)
        };
        let lines: String = (1..).zip([5, 7, 9, 8]).map(game).collect();
        let record = ParsedRecord::read(format!("{{\"version\":1}}\n{lines}").as_bytes()).unwrap();
        assert_eq!(
            record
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
        fn a_damaged_record_is_read_or_refused_with_a_reason(
            offset in 0..RECORD.len(),
            junk in "[\\PC\n0-9e{}\"-]{0,6}",
        ) {
            let damaged = format!("{}{junk}{}", &RECORD[..offset], &RECORD[offset + 1..]);
            if let Err(error) = ParsedRecord::read(damaged.as_bytes()) {
                let message = error.to_string();
                prop_assert!(message.contains("line") || message.contains("version"), "{}", error);
            }
        }
    }
}
