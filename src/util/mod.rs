//! Plumbing that knows nothing of 2048: files, lines, errors, cancelling, memory and processor
//! features.
//!
//! The modules are independent of each other. Most callers want [`files`], for atomic writes and
//! the user's folders, or [`cancel`].

pub mod cancel;
#[cfg(target_arch = "x86_64")]
pub mod cpu_features;
pub mod error;
pub mod files;
pub mod lines;
pub mod memory;
pub mod versioned_json;
