//! Where a frame is flat, and where it has sharp edges.

use image::GrayImage;
use imageproc::region_labelling::Connectivity;

use crate::vision::{Frame, Rect, components::find_components};

/// The least contrast at the edge of a letter or a line. Below it, shading and noise would join
/// separate letters; above it, faint text would be lost.
const MIN_EDGE_CONTRAST: u8 = 32;
/// The side of a block. Larger blocks are faster to label, but give coarser bounds.
const BLOCK_PX: usize = 2;
/// Frames of more pixels than this get larger blocks, which bounds the time and the memory.
const MAX_PIXELS_FOR_SMALL_BLOCKS: usize = 6_000_000;
const LARGE_BLOCK_PX: usize = 3;
/// A block with more contrast than this counts as grainy. Smooth gradients stay below it.
const MAX_SMOOTH_CONTRAST: u8 = 3;
/// A frame with more grainy blocks than this counts as dithered. A lower limit would make pages of
/// text pay for a blur and a second search.
const MAX_GRAINY_PERCENT: usize = 25;
/// The longest gap in a horizontal edge. It bridges a row of dashes; more would join other things.
const MAX_GAP_BLOCKS: usize = 6;
/// How much of its bounding box a flat patch must fill. That leaves room for what is written on a
/// tile, but keeps out thin shapes such as a board's gutters.
const MIN_PATCH_FILL_PERCENT: i64 = 25;

/// A connected area of nearly one colour.
pub struct FlatArea {
    pub bounds: Rect,
    /// Whether it fills enough of its bounds to be a tile or a button. Such an area is a *patch*.
    pub is_solid: bool,
}

/// For each small block of a frame, the largest contrast between neighbouring pixels. Taking the
/// largest keeps even a one-pixel gutter while it shrinks the picture.
pub struct EdgeMap {
    magnitudes: GrayImage,
    block_px: usize,
}

impl EdgeMap {
    pub fn from_frame(frame: &Frame) -> Self {
        let (width, height) = (frame.width() as usize, frame.height() as usize);
        let block_px = if width * height > MAX_PIXELS_FOR_SMALL_BLOCKS {
            LARGE_BLOCK_PX
        } else {
            BLOCK_PX
        };
        let mut magnitudes = GrayImage::new((width / block_px) as u32, (height / block_px) as u32);
        let row = |y: usize| &frame.as_raw()[y.min(height - 1) * width * 4..][..width * 4];
        // For each byte of a row, its largest difference within one row of blocks.
        let mut diffs = vec![0u8; width * 4];
        for (block_y, blocks) in magnitudes.rows_mut().enumerate() {
            diffs.fill(0);
            for y in block_y * block_px..(block_y + 1) * block_px {
                let neighbours = row(y)[4..].iter().zip(row(y + 1));
                for ((diff, &here), (&right, &below)) in
                    diffs.iter_mut().zip(row(y)).zip(neighbours)
                {
                    *diff = (*diff).max(here.abs_diff(right)).max(here.abs_diff(below));
                }
            }
            for (block, pixels) in blocks.zip(diffs.chunks_exact(block_px * 4)) {
                block.0[0] = pixels
                    .chunks_exact(4)
                    .fold(0, |max, rgba| max.max(rgba[0]).max(rgba[1]).max(rgba[2]));
            }
        }
        Self {
            magnitudes,
            block_px,
        }
    }

    /// Whether much of the frame is grainy, like a GIF that mixes its colours from dots.
    pub fn is_dithered(&self) -> bool {
        let grainy = self
            .magnitudes
            .iter()
            .filter(|&&magnitude| magnitude > MAX_SMOOTH_CONTRAST);
        grainy.count() * 100 > self.magnitudes.len() * MAX_GRAINY_PERCENT
    }

    /// The bounds of each connected set of sharp edges, such as a letter, a short word or a line.
    pub fn edge_components(&self) -> Vec<Rect> {
        find_components(
            &self.magnitudes,
            |magnitude| magnitude >= MIN_EDGE_CONTRAST,
            Connectivity::Eight,
        )
        .into_iter()
        .map(|component| self.blocks_to_pixels(component.bounds))
        .collect()
    }

    /// The horizontal runs of sharp edges that are at least `min_length_px` long, from the top
    /// down. Up to half of a run may be short gaps, as in a row of dashes.
    pub fn horizontal_edges(&self, min_length_px: i32) -> Vec<Rect> {
        let mut edges = Vec::new();
        let width = self.magnitudes.width().max(1) as usize;
        for (y, row) in (0..).zip(self.magnitudes.chunks_exact(width)) {
            let sharp_xs: Vec<usize> = (0..row.len())
                .filter(|&x| row[x] >= MIN_EDGE_CONTRAST)
                .collect();
            for run in sharp_xs.chunk_by(|a, b| b - a <= MAX_GAP_BLOCKS + 1) {
                let length = run[run.len() - 1] + 1 - run[0];
                if (length * self.block_px) as i32 >= min_length_px && run.len() * 2 >= length {
                    let blocks = Rect::new(run[0] as i32, y, length as i32, 1);
                    edges.push(self.blocks_to_pixels(blocks));
                }
            }
        }
        edges
    }

    /// The bounds of each connected area with no contrast above `flatness`, if it fills enough of
    /// them to be a tile or a button with something written on it.
    pub fn flat_patches(&self, flatness: u8) -> Vec<Rect> {
        let areas = self.flat_areas(flatness).into_iter();
        areas
            .filter_map(|area| area.is_solid.then_some(area.bounds))
            .collect()
    }

    /// Each connected area with no contrast above `flatness`.
    pub fn flat_areas(&self, flatness: u8) -> Vec<FlatArea> {
        find_components(
            &self.magnitudes,
            |magnitude| magnitude <= flatness,
            Connectivity::Four,
        )
        .into_iter()
        .map(|area| FlatArea {
            bounds: self.blocks_to_pixels(area.bounds),
            is_solid: i64::from(area.area) * 100
                >= i64::from(area.bounds.area()) * MIN_PATCH_FILL_PERCENT,
        })
        .collect()
    }

    /// The pixels that `blocks` were measured on. They include one more to the right and below,
    /// since each pixel is compared with those neighbours.
    fn blocks_to_pixels(&self, blocks: Rect) -> Rect {
        let [x, y, width, height] = blocks.to_xywh().map(|number| number * self.block_px as i32);
        Rect::new(x, y, width + 1, height + 1)
    }
}
