//! Renders a record and its review as one HTML page, by embedding them as JSON in
//! assets/report.html.

use serde_json::{Value, json};

use super::{GameReview, PositionAssessment};
use crate::{
    game::{Board, Direction, Tile},
    record::reader::{ParsedRecord, RecordedGame, RecordedMove},
};

const PAGE_TEMPLATE: &str = include_str!("../../assets/report.html");
/// Text that is in the page of every release, and tells it from a file of the user's.
pub const PAGE_MARKER: &str = "<title>bot2048 re";

/// The HTML of the page. `reviews` has one element for each of the record's games.
pub fn render_page(title: &str, record: &ParsedRecord, reviews: &[GameReview]) -> String {
    let games: Vec<Value> = record
        .games
        .iter()
        .zip(reviews)
        .map(|(game, review)| game_json(game, review))
        .collect();
    let data = json!({
        "title": title,
        "games": games,
        "best": record.best_game,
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
    json!({
        "number": game.number,
        "score": game.score,
        "top": game.max_tile,
        "emptyBoard": encode_board(Board::empty(game.size())),
        "lastBoard": game.last_board.map(encode_board),
        "steps": game.moves.iter().zip(assessments).map(move_json).collect::<Value>(),
        "accuracy": tally.accuracy(),
        "counts": tally.counts,
        "missed": tally.missed,
        "slips": worst_moves,
    })
}

/// One move as an array rather than an object, which keeps the page small.
fn move_json((recorded, assessment): (&RecordedMove, &Option<PositionAssessment>)) -> Value {
    let values = recorded
        .values
        .map(|values| values.map(|value| value.map(to_shortest_f64)));
    json!([
        recorded.number,
        recorded.board.map(encode_board),
        recorded.direction as u8,
        recorded.score,
        values,
        recorded.values_source,
        recorded.ms,
        recorded.resync,
        assessment.map(assessment_json)
    ])
}

fn assessment_json(assessment: PositionAssessment) -> Value {
    let chance_and_grade = |direction| {
        assessment
            .for_move(direction)
            .map(|assessed| (assessed.chance.map(to_shortest_f64), assessed.grade as u8))
    };
    let best = assessment.best.map(|best| best as u8);
    json!([
        assessment.goal,
        assessment.is_exact,
        best,
        Direction::ALL.map(chance_and_grade)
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
    use crate::review::GradeTally;

    #[test]
    fn text_from_the_record_cannot_inject_html() {
        let text = "{\"version\":1}\n{\"move\":\"up\",\"table\":\"</script>\"}";
        let review = GameReview {
            assessments: vec![None],
            tally: GradeTally::default(),
        };
        let page = render_page(
            "<!--",
            &ParsedRecord::read(text.as_bytes()).unwrap(),
            &[review],
        );
        assert!(page.contains("u003c/script>"));
        assert_eq!(
            page.matches('<').count(),
            PAGE_TEMPLATE.matches('<').count()
        );
    }
}
