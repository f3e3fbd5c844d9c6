//! Plans pointer moves for desktops that disagree about coordinate units. No I/O.
//!
//! A "unit" is a logical pixel, which on a scaled monitor covers more than one physical pixel.
//!
//! | On a scaled monitor | Reported size | Absolute position | Relative move |
//! |---|---|---|---|
//! | GNOME that scales the monitor | units | pixels | units |
//! | GNOME that scales the windows | pixels | pixels | units |
//! | KDE Plasma 6 | units | units | units |
//! | KDE Plasma 5 | pixels | units | units |
//!
//! The portal refuses any absolute position beyond the reported size.

use std::ops::RangeInclusive;

use crate::{
    desktop::is_pointer_near,
    vision::{Point, Rect},
};

/// The absolute position from which a relative move starts. It is just clear of the screen's
/// corner, which would open the desktop's overview and stop the bot.
const WAYPOINT: [f64; 2] = [1.0, 3.5];
/// The scales that a monitor is assumed to have. A probe that implies any other has seen a position
/// that its own move did not cause.
const SCALE_RANGE: RangeInclusive<f64> = 0.5..=4.0;

/// An absolute move of the pointer, and then a relative one if the first cannot reach the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointerMoveSteps {
    /// An absolute position on the monitor.
    pub absolute: [f64; 2],
    /// A relative move from there.
    pub relative: Option<[f64; 2]>,
}

impl PointerMoveSteps {
    /// The route for a monitor whose size is reported in units of `scale` pixels. The pointer first
    /// goes near the origin, where the desktops hardly differ, and moves relatively from there.
    pub fn by_waypoint(pixel: Point, scale: f64) -> Self {
        // Halfway between where each of the two desktops takes the waypoint to be.
        let start = WAYPOINT.map(|at| (at + at / scale) / 2.0);
        let end = pixel_centre(pixel).map(|at| at / scale);
        Self {
            absolute: WAYPOINT,
            relative: Some([end[0] - start[0], end[1] - start[1]]),
        }
    }

    /// The route for a monitor whose size is reported in pixels. A [`PointerScaleProbe`] finds
    /// `pixels_per_unit`.
    pub fn direct(pixel: Point, pixels_per_unit: f64) -> Self {
        Self {
            absolute: pixel_centre(pixel).map(|at| at / pixels_per_unit),
            relative: None,
        }
    }
}

fn pixel_centre(pixel: Point) -> [f64; 2] {
    [pixel.x, pixel.y].map(|at| f64::from(at) + 0.5)
}

/// An absolute move that stays on the monitor at any scale. The pixel on which the pointer lands
/// shows what the desktop's units are.
pub struct PointerScaleProbe {
    /// The absolute position to move to.
    pub target: [f64; 2],
}

impl PointerScaleProbe {
    /// The probe for a monitor with these bounds in pixels.
    pub fn on(monitor: Rect) -> Self {
        // Off the diagonal, on which a pointer that has never moved lies.
        Self {
            target: [monitor.x.len() / 5, monitor.y.len() / 8].map(f64::from),
        }
    }

    /// The scale at which the move ends on the pixel `landed`. `None` if there is no such scale.
    pub fn pixels_per_unit(&self, landed: Point) -> Option<f64> {
        /// Wayland's scales are multiples of one over this.
        const SCALE_DENOMINATOR: f64 = 120.0;
        let scale =
            (f64::from(landed.x) / self.target[0] * SCALE_DENOMINATOR).round() / SCALE_DENOMINATOR;
        let [x, y] = self.target.map(|at| (at * scale) as i32);
        (SCALE_RANGE.contains(&scale) && is_pointer_near(landed, Point { x, y })).then_some(scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCALES: [f64; 7] = [1.05, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];
    const FAR: Point = Point { x: 3700, y: 2001 };

    fn pixel([x, y]: [f64; 2]) -> Point {
        Point {
            x: x as i32,
            y: y as i32,
        }
    }

    #[test]
    fn the_waypoint_route_arrives_on_both_desktops_at_every_scale() {
        for scale in SCALES {
            let PointerMoveSteps { absolute, relative } = PointerMoveSteps::by_waypoint(FAR, scale);
            for (desktop, unit) in [("GNOME", 1.0), ("Plasma 6", scale)] {
                let landed = pixel(
                    [0, 1].map(|axis| absolute[axis] * unit + relative.unwrap()[axis] * scale),
                );
                assert!(
                    is_pointer_near(landed, FAR),
                    "{desktop} at {scale}: {landed:?}"
                );
            }
        }
    }

    #[test]
    fn a_probe_finds_an_unreported_scale_and_ignores_where_the_pointer_was() {
        let probe = PointerScaleProbe::on(Rect::new(1920, 0, 3840, 2160));
        for scale in SCALES.into_iter().chain([1.0]) {
            let unit = probe
                .pixels_per_unit(pixel(probe.target.map(|at| at * scale)))
                .unwrap();
            assert_eq!(
                pixel(
                    PointerMoveSteps::direct(FAR, unit)
                        .absolute
                        .map(|at| at * scale)
                ),
                FAR,
                "{scale}"
            );
        }
        assert_eq!(
            [Point { x: 1920, y: 1080 }, Point { x: 0, y: 0 }]
                .map(|stale| probe.pixels_per_unit(stale)),
            [None, None]
        );
    }
}
