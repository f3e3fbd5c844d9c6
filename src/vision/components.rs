//! Finds and measures the connected components of an image.

use image::{GrayImage, Luma};
use imageproc::{
    definitions::Image, region_labelling::Connectivity, union_find::DisjointSetForest,
};

use super::Rect;

/// A connected set of pixels.
#[derive(Debug, PartialEq)]
pub struct ConnectedComponent {
    pub bounds: Rect,
    /// The number of pixels in the set.
    pub area: i32,
}

impl ConnectedComponent {
    /// Adds a run of pixels, which is one pixel high.
    fn add(&mut self, run: Rect) {
        self.bounds = self.bounds.union(run);
        self.area += run.x.len();
    }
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
                components[label - 1]
                    .get_or_insert(ConnectedComponent { bounds, area: 0 })
                    .add(bounds);
            }
        }
    }
    components
        .into_iter()
        .map(|component| component.expect("labels are numbered without gaps"))
        .collect()
}

/// The connected components of the pixels of `image` that pass `test`, ordered by their first
/// pixel. It joins whole runs of pixels, which on a screen's large flat areas is many times as fast
/// as labelling each pixel.
pub fn find_components(
    image: &GrayImage,
    test: impl Fn(u8) -> bool,
    connectivity: Connectivity,
) -> Vec<ConnectedComponent> {
    let max_gap = match connectivity {
        Connectivity::Four => -1,
        Connectivity::Eight => 0,
    };
    let mut runs: Vec<Rect> = Vec::new();
    let mut links: Vec<(usize, usize)> = Vec::new();
    let mut row_above = 0..0;
    for (y, row) in (0..).zip(image.chunks_exact(image.width().max(1) as usize)) {
        let row_start = runs.len();
        let mut x = 0;
        for pixels in row.chunk_by(|&a, &b| test(a) == test(b)) {
            let run = Rect::new(x, y, pixels.len() as i32, 1);
            x = run.x.end;
            if !test(pixels[0]) {
                continue;
            }
            // The runs above that end before this one begins cannot touch a later one either.
            while !row_above.is_empty() && run.x.start - runs[row_above.start].x.end > max_gap {
                row_above.start += 1;
            }
            let touching = row_above
                .clone()
                .take_while(|&above| runs[above].x.start - run.x.end <= max_gap);
            links.extend(touching.map(|above| (above, runs.len())));
            runs.push(run);
        }
        row_above = row_start..runs.len();
    }
    merge_runs(&runs, &links)
}

/// The components that `runs` form, if each of `links` holds the indices of two that touch.
fn merge_runs(runs: &[Rect], links: &[(usize, usize)]) -> Vec<ConnectedComponent> {
    let mut groups = DisjointSetForest::new(runs.len());
    for &(a, b) in links {
        groups.union(a, b);
    }
    let mut components: Vec<ConnectedComponent> = Vec::new();
    let mut component_of_root = vec![None; runs.len()];
    for (index, &bounds) in runs.iter().enumerate() {
        let position = *component_of_root[groups.root(index)].get_or_insert_with(|| {
            components.push(ConnectedComponent { bounds, area: 0 });
            components.len() - 1
        });
        components[position].add(bounds);
    }
    components
}

#[cfg(test)]
mod tests {
    use imageproc::region_labelling::connected_components;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn joining_runs_agrees_with_labelling_pixels(pixels in prop::collection::vec(0..2u8, 17 * 9)) {
            let image = GrayImage::from_raw(17, 9, pixels).unwrap();
            for connectivity in [Connectivity::Four, Connectivity::Eight] {
                let labels = connected_components(&image, connectivity, Luma([0]));
                let found = find_components(&image, |pixel| pixel > 0, connectivity);
                prop_assert_eq!(found, component_stats(&labels));
            }
        }
    }
}
