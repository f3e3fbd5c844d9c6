//! Lets only one bot at a time press keys on a desktop.

use std::{
    env,
    fs::{File, TryLockError},
    path::PathBuf,
};

use anyhow::{Context, Result};

/// An exclusive lock on a desktop's input, held until it is dropped or the process ends.
pub struct InputLock {
    /// `None` where the desktop itself keeps the lock, for as long as the connection to it lasts.
    _file: Option<File>,
}

impl InputLock {
    /// Represents a lock that the display server holds for this process.
    #[cfg(target_os = "linux")]
    pub(super) const KEPT_BY_DESKTOP: Self = Self { _file: None };

    /// Locks a file in the user's runtime or temporary folder. `None` if another process holds it.
    pub(super) fn try_lock_file() -> Result<Option<Self>> {
        let folder = env::var_os("XDG_RUNTIME_DIR").map_or_else(env::temp_dir, PathBuf::from);
        // One login may have several Wayland desktops.
        let display = PathBuf::from(env::var_os("WAYLAND_DISPLAY").unwrap_or_default());
        let path = folder.join(format!(
            "bot2048-{}.lock",
            display.file_name().unwrap_or_default().display()
        ));
        let cannot_lock = || format!("cannot lock {} (make that folder writable)", path.display());
        let file = File::create(&path).with_context(cannot_lock)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: Some(file) })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot_lock),
        }
    }
}
