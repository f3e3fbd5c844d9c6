use image::Luma;
use imageproc::definitions::Image;

use super::Rect;

/// A connected set of pixels.
pub struct ConnectedComponent {
    pub bounds: Rect,
    pub area: i32,
}

/// The regions that imageproc's `connected_components` labelled, in the order of their labels from 1.
pub fn component_stats(labels: &Image<Luma<u32>>) -> Vec<ConnectedComponent> {
    let mut regions: Vec<Option<ConnectedComponent>> = Vec::new();
    for (y, row) in (0..).zip(labels.chunks_exact(labels.width() as usize)) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let (label, bounds) = (run[0] as usize, Rect::new(x, y, run.len() as i32, 1));
            x = bounds.x.end;
            if label > 0 {
                regions.resize_with(regions.len().max(label), || None);
                let region =
                    regions[label - 1].get_or_insert(ConnectedComponent { bounds, area: 0 });
                *region = ConnectedComponent {
                    bounds: region.bounds.union(bounds),
                    area: region.area + bounds.x.len(),
                };
            }
        }
    }
    regions
        .into_iter()
        .map(|region| region.expect("labels are numbered without gaps"))
        .collect()
}
