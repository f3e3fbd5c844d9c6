//! The test's Win32 windows, each on a thread of its own.
//!
//! The `unsafe` blocks pass only handles, which the system checks, and pointers to live locals.
#![allow(unsafe_code)]

use std::{
    sync::{LazyLock, Mutex, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use windows::{
    Win32::{
        Foundation::{COLORREF, HWND, LPARAM, LRESULT, RECT, WPARAM},
        Graphics::Gdi::*,
        UI::{
            Input::KeyboardAndMouse::{VIRTUAL_KEY, VK_DOWN, VK_LEFT, VK_RIGHT, VK_UP},
            WindowsAndMessaging::*,
        },
    },
    core::w,
};

use crate::game::{self, Game};

pub static GAME: LazyLock<Mutex<Game>> = LazyLock::new(|| Mutex::new(Game::new(0)));
/// Those that went to any window but the game's.
pub static STRAY_KEYS: Mutex<u32> = Mutex::new(0);

const CELL: i32 = 100;
const GAP: i32 = 14;
const MARGIN: i32 = 50;
const BOARD_SIDE: i32 = 4 * CELL + 5 * GAP;
pub const GAME_SIDE: i32 = BOARD_SIDE + 2 * MARGIN;
/// By rank, as 0xRRGGBB.
const FILLS: [u32; 10] = [
    0xcdc1b4, 0xeee4da, 0xede0c8, 0xf2b179, 0xf59563, 0xf67c5f, 0xf65e3b, 0xedcf72, 0xedcc61,
    0xedc850,
];
/// Asks a window's own thread to bring it forward.
const WM_BRING_FORWARD: u32 = WM_APP;

#[derive(Clone, Copy)]
pub enum Kind {
    Game,
    /// Like a graphics driver's: clear, titled, always on top of the game, and open to clicks.
    Overlay,
    /// Beside the game, to take the focus.
    Thief,
}

/// It closes when dropped.
pub struct Window {
    handle: usize,
    thread: Option<JoinHandle<()>>,
}

impl Window {
    pub fn open(kind: Kind) -> Self {
        let (sender, created) = mpsc::channel();
        let thread = thread::spawn(move || {
            sender.send(create(kind).0 as usize).unwrap();
            let mut message = MSG::default();
            unsafe {
                while GetMessageW(&raw mut message, None, 0, 0).0 > 0 {
                    DispatchMessageW(&raw const message);
                }
            }
        });
        Self {
            handle: created.recv().unwrap(),
            thread: Some(thread),
        }
    }

    fn handle(&self) -> HWND {
        HWND(self.handle as _)
    }

    pub fn bring_forward(&self) {
        unsafe { SendMessageW(self.handle(), WM_BRING_FORWARD, None, None) };
        thread::sleep(Duration::from_millis(300));
        assert_eq!(unsafe { GetForegroundWindow() }, self.handle());
    }

    pub fn set_shown(&self, is_shown: bool) {
        let _ = unsafe { ShowWindow(self.handle(), if is_shown { SW_SHOW } else { SW_HIDE }) };
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        unsafe { SendMessageW(self.handle(), WM_CLOSE, None, None) };
        self.thread.take().unwrap().join().unwrap();
    }
}

fn create(kind: Kind) -> HWND {
    let overlay_style =
        WS_EX_LAYERED | WS_EX_TRANSPARENT | WS_EX_TOPMOST | WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE;
    let (name, procedure, extended, [x, y, side]): (_, WNDPROC, _, _) = match kind {
        Kind::Game => (
            w!("Game"),
            Some(game_procedure),
            WS_EX_APPWINDOW,
            [40, 40, GAME_SIDE],
        ),
        Kind::Overlay => (
            w!("Overlay"),
            Some(other_procedure),
            overlay_style,
            [10, 10, GAME_SIDE + 60],
        ),
        Kind::Thief => (
            w!("Thief"),
            Some(other_procedure),
            WS_EX_APPWINDOW,
            [GAME_SIDE + 100, 40, 200],
        ),
    };
    let class = WNDCLASSW {
        lpfnWndProc: procedure,
        lpszClassName: name,
        ..Default::default()
    };
    unsafe {
        // It fails only if an earlier test has registered the class.
        RegisterClassW(&raw const class);
        let window = CreateWindowExW(
            extended, name, name, WS_POPUP, x, y, side, side, None, None, None, None,
        )
        .unwrap();
        if let Kind::Overlay = kind {
            // All black, and black is clear.
            SetLayeredWindowAttributes(window, COLORREF(0), 0, LWA_COLORKEY).unwrap();
        }
        let _ = ShowWindow(window, SW_SHOWNOACTIVATE);
        let _ = UpdateWindow(window);
        window
    }
}

extern "system" fn game_procedure(
    window: HWND,
    message: u32,
    wparam: WPARAM,
    lparam: LPARAM,
) -> LRESULT {
    match message {
        WM_KEYDOWN => {
            let ways = [
                (VK_LEFT, game::LEFT),
                (VK_RIGHT, game::RIGHT),
                (VK_UP, game::UP),
                (VK_DOWN, game::DOWN),
            ];
            if let Some((_, way)) = ways
                .into_iter()
                .find(|&(key, _)| key == VIRTUAL_KEY(wparam.0 as u16))
            {
                GAME.lock().unwrap().slide(way);
                let _ = unsafe { InvalidateRect(Some(window), None, false) };
            }
        }
        WM_PAINT => paint(window, draw_game),
        _ => return any_procedure(window, message, wparam, lparam),
    }
    LRESULT(0)
}

extern "system" fn other_procedure(
    window: HWND,
    message: u32,
    wparam: WPARAM,
    lparam: LPARAM,
) -> LRESULT {
    match message {
        WM_KEYDOWN => *STRAY_KEYS.lock().unwrap() += 1,
        WM_PAINT => paint(window, |_| {}),
        _ => return any_procedure(window, message, wparam, lparam),
    }
    LRESULT(0)
}

fn any_procedure(window: HWND, message: u32, wparam: WPARAM, lparam: LPARAM) -> LRESULT {
    unsafe {
        match message {
            WM_BRING_FORWARD => _ = SetForegroundWindow(window),
            WM_DESTROY => PostQuitMessage(0),
            _ => return DefWindowProcW(window, message, wparam, lparam),
        }
    }
    LRESULT(0)
}

/// Draws on black, out of sight, and then shows it all at once.
fn paint(window: HWND, draw: fn(HDC)) {
    const SIDE: i32 = 2 * GAME_SIDE;
    let mut painting = PAINTSTRUCT::default();
    unsafe {
        let screen = BeginPaint(window, &raw mut painting);
        let canvas = CreateCompatibleDC(Some(screen));
        let bitmap = CreateCompatibleBitmap(screen, SIDE, SIDE);
        SelectObject(canvas, bitmap.into());
        fill(canvas, square(0, 0, SIDE), 0);
        draw(canvas);
        BitBlt(screen, 0, 0, SIDE, SIDE, Some(canvas), 0, 0, SRCCOPY).unwrap();
        let _ = DeleteDC(canvas);
        let _ = DeleteObject(bitmap.into());
        let _ = EndPaint(window, &raw const painting);
    }
}

fn draw_game(canvas: HDC) {
    fill(canvas, square(0, 0, GAME_SIDE), 0xfaf8ef);
    fill(canvas, square(MARGIN, MARGIN, BOARD_SIDE), 0xbbada0);
    let rows = GAME.lock().unwrap().rows;
    for (index, &tile) in (0..).zip(rows.as_flattened()) {
        let [x, y] = [index % 4, index / 4].map(|at| MARGIN + GAP + at * (CELL + GAP));
        fill(
            canvas,
            square(x, y, CELL),
            FILLS[tile.max(1).ilog2() as usize],
        );
        if tile > 0 {
            write(
                canvas,
                square(x, y, CELL),
                tile,
                if tile <= 4 { 0x776e65 } else { 0xf9f6f2 },
            );
        }
    }
}

fn square(left: i32, top: i32, side: i32) -> RECT {
    RECT {
        left,
        top,
        right: left + side,
        bottom: top + side,
    }
}

fn colour(rgb: u32) -> COLORREF {
    COLORREF(rgb.swap_bytes() >> 8)
}

fn fill(canvas: HDC, area: RECT, rgb: u32) {
    unsafe {
        let brush = CreateSolidBrush(colour(rgb));
        FillRect(canvas, &raw const area, brush);
        let _ = DeleteObject(brush.into());
    }
}

fn write(canvas: HDC, mut area: RECT, number: u32, rgb: u32) {
    let mut text: Vec<u16> = number.to_string().encode_utf16().collect();
    let mut style = LOGFONTW {
        lfHeight: -40,
        lfWeight: 700,
        lfQuality: ANTIALIASED_QUALITY,
        ..Default::default()
    };
    style
        .lfFaceName
        .iter_mut()
        .zip("Arial".encode_utf16())
        .for_each(|(unit, letter)| *unit = letter);
    unsafe {
        let font = CreateFontIndirectW(&raw const style);
        let earlier = SelectObject(canvas, font.into());
        SetBkMode(canvas, TRANSPARENT);
        SetTextColor(canvas, colour(rgb));
        DrawTextW(
            canvas,
            &mut text,
            &raw mut area,
            DT_CENTER | DT_VCENTER | DT_SINGLELINE,
        );
        SelectObject(canvas, earlier);
        let _ = DeleteObject(font.into());
    }
}
