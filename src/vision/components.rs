//! Measures the connected components of a labelled image.

use image::Luma;
use imageproc::definitions::Image;

use super::Rect;

/// A connected set of pixels.
pub struct ConnectedComponent {
    pub bounds: Rect,
    /// The number of pixels in the set.
    pub area: i32,
}

/// The components that imageproc's `connected_components` labelled. That of label `n` is at index
/// `n - 1`; label 0, the background, is left out.
pub fn component_stats(labels: &Image<Luma<u32>>) -> Vec<ConnectedComponent> {
    let mut components: Vec<Option<ConnectedComponent>> = Vec::new();
    for (y, row) in (0..).zip(labels.chunks_exact(labels.width() as usize)) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let label = run[0] as usize;
            let bounds = Rect::new(x, y, run.len() as i32, 1);
            x = bounds.x.end;
            if label > 0 {
                components.resize_with(components.len().max(label), || None);
                let component =
                    components[label - 1].get_or_insert(ConnectedComponent { bounds, area: 0 });
                component.bounds = component.bounds.union(bounds);
                component.area += bounds.x.len();
            }
        }
    }
    components
        .into_iter()
        .map(|component| component.expect("labels are numbered without gaps"))
        .collect()
}
