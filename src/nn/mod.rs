//! What the neural networks share: the dense layer, the Adam optimiser, vector arithmetic and the model file.

pub mod model;
pub mod vectors;
