//! Safe wrappers for the Win32 calls that xcap and enigo lack.
//!
//! A window's handle is only a number that the system looks up. A stale one makes a call fail, and
//! nothing worse.
#![allow(unsafe_code)]

use anyhow::Result;
use windows::Win32::{
    Foundation::{HWND, POINT},
    Graphics::Dwm::{DWMWA_CLOAKED, DwmGetWindowAttribute},
    UI::{
        Input::KeyboardAndMouse::GetAsyncKeyState,
        WindowsAndMessaging::{
            GA_ROOT, GUI_INMENUMODE, GUITHREADINFO, GetAncestor, GetCursorPos, GetDesktopWindow,
            GetForegroundWindow, GetGUIThreadInfo, GetShellWindow, GetSystemMetrics, GetWindowInfo,
            IsIconic, IsWindow, IsWindowVisible, SM_SWAPBUTTON, SetCursorPos, SetForegroundWindow,
            WINDOWINFO, WindowFromPoint,
        },
    },
};

use crate::{
    desktop::WindowId,
    vision::{Point, Rect},
};

/// Only the low 32 bits of a handle are significant, and the rest are their sign extension.
fn to_hwnd(window: WindowId) -> HWND {
    HWND(window.0 as i32 as isize as _)
}

/// `None` for a null handle.
fn to_window_id(handle: HWND) -> Option<WindowId> {
    (!handle.is_invalid()).then_some(WindowId(handle.0 as u32))
}

/// `None` while another desktop has the input, such as the lock screen's.
pub fn pointer_position() -> Option<Point> {
    let mut position = POINT::default();
    // SAFETY: the call writes one POINT, and `position` is one.
    unsafe { GetCursorPos(&raw mut position) }.ok()?;
    Some(Point {
        x: position.x,
        y: position.y,
    })
}

pub fn move_pointer(to: Point) -> Result<()> {
    // SAFETY: the call takes only numbers.
    Ok(unsafe { SetCursorPos(to.x, to.y) }?)
}

/// Whether the user has swapped the left and right mouse buttons.
pub fn are_buttons_swapped() -> bool {
    // SAFETY: the call takes only a number.
    unsafe { GetSystemMetrics(SM_SWAPBUTTON) != 0 }
}

pub fn is_key_down(virtual_key: u8) -> bool {
    // SAFETY: the call takes only a number.
    unsafe { GetAsyncKeyState(virtual_key.into()) < 0 }
}

/// The top-level window that a click there would reach, which passes through overlays that let
/// clicks through. `None` on the wallpaper.
pub fn window_at(point: Point) -> Option<WindowId> {
    // SAFETY: the calls take only numbers and handles.
    let top = unsafe {
        GetAncestor(
            WindowFromPoint(POINT {
                x: point.x,
                y: point.y,
            }),
            GA_ROOT,
        )
    };
    // SAFETY: the calls take no arguments.
    let wallpapers = unsafe { [GetDesktopWindow(), GetShellWindow()] };
    to_window_id(top).filter(|_| !wallpapers.contains(&top))
}

/// The window that has the focus, if any has.
pub fn foreground() -> Option<WindowId> {
    // SAFETY: the call takes no arguments.
    to_window_id(unsafe { GetForegroundWindow() })
}

/// Asks for the window to get the focus. Windows may refuse, and only flash its taskbar button.
pub fn request_foreground(window: WindowId) {
    // SAFETY: the call takes only a handle.
    let _ = unsafe { SetForegroundWindow(to_hwnd(window)) };
}

pub fn exists(window: WindowId) -> bool {
    // SAFETY: the call takes only a handle.
    unsafe { IsWindow(Some(to_hwnd(window))) }.as_bool()
}

/// `false` if the window is hidden, minimised, or on another virtual desktop.
pub fn is_visible(window: WindowId) -> bool {
    let window = to_hwnd(window);
    let mut cloaked = 0u32;
    // SAFETY: the first call writes at most the given size into `cloaked`, which has that size. The
    // others take only a handle.
    unsafe {
        // This fails only on a system that does not cloak windows.
        let _ = DwmGetWindowAttribute(
            window,
            DWMWA_CLOAKED,
            (&raw mut cloaked).cast(),
            size_of::<u32>() as u32,
        );
        cloaked == 0 && IsWindowVisible(window).as_bool() && !IsIconic(window).as_bool()
    }
}

/// Whether the foreground window shows a menu, which takes its keys.
///
/// The system flags only its own menus. Chrome and Edge draw theirs in a window that never becomes
/// active, but captures the mouse. A drag on the page captures it too, for the active window.
pub fn is_menu_open() -> bool {
    const FOREGROUND_THREAD: u32 = 0;
    let mut info = GUITHREADINFO {
        cbSize: size_of::<GUITHREADINFO>() as u32,
        ..Default::default()
    };
    // SAFETY: the call fills `info`, whose size is given in `cbSize`.
    if unsafe { GetGUIThreadInfo(FOREGROUND_THREAD, &raw mut info) }.is_err() {
        return false;
    }
    // SAFETY: the call takes only a handle, and returns null for a null one.
    let capturing = unsafe { GetAncestor(info.hwndCapture, GA_ROOT) };
    let has_own_menu = !capturing.is_invalid() && capturing != info.hwndActive;
    info.flags.contains(GUI_INMENUMODE) || has_own_menu
}

/// The window without its frame and shadow. A browser draws its tabs and toolbar in there.
pub fn client_area(window: WindowId) -> Option<Rect> {
    let mut info = WINDOWINFO {
        cbSize: size_of::<WINDOWINFO>() as u32,
        ..Default::default()
    };
    // SAFETY: the call fills `info`, whose size is given in `cbSize`.
    unsafe { GetWindowInfo(to_hwnd(window), &raw mut info) }.ok()?;
    let area = info.rcClient;
    Some(Rect::new(
        area.left,
        area.top,
        area.right - area.left,
        area.bottom - area.top,
    ))
}
