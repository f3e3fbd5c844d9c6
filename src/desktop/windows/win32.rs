//! Safe forms of the Win32 calls that xcap and enigo lack.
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

/// Only the low 32 bits of a handle count, and the rest repeat their sign.
fn to_hwnd(window: WindowId) -> HWND {
    HWND(window.0 as i32 as isize as _)
}

fn to_window_id(handle: HWND) -> Option<WindowId> {
    (!handle.is_invalid()).then_some(WindowId(handle.0 as u32))
}

/// `None` while another desktop has the input, such as the lock screen's.
pub fn pointer_position() -> Option<Point> {
    let mut place = POINT::default();
    // SAFETY: it writes one POINT, into ours.
    unsafe { GetCursorPos(&raw mut place) }.ok()?;
    Some(Point {
        x: place.x,
        y: place.y,
    })
}

pub fn move_pointer(to: Point) -> Result<()> {
    // SAFETY: it takes only numbers.
    Ok(unsafe { SetCursorPos(to.x, to.y) }?)
}

pub fn are_buttons_swapped() -> bool {
    // SAFETY: it takes only a number.
    unsafe { GetSystemMetrics(SM_SWAPBUTTON) != 0 }
}

pub fn is_key_down(virtual_key: u8) -> bool {
    // SAFETY: it takes only a number.
    unsafe { GetAsyncKeyState(virtual_key.into()) < 0 }
}

/// The top-level window that a click there would reach, which passes through overlays that let
/// clicks through. `None` on the wallpaper.
pub fn window_at(point: Point) -> Option<WindowId> {
    // SAFETY: they take only numbers and handles.
    let (top, wallpapers) = unsafe {
        let hit = WindowFromPoint(POINT {
            x: point.x,
            y: point.y,
        });
        (
            GetAncestor(hit, GA_ROOT),
            [GetDesktopWindow(), GetShellWindow()],
        )
    };
    to_window_id(top).filter(|_| !wallpapers.contains(&top))
}

pub fn foreground() -> Option<WindowId> {
    // SAFETY: it takes nothing.
    to_window_id(unsafe { GetForegroundWindow() })
}

/// Windows may refuse, and then only flashes the window's button.
pub fn request_foreground(window: WindowId) {
    // SAFETY: it takes only a handle.
    let _ = unsafe { SetForegroundWindow(to_hwnd(window)) };
}

pub fn exists(window: WindowId) -> bool {
    // SAFETY: it takes only a handle.
    unsafe { IsWindow(Some(to_hwnd(window))) }.as_bool()
}

/// Whether it is not hidden, minimised, or on another virtual desktop.
pub fn is_visible(window: WindowId) -> bool {
    let window = to_hwnd(window);
    let mut cloak = 0u32;
    // SAFETY: the first writes as many bytes as it is told into `cloak`, and the others take only a handle.
    unsafe {
        // It fails only where there are no cloaks.
        let _ = DwmGetWindowAttribute(
            window,
            DWMWA_CLOAKED,
            (&raw mut cloak).cast(),
            size_of::<u32>() as u32,
        );
        cloak == 0 && IsWindowVisible(window).as_bool() && !IsIconic(window).as_bool()
    }
}

/// Whether the foreground window shows one of the system's menus, which takes its keys.
pub fn is_menu_open() -> bool {
    const FOREGROUND_THREAD: u32 = 0;
    let mut info = GUITHREADINFO {
        cbSize: size_of::<GUITHREADINFO>() as u32,
        ..Default::default()
    };
    // SAFETY: it fills `info`, whose size it is told.
    unsafe { GetGUIThreadInfo(FOREGROUND_THREAD, &raw mut info) }.is_ok()
        && info.flags.contains(GUI_INMENUMODE)
}

/// The window without its frame and shadow. A browser draws its tabs and toolbar in there.
pub fn client_area(window: WindowId) -> Option<Rect> {
    let mut info = WINDOWINFO {
        cbSize: size_of::<WINDOWINFO>() as u32,
        ..Default::default()
    };
    // SAFETY: it fills `info`, whose size it is told.
    unsafe { GetWindowInfo(to_hwnd(window), &raw mut info) }.ok()?;
    let area = info.rcClient;
    Some(Rect::new(
        area.left,
        area.top,
        area.right - area.left,
        area.bottom - area.top,
    ))
}
