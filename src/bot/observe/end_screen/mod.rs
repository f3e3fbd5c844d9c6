//! The screen that a game shows at its win or its loss: an overlay, a card, or buttons beside the
//! board. No I/O.
//!
//! Start at `screen`, which says what buttons a screen offers. It uses `elements` to read the
//! window's buttons and text, and `recognition` to decide which of those belong to the game.
//! `learner` learns a button from the user's click, and `learned` stores it and finds it again.

mod elements;
mod learned;
mod learner;
mod recognition;
mod screen;
#[cfg(test)]
mod tests;

pub use elements::EndScreenFrames;
pub use learner::ButtonLearner;
pub use recognition::BoardOcclusion;
pub use screen::EndScreen;
