//! Learns a button from the user's click on it, and from what the game does next.

use std::{collections::VecDeque, time::Duration};

use super::{
    elements::{ElementAge, ScreenElement},
    learned::learn_from_click,
    screen::EndScreen,
};
use crate::{
    bot::{
        observe::mouse::{MouseTracker, UserClick},
        timing,
    },
    config::{ButtonEffect, EndScreenKind, LearnedButton},
    vision::{LabelMeaning, Palette},
};

/// How many screens are kept: enough to reach back to before a click, even if the screen never
/// stops changing.
const MAX_SCREENS: usize = 6;

/// A click of the user's whose effect is not known yet.
struct PendingClick {
    button: LearnedButton,
    element: ScreenElement,
    clicked_at: Duration,
}

/// The buttons that have been learned, and the one that is being learned.
pub struct ButtonLearner {
    learned: Vec<LearnedButton>,
    /// The latest distinct screens, oldest first.
    screens: VecDeque<EndScreen>,
    pending_click: Option<PendingClick>,
    /// The latest click that has been handled.
    last_click: Option<UserClick>,
}

impl ButtonLearner {
    pub fn new(learned: Vec<LearnedButton>) -> Self {
        Self {
            learned,
            screens: VecDeque::new(),
            pending_click: None,
            last_click: None,
        }
    }

    /// The learned buttons that may belong to the game with this palette.
    pub fn buttons_for(&self, palette: &Palette) -> Vec<&LearnedButton> {
        self.learned
            .iter()
            .filter(|button| button.matches_palette(palette))
            .collect()
    }

    /// Records the screen as it is at `now`.
    pub fn note_screen(
        &mut self,
        screen: &EndScreen,
        mouse: &MouseTracker,
        palette: &Palette,
        now: Duration,
    ) {
        // A click whose button is still there after this long has had no effect.
        self.pending_click.take_if(|pending| {
            now > pending.clicked_at + timing::REACTION_TIMEOUT
                && screen
                    .elements()
                    .iter()
                    .any(|element| element.is_same_as(&pending.element))
        });
        let hover_point = mouse
            .pointer()
            .filter(|&pointer| screen.element_at(pointer).is_some());
        // A button may change its appearance under the pointer, so keep the earlier capture of it.
        let has_earlier_capture = hover_point.is_some_and(|pointer| {
            self.screens
                .back()
                .is_some_and(|last| last.element_at(pointer).is_some())
        });
        let is_new = self
            .screens
            .back()
            .is_none_or(|last| last.window().at != screen.window().at);
        if is_new && !has_earlier_capture {
            if self.screens.len() == MAX_SCREENS {
                self.screens.pop_front();
            }
            self.screens.push_back(screen.clone());
        }
        // Where the desktop does not report clicks, hovering over a new button counts as one. It is
        // confirmed if that button then goes away.
        if !mouse.reports_clicks()
            && let Some(position) = hover_point
            && let Some(element) = screen.element_at(position)
            && element.is_button()
            && element.age == ElementAge::New
        {
            self.pending_click = self.pending_click_for(
                UserClick {
                    position,
                    time: now,
                },
                palette,
            );
        }
    }

    /// Records the user's latest click. Passing the same click again does nothing.
    pub fn note_click(&mut self, click: Option<UserClick>, palette: &Palette) {
        if click == self.last_click {
            return;
        }
        self.last_click = click;
        if let Some(pending) = click.and_then(|click| self.pending_click_for(click, palette)) {
            self.pending_click = Some(pending);
        }
    }

    /// The button under `click`. `None` if there is none, if the bot knows it already, or if its
    /// label rules it out.
    fn pending_click_for(&self, click: UserClick, palette: &Palette) -> Option<PendingClick> {
        // A capture from just before the click was noticed may already show its effect.
        let screen = self
            .screens
            .iter()
            .rfind(|screen| screen.window().at + timing::MISMATCH_DEBOUNCE <= click.time)?;
        let element = screen.element_at(click.position)?;
        let known_buttons = match screen.kind() {
            EndScreenKind::Win => [screen.continue_button(), None],
            EndScreenKind::Loss | EndScreenKind::Limit => {
                [screen.new_game_button(), screen.page_new_game_button()]
            }
        };
        if known_buttons.contains(&Some(screen.desktop_bounds(element)))
            || matches!(
                element.label,
                LabelMeaning::Advert | LabelMeaning::Cancel | LabelMeaning::Unrelated
            )
        {
            return None;
        }
        let button = learn_from_click(
            element,
            screen.elements(),
            screen.window(),
            screen.kind(),
            palette,
        )?;
        Some(PendingClick {
            button,
            element: element.clone(),
            clicked_at: click.time,
        })
    }

    /// Whether the user has recently clicked a button whose effect is not known yet.
    pub fn awaits_effect(&self, now: Duration) -> bool {
        self.pending_click
            .as_ref()
            .is_some_and(|pending| now <= pending.clicked_at + timing::CLICK_EFFECT_WINDOW)
    }

    /// Drops the pending click. Call it when something else may cause what happens next.
    pub fn forget_click(&mut self) {
        self.pending_click = None;
        self.screens.clear();
    }

    /// Records that the game has continued or restarted. If a recent click by the user did that,
    /// learns its button and returns it.
    pub fn note_effect(&mut self, effect: ButtonEffect, now: Duration) -> Option<LearnedButton> {
        let clicked = if self.awaits_effect(now) {
            self.pending_click.take()
        } else {
            None
        };
        self.forget_click();
        let mut button = clicked?.button;
        if effect == ButtonEffect::GoOn && button.occasion != EndScreenKind::Win {
            return None;
        }
        button.outcome = effect;
        self.learned.push(button.clone());
        Some(button)
    }
}
