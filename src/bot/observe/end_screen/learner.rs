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

/// Enough to reach back to before a click, also on a screen that never stands still.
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
    /// The latest that differ, oldest first.
    screens: VecDeque<EndScreen>,
    pending_click: Option<PendingClick>,
    /// The latest click that has been dealt with.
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

    /// Those that may be of the game with this palette.
    pub fn buttons_for(&self, palette: &Palette) -> Vec<&LearnedButton> {
        self.learned
            .iter()
            .filter(|button| button.matches_palette(palette))
            .collect()
    }

    /// Takes in the screen as it is at `now`.
    pub fn note_screen(
        &mut self,
        screen: &EndScreen,
        mouse: &MouseTracker,
        palette: &Palette,
        now: Duration,
    ) {
        // A button that is still there after so long has done nothing.
        self.pending_click.take_if(|candidate| {
            now > candidate.clicked_at + timing::REACTION_TIMEOUT
                && screen
                    .elements()
                    .iter()
                    .any(|element| element.is_same_as(&candidate.element))
        });
        let pointed = mouse
            .pointer()
            .filter(|&pointer| screen.element_at(pointer).is_some());
        // A button may change its looks under the pointer, so an earlier picture of it is the better one.
        let is_known_unhovered = pointed.is_some_and(|pointer| {
            self.screens
                .back()
                .is_some_and(|last| last.element_at(pointer).is_some())
        });
        let is_new = self
            .screens
            .back()
            .is_none_or(|last| last.window().at != screen.window().at);
        if is_new && !is_known_unhovered {
            self.screens
                .drain(..(self.screens.len() + 1).saturating_sub(MAX_SCREENS));
            self.screens.push_back(screen.clone());
        }
        // Where the desktop does not tell of clicks, the pointer on a new button as that goes away must do.
        let is_on_new_button = |&pointer: &_| {
            screen
                .element_at(pointer)
                .is_some_and(|element| element.is_button() && element.age == ElementAge::New)
        };
        if let Some(place) = pointed
            .filter(is_on_new_button)
            .filter(|_| !mouse.reports_clicks())
        {
            self.pending_click = self.pending_click_for(
                UserClick {
                    position: place,
                    time: now,
                },
                palette,
            );
        }
    }

    /// Takes in the user's latest click, which may have been seen before.
    pub fn note_click(&mut self, click: Option<UserClick>, palette: &Palette) {
        if click != std::mem::replace(&mut self.last_click, click)
            && let Some(candidate) = click.and_then(|click| self.pending_click_for(click, palette))
        {
            self.pending_click = Some(candidate);
        }
    }

    fn pending_click_for(&self, click: UserClick, palette: &Palette) -> Option<PendingClick> {
        // A picture from just before the click was noticed may already show its effect.
        let screen = self
            .screens
            .iter()
            .rfind(|screen| screen.window().at + timing::MISMATCH_DEBOUNCE <= click.time)?;
        let element = screen.element_at(click.position)?;
        let known = match screen.kind() {
            EndScreenKind::Win => [screen.continue_button(), None],
            EndScreenKind::Loss | EndScreenKind::Limit => {
                [screen.new_game_button(), screen.page_new_game_button()]
            }
        };
        let is_known = known.contains(&Some(screen.desktop_bounds(element)));
        if is_known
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

    /// Whether the user has lately clicked a button whose effect is not known yet.
    pub fn awaits_effect(&self, now: Duration) -> bool {
        self.pending_click
            .as_ref()
            .is_some_and(|candidate| now <= candidate.clicked_at + timing::CLICK_EFFECT_WINDOW)
    }

    /// Something else than the user's click may bring about what follows, so nothing is learned from that click.
    pub fn forget_click(&mut self) {
        self.pending_click = None;
        self.screens.clear();
    }

    /// The game has gone on, or begun anew. Gives the button that did it, if one has been learned.
    pub fn note_effect(&mut self, outcome: ButtonEffect, now: Duration) -> Option<LearnedButton> {
        let is_prompt = self.awaits_effect(now);
        let candidate = self.pending_click.take();
        self.forget_click();
        let mut button = candidate.filter(|_| is_prompt)?.button;
        if outcome == ButtonEffect::GoOn && button.occasion != EndScreenKind::Win {
            return None;
        }
        button.outcome = outcome;
        self.learned.push(button.clone());
        Some(button)
    }
}
