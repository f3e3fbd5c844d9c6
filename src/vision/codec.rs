//! Decodes picture files into frames, and encodes frames as PNG.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::Frame;

/// The largest picture to decode: the largest form of an 8K desktop. It bounds the memory used.
const MAX_PIXELS: u64 = 8192 * 4320;

/// Decodes a PNG, JPEG, WebP or BMP file, or the first frame of a GIF, and turns it upright. The
/// format is told from the bytes, and the size is checked before any pixel is decoded.
pub fn decode_image(bytes: &[u8]) -> Result<Frame> {
    const DAMAGED: &str = "it is cut short or damaged (save the screenshot again)";
    ensure!(!bytes.is_empty(), "it is empty (save the screenshot again)");
    let format = image::guess_format(bytes)
        .ok()
        .filter(ImageFormat::reading_enabled)
        .context("it is not a PNG, JPEG, WebP, GIF or BMP picture (convert it to one of these)")?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    ensure!(
        (1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))),
        "at {width}x{height} it is past the limit of an 8K desktop, 8192x4320 (crop it or scale \
         it down)"
    );
    ensure!(
        format != ImageFormat::Jpeg || is_complete_jpeg(bytes),
        DAMAGED
    );
    let orientation = decoder.orientation().context(DAMAGED)?;
    let mut picture = DynamicImage::from_decoder(decoder).context(DAMAGED)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

/// Whether a JPEG has an end marker after the start of a scan. The decoder does not report one that
/// was cut short, but fills the rest with grey. Segments are skipped by their length, since they
/// may hold a thumbnail with markers of its own.
fn is_complete_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, START_OF_SCAN, ..] => {
                return rest.windows(2).any(|marker| marker == [0xff, END_OF_IMAGE]);
            }
            // A marker may be preceded by padding.
            [0xff, 0xff, ..] => &rest[1..],
            [0xff, _, high, low, ..] => rest
                .get(2 + usize::from(u16::from_be_bytes([high, low]))..)
                .unwrap_or(&[]),
            _ => return false,
        };
    }
}

/// The bytes of a PNG file of `frame`, without its alpha channel.
pub fn encode_png(frame: Frame) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    DynamicImage::from(frame)
        .into_rgb8()
        .write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Rgb, RgbImage};

    use super::*;

    fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Vec::new();
        picture
            .into()
            .write_to(&mut Cursor::new(&mut bytes), format)
            .unwrap();
        bytes
    }

    #[test]
    fn each_format_decodes_when_whole_and_is_rejected_when_truncated() {
        for format in [
            ImageFormat::Png,
            ImageFormat::Jpeg,
            ImageFormat::WebP,
            ImageFormat::Gif,
            ImageFormat::Bmp,
        ] {
            let bytes = encoded(
                RgbImage::from_fn(90, 70, |x, y| Rgb([(x * y) as u8, x as u8, 9])),
                format,
            );
            assert_eq!(decode_image(&bytes).unwrap().dimensions(), (90, 70));
            for length in [20, bytes.len() / 2, bytes.len() * 9 / 10] {
                let error = decode_image(&bytes[..length]).unwrap_err().to_string();
                assert!(
                    error.contains("cut short"),
                    "{format:?} at {length}: {error}"
                );
            }
        }
    }

    #[test]
    fn other_files_are_rejected_with_the_cause() {
        // Only the start of the huge file: it must be rejected before its pixels are needed.
        let huge = &encoded(GrayImage::new(9000, 4400), ImageFormat::Png)[..200];
        for (bytes, cause) in [
            (&b""[..], "empty"),
            (b"2 4 8 16", "not a PNG"),
            (b"II*\0", "not a PNG"),
            (huge, "9000x4400"),
        ] {
            let error = decode_image(bytes).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
