//! The screen that a game shows at its win or its loss: an overlay, a card, or buttons beside the board. No I/O.
//!
//! `elements` reads what the window shows. `recognition` decides which of that is the game's own screen, and `screen`
//! says what it offers. `learned` and `learner` remember a button that the user has shown the bot.

mod elements;
mod learned;
mod learner;
mod recognition;
mod screen;
#[cfg(test)]
mod tests;

pub use elements::EndScreenFrames;
pub use learner::ButtonLearner;
pub use recognition::BoardCover;
pub use screen::EndScreen;
