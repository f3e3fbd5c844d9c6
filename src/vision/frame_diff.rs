//! Finds the pixels that differ between two frames of the same area.

use super::{Frame, Rect, contrast};

/// Differences in a channel up to this are noise, such as a video stream's rounding.
pub const NOISE_TOLERANCE: u8 = 4;

/// The runs of pixels that differ by more than `tolerance`, each one pixel high, in reading
/// order. `None` if the sizes differ.
pub fn changed_runs(before: &Frame, after: &Frame, tolerance: u8) -> Option<Vec<Rect>> {
    /// Pixels are first compared this many at a time, which is faster since most are unchanged.
    const CHUNK_PX: usize = 64;
    if before.dimensions() != after.dimensions() {
        return None;
    }
    let bounds = Rect::of_frame(before);
    let mut runs: Vec<Rect> = Vec::new();
    for y in bounds.y.range() {
        let [old_chunks, new_chunks] = [before, after].map(|frame| {
            let (pixels, _) = bounds.row_bytes(frame, y).as_chunks::<4>();
            pixels.chunks(CHUNK_PX)
        });
        for (start, (old, new)) in (0..).step_by(CHUNK_PX).zip(old_chunks.zip(new_chunks)) {
            if old == new {
                continue;
            }
            for (x, (&[r0, g0, b0, _], &[r1, g1, b1, _])) in (start..).zip(old.iter().zip(new)) {
                if contrast([r0, g0, b0], [r1, g1, b1]) <= tolerance {
                    continue;
                }
                match runs.last_mut() {
                    Some(run) if run.y.start == y && run.x.end == x => run.x.end += 1,
                    _ => runs.push(Rect::new(x, y, 1, 1)),
                }
            }
        }
    }
    Some(runs)
}

/// How many pixels of `runs` lie within `area`.
pub fn pixels_within(runs: &[Rect], area: Rect) -> i32 {
    runs.iter()
        .filter_map(|run| run.intersection(area))
        .map(Rect::area)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::synthetic::fill_rect;

    #[test]
    fn a_change_is_found_across_chunks_and_noise_is_not() {
        let before = Frame::new(200, 10);
        let mut after = before.clone();
        fill_rect(&mut after, Rect::new(0, 0, 200, 1), [NOISE_TOLERANCE; 3]);
        fill_rect(
            &mut after,
            Rect::new(60, 3, 80, 2),
            [0, 0, NOISE_TOLERANCE + 1],
        );
        let runs = changed_runs(&before, &after, NOISE_TOLERANCE).unwrap();
        assert_eq!(runs, [Rect::new(60, 3, 80, 1), Rect::new(60, 4, 80, 1)]);
        assert_eq!(pixels_within(&runs, Rect::new(130, 0, 70, 4)), 10);
        assert_eq!(
            changed_runs(&before, &Frame::new(200, 9), NOISE_TOLERANCE),
            None
        );
    }
}
