//! The error that ends a command without being a failure.

/// The reader of standard output has gone, as `head` does. The command then ends with status 0.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct PipeClosed;
