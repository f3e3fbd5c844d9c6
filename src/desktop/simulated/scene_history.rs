//! The recent scenes of the simulated screen, so that a capture can show an earlier moment.

use std::{collections::VecDeque, time::Duration};

use super::renderer::DesktopScene;

/// How long a scene is kept after it was replaced. No frame may be later than this.
const SCENE_RETENTION: Duration = Duration::from_secs(5);

/// What the screen has shown lately, and how far the captures lag behind it.
pub struct SceneHistory {
    /// A frame shows the screen as it was this long before.
    pub latency: Duration,
    /// Each scene with the time at which it began, the oldest first.
    scenes: VecDeque<(Duration, DesktopScene)>,
    shown_at: Duration,
}

impl SceneHistory {
    pub fn new(now: Duration) -> Self {
        Self {
            latency: Duration::ZERO,
            scenes: VecDeque::new(),
            shown_at: now,
        }
    }

    /// The moment that the latest frame showed.
    pub fn shown_at(&self) -> Duration {
        self.shown_at
    }

    /// Records that the screen shows `scene` from `now` on.
    pub fn record(&mut self, scene: DesktopScene, now: Duration) {
        if self.scenes.back().is_none_or(|(_, last)| *last != scene) {
            self.scenes.push_back((now, scene));
        }
        while self
            .scenes
            .get(1)
            .is_some_and(|&(from, _)| from + SCENE_RETENTION < now)
        {
            self.scenes.pop_front();
        }
    }

    /// The scene in a frame that is captured at `now`. Advances [`Self::shown_at`].
    pub fn capture(&mut self, now: Duration) -> DesktopScene {
        // When the latency grows, frames repeat a moment. They never go back to an earlier one.
        self.shown_at = self.shown_at.max(now - self.latency);
        let current = self
            .scenes
            .iter()
            .rfind(|&&(from, _)| from <= self.shown_at);
        current.unwrap_or(&self.scenes[0]).1
    }
}
