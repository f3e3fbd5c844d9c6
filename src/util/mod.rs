//! Plumbing that knows nothing of 2048: files, errors, cancelling, memory and processor features.

pub mod cancel;
#[cfg(target_arch = "x86_64")]
pub mod cpu_features;
pub mod error;
pub mod files;
pub mod memory;
