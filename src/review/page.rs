//! Puts a record and its review into assets/report.html.

use serde_json::{Value, json};

use super::GameReview;
use crate::{
    game::{Board, Direction, Tile},
    record::reader::{ParsedRecord, RecordedGame, RecordedMove},
    review::PositionAssessment,
};

const PAGE_TEMPLATE: &str = include_str!("../../assets/report.html");

/// `reviews` has one for each game.
pub fn render_page(title: &str, digest: &ParsedRecord, reviews: &[GameReview]) -> String {
    let games: Vec<Value> = digest
        .games
        .iter()
        .zip(reviews)
        .map(|(game, review)| game_json(game, review))
        .collect();
    let data = json!({ "title": title, "games": games, "best": digest.best_game, "isCutShort": digest.is_truncated });
    // With no `<` in it, no text from the record can end its script element.
    PAGE_TEMPLATE.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1)
}

fn game_json(game: &RecordedGame, GameReview { assessments, tally }: &GameReview) -> Value {
    let slips: Vec<u64> = tally
        .worst_moves(usize::MAX)
        .iter()
        .map(|verdict| verdict.number)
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
        "slips": slips,
    })
}

/// A list, which keeps the page small.
fn move_json((step, assessment): (&RecordedMove, &Option<PositionAssessment>)) -> Value {
    let RecordedMove {
        number,
        board,
        direction,
        score,
        values,
        values_source: source,
        ms,
        resync,
        ..
    } = step;
    let values = values.map(|values| values.map(|value| value.map(to_shortest_f64)));
    json!([
        number,
        board.map(encode_board),
        *direction as u8,
        score,
        values,
        source,
        ms,
        resync,
        assessment.map(assessment_json)
    ])
}

fn assessment_json(assessment: PositionAssessment) -> Value {
    let prospect = |direction| {
        assessment
            .for_move(direction)
            .map(|it| (it.chance.map(to_shortest_f64), it.grade as u8))
    };
    let best = assessment.best.map(|best| best as u8);
    json!([
        assessment.goal,
        assessment.is_exact,
        best,
        Direction::ALL.map(prospect)
    ])
}

/// The same number without the digits that widening it would add.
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
    fn text_cannot_leave_its_place() {
        let record = "{\"version\":1}\n{\"move\":\"up\",\"table\":\"</script>\"}";
        let review = GameReview {
            assessments: vec![None],
            tally: GradeTally::default(),
        };
        let page = render_page(
            "<!--",
            &ParsedRecord::read(record.as_bytes()).unwrap(),
            &[review],
        );
        assert!(page.contains("u003c/script>"));
        assert_eq!(
            page.matches('<').count(),
            PAGE_TEMPLATE.matches('<').count()
        );
    }
}
