//! Renders a record and its review as one HTML page, by embedding them as JSON in
//! assets/report.html.

use serde_json::{Value, json};

use super::{GameReview, MoveAssessment, PositionAssessment, RecordReview};
use crate::{
    game::{Board, Direction, Tile},
    record::reader::{ParsedRecord, RecordedGame, RecordedMove},
};

const PAGE_TEMPLATE: &str = include_str!("../../assets/report.html");
/// Text that is in the page of every release, and tells it from a file of the user's.
pub const PAGE_MARKER: &str = "<title>bot2048 re";

/// The HTML of the page.
pub fn render_page(title: &str, record: &ParsedRecord, review: &RecordReview) -> String {
    let games: Vec<Value> = record
        .games
        .iter()
        .zip(&review.games)
        .map(|(game, review)| game_json(game, review))
        .collect();
    let data = json!({
        "title": title,
        "level": review.level,
        "games": games,
        "best": record.best_game,
        "reasons": review.reason_counts(),
        "isCutShort": record.is_truncated,
    });
    // Escaping `<` keeps any text from the record from ending the script element.
    PAGE_TEMPLATE.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1)
}

fn game_json(game: &RecordedGame, GameReview { assessments, tally }: &GameReview) -> Value {
    let worst_moves: Vec<u64> = tally
        .worst_moves(usize::MAX)
        .iter()
        .map(|graded| graded.number)
        .collect();
    let step = |(recorded, &assessment): (&RecordedMove, _)| {
        let is_error = tally
            .errors
            .binary_search_by_key(&recorded.number, |graded| graded.number);
        move_json(recorded, assessment, is_error.is_ok())
    };
    json!({
        "number": game.number,
        "file": game.file,
        "score": game.score,
        "top": game.max_tile,
        "emptyBoard": encode_board(Board::empty(game.size())),
        "lastBoard": game.last_board.map(encode_board),
        "isLost": game.last_board.is_some_and(Board::is_game_over),
        "steps": game.moves.iter().zip(assessments).map(step).collect::<Value>(),
        "accuracy": tally.accuracy(),
        "counts": tally.counts,
        "missed": tally.missed,
        "slips": worst_moves,
    })
}

/// One move as an array rather than an object, which keeps the page small. So does giving reasons
/// only where the move played was an error.
fn move_json(
    recorded: &RecordedMove,
    assessment: Option<PositionAssessment>,
    has_reasons: bool,
) -> Value {
    json!([
        recorded.number,
        recorded.board.map(encode_board),
        recorded.direction as u8,
        recorded.score,
        recorded.ms,
        recorded.resync,
        assessment.map(|assessment| assessment_json(assessment, has_reasons))
    ])
}

fn assessment_json(assessment: PositionAssessment, has_reasons: bool) -> Value {
    let verdict = |direction| {
        let MoveAssessment {
            chance,
            grade,
            reason,
            ..
        } = assessment.for_move(direction)?;
        let chance = chance.map(to_shortest_f64);
        let Some(located) = reason.filter(|_| has_reasons) else {
            return Some(json!([chance, grade as u8]));
        };
        let cells = assessment
            .board
            .cells()
            .filter(|&cell| located.concerns(cell));
        let indices: Vec<usize> = cells
            .map(|cell| assessment.board.size().index(cell))
            .collect();
        Some(json!([
            chance,
            grade as u8,
            located.reason.to_string(),
            indices
        ]))
    };
    let best = assessment.best.map(|best| best as u8);
    json!([
        assessment.goal,
        assessment.is_exact,
        assessment.level,
        best,
        Direction::ALL.map(verdict)
    ])
}

/// Widens `number` without the extra decimal digits that a cast would add to the JSON.
fn to_shortest_f64(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// One digit in base 32 for each cell, with a slash between the rows.
fn encode_board(board: Board) -> String {
    let digits = |row: &[Tile]| {
        row.iter()
            .filter_map(|tile| char::from_digit(tile.rank().into(), 32))
            .collect::<String>()
    };
    board.rows().map(digits).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::{GradeTally, PlayerLevel};

    #[test]
    fn the_name_of_a_file_cannot_inject_html() {
        let record = || ParsedRecord::read(&b"{\"version\":1}\n{\"move\":\"up\"}"[..]).unwrap();
        let files = ["</script>", "<b>"].map(|name| (name.to_owned(), record()));
        let game = |_| GameReview {
            assessments: vec![None],
            tally: GradeTally::default(),
        };
        let review = RecordReview {
            games: files.iter().map(game).collect(),
            level: PlayerLevel::BOT,
        };
        let page = render_page("<!--", &ParsedRecord::joined(files.into_iter()), &review);
        assert!(page.contains("u003c/script>"));
        assert_eq!(
            page.matches('<').count(),
            PAGE_TEMPLATE.matches('<').count()
        );
    }
}
