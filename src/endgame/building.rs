//! The ways to build the tables that a store lacks: while the user waits, or in another process.

use std::{
    cell::RefCell,
    io,
    process::{Child, Command, Stdio},
};

use anyhow::Result;

use super::Store;
use crate::stop::Stop;

/// How a build is going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuildEvent {
    /// Another process is building in the same folder. This one goes on when that has ended.
    WaitingForOther,
    /// `done` of `total` positions are solved.
    Solved { done: u64, total: u64 },
}

/// Builds the tables that are missing or damaged; with none, there is no event. Being stopped is no failure,
/// and keeps the tables that are finished.
pub fn build_until_stopped(store: &Store, stop: &Stop, report: impl FnMut(BuildEvent)) -> Result<()> {
    let report = RefCell::new(report);
    let waiting = || {
        report.borrow_mut()(BuildEvent::WaitingForOther);
        Ok(())
    };
    let result = store.build(waiting, |done, total| {
        report.borrow_mut()(BuildEvent::Solved { done, total });
        if stop.is_requested() { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    });
    if stop.is_requested() { Ok(()) } else { result }
}

/// The work of the process that [`spawn_builder`] starts. On Unix it lowers this process's priority for good.
/// Fails at once if another builder is at work.
pub fn build_at_low_priority(store: &Store) -> Result<()> {
    // Failing that, it is only less polite.
    #[cfg(unix)]
    let _ = rustix::process::setpriority_process(None, 19);
    store.build(|| Err(io::Error::other("another builder is at work")), |_, _| Ok(()))
}

/// Starts another process that builds the missing tables, so that this one stays small and quick.
/// Gives whether one was started. If it cannot start, or fails later, that is logged as a warning.
pub fn spawn_builder(store: &Store) -> bool {
    if !store.lacks_files() {
        return false;
    }
    match start_process(store) {
        Ok(builder) => {
            std::thread::spawn(move || warn_if_it_fails(builder));
            true
        }
        Err(error) => {
            warn(&error.to_string());
            false
        }
    }
}

fn start_process(store: &Store) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["tables", "build", "--background", "--four-chance", &store.four_chance().to_string()]);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x40 /* IDLE_PRIORITY_CLASS */);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()
}

fn warn_if_it_fails(builder: Child) {
    if let Ok(output) = builder.wait_with_output()
        && output.status.code() == Some(1)
    {
        warn(&String::from_utf8_lossy(&output.stderr));
    }
}

fn warn(reason: &str) {
    log::warn!("playing without the missing endgame tables: {}", reason.trim());
}
