//! What the neural networks share.
//!
//! Start at `dense`, the fully connected layer of every float network. `adam` is the optimiser,
//! `vectors` the arithmetic under both, and `model` the file that holds a trained model.

pub mod adam;
pub mod dense;
pub mod model;
pub mod vectors;
