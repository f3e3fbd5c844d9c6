//! xcap's picture of the monitor, against the X server's own pixels. Windows and macOS depend on the
//! same code.

use image::RgbImage;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt, ImageFormat},
};

use super::*;

/// No move merges here, so only the board changes.
const UNMERGEABLE: &str = "[64,0,0,0, 0,32,0,0, 0,0,16,0, 0,0,0,8]";

/// The whole screen, as the server has it.
fn root_picture(stage: &Stage) -> RgbImage {
    let (connection, screen) = x11rb::connect(Some(&stage.get("DISPLAY"))).unwrap();
    let screen = &connection.setup().roots[screen];
    let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
    let request = connection.get_image(ImageFormat::Z_PIXMAP, screen.root, 0, 0, width, height, !0);
    let bytes = request.unwrap().reply().unwrap().data;
    let pixels = bytes.as_chunks().0.iter();
    let rgb = pixels.flat_map(|&[blue, green, red, _]| [red, green, blue]);
    RgbImage::from_raw(width.into(), height.into(), rgb.collect()).unwrap()
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn xcap_gives_the_monitors_own_pixels_at_scales_of_1_and_2() {
    for scale in [1.0, 2.0] {
        let stage = stage_with(scale, original(Some(UNMERGEABLE)));
        let mut bot = stage.bot("play -vv --json --max-moves 1 --screenshot end.png");
        let output = bot.output().unwrap();
        succeeded(&output);
        let truth = root_picture(&stage);
        let (width, height) = truth.dimensions();
        let monitor = format!("0,0,{width},{height}");
        assert!(said(&output, &format!("xcap has captured {monitor}")));

        let read = stage.bot("read end.png --json").output().unwrap();
        let reading = succeeded(&read).remove(0);
        assert_eq!(reading["board"], stage.states().last().unwrap()[0]);

        // The new tile may have gone on growing since the bot's picture.
        let [x, y, side, _]: [u32; 4] = serde_json::from_value(reading["rect"].clone()).unwrap();
        let is_on_board =
            |column, row| (x..x + side).contains(&column) && (y..y + side).contains(&row);
        let taken = image::open(stage.path("end.png")).unwrap().into_rgb8();
        assert_eq!(taken.dimensions(), (width, height));
        let wrong = taken.enumerate_pixels().find(|&(column, row, pixel)| {
            !is_on_board(column, row) && pixel != truth.get_pixel(column, row)
        });
        assert_eq!(wrong, None, "at a scale of {scale}");
    }
}
