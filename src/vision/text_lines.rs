//! Groups the marks of a picture, such as letters and short words, into lines of writing.

use super::Rect;

/// The widest space between words, as a share of the line's height.
const MAX_WORD_GAP_FRACTION: f32 = 0.8;
/// A dot or an accent is no larger than this share of the line's height, and no further from the line.
const MAX_DOT_FRACTION: f32 = 0.35;

/// Marks that stand side by side.
pub struct TextLine {
    pub bounds: Rect,
    /// By their left edges.
    components: Vec<Rect>,
}

impl TextLine {
    fn is_continued_by(&self, mark: Rect) -> bool {
        let (smaller, taller) = if mark.y.len() < self.bounds.y.len() {
            (mark, self.bounds)
        } else {
            (self.bounds, mark)
        };
        let share = |share: f32| (taller.y.len() as f32 * share) as i32;
        let is_level = taller
            .y
            .intersection(smaller.y)
            .is_some_and(|shared| 2 * shared.len() >= smaller.y.len());
        let is_dot = smaller.x.len().max(smaller.y.len()) <= share(MAX_DOT_FRACTION)
            && taller
                .y
                .grown(share(MAX_DOT_FRACTION))
                .intersection(smaller.y)
                .is_some();
        mark.x.start - self.bounds.x.end <= share(MAX_WORD_GAP_FRACTION) && (is_level || is_dot)
    }

    /// The bounds without an icon or an emoji at either end. `None` if there is none.
    pub fn bounds_without_icons(&self) -> Option<Rect> {
        let height = self.bounds.y.len();
        let is_icon = |icon: Rect| {
            let is_square = (height / 2..=height * 4 / 3).contains(&icon.x.len())
                && icon.y.len() * 4 >= height * 3;
            let is_apart = |&mark: &Rect| {
                icon.encloses(mark) || icon.x.grown(height / 6).intersection(mark.x).is_none()
            };
            is_square && self.components.iter().all(is_apart)
        };
        let ends = [
            self.components.first(),
            self.components.iter().max_by_key(|mark| mark.x.end),
        ];
        let icons: Vec<Rect> = ends
            .into_iter()
            .flatten()
            .copied()
            .filter(|&end| is_icon(end))
            .collect();
        let words = self
            .components
            .iter()
            .copied()
            .filter(|&mark| !icons.iter().any(|icon| icon.encloses(mark)));
        words.reduce(Rect::union).filter(|_| !icons.is_empty())
    }
}

/// Each mark goes into one line, which may have no other.
pub fn group_into_lines(mut marks: Vec<Rect>) -> Vec<TextLine> {
    marks.sort_by_key(|mark| mark.x.start);
    let mut lines: Vec<TextLine> = Vec::new();
    for mark in marks {
        match lines.iter_mut().find(|line| line.is_continued_by(mark)) {
            Some(line) => {
                line.bounds = line.bounds.union(mark);
                line.components.push(mark);
            }
            None => lines.push(TextLine {
                bounds: mark,
                components: vec![mark],
            }),
        }
    }
    lines
}
