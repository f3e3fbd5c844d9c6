//! What the user or Windows does to the bot.
#![allow(unsafe_code)]

use std::{os::windows::io::AsRawHandle, process::Child};

use enigo::Keyboard;
use windows::{
    Win32::{
        Foundation::HANDLE,
        System::{
            Console::CTRL_CLOSE_EVENT,
            LibraryLoader::{GetModuleHandleW, GetProcAddress},
            Threading::{CreateRemoteThread, LPTHREAD_START_ROUTINE, WaitForSingleObject},
        },
    },
    core::{s, w},
};

pub fn press_space() {
    let mut keyboard = enigo::Enigo::new(&Default::default()).unwrap();
    keyboard
        .key(enigo::Key::Space, enigo::Direction::Click)
        .unwrap();
}

/// Does to our own child what Windows does when its console is closed: runs its handlers on a new
/// thread, and ends it as soon as they return, or after five seconds.
pub fn close_console_of(child: &mut Child) {
    const GRACE_MS: u32 = 5000;
    // SAFETY: CtrlRoutine is a thread's routine that takes the event's number, and a system library
    // lies at the same address in every process.
    unsafe {
        let routine = GetProcAddress(
            GetModuleHandleW(w!("kernelbase.dll")).unwrap(),
            s!("CtrlRoutine"),
        )
        .unwrap();
        let routine: LPTHREAD_START_ROUTINE = std::mem::transmute(routine);
        let event = Some(CTRL_CLOSE_EVENT as usize as *const _);
        let thread = CreateRemoteThread(
            HANDLE(child.as_raw_handle()),
            None,
            0,
            routine,
            event,
            0,
            None,
        )
        .unwrap();
        WaitForSingleObject(thread, GRACE_MS);
    }
    // It fails if the child has ended by itself.
    let _ = child.kill();
}
