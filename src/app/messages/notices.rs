//! The play loop's notices, in a player's words.

use super::format::pluralise;
use crate::{
    bot::{PauseReason, SessionNotice},
    config::Pace,
    track::BoardJump,
};

/// The notice as a message of one line.
pub fn format_notice(notice: &SessionNotice) -> String {
    match notice {
        SessionNotice::Searching(failure, Some(timeout)) => {
            format!("Waiting up to {:.0} s: {failure}.", timeout.as_secs_f64())
        }
        SessionNotice::Searching(failure, None) => format!("Waiting for you: {failure}."),
        SessionNotice::OtherCalibration => {
            "The calibration is of another game or theme; reading this one afresh.".into()
        }
        SessionNotice::OtherBoard(rect) => {
            format!("That board made no move. Turning to the one at {rect}.")
        }
        SessionNotice::Paused(reason) => format!("Paused: {}", pause_text(*reason)),
        SessionNotice::Resumed => "Going on.".into(),
        SessionNotice::ContinuingAfterWin => "2048! Clicked to keep going.".into(),
        SessionNotice::ButtonLearned(_) => {
            "Learned that button. Next time the bot will click it.".into()
        }
        SessionNotice::EndsAtWin => {
            "This game ends at 2048. If it can go on, set `continue_at` under [game].".into()
        }
        SessionNotice::Jumped(BoardJump::Undo) => {
            "A move was undone. Continuing from the board on screen.".into()
        }
        SessionNotice::Jumped(BoardJump::MergedFromBehind) => {
            "This game merged the back two of three equal tiles. Continuing from the board on \
             screen."
                .into()
        }
        SessionNotice::Jumped(BoardJump::PowerUp) => {
            "A power-up was used. Continuing from the board on screen.".into()
        }
        SessionNotice::Jumped(BoardJump::Ahead) => {
            "Missed some moves. Continuing from the board on screen, with an estimated score."
                .into()
        }
        SessionNotice::Jumped(BoardJump::AgainstTheRules) => {
            "The board changed in a way that no move explains. Continuing from the board on \
             screen."
                .into()
        }
        SessionNotice::TakesWasd => {
            "You moved with W, A, S or D, so the bot will use those keys too.".into()
        }
        SessionNotice::TakesDrags => {
            "This game takes swipes and no keys, so the bot will play with the mouse.".into()
        }
        SessionNotice::DropsKeys(spacing) => {
            format!(
                "This game drops keys while it animates; leaving {} ms between them.",
                spacing.as_millis()
            )
        }
        SessionNotice::DropsBursts => {
            "This game drops keys that follow each other at once; slowing down from turbo.".into()
        }
        SessionNotice::SlowedDown(pace) => {
            let name = if *pace == Pace::Careful {
                "careful"
            } else {
                "fast"
            };
            format!("This game's animation is misleading; slowing down to the {name} pace.")
        }
        SessionNotice::SpawnsLearned(odds) => {
            let shares: Vec<String> = odds
                .iter()
                .map(|(tile, chance)| format!("{tile}: {:.0}%", chance * 100.0))
                .collect();
            format!(
                "Going by the new tiles seen so far ({}).",
                shares.join(", ")
            )
        }
        SessionNotice::MissedMoves(count) => {
            format!(
                "{} too quick to be judged.",
                pluralise(*count, "move was", "moves were")
            )
        }
    }
}

/// The cause of a pause, and then what the user can do about it.
fn pause_text(reason: PauseReason) -> &'static str {
    match reason {
        PauseReason::ByUser => "the game is yours, until you hand it back.",
        PauseReason::FocusElsewhere => "another window has the focus. Click the game to go on.",
        PauseReason::KeyboardGrabbed => {
            "a menu, a prompt or a lock screen holds the keyboard. Close it to go on."
        }
        PauseReason::FocusUnknown => {
            "a key had no answer, and this desktop does not tell which window has the focus. Make \
             a move in the game to go on. If the game drops keys, set `drops_keys = true` under \
             [game]."
        }
        PauseReason::ToolbarChanged => {
            "the address bar or another tab seems to have the focus. Click the board, or make a \
             move in it, to go on."
        }
        PauseReason::PageChanged => {
            "a key had no answer, and something new on the page may have taken it. Close that, or \
             make a move in the game, to go on."
        }
        PauseReason::KeysUnanswered => {
            "the game no longer answers keys. Click it and make a move to go on."
        }
        PauseReason::NeverAnswered => {
            "the board has not answered a key. Click it, or make a move in it, to go on. If it \
             takes W, A, S and D, set `keys = \"wasd\"` under [game]. If it takes only swipes, \
             add --input drags."
        }
        PauseReason::Hidden => {
            "the board is covered or out of sight. Click the browser, and scroll or zoom out \
             until all of it shows."
        }
        PauseReason::DisplayAsleep => "the display is asleep or blank. Wake it to go on.",
        PauseReason::Frozen => {
            "the page seems frozen in the middle of a move. If it is not, make a move in it to go \
             on."
        }
        PauseReason::Unstable => {
            "the board never comes to rest. Stop whatever else is playing it or drawing on it."
        }
        PauseReason::OtherGame => {
            "the board in sight is not the game that was being played. Go back to that game, or \
             make a move in this one to play it instead."
        }
        PauseReason::OtherSize => {
            "the board in sight has another size. Go back to the game, or stop the bot and start \
             it again."
        }
        PauseReason::UnknownContinueButton { can_learn: true } => {
            "the game is won, and the bot cannot tell which button goes on. Click it once, and \
             the bot will remember it."
        }
        PauseReason::UnknownContinueButton { can_learn: false } => {
            "the game is won, and the bot cannot tell which button goes on. Click it. To have it \
             clicked next time, set `continue_at` under [game]."
        }
        PauseReason::UnknownRestartButton { can_learn: true } => {
            "the game is over, and the bot cannot tell which button starts a new one. Click it \
             once, and the bot will remember it."
        }
        PauseReason::UnknownRestartButton { can_learn: false } => {
            "the game is over, and the bot cannot tell which button starts a new one. Click it. \
             To have it clicked next time, set `restart_at` under [game]."
        }
        PauseReason::MayBeLost => {
            "the game seems to be lost, but a screen hides its last move. Click the button that \
             starts a new game, or close what covers the board."
        }
        PauseReason::ContinueButtonIgnored => {
            "the bot could not get past the win screen. Click its button yourself to go on."
        }
        PauseReason::ClickBlocked => {
            "something lies over the place where the bot must click. Move it away, or click there \
             yourself."
        }
        PauseReason::MouseInUse => {
            "you are moving the mouse, which the bot needs for its swipes. Let go of it to go on."
        }
        PauseReason::AwaitingNewGame => "start a new game to go on.",
    }
}
