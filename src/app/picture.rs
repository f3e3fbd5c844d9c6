//! Reads the board in a screenshot, and saves a picture of what was seen.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow};

use crate::{
    config::{Config, palettes},
    util::{error::bad_input, files},
    vision::{self, BoardDetection, Frame, Rect},
};

/// Larger files are refused, to bound memory. This is above an uncompressed 8K desktop.
const MAX_FILE_MB: u64 = 300;

/// Decodes the picture at `path`, or on standard input if that is `-`, and looks for a board in it.
/// An unreadable picture, or a `region` outside it, is bad input.
pub fn read_file(
    path: &Path,
    region: Option<Rect>,
    config: &Config,
) -> Result<(Frame, BoardDetection)> {
    let load = || {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        vision::decode_image(&files::read_limited(source, MAX_FILE_MB)?)
    };
    let frame = load()
        .with_context(|| format!("cannot read the picture {}", path.display()))
        .map_err(bad_input)?;
    let palette = palettes::load_palette(config);
    let detection = match region {
        Some(region) if region.intersection(Rect::of_frame(&frame)).is_none() => {
            let (width, height) = frame.dimensions();
            return Err(bad_input(anyhow!(
                "--region {region} lies outside the picture; keep within its {width}x{height} \
                 pixels"
            )));
        }
        Some(region) => vision::detect_board_in_region(&frame, region, &palette),
        None => vision::detect_board(&frame, &palette),
    };
    let detection = vision::reject_if_moving(&frame, detection);
    Ok((frame, detection))
}

/// Draws `detection` onto the frame, and writes that as a PNG file.
pub fn save_annotated(mut frame: Frame, detection: &BoardDetection, path: &Path) -> Result<()> {
    vision::annotate(&mut frame, detection);
    files::write_atomically(path, &vision::encode_png(frame)?)
        .with_context(|| files::cannot_write_message(path))
        .map_err(bad_input)
}
