//! The play loop's notices, in a player's words.

use super::output::counted;
use crate::{
    bot::{Notice, Pace, Pause},
    track::BoardJump,
};

pub fn text(notice: &Notice) -> String {
    match notice {
        Notice::Searching(refusal, Some(patience)) => {
            format!("Waiting up to {:.0} s: {refusal}.", patience.as_secs_f64())
        }
        Notice::Searching(refusal, None) => format!("Waiting for you: {refusal}."),
        Notice::OtherCalibration => "The calibration is of another game or theme; reading this one afresh.".into(),
        Notice::OtherBoard(place) => format!("That board made no move. Turning to the one at {place}."),
        Notice::Paused(pause) => format!("Paused: {}", pause_text(*pause)),
        Notice::Resumed => "Going on.".into(),
        Notice::GoingOn => "2048! Clicked to keep going.".into(),
        Notice::ButtonLearned(_) => "Learned that button. Next time the bot will click it.".into(),
        Notice::EndsAtWin => "This game ends at 2048. If it can go on, set `continue_at` under [game].".into(),
        Notice::Jumped(BoardJump::Undo) => "A move was undone. Continuing from the board on screen.".into(),
        Notice::Jumped(BoardJump::MergedFromBehind) => {
            "This game merged the back two of three equal tiles. Continuing from the board on screen.".into()
        }
        Notice::Jumped(BoardJump::PowerUp) => "A power-up was used. Continuing from the board on screen.".into(),
        Notice::Jumped(BoardJump::Ahead) => {
            "Missed some moves. Continuing from the board on screen, with an estimated score.".into()
        }
        Notice::Jumped(BoardJump::AgainstTheRules) => {
            "The board changed in a way that no move explains. Continuing from the board on screen.".into()
        }
        Notice::TakesWasd => "You moved with W, A, S or D, so the bot will use those keys too.".into(),
        Notice::TakesDrags => "This game takes swipes and no keys, so the bot will play with the mouse.".into(),
        Notice::DropsKeys(spacing) => {
            format!("This game drops keys while it animates; leaving {} ms between them.", spacing.as_millis())
        }
        Notice::DropsBursts => "This game drops keys that follow each other at once; slowing down from turbo.".into(),
        Notice::SlowedDown(pace) => {
            let name = if *pace == Pace::Careful { "careful" } else { "fast" };
            format!("This game's animation is misleading; slowing down to the {name} pace.")
        }
        Notice::SpawnsLearned(odds) => {
            let shares: Vec<String> =
                odds.iter().map(|(tile, chance)| format!("{tile}: {:.0}%", chance * 100.0)).collect();
            format!("Going by the new tiles seen so far ({}).", shares.join(", "))
        }
        Notice::Missed(count) => format!("{} too quick to be judged.", counted(*count, "move was", "moves were")),
    }
}

/// The cause, and then what the user can do.
fn pause_text(pause: Pause) -> &'static str {
    match pause {
        Pause::ByUser => "the game is yours, until you hand it back.",
        Pause::FocusElsewhere => "another window has the focus. Click the game to go on.",
        Pause::KeyboardGrabbed => "a menu, a prompt or a lock screen holds the keyboard. Close it to go on.",
        Pause::FocusSecret => {
            "a key had no answer, and this desktop does not tell which window has the focus. Make a move in the game \
             to go on. If the game drops keys, set `drops_keys = true` under [game]."
        }
        Pause::ToolbarChanged => {
            "the address bar or another tab seems to have the focus. Click the board, or make a move in it, to go on."
        }
        Pause::PageChanged => {
            "a key had no answer, and something new on the page may have taken it. Close that, or make a move in \
             the game, to go on."
        }
        Pause::Silent => "the game no longer answers keys. Click it and make a move to go on.",
        Pause::NeverAnswered => {
            "the board has not answered a key. Click it, or make a move in it, to go on. If it takes W, A, S and D, \
             set `keys = \"wasd\"` under [game]. If it takes only swipes, add --input drags."
        }
        Pause::Hidden => {
            "the board is covered or out of sight. Click the browser, and scroll or zoom out until all of it shows."
        }
        Pause::DisplayAsleep => "the display is asleep or blank. Wake it to go on.",
        Pause::Frozen => "the page seems frozen in the middle of a move. If it is not, make a move in it to go on.",
        Pause::Restless => "the board never comes to rest. Stop whatever else is playing it or drawing on it.",
        Pause::OtherGame => {
            "the board in sight is not the game that was being played. Go back to that game, or make a move in this \
             one to play it instead."
        }
        Pause::OtherSize => {
            "the board in sight has another size. Go back to the game, or stop the bot and start it again."
        }
        Pause::UnknownWayOn { can_learn: true } => {
            "the game is won, and the bot cannot tell which button goes on. Click it once, and the bot will remember it."
        }
        Pause::UnknownWayOn { can_learn: false } => {
            "the game is won, and the bot cannot tell which button goes on. Click it. To have it clicked next time, \
             set `continue_at` under [game]."
        }
        Pause::UnknownRestart { can_learn: true } => {
            "the game is over, and the bot cannot tell which button starts a new one. Click it once, and the bot will \
             remember it."
        }
        Pause::UnknownRestart { can_learn: false } => {
            "the game is over, and the bot cannot tell which button starts a new one. Click it. To have it clicked \
             next time, set `restart_at` under [game]."
        }
        Pause::MayBeLost => {
            "the game seems to be lost, but a screen hides its last move. Click the button that starts a new game, or \
             close what covers the board."
        }
        Pause::WayOnIgnored => "the bot could not get past the win screen. Click its button yourself to go on.",
        Pause::ClickBlocked => {
            "something lies over the place where the bot must click. Move it away, or click there yourself."
        }
        Pause::MouseInUse => "you are moving the mouse, which the bot needs for its swipes. Let go of it to go on.",
        Pause::NewGameWanted => "start a new game to go on.",
    }
}
