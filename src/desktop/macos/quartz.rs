//! Safe wrappers for the macOS calls that xcap and enigo lack. `mac_windows.rs` interprets the
//! window list that they return.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use anyhow::{Context, Result};
use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSApplicationActivationOptions, NSRunningApplication, NSWorkspace};
use objc2_application_services::{AXError, AXUIElement};
use objc2_core_foundation::{CFDictionary, CFNumber, CFRetained, CFString, CFType, CGRect};
use objc2_core_graphics::{
    CGEvent, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventTapLocation, CGEventType,
    CGPreflightScreenCaptureAccess, CGRectMakeWithDictionaryRepresentation,
    CGRequestScreenCaptureAccess, CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID,
};
use objc2_foundation::{NSNumber, NSString};

use crate::{
    desktop::{
        DISPLAY_LOST, WindowId,
        mac_windows::{MacWindowInfo, MacWindowList},
    },
    vision::Rect,
};

/// Returns whether the screen may be captured. Prompts the user, if they have not yet been asked.
pub fn request_capture_access() -> bool {
    CGPreflightScreenCaptureAccess() || CGRequestScreenCaptureAccess()
}

/// A snapshot of the windows that are on screen.
pub fn windows_on_screen() -> Result<MacWindowList> {
    list_windows(
        CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements,
    )
}

/// Whether the window is still open, though perhaps hidden, minimised or on another Space.
pub fn exists(window: WindowId) -> bool {
    list_windows(CGWindowListOption::OptionAll).is_ok_and(|all| all.bounds(window).is_some())
}

fn list_windows(options: CGWindowListOption) -> Result<MacWindowList> {
    let entries = CGWindowListCopyWindowInfo(options, kCGNullWindowID).context(DISPLAY_LOST)?;
    // SAFETY: Apple documents the array's items as dictionaries with strings for keys.
    let entries = unsafe { entries.cast_unchecked::<CFDictionary<CFString, CFType>>() };
    Ok(MacWindowList(
        entries
            .iter()
            .filter_map(|entry| parse_window_info(&entry))
            .collect(),
    ))
}

/// `None` if the entry lacks a field.
fn parse_window_info(entry: &CFDictionary<CFString, CFType>) -> Option<MacWindowInfo> {
    let value = |key| entry.get(&CFString::from_static_str(key));
    let number = |key| value(key)?.downcast_ref::<CFNumber>()?.as_f64();
    let bounds = value("kCGWindowBounds")?;
    let bounds = bounds.downcast_ref::<CFDictionary>()?;
    let mut rect = CGRect::default();
    // SAFETY: the call writes one CGRect, and `rect` is one.
    if !unsafe { CGRectMakeWithDictionaryRepresentation(Some(bounds), &raw mut rect) } {
        return None;
    }
    Some(MacWindowInfo {
        id: WindowId(number("kCGWindowNumber")? as u32),
        pid: number("kCGWindowOwnerPID")? as i32,
        layer: number("kCGWindowLayer")? as i32,
        alpha: number("kCGWindowAlpha")?,
        bounds: Rect::new(
            rect.origin.x as i32,
            rect.origin.y as i32,
            rect.size.width as i32,
            rect.size.height as i32,
        ),
    })
}

/// The process ID of the application in front.
pub fn active_pid() -> Option<i32> {
    // A program with no run loop has no autorelease pool, and would leak at every call.
    autoreleasepool(|_| {
        // Its successor, frontmostApplication, is only brought up to date by a run loop.
        #[allow(deprecated)]
        let application = NSWorkspace::sharedWorkspace().activeApplication()?;
        let pid =
            application.objectForKey(&NSString::from_str("NSApplicationProcessIdentifier"))?;
        Some(pid.downcast::<NSNumber>().ok()?.as_i32())
    })
}

/// The process ID of the application that has the keyboard, by the accessibility API. `None` if
/// that application does not answer, as Chrome often does not.
pub fn keyboard_pid() -> Option<i32> {
    autoreleasepool(|_| {
        let application = focused_application()?;
        let mut pid = 0;
        // SAFETY: the call writes one process ID, and `pid` is one.
        let status = unsafe { application.pid(NonNull::from(&mut pid)) };
        (status == AXError::Success).then_some(pid)
    })
}

fn focused_application() -> Option<CFRetained<AXUIElement>> {
    /// The query comes between a frame and its key, and by default a busy application holds it up
    /// for seconds. With a shorter limit, a launcher that is still opening could miss it.
    const TIMEOUT_S: f32 = 0.05;
    // SAFETY: the call takes no arguments.
    let system = unsafe { AXUIElement::new_system_wide() };
    // SAFETY: the call takes only a live element and a number.
    unsafe { system.set_messaging_timeout(TIMEOUT_S) };
    let attribute = CFString::from_static_str("AXFocusedApplication");
    let mut value: *const CFType = ptr::null();
    // SAFETY: the call writes one pointer, and `value` is one.
    let status = unsafe { system.copy_attribute_value(&attribute, NonNull::from(&mut value)) };
    let value = NonNull::new(value.cast_mut()).filter(|_| status == AXError::Success)?;
    // SAFETY: a Copy function that succeeds hands its caller one reference to a live object.
    let value = unsafe { CFRetained::from_raw(value) };
    value.downcast().ok()
}

/// Brings an application to the front. macOS may refuse.
pub fn activate(pid: i32) {
    autoreleasepool(|_| {
        if let Some(application) =
            NSRunningApplication::runningApplicationWithProcessIdentifier(pid)
        {
            application.activateWithOptions(NSApplicationActivationOptions::empty());
        }
    });
}

/// The presses of the left button since the user logged in.
pub fn mouse_press_count() -> u32 {
    CGEventSource::counter_for_event_type(
        CGEventSourceStateID::CombinedSessionState,
        CGEventType::LeftMouseDown,
    )
}

pub fn is_key_down(code: u16) -> bool {
    CGEventSource::key_state(CGEventSourceStateID::HIDSystemState, code)
}

/// Presses and releases the key with this code. It types `letter`, which must be ASCII, whatever
/// the keyboard layout.
pub fn press(code: u16, letter: char) -> Result<()> {
    let text = letter as u16;
    for is_down in [true, false] {
        let event = CGEvent::new_keyboard_event(None, code, is_down).context(DISPLAY_LOST)?;
        // Clear the modifiers, or a Command key that the user holds would make this a shortcut.
        CGEvent::set_flags(Some(&event), CGEventFlags::empty());
        // SAFETY: the call copies one UTF-16 unit, from `text`.
        unsafe { CGEvent::keyboard_set_unicode_string(Some(&event), 1, &raw const text) };
        CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&event));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Neither call needs a permission. A logged-in desktop always has a menu bar, and an active
    /// application.
    #[test]
    fn the_real_window_list_is_read() {
        let first = *windows_on_screen()
            .unwrap()
            .0
            .first()
            .expect("no window could be read");
        assert!(first.pid > 0 && exists(first.id), "{first:?}");
        assert!(!exists(WindowId(u32::MAX)));
        assert!(active_pid().is_some_and(|pid| pid > 0));
    }
}
