use anyhow::{Result, ensure};

use crate::{
    desktop::Screen,
    vision::{self, Palette, Reading, Rect, Refusal},
};

/// Reads the board in `region`, or else wherever it is on any monitor, in desktop coordinates.
pub fn survey(screen: &mut (impl Screen + ?Sized), region: Option<Rect>, palette: &Palette) -> Result<Reading> {
    let monitors = screen.monitors()?;
    let listed = || monitors.iter().map(Rect::to_string).collect::<Vec<_>>().join(" and ");
    ensure!(!monitors.is_empty(), "the display has no monitor; connect or wake one");
    if let Some(region) = region {
        let is_on_screen = monitors.iter().any(|monitor| monitor.contains(region.centre()));
        ensure!(is_on_screen, "the region {region} is off the screen; keep within {}", listed());
    }
    let mut best = Reading::Refused(Refusal::NoBoard);
    for &monitor in &monitors {
        let Some(area) = region.map_or(Some(monitor), |region| region.grown(region.x.len() / 10).overlap(monitor))
        else {
            continue;
        };
        let frame = screen.capture(area)?;
        let reading = match region {
            Some(region) => vision::read_region(&frame, region.shifted(-area.origin()), palette),
            None => vision::read(&frame, palette),
        };
        best = best.or(reading.shifted(area.origin()));
    }
    Ok(best)
}
