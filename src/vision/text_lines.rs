//! Groups the connected components of an image, such as letters and short words, into lines of
//! text.

use super::Rect;

/// The widest space between words, as a fraction of the line's height.
const MAX_WORD_GAP_FRACTION: f32 = 0.8;
/// A dot or an accent is no larger than this fraction of the line's height, and no further from
/// the line.
const MAX_DOT_FRACTION: f32 = 0.35;
/// An icon is roughly square: from half to 4/3 of the line's height wide. Narrower components are
/// letters or punctuation, and wider ones are words.
const MAX_ICON_WIDTH_THIRDS: i32 = 4;
/// The least height of an icon, against the line's. Lower components are small letters.
const MIN_ICON_HEIGHT_PERCENT: i32 = 75;
/// An icon lies at least 1/this of the line's height from the text. Letters lie closer together.
const MIN_ICON_GAP_DIVISOR: i32 = 6;

/// Components that lie side by side.
pub struct TextLine {
    pub bounds: Rect,
    /// Sorted by their left edges.
    components: Vec<Rect>,
}

impl TextLine {
    /// Whether `component`, which starts no further left than any in this line, belongs to it.
    fn is_continued_by(&self, component: Rect) -> bool {
        let (shorter, taller) = if component.y.len() < self.bounds.y.len() {
            (component, self.bounds)
        } else {
            (self.bounds, component)
        };
        let of_height = |fraction: f32| (taller.y.len() as f32 * fraction) as i32;
        let is_level = taller
            .y
            .intersection(shorter.y)
            .is_some_and(|overlap| 2 * overlap.len() >= shorter.y.len());
        let is_dot = shorter.x.len().max(shorter.y.len()) <= of_height(MAX_DOT_FRACTION)
            && taller
                .y
                .grown(of_height(MAX_DOT_FRACTION))
                .intersection(shorter.y)
                .is_some();
        component.x.start - self.bounds.x.end <= of_height(MAX_WORD_GAP_FRACTION)
            && (is_level || is_dot)
    }

    /// The bounds without the icon or emoji at either end. `None` if the line has no icon, or
    /// nothing else.
    pub fn bounds_without_icons(&self) -> Option<Rect> {
        let first = *self.components.first()?;
        let last = *self.components.iter().max_by_key(|bounds| bounds.x.end)?;
        let icons: Vec<Rect> = [first, last]
            .into_iter()
            .filter(|&end| self.is_icon(end))
            .collect();
        if icons.is_empty() {
            return None;
        }
        self.components
            .iter()
            .copied()
            .filter(|&component| !icons.iter().any(|icon| icon.encloses(component)))
            .reduce(Rect::union)
    }

    /// Whether `candidate` is roughly square, nearly as tall as the line, and apart from the text.
    fn is_icon(&self, candidate: Rect) -> bool {
        let height = self.bounds.y.len();
        let with_gap = candidate.x.grown(height / MIN_ICON_GAP_DIVISOR);
        (height / 2..=height * MAX_ICON_WIDTH_THIRDS / 3).contains(&candidate.x.len())
            && candidate.y.len() * 100 >= height * MIN_ICON_HEIGHT_PERCENT
            && self
                .components
                .iter()
                .all(|&other| candidate.encloses(other) || with_gap.intersection(other.x).is_none())
    }
}

/// Puts each component into exactly one line. A line may have only one.
pub fn group_into_lines(mut components: Vec<Rect>) -> Vec<TextLine> {
    components.sort_by_key(|component| component.x.start);
    let mut lines: Vec<TextLine> = Vec::new();
    for component in components {
        match lines
            .iter_mut()
            .find(|line| line.is_continued_by(component))
        {
            Some(line) => {
                line.bounds = line.bounds.union(component);
                line.components.push(component);
            }
            None => lines.push(TextLine {
                bounds: component,
                components: vec![component],
            }),
        }
    }
    lines
}
