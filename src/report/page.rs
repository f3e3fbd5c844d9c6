//! Puts a record and its review into assets/report.html.

use serde_json::{Value, json};

use super::{
    GameReview,
    digest::{Digest, RecordedGame, RecordedMove},
};
use crate::{
    game::{Board, Direction, Tile},
    review::Assessment,
};

const PAGE: &str = include_str!("../../assets/report.html");

/// `reviews` has one for each game.
pub fn page(title: &str, digest: &Digest, reviews: &[GameReview]) -> String {
    let games: Vec<Value> = digest.games.iter().zip(reviews).map(|(game, review)| game_data(game, review)).collect();
    let data = json!({ "title": title, "games": games, "best": digest.best, "isCutShort": digest.is_cut_short });
    // With no `<` in it, no text from the record can end its script element.
    PAGE.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1)
}

fn game_data(game: &RecordedGame, GameReview { assessments, tally }: &GameReview) -> Value {
    let slips: Vec<u64> = tally.costliest(usize::MAX).iter().map(|verdict| verdict.number).collect();
    json!({
        "number": game.number,
        "score": game.score,
        "top": game.top,
        "emptyBoard": ranks(Board::empty(game.size())),
        "lastBoard": game.last_board.map(ranks),
        "steps": game.steps.iter().zip(assessments).map(step_data).collect::<Value>(),
        "accuracy": tally.accuracy(),
        "counts": tally.counts,
        "missed": tally.missed,
        "slips": slips,
    })
}

/// A list, which keeps the page small.
fn step_data((step, assessment): (&RecordedMove, &Option<Assessment>)) -> Value {
    let RecordedMove { number, board, direction, score, values, source, ms, resync, .. } = step;
    let values = values.map(|values| values.map(|value| value.map(shortest)));
    json!([
        number,
        board.map(ranks),
        *direction as u8,
        score,
        values,
        source,
        ms,
        resync,
        assessment.map(assessment_data)
    ])
}

fn assessment_data(assessment: Assessment) -> Value {
    let prospect = |direction| assessment.prospect(direction).map(|it| (it.chance.map(shortest), it.grade as u8));
    let best = assessment.best.map(|best| best as u8);
    json!([assessment.goal, assessment.is_exact, best, Direction::ALL.map(prospect)])
}

/// The same number without the digits that widening it would add.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// One digit in base 32 for each cell, with a slash between the rows.
fn ranks(board: Board) -> String {
    let digits =
        |row: &[Tile]| row.iter().filter_map(|tile| char::from_digit(tile.rank().into(), 32)).collect::<String>();
    board.rows().map(digits).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::Tally;

    #[test]
    fn text_cannot_leave_its_place() {
        let record = "{\"version\":1}\n{\"move\":\"up\",\"table\":\"</script>\"}";
        let review = GameReview { assessments: vec![None], tally: Tally::default() };
        let page = page("<!--", &Digest::read(record.as_bytes()).unwrap(), &[review]);
        assert!(page.contains("u003c/script>"));
        assert_eq!(page.matches('<').count(), PAGE.matches('<').count());
    }
}
