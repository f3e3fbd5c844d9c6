//! Where a frame is flat, and where it has sharp edges.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::vision::{
    Frame, Rect,
    components::{ConnectedComponent, component_stats},
};

/// The least step in colour at the edge of a letter or a line.
const MIN_EDGE_CONTRAST: u8 = 32;

/// For each small block of a frame, the largest step in colour between neighbouring pixels.
/// Taking the largest keeps even a one-pixel gutter while it shrinks the picture.
pub struct EdgeMap {
    magnitudes: GrayImage,
    block_px: usize,
}

impl EdgeMap {
    pub fn from_frame(frame: &Frame) -> Self {
        let (width, height) = (frame.width() as usize, frame.height() as usize);
        // Labelling takes 20 bytes a block, so huge desktops get larger blocks.
        let block = if width * height > 6_000_000 { 3 } else { 2 };
        let mut largest = GrayImage::new((width / block) as u32, (height / block) as u32);
        let row = |y: usize| &frame.as_raw()[y.min(height - 1) * width * 4..][..width * 4];
        let mut steps = vec![0u8; width * 4];
        for (block_y, blocks) in largest.rows_mut().enumerate() {
            steps.fill(0);
            for y in block_y * block..(block_y + 1) * block {
                let neighbours = row(y)[4..].iter().zip(row(y + 1));
                for ((step, &here), (&right, &below)) in
                    steps.iter_mut().zip(row(y)).zip(neighbours)
                {
                    *step = (*step).max(here.abs_diff(right)).max(here.abs_diff(below));
                }
            }
            for (target, pixels) in blocks.zip(steps.chunks_exact(block * 4)) {
                target.0[0] = pixels
                    .chunks_exact(4)
                    .fold(0, |most, step| most.max(step[0]).max(step[1]).max(step[2]));
            }
        }
        Self {
            magnitudes: largest,
            block_px: block,
        }
    }

    /// Whether much of the frame is grainy, as a GIF is that mixes its colours from dots.
    pub fn is_dithered(&self) -> bool {
        4 * self.magnitudes.iter().filter(|&&step| step > 3).count() > self.magnitudes.len()
    }

    /// The bounds of each connected stretch of sharp edges, such as a letter, a short word or a drawn line.
    pub fn edge_components(&self) -> Vec<Rect> {
        self.components_where(|step| step >= MIN_EDGE_CONTRAST, Connectivity::Eight)
            .into_iter()
            .map(|region| self.blocks_to_pixels(region.bounds))
            .collect()
    }

    /// The level stretches of sharp edges that are at least `least` pixels long, from the top down. They may have
    /// short gaps, as a row of dashes does.
    pub fn horizontal_edges(&self, least: i32) -> Vec<Rect> {
        const MAX_GAP_BLOCKS: usize = 6;
        let mut edges = Vec::new();
        for (y, row) in (0..).zip(
            self.magnitudes
                .chunks_exact(self.magnitudes.width().max(1) as usize),
        ) {
            let sharp: Vec<usize> = (0..row.len())
                .filter(|&x| row[x] >= MIN_EDGE_CONTRAST)
                .collect();
            for run in sharp.chunk_by(|a, b| b - a <= MAX_GAP_BLOCKS + 1) {
                let length = run[run.len() - 1] + 1 - run[0];
                if (length * self.block_px) as i32 >= least && run.len() * 2 >= length {
                    edges.push(self.blocks_to_pixels(Rect::new(
                        run[0] as i32,
                        y,
                        length as i32,
                        1,
                    )));
                }
            }
        }
        edges
    }

    /// The bounds of each connected area with no step above `flatness`, if it fills enough of
    /// them to be a tile or a button with something written on it.
    pub fn flat_patches(&self, flatness: u8) -> Vec<Rect> {
        let areas = self
            .components_where(|step| step <= flatness, Connectivity::Four)
            .into_iter();
        areas
            .filter(|ConnectedComponent { bounds, area }| area * 4 >= bounds.area())
            .map(|region| self.blocks_to_pixels(region.bounds))
            .collect()
    }

    /// The connected blocks whose steps pass `test`.
    fn components_where(
        &self,
        test: impl Fn(u8) -> bool,
        connectivity: Connectivity,
    ) -> Vec<ConnectedComponent> {
        if self.magnitudes.len() < 2 {
            return Vec::new();
        }
        let mut mask = self.magnitudes.clone();
        mask.iter_mut()
            .for_each(|step| *step = u8::from(test(*step)));
        component_stats(&connected_components(&mask, connectivity, Luma([0])))
    }

    /// A block's steps reach one pixel beyond it.
    fn blocks_to_pixels(&self, blocks: Rect) -> Rect {
        let [x, y, width, height] = blocks.to_xywh().map(|number| number * self.block_px as i32);
        Rect::new(x, y, width + 1, height + 1)
    }
}
