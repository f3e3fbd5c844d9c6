//! Monitor layout and pixel conversions, shared by the back ends. No OS calls.

// Each platform needs only some of it, but all of it is tested everywhere.
#![cfg_attr(not(all(test, target_os = "linux")), allow(dead_code))]

use anyhow::{Context, Result, ensure};
use image::imageops;

use crate::vision::{Frame, Rect};

/// Returns the index of the monitor that contains all of `area`, and `area` relative to that
/// monitor's top left corner.
pub fn locate_on_monitor(
    monitors: impl IntoIterator<Item = Rect>,
    area: Rect,
) -> Result<(usize, Rect)> {
    let (index, monitor) = monitors
        .into_iter()
        .enumerate()
        .find(|(_, monitor)| monitor.encloses(area))
        .with_context(|| format!("{area} is not on one monitor; move the game onto one"))?;
    Ok((index, area.shifted(-monitor.origin())))
}

/// Removes monitors that mirror an earlier one, on which the same board would be found twice.
pub fn dedup_mirrored(monitors: Vec<Rect>) -> Vec<Rect> {
    let is_first = |&(index, monitor): &(usize, &Rect)| !monitors[..index].contains(monitor);
    monitors
        .iter()
        .enumerate()
        .filter(is_first)
        .map(|(_, &monitor)| monitor)
        .collect()
}

/// Lays out monitors of these sizes in pixels from left to right, whatever their scales.
pub fn side_by_side(sizes: impl IntoIterator<Item = [i32; 2]>) -> Vec<Rect> {
    sizes
        .into_iter()
        .scan(0, |right, [width, height]| {
            *right += width;
            Some(Rect::new(*right - width, 0, width, height))
        })
        .collect()
}

/// Resizes a capture to the size of `area`, since a Retina display gives more pixels than points.
/// The scale is taken from the frame, because the reported one can be wrong.
pub fn resize_to_points(frame: Frame, area: Rect) -> Frame {
    let (width, height) = (area.x.len() as u32, area.y.len() as u32);
    if frame.dimensions() == (width, height) {
        frame
    } else if frame.dimensions() == (2 * width, 2 * height) {
        halve(&frame)
    } else {
        imageops::thumbnail(&frame, width, height)
    }
}

/// The rounded mean of each block of 2x2 pixels. The width and the height must be even and not
/// zero. `thumbnail` gives the same, but takes longer than the interval between frames.
fn halve(frame: &Frame) -> Frame {
    let mut halved = Frame::new(frame.width() / 2, frame.height() / 2);
    let row_bytes = 4 * frame.width() as usize;
    let row_pairs = frame.chunks_exact(2 * row_bytes);
    for (row, row_pair) in halved.chunks_exact_mut(row_bytes / 2).zip(row_pairs) {
        let (upper, lower) = row_pair.split_at(row_bytes);
        let blocks = upper
            .as_chunks::<8>()
            .0
            .iter()
            .zip(lower.as_chunks::<8>().0);
        for (pixel, (upper, lower)) in row.as_chunks_mut::<4>().0.iter_mut().zip(blocks) {
            *pixel = std::array::from_fn(|channel| {
                let samples = [
                    upper[channel],
                    upper[channel + 4],
                    lower[channel],
                    lower[channel + 4],
                ];
                let sum: u16 = samples.into_iter().map(u16::from).sum();
                ((sum + 2) / 4) as u8
            });
        }
    }
    halved
}

/// The order of the channels in a pixel's four bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PixelFormat {
    Rgbx,
    Bgrx,
    /// Ten bits a channel in a little-endian word, with red in the lowest bits.
    Rgb10,
    /// The same, with blue in the lowest bits.
    Bgr10,
}

impl PixelFormat {
    /// Converts to opaque RGBA in place. It works a word at a time, so that the loop vectorises.
    pub fn to_rgba(self, pixels: &mut [u8]) {
        fn convert_each(pixels: &mut [u8], convert: impl Fn(u32) -> u32) {
            for pixel in pixels.as_chunks_mut().0 {
                *pixel = (convert(u32::from_le_bytes(*pixel)) | 0xff00_0000).to_le_bytes();
            }
        }
        let to_8_bits = |word: u32| word >> 2 & 0xff | word >> 4 & 0xff00 | word >> 6 & 0xff_0000;
        match self {
            Self::Rgbx => convert_each(pixels, |word| word),
            Self::Bgrx => convert_each(pixels, |word| word.swap_bytes() >> 8),
            Self::Rgb10 => convert_each(pixels, to_8_bits),
            Self::Bgr10 => convert_each(pixels, |word| to_8_bits(word).swap_bytes() >> 8),
        }
    }
}

/// Converts 16-bit pixels, which remote desktops often have, and drops the padding: X11 pads each
/// row to a multiple of four bytes.
pub fn rgb565_to_rgba(bytes: &[u8], width: usize) -> Vec<u8> {
    let widen = |&pixel: &[u8; 2]| {
        let word = u32::from(u16::from_le_bytes(pixel));
        let channel = |shift: u32, max: u32| ((word >> shift & max) * 255 / max) as u8;
        [channel(11, 31), channel(5, 63), channel(0, 31), 255]
    };
    let rows = bytes.chunks_exact((2 * width).next_multiple_of(4));
    rows.flat_map(|row| row.as_chunks().0[..width].iter().flat_map(widen))
        .collect()
}

/// The layout of a monitor's pixels in a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BufferLayout {
    /// Width and height, in pixels.
    pub size: [i32; 2],
    /// Bytes from one row to the next, which may be more than its pixels take.
    pub stride: usize,
    pub format: PixelFormat,
    pub is_bottom_up: bool,
}

impl BufferLayout {
    /// Copies `area` out of the buffer. `read` fills a row with the buffer's bytes from an offset,
    /// or returns `None` if the buffer is too short.
    pub fn crop(
        &self,
        area: Rect,
        mut read: impl FnMut(usize, &mut [u8]) -> Option<()>,
    ) -> Result<Frame> {
        const RESIZED: &str = "a monitor has changed its size; start again";
        ensure!(
            Rect::new(0, 0, self.size[0], self.size[1]).encloses(area),
            RESIZED
        );
        let mut frame = Frame::new(area.x.len() as u32, area.y.len() as u32);
        for (y, row) in area
            .y
            .range()
            .zip(frame.chunks_exact_mut(4 * area.x.len() as usize))
        {
            let y = if self.is_bottom_up {
                self.size[1] - 1 - y
            } else {
                y
            };
            let offset = y as usize * self.stride + 4 * area.x.start as usize;
            read(offset, row).context(RESIZED)?;
        }
        self.format.to_rgba(&mut frame);
        Ok(frame)
    }
}

/// The frame that is returned for `area` while the display sleeps.
pub fn black_frame(area: Rect) -> Frame {
    Frame::new(area.x.len() as u32, area.y.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_are_found_on_monitors_left_of_and_above_the_origin() {
        let monitors = [
            Rect::new(0, 0, 1920, 1080),
            Rect::new(-2560, -360, 2560, 1440),
        ];
        assert_eq!(
            locate_on_monitor(monitors, Rect::new(-600, -100, 500, 500)).unwrap(),
            (1, Rect::new(1960, 260, 500, 500))
        );
        assert!(locate_on_monitor(monitors, Rect::new(-100, 100, 500, 500)).is_err());
    }

    #[test]
    fn monitors_lie_side_by_side_and_a_mirror_counts_once() {
        let monitors = side_by_side([[1920, 1080], [3840, 2160]]);
        assert_eq!(
            monitors,
            [Rect::new(0, 0, 1920, 1080), Rect::new(1920, 0, 3840, 2160)]
        );
        assert_eq!(
            dedup_mirrored(vec![monitors[0], monitors[1], monitors[0]]),
            monitors
        );
    }

    #[test]
    fn pixels_of_16_bits_are_widened_and_their_padding_is_dropped() {
        let one_pixel_per_row = [0x00, 0xf8, 9, 9, 0xff, 0x07, 9, 9];
        assert_eq!(
            rgb565_to_rgba(&one_pixel_per_row, 1),
            [255, 0, 0, 255, 0, 255, 255, 255]
        );
    }

    #[test]
    fn retina_pixels_become_points() {
        let frame = Frame::from_fn(8, 4, |x, y| {
            image::Rgba([(x / 2 * 60) as u8, (y % 2 * 100) as u8, 0, 255])
        });
        let points = resize_to_points(frame, Rect::new(-5, 9, 4, 2));
        assert_eq!(
            (points.dimensions(), points.get_pixel(3, 1).0),
            ((4, 2), [180, 50, 0, 255])
        );
    }

    #[test]
    fn halving_gives_the_bytes_of_the_general_resize() {
        let frame = Frame::from_fn(38, 22, |x, y| {
            let noise = (x * 97 + y * 7919).wrapping_pow(5);
            image::Rgba(noise.to_le_bytes())
        });
        assert_eq!(halve(&frame), imageops::thumbnail(&frame, 19, 11));
    }

    #[test]
    fn every_channel_order_gives_the_same_opaque_colour() {
        let ten_bit = |low: u32, high: u32| (low << 2 | 0xe4 << 12 | high << 22).to_le_bytes();
        for (format, mut pixel) in [
            (PixelFormat::Rgbx, [0xee, 0xe4, 0xda, 0]),
            (PixelFormat::Bgrx, [0xda, 0xe4, 0xee, 7]),
            (PixelFormat::Rgb10, ten_bit(0xee, 0xda)),
            (PixelFormat::Bgr10, ten_bit(0xda, 0xee)),
        ] {
            format.to_rgba(&mut pixel);
            assert_eq!(pixel, [0xee, 0xe4, 0xda, 255], "{format:?}");
        }
    }

    #[test]
    fn padded_and_upside_down_rows_are_cropped_correctly() {
        let bytes: Vec<u8> = (0..48).collect();
        let reds = |is_bottom_up, area| {
            let layout = BufferLayout {
                size: [3, 3],
                stride: 16,
                format: PixelFormat::Rgbx,
                is_bottom_up,
            };
            let frame = layout.crop(area, |offset, row| {
                bytes
                    .get(offset..offset + row.len())
                    .map(|bytes| row.copy_from_slice(bytes))
            });
            frame
                .ok()
                .map(|frame| frame.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>())
        };
        assert_eq!(
            reds(false, Rect::new(1, 1, 2, 2)),
            Some(vec![20, 24, 36, 40])
        );
        assert_eq!(reds(true, Rect::new(1, 1, 2, 2)), Some(vec![20, 24, 4, 8]));
        assert_eq!(reds(false, Rect::new(2, 0, 2, 2)), None);
    }
}
