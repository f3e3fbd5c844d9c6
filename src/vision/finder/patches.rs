//! Patches of flat or slowly changing colour.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::vision::{
    Frame, Rect,
    regions::{Region, regions},
};

/// For each small block of a frame, the largest step in colour between neighbouring pixels.
/// Taking the largest keeps even a one-pixel gutter while it shrinks the picture.
pub struct Steps {
    largest: GrayImage,
    block: usize,
}

impl Steps {
    pub fn of(frame: &Frame) -> Self {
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
                for ((step, &here), (&right, &below)) in steps.iter_mut().zip(row(y)).zip(neighbours) {
                    *step = (*step).max(here.abs_diff(right)).max(here.abs_diff(below));
                }
            }
            for (target, pixels) in blocks.zip(steps.chunks_exact(block * 4)) {
                target.0[0] = pixels.chunks_exact(4).fold(0, |most, step| most.max(step[0]).max(step[1]).max(step[2]));
            }
        }
        Self { largest, block }
    }

    /// The bounds of each connected area with no step above `flatness`, if it fills enough of
    /// them to be a tile or a button with something written on it.
    pub fn flat_patches(&self, flatness: u8) -> Vec<Rect> {
        if self.largest.len() < 2 {
            return Vec::new();
        }
        let mut mask = self.largest.clone();
        mask.iter_mut().for_each(|step| *step = u8::from(*step <= flatness));
        let labels = connected_components(&mask, Connectivity::Four, Luma([0]));
        regions(&labels)
            .into_iter()
            .filter(|Region { bounds, area }| area * 4 >= bounds.x.len() * bounds.y.len())
            .map(|region| region.bounds.numbers().map(|n| n * self.block as i32))
            .map(|[x, y, w, h]| Rect::new(x, y, w + 1, h + 1))
            .collect()
    }
}
