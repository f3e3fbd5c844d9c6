//! Starts a new game in place of the one that this run has just finished. Straight, blocking code.

use std::time::Duration;

use anyhow::Result;

use super::{
    Pause,
    click::{Attempt, click, has_board_changed},
    consent::{self, BoardKnowledge, MAX_ABANDONED_CLICKS, RestartClick, Target},
    end_screen::EndScreen,
    follower::{Follower, Sequel},
    game::GameState,
    page::PageState,
    timing,
};
use crate::{
    desktop::{Desktop, FocusState, Key},
    track::BoardTracker,
};

/// In the order in which they are tried.
const METHODS: [Method; 4] = [
    Method::Click(RestartClick::StatedPlace),
    Method::Click(RestartClick::ScreenButton),
    Method::Key,
    Method::Click(RestartClick::PageButton),
];
/// Each method, a message to close, and a question to answer.
const MAX_ACTS: usize = METHODS.len() + 2;

/// Gives the new game, once the bot or the user has started it.
pub fn restart<D: Desktop + ?Sized>(follower: &mut Follower<D>, finished: &mut GameState) -> Result<BoardTracker> {
    let has_screen_coming = finished.board().is_game_over() || finished.is_at_win();
    let screen_due_at = follower.now() + if has_screen_coming { timing::OVERLAY_DELAY } else { Duration::ZERO };
    // The last move's points may still float up from the score.
    let page_at_rest_from = follower.now() + timing::OVERLAY_FADE;
    let mut restarter = Restarter::default();
    loop {
        let sequel = follower.watch(finished, finished.expect_board_from(Duration::ZERO))?;
        if follower.now() >= page_at_rest_from
            && let Some(picture) = follower.focused_page(finished)?
        {
            follower.page.watch(&picture);
        }
        match sequel {
            Sequel::OtherGame(tracker) => return Ok(*tracker),
            Sequel::Moved | Sequel::Resynced => restarter.is_left_to_user = true,
            Sequel::PointerInTheWay => follower.driver.rest_pointer()?,
            Sequel::EndScreen(screen, standing) if screen.is_recognised() || follower.now() >= screen_due_at => {
                restarter.step(follower, finished, &screen, standing)?;
            }
            Sequel::EndScreen(..) => {}
            // The board is in sight, but the window lacks the focus or its tabs have changed.
            Sequel::Unchanged => follower.pause_for(Pause::NewGameWanted)?,
        }
        follower.driver.wait(timing::CONSENT_INTERVAL)?;
    }
}

/// A way to start a new game.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Click(RestartClick),
    /// `restart_key`.
    Key,
}

/// A key or a click that has gone out.
struct Act {
    /// `None` for the restart key.
    target: Option<Target>,
    /// What the window showed just before.
    screen: EndScreen,
    at: Duration,
}

/// Tries the key once, and each button once.
#[derive(Default)]
struct Restarter {
    acts: Vec<Act>,
    abandoned: u32,
    /// The user has played on, so the game is no longer the one that was finished.
    is_left_to_user: bool,
}

impl Restarter {
    /// Whether something has come between since the last act, and may have taken what was sent.
    fn was_thwarted<D: Desktop + ?Sized>(&self, follower: &Follower<D>, screen: &EndScreen) -> bool {
        let Some(last) = self.acts.last() else { return false };
        let has_paused = follower.status.reason().is_some_and(|reason| !matches!(reason, Pause::UnknownRestart { .. }));
        let has_page_changed =
            matches!(follower.page.state(follower.now()), PageState::Changed | PageState::ToolbarChanged);
        has_paused || last.target.is_none() && has_page_changed && *screen == last.screen
    }

    fn has_clicked(&self, target: Target) -> bool {
        self.acts.iter().filter_map(|act| act.target).any(|earlier| earlier.is_on_same_button(target))
    }

    /// Does the next thing that suits `screen`, which has looked the same for `standing`, or else asks the user.
    fn step<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        finished: &GameState,
        screen: &EndScreen,
        standing: Duration,
    ) -> Result<()> {
        if self.was_thwarted(follower, screen) {
            self.acts.clear();
        }
        if self.is_left_to_user || self.acts.len() >= MAX_ACTS || self.abandoned >= MAX_ABANDONED_CLICKS {
            return follower.ask_for_click(finished);
        }
        if let Some(last) = self.acts.last() {
            let waited = follower.now() - last.at;
            let is_reply = waited.saturating_sub(standing) <= timing::REACTION;
            if let Some(target) = consent::confirmation(screen, standing, &last.screen).filter(|_| is_reply) {
                return self.click(follower, target, screen);
            }
            if waited < timing::REACTION {
                return Ok(());
            }
        }
        // With the user's word, a screen that is not known needs longer.
        let is_settling = standing < if screen.is_recognised() { timing::OVERLAY_FADE } else { timing::OVERLAY_DELAY };
        let board = follower.driver.board_place()?;
        for method in METHODS {
            match method {
                Method::Click(way) => {
                    let target = consent::restart_target(way, screen, standing, &follower.settings, board);
                    if let Some(target) = target.filter(|&target| !self.has_clicked(target)) {
                        return self.click(follower, target, screen);
                    }
                }
                Method::Key if is_settling && screen.is_recognised() => return Ok(()),
                Method::Key => {
                    if let Some(key) = self.untried_key(follower, screen) {
                        return self.press(follower, key, screen);
                    }
                }
            }
        }
        match screen.is_obstructed() {
            _ if is_settling => Ok(()),
            true => follower.pause(Pause::Hidden),
            false => follower.ask_for_click(finished),
        }
    }

    /// A user who has said where to click gets no key. Nor does a page that shows something new, which could take it.
    fn untried_key<D: Desktop + ?Sized>(&self, follower: &Follower<D>, screen: &EndScreen) -> Option<Key> {
        let is_tried = self.acts.iter().any(|act| act.target.is_none());
        let is_unwanted =
            follower.settings.restart_at.is_some() || follower.page.state(follower.now()) == PageState::Changed;
        consent::suitable_restart_key(screen, follower.is_board_bare(), &follower.settings)
            .filter(|_| !is_tried && !is_unwanted)
    }

    fn click<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        target: Target,
        screen: &EndScreen,
    ) -> Result<()> {
        let attempt = click(follower, target, screen.picture())?;
        // The user's click may have brought up a question that the bot has learned to answer.
        if attempt == Attempt::Made && !screen.is_learned() {
            follower.learner.forget_click();
        }
        self.note(follower, attempt, Some(target), screen);
        Ok(())
    }

    fn press<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, key: Key, screen: &EndScreen) -> Result<()> {
        let attempt = press_restart_key(follower, key)?;
        if attempt == Attempt::Made {
            follower.learner.forget_click();
        }
        self.note(follower, attempt, None, screen);
        Ok(())
    }

    fn note<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        attempt: Attempt,
        target: Option<Target>,
        screen: &EndScreen,
    ) {
        self.abandoned += u32::from(attempt == Attempt::Abandoned);
        if attempt == Attempt::Made {
            self.acts.push(Act { target, screen: screen.clone(), at: follower.now() });
            follower.status.resume();
        }
    }
}

fn press_restart_key<D: Desktop + ?Sized>(follower: &mut Follower<D>, key: Key) -> Result<Attempt> {
    let shot = follower.driver.capture_board()?;
    if follower.film.latest().is_none_or(|judged| has_board_changed(&judged.frame, &shot.frame)) {
        return Ok(Attempt::Abandoned);
    }
    let board = BoardKnowledge::Seen(follower.now() - shot.capture.ended);
    let page = follower.page.state(follower.now());
    let focus = follower.driver.focus()?.unwrap_or(FocusState::Unfocused);
    match consent::restart_key(key, follower.remote.is_held(), focus, board, page) {
        Ok(permit) => follower.driver.press(permit).map(|()| Attempt::Made),
        Err(denial) => follower.report(denial).map(|()| Attempt::Blocked),
    }
}
