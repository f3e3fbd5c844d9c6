//! The error that ends a command without being a failure.

/// Whoever read standard output has gone, as `head` does. It is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct PipeClosed;
