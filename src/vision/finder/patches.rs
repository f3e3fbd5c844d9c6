//! Where a frame is flat, and where it has sharp edges.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::vision::{
    Frame, Rect,
    regions::{Region, regions},
};

/// The least step in colour at the edge of a letter or a line.
const SHARP: u8 = 32;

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

    /// Whether much of the frame is grainy, as a GIF is that mixes its colours from dots.
    pub fn is_grainy(&self) -> bool {
        4 * self.largest.iter().filter(|&&step| step > 3).count() > self.largest.len()
    }

    /// The bounds of each connected stretch of sharp edges, such as a letter, a short word or a drawn line.
    pub fn marks(&self) -> Vec<Rect> {
        self.areas(|step| step >= SHARP, Connectivity::Eight)
            .into_iter()
            .map(|region| self.in_pixels(region.bounds))
            .collect()
    }

    /// The level stretches of sharp edges that are at least `least` pixels long, from the top down. They may have
    /// short gaps, as a row of dashes does.
    pub fn level_edges(&self, least: i32) -> Vec<Rect> {
        const LONGEST_GAP: usize = 6;
        let mut edges = Vec::new();
        for (y, row) in (0..).zip(self.largest.chunks_exact(self.largest.width().max(1) as usize)) {
            let sharp: Vec<usize> = (0..row.len()).filter(|&x| row[x] >= SHARP).collect();
            for run in sharp.chunk_by(|a, b| b - a <= LONGEST_GAP + 1) {
                let length = run[run.len() - 1] + 1 - run[0];
                if (length * self.block) as i32 >= least && run.len() * 2 >= length {
                    edges.push(self.in_pixels(Rect::new(run[0] as i32, y, length as i32, 1)));
                }
            }
        }
        edges
    }

    /// The bounds of each connected area with no step above `flatness`, if it fills enough of
    /// them to be a tile or a button with something written on it.
    pub fn flat_patches(&self, flatness: u8) -> Vec<Rect> {
        let areas = self.areas(|step| step <= flatness, Connectivity::Four).into_iter();
        areas
            .filter(|Region { bounds, area }| area * 4 >= bounds.area())
            .map(|region| self.in_pixels(region.bounds))
            .collect()
    }

    /// The connected blocks whose steps pass `test`.
    fn areas(&self, test: impl Fn(u8) -> bool, connectivity: Connectivity) -> Vec<Region> {
        if self.largest.len() < 2 {
            return Vec::new();
        }
        let mut mask = self.largest.clone();
        mask.iter_mut().for_each(|step| *step = u8::from(test(*step)));
        regions(&connected_components(&mask, connectivity, Luma([0])))
    }

    /// A block's steps reach one pixel beyond it.
    fn in_pixels(&self, blocks: Rect) -> Rect {
        let [x, y, width, height] = blocks.numbers().map(|number| number * self.block as i32);
        Rect::new(x, y, width + 1, height + 1)
    }
}
