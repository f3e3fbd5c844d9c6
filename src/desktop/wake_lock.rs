//! Keeps the display awake through the system's power management.

use std::mem::ManuallyDrop;

use keepawake::KeepAwake;

/// Asks that the display stay on until the process ends. Does nothing if the desktop offers no such
/// service.
pub fn keep_display_awake() {
    let mut request = keepawake::Builder::default();
    request
        .display(true)
        .app_name("bot2048")
        .app_reverse_domain("bot2048")
        .reason("Playing 2048");
    match request.create() {
        // The lock is never dropped, since its `drop` panics if the session bus has gone. Every
        // system releases it when the process ends.
        Ok(lock) => _ = ManuallyDrop::<KeepAwake>::new(lock),
        Err(error) => log::debug!("no power management keeps the display awake: {error}"),
    }
}
