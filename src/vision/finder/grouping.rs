//! Groups rectangles that lie near each other.

use imageproc::union_find::DisjointSetForest;

use crate::vision::Rect;

/// Splits `rects` into the groups that `are_linked` connects, directly or through others. The
/// groups, and the rectangles in each, are ordered by their top edges.
///
/// To save time, a rectangle is compared only with the later ones whose top edge is at or above
/// its `search_limit_y`. `are_linked` gets the earlier one first.
pub fn group_rects(
    mut rects: Vec<Rect>,
    search_limit_y: impl Fn(Rect) -> i32,
    are_linked: impl Fn(Rect, Rect) -> bool,
) -> Vec<Vec<Rect>> {
    rects.sort_by_key(|rect| rect.y.start);
    let mut groups = DisjointSetForest::new(rects.len());
    for (first, &rect) in rects.iter().enumerate() {
        let nearby =
            (first + 1..rects.len()).take_while(|&i| rects[i].y.start <= search_limit_y(rect));
        for second in nearby {
            if are_linked(rect, rects[second]) {
                groups.union(first, second);
            }
        }
    }
    groups
        .trees()
        .into_iter()
        .map(|group| group.into_iter().map(|index| rects[index]).collect())
        .collect()
}
