//! Follows a game on screen: takes frames from the driver, hands them to the judges, and keeps
//! the game's state up to date. It presses and clicks nothing.

use std::time::Duration;

use anyhow::Result;

use super::{
    Job, Notice, Observer, Pause, Remote, Revision, Settings,
    board_search::BoardSearch,
    chase::Catch,
    consent::{self, Denial},
    driver::{BoardFrame, Driver, Interrupted},
    end_screen::{ButtonLearner, Cover, EndScreen, Occasion, Outcome, Snapshot},
    game::GameState,
    hurry::Hurry,
    layer::Layer,
    pace::PaceLimiter,
    page::{PageMemory, PagePicture},
    recovery::{Remedy, Trouble, Visibility},
    settle::{Expectation, Landing, Puzzle, Settle, Verdict},
    spawns::SpawnTally,
    status::Status,
    timing::{self, Timing},
};
use crate::{
    desktop::{ReadOnlyDesktop, is_pointer_near},
    game::{Board, PerCell, SpawnOdds, Tile},
    stop::CancelToken,
    track::{
        BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, BoardTransition, EarlyDetection, FrameHistory,
        shows_other_game,
    },
    vision::{BoardDetection, BoardReading, CellClassifier, Palette, is_black, veil},
};

/// How a watch ended.
pub enum Sequel {
    Unchanged,
    /// The expected moves were made.
    Moved,
    /// The board changed in another way, and the tracker has caught up.
    Resynced,
    /// The game is won, lost or finished, and its window has offered the same for this long.
    EndScreen(Box<EndScreen>, Duration),
    /// The pointer, or its tooltip, may be what makes the board illegible.
    PointerInTheWay,
    /// The user has left the game for this one.
    OtherGame(Box<BoardTracker>),
}

/// What the autopilot and the coach share: the driver, and all that is known of the page.
pub struct Follower<'a, D: ?Sized> {
    pub driver: Driver<'a, D>,
    pub status: Status<'a>,
    pub settings: Settings,
    pub timing: Timing,
    pub limiter: PaceLimiter,
    pub spawns: SpawnTally,
    pub page: PageMemory,
    pub eyes: CellClassifier,
    pub film: FrameHistory,
    pub remote: Remote,
    pub learner: ButtonLearner,
    /// One that has come, and is not yet in force.
    revision: Option<Revision>,
    /// `None` once a move has been seen.
    search: Option<BoardSearch>,
    /// Kept because reading one is slow, and it mostly stays the same.
    last_screen: Option<EndScreen>,
}

impl<'a, D: ReadOnlyDesktop + ?Sized> Follower<'a, D> {
    pub fn new(job: &Job, desktop: &'a mut D, observer: &'a mut dyn Observer, stop: CancelToken) -> Result<Self> {
        Ok(Self {
            driver: Driver::new(desktop, job.region, stop)?,
            status: Status::new(observer, job.settings.give_up_after),
            settings: job.settings.clone(),
            timing: Timing::new(job.settings.animation),
            limiter: PaceLimiter::new(job.settings.pace),
            spawns: SpawnTally::new(job.odds.clone(), job.settings.learn_spawns),
            page: PageMemory::default(),
            eyes: CellClassifier::default(),
            film: FrameHistory::default(),
            remote: job.remote.clone(),
            learner: ButtonLearner::new(job.buttons.clone()),
            revision: None,
            last_screen: None,
            search: Some(BoardSearch::default()),
        })
    }

    pub fn now(&self) -> Duration {
        self.driver.now()
    }

    /// Whether any board has made a move in this run, which shows that it is a game.
    pub fn has_seen_move(&self) -> bool {
        self.search.is_none()
    }

    /// A game is about to be followed from `board`, at the driver's place.
    pub fn note_joined(&mut self, board: Board) {
        if let (Some(search), Some(place)) = (&mut self.search, self.driver.board_rect()) {
            search.note_joined(board, place);
        }
    }

    /// Keeps looking for the game while the joined board is in doubt: the bot waits for it, or it is only text.
    fn look_for_other_board(&mut self, game: &GameState) -> Result<()> {
        let is_waiting = self.status.reason().is_some() || game.pending.is_none() && self.driver.is_board_text();
        match &mut self.search {
            Some(search) if is_waiting && !game.is_finished && !self.remote.is_held() => search.look(&mut self.driver),
            _ => Ok(()),
        }
    }

    /// The tracker has taken a new board from a frame.
    fn note_change(&mut self, game: &mut GameState) {
        let was_at_win = game.is_at_win();
        game.note_change(self.now());
        if !game.is_at_win() {
            // Any other change, such as an undo, teaches nothing.
            if was_at_win && game.board().max_tile() >= Tile::WINNING {
                self.note_outcome(Outcome::GoOn);
            }
            self.learner.forget_click();
        }
        self.confirm_game();
    }

    /// The board has moved, so it is a game.
    fn confirm_game(&mut self) {
        if self.search.take().is_some() {
            self.driver.confirm_window();
        }
    }

    /// The game has gone on or begun anew, perhaps through a button that the user has just clicked. Says whether so.
    fn note_outcome(&mut self, outcome: Outcome) -> bool {
        let Some(button) = self.learner.note_outcome(outcome, self.now()) else { return false };
        self.notice(Notice::ButtonLearned(Box::new(button)));
        true
    }

    /// Says that the game is won or lost, and asks the user to click the button that the bot cannot tell.
    pub fn ask_for_click(&mut self, game: &GameState) -> Result<()> {
        let can_learn = self.driver.mouse().is_some_and(|mouse| mouse.pointer().is_some());
        self.pause(match game.occasion(self.spawns.odds()) {
            _ if game.is_finished => Pause::UnknownRestart { can_learn },
            Some((Occasion::Win, _)) => Pause::UnknownWayOn { can_learn },
            _ => Pause::MayBeLost,
        })
    }

    pub fn notice(&mut self, notice: Notice) {
        self.status.observer.notice(notice);
    }

    /// While the user holds the bot, that is the only reason that matters.
    pub fn pause(&mut self, reason: Pause) -> Result<()> {
        let reason = if self.remote.is_held() { Pause::ByUser } else { reason };
        self.status.pause(reason, self.driver.now())
    }

    /// Sleeps, unless the user holds the bot or asks it to stop.
    pub fn wait_unless_held(&mut self, time: Duration) -> Result<()> {
        let end = self.now() + time;
        self.driver.check_stop()?;
        while self.now() < end && !self.remote.is_held() {
            self.driver.wait(end.saturating_sub(self.now()).min(timing::STOP_INTERVAL))?;
        }
        Ok(())
    }

    pub fn wait_while_held(&mut self) -> Result<()> {
        while self.remote.is_held() {
            self.pause(Pause::ByUser)?;
            self.driver.wait(timing::CONSENT_INTERVAL)?;
        }
        Ok(())
    }

    /// Whether the user has changed something that is not yet in force.
    pub fn has_revision(&mut self) -> bool {
        self.revision = self.status.observer.revision().or(self.revision.take());
        self.revision.is_some()
    }

    pub fn take_revision(&mut self) -> Option<Revision> {
        self.has_revision().then(|| self.revision.take())?
    }

    /// Goes by these from now on. What was learned of the game is kept, unless they speak of it anew.
    pub fn adopt(&mut self, settings: Settings, odds: SpawnOdds) {
        if settings.animation != self.settings.animation {
            self.timing = Timing::new(settings.animation);
        }
        if settings.pace != self.settings.pace {
            self.limiter = PaceLimiter::new(settings.pace);
        }
        self.spawns.restate(odds, settings.learn_spawns);
        self.status.give_up_after = settings.give_up_after;
        self.settings = settings;
    }

    /// Tells the user of a denial that they can do something about.
    pub fn report(&mut self, denial: Denial) -> Result<()> {
        match denial {
            Denial::NotYet => Ok(()),
            Denial::Pause(reason) => self.pause(reason),
        }
    }

    /// The window as it is now, for a game with this score. `None` if it is off the monitors.
    pub fn page_picture(&mut self, score: u64) -> Result<Option<PagePicture>> {
        let board = self.driver.board_place()?.outer;
        let at = self.now();
        let picture = self.driver.capture_window()?;
        Ok(picture.map(|(frame, area)| PagePicture {
            frame,
            origin: area.origin(),
            board: board.shifted(-area.origin()),
            score,
            at,
        }))
    }

    /// The same, but `None` also while the window lacks the focus, since that changes its looks.
    pub fn focused_page(&mut self, game: &GameState) -> Result<Option<PagePicture>> {
        if self.focus_pause()?.is_some() {
            self.page.distrust_latest();
            return Ok(None);
        }
        self.page_picture(game.tracker.score())
    }

    /// Whether the latest frame has nothing on the board that could take a key.
    pub fn is_board_bare(&self) -> bool {
        self.film.latest().is_some_and(|still| Layer::on(&still.frame, &still.grid).is_bare())
    }

    fn focus_pause(&mut self) -> Result<Option<Pause>> {
        Ok(self.driver.focus()?.and_then(consent::focus_pause))
    }

    /// Pauses for `reason`, or for the lack of the focus, which the user must mend first.
    pub fn pause_for(&mut self, reason: Pause) -> Result<()> {
        let reason = self.focus_pause()?.unwrap_or(reason);
        self.pause(reason)
    }

    fn is_same_page(&mut self, game: &GameState) -> Result<bool> {
        Ok(self.focused_page(game)?.is_some_and(|picture| self.page.is_same_page(&picture)))
    }

    /// Follows the pending keys to the first frame that leaves no doubt, and says whether one came.
    /// If not, or while such frames are on trial, the still picture must tell.
    pub fn glimpse(&mut self, game: &mut GameState) -> Result<bool> {
        let Some(keys) = game.pending.clone() else { return Ok(false) };
        let odds = self.spawns.odds().clone();
        let spawns: Vec<Tile> = odds.iter().map(|(tile, _)| tile).collect();
        let mut hurry = Hurry::new(game.board(), &keys.directions, &odds, &self.timing);
        let mut caught = None;
        while caught.is_none() && self.now() < keys.sent_at + self.timing.last_glimpse() {
            let BoardFrame { frame, grid, capture } = self.driver.capture_board()?;
            let mut glimpses = self.eyes.observe_animation(&frame, &grid, game.tracker.palette(), &spawns);
            if hurry.wants_numerals(&glimpses) {
                glimpses = self.eyes.resolve_by_numerals(&frame, &grid, &glimpses);
            }
            log::trace!("{:4} ms: {glimpses:?}", capture.began.saturating_sub(keys.sent_at).as_millis());
            self.film.push(frame, grid, capture.ended);
            caught = hurry.judge(&glimpses, capture, &odds);
            match &caught {
                Some(sighting) => self.timing.note_glimpse(capture.began - keys.sent_at, sighting.is_growing),
                None => self.driver.nap_after(capture, timing::QUICK_INTERVAL),
            }
        }
        if caught.is_none() {
            self.timing.note_missed_glimpse();
        }
        if let Some(pending) = game.pending.as_mut().filter(|_| self.limiter.is_on_trial()) {
            pending.prediction = Some(hurry.prediction(caught.map(|sighting| sighting.transition.board)));
            return Ok(false);
        }
        let Some(EarlyDetection { transition: step, .. }) = caught else { return Ok(false) };
        log::trace!("caught {}", step.board);
        let before = game.board();
        game.tracker.advance_without_learning(&step, &odds);
        self.note_step(game, &step);
        game.glimpsed = Some((before, keys.directions));
        Ok(true)
    }

    /// Watches the board until it settles into something known, for however long that takes.
    pub fn watch(&mut self, game: &mut GameState, expectation: Expectation) -> Result<Sequel> {
        let began = self.now();
        let is_by_hand = expectation.is_by_hand();
        let mut settle = Settle::new(expectation, game.board().size(), began);
        let mut stopped_at = None;
        loop {
            if self.driver.is_stopped()? {
                let stopped_at = *stopped_at.get_or_insert(self.now());
                if game.pending.is_none() || self.now() >= stopped_at + timing::LAST_LOOK {
                    return Err(Interrupted.into());
                }
            }
            self.look_for_other_board(game)?;
            if let Some(mouse) = self.driver.mouse().filter(|_| !self.remote.is_held()) {
                self.learner.note_click(mouse.last_click(), game.tracker.palette());
            }
            let shot = self.driver.capture_board()?;
            let capture = shot.capture;
            let views = game.tracker.read_frame(&mut self.eyes, &shot.frame, &shot.grid);
            game.note_winning_frame(&views, self.spawns.odds());
            log::trace!("{:4} ms: {}", (capture.ended - began).as_millis(), views.likeliest().partial_board());
            if is_by_hand && let Some(sequel) = self.chase(game, &shot, &views) {
                self.film.push(shot.frame, shot.grid, capture.ended);
                return Ok(sequel);
            }
            let sequel = match settle.judge(&views, capture, &game.tracker, self.spawns.odds(), &self.timing) {
                Verdict::Moved(landing) => Some(self.land(game, &landing)),
                Verdict::Unchanged => self.unchanged(game, &shot, &views)?,
                Verdict::Puzzling(puzzle) if stopped_at.is_none() => {
                    self.film.push(shot.frame.clone(), shot.grid.clone(), capture.ended);
                    let sequel = self.investigate(game, &shot, &views, puzzle)?;
                    settle.note_investigated(self.now());
                    sequel
                }
                Verdict::Restless => {
                    self.pause_for(Pause::Restless)?;
                    None
                }
                Verdict::Pending | Verdict::Puzzling(_) => None,
            };
            self.film.push(shot.frame, shot.grid, capture.ended);
            if let Some(sequel) = sequel {
                return Ok(sequel);
            }
            let is_answer_near = game.pending.is_some() && capture.ended < began + timing::HANG;
            let is_quick = is_answer_near || is_by_hand && game.chase.is_brisk(capture.ended);
            self.driver.nap_after(capture, if is_quick { timing::FRAME_INTERVAL } else { timing::IDLE_INTERVAL });
        }
    }

    /// Follows the user in mid-animation. `None` means to watch on.
    fn chase(&mut self, game: &mut GameState, shot: &BoardFrame, views: &BeliefReadings) -> Option<Sequel> {
        game.tracker.certain_board()?;
        let odds = self.spawns.odds().clone();
        let spawns: Vec<Tile> = odds.iter().map(|(tile, _)| tile).collect();
        let clues =
            self.eyes.observe_unknown_move(&shot.frame, &shot.grid, views.likeliest(), game.tracker.palette(), &spawns);
        log::trace!("{clues:?}");
        let sequel = match game.chase.judge(clues, shot.capture, &game.tracker, &odds)? {
            Catch::Moves(step) => {
                game.tracker.advance_without_learning(&step, &odds);
                self.note_step(game, &step);
                Sequel::Moved
            }
            Catch::Jump(board) => {
                self.take_as_it_is(game, board);
                Sequel::Resynced
            }
            Catch::OtherGame(board) => Sequel::OtherGame(Box::new(game.tracker.for_other_game(board))),
        };
        // The screen may be a move ahead, so no key may rest on this frame.
        game.seen_at = Duration::ZERO;
        Some(sequel)
    }

    fn land(&mut self, game: &mut GameState, landing: &Landing) -> Sequel {
        if let Some(keys) = &game.pending {
            self.timing.note_answer(landing.shown_at.saturating_sub(keys.sent_at));
            if let Some(rested_at) = landing.rested_at {
                self.timing.note_rest(rested_at.saturating_sub(keys.sent_at));
            }
            if let Some(prediction) = &keys.prediction
                && let Some(notice) = self.limiter.check(prediction, landing.steps.likeliest().board)
            {
                self.notice(notice);
            }
        }
        self.advance(game, &landing.steps, &landing.views, &landing.is_settled);
        Sequel::Moved
    }

    fn advance(
        &mut self,
        game: &mut GameState,
        steps: &BeliefTransitions,
        views: &BeliefReadings,
        is_settled: &PerCell<bool>,
    ) {
        let board = steps.likeliest().board;
        // Tiles that are read through an overlay do not show their own looks.
        let may_have_overlay = board.is_game_over() || game.would_win(board);
        let is_veiled =
            may_have_overlay && veil::shows_board_under_overlay(views.likeliest(), board, game.tracker.palette());
        let shows_looks = board.size().map_cells(|cell| is_settled[cell] && !is_veiled);
        game.tracker.advance(steps, views, &shows_looks, self.spawns.odds());
        self.note_step(game, steps.likeliest());
    }

    /// The tracker has just taken `step`.
    fn note_step(&mut self, game: &mut GameState, step: &BoardTransition) {
        self.note_change(game);
        self.limiter.note_move();
        // Only the last move shows its new tile for sure, and only a known game its value.
        let spawn = step.moves.last().filter(|_| game.tracker.certain_board().is_some());
        if spawn.is_some_and(|&(_, tile)| self.spawns.count(tile)) {
            self.notice(Notice::SpawnsLearned(self.spawns.odds().clone()));
        }
    }

    /// An end screen may leave the board legible: beside its buttons, or sparse under an overlay. `None` means to
    /// watch on.
    fn unchanged(&mut self, game: &mut GameState, shot: &BoardFrame, views: &BeliefReadings) -> Result<Option<Sequel>> {
        // A board that made way for a win screen may come back just a few pixels from where it is thought to be.
        if game.is_at_win() && game.end_screen.latest().is_some_and(Option::is_some) && self.relocate(game)?.is_none() {
            return Ok(None);
        }
        let screen = self.read_end_screen(game, shot, views, true)?;
        let is_bare = screen.as_ref().is_some_and(EndScreen::is_board_bare);
        let awaits_click = |screen: &EndScreen| game.is_finished || self.awaits_click(game, screen);
        let screen = screen.filter(awaits_click);
        if let Some(sequel) = self.note_end_screen(game, screen, shot, views) {
            return Ok(Some(sequel));
        }
        if game.is_at_win() && !is_bare && Layer::on(&shot.frame, &shot.grid).has_buttons {
            self.pause_for(Pause::Hidden)?;
            return self.driver.wait(timing::PUZZLING).map(|()| None);
        }
        game.note_unchanged(shot.capture.ended);
        Ok(Some(Sequel::Unchanged))
    }

    fn awaits_click(&self, game: &GameState, screen: &EndScreen) -> bool {
        let stated = self.settings.continue_at.zip(self.driver.board_rect()).map(|(shares, board)| board.at(shares));
        let has_stated_button =
            screen.occasion() == Occasion::Win && stated.is_some_and(|point| screen.has_new_button_at(point));
        has_stated_button || screen.awaits_click(game.pending.is_some())
    }

    /// The end screen that is there as the run starts, on a board that reads as `view`.
    pub fn first_end_screen(&mut self, view: &BoardReading) -> Result<Option<EndScreen>> {
        let shot = self.driver.capture_board()?;
        let Some(picture) = self.page_picture(0)? else { return Ok(None) };
        let snapshot = Snapshot { picture, during_play: None, board_frame: &shot.frame, grid: &shot.grid };
        Ok(EndScreen::at_first_sight(snapshot, view, &self.learner.buttons_for(&Palette::default())))
    }

    /// What the window offers, if this game has cause to show an end screen, and this is its tab and not another game.
    /// `is_legible` says that the frame shows the tracker's board.
    fn read_end_screen(
        &mut self,
        game: &GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
        is_legible: bool,
    ) -> Result<Option<EndScreen>> {
        let Some((occasion, board)) = game.occasion(self.spawns.odds()) else { return Ok(None) };
        let Some(picture) = self.focused_page(game)? else { return Ok(None) };
        let (view, palette) = (views.likeliest(), game.tracker.palette());
        if !self.page.is_same_tab(&picture) {
            self.learner.forget_click();
            return Ok(None);
        }
        if shows_other_game(view, [game.board(), board]) {
            return Ok(None);
        }
        let cover = match veil::shows_board_under_overlay(view, board, palette) {
            true if occasion != Occasion::Limit && self.page.has_same_surroundings(&picture) => Cover::Overlay,
            true => Cover::Dimmed,
            false if is_legible => Cover::Bare,
            false => Cover::Hidden,
        };
        let screen = match self.last_screen.take().filter(|last| last.is_of(&picture, occasion, cover)) {
            Some(last) => last,
            None => {
                let during_play = self.page.during_play().filter(|_| !game.was_joined_at_end());
                let snapshot = Snapshot { picture, during_play, board_frame: &shot.frame, grid: &shot.grid };
                EndScreen::read(snapshot, occasion, cover, &self.learner.buttons_for(palette))
            }
        };
        if let Some(mouse) = self.driver.mouse().filter(|_| !self.remote.is_held()) {
            self.learner.note_screen(&screen, mouse, palette, self.driver.now());
        }
        self.last_screen = Some(screen.clone());
        Ok(Some(screen))
    }

    /// Notes the end screen that the game waits on, or that there is none, and gives what that means for the watch.
    fn note_end_screen(
        &mut self,
        game: &mut GameState,
        screen: Option<EndScreen>,
        shot: &BoardFrame,
        views: &BeliefReadings,
    ) -> Option<Sequel> {
        let standing = game.end_screen.standing(screen.clone(), shot.capture);
        let screen = screen?;
        // No click will uncover the move that has ended the game.
        let has_ended = screen.shows_loss() || game.ends_at_win(&screen, standing);
        if has_ended && game.take_hidden_move(Some(views), screen.occasion(), self.spawns.odds(), self.now()) {
            self.confirm_game();
            return Some(Sequel::Moved);
        }
        game.recovery = Default::default();
        Some(Sequel::EndScreen(Box::new(screen), standing))
    }

    /// Finds the board anew, and gives what the search read. `None` if the board has moved.
    fn relocate(&mut self, game: &GameState) -> Result<Option<BoardDetection>> {
        let place = self.driver.board_place()?.outer;
        let reading = self.driver.locate(Some(place), game.tracker.palette())?;
        let new_place = self.driver.board_place()?.outer;
        log::debug!(
            "expected {:?} from {}; at {new_place} the screen shows: {}",
            game.pending_directions(),
            game.board(),
            reading.state_name()
        );
        Ok(new_place.approx_eq(place).then_some(reading))
    }

    /// Looks into a picture that fits no expectation. `None` means to watch on.
    fn investigate(
        &mut self,
        game: &mut GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
        puzzle: Puzzle,
    ) -> Result<Option<Sequel>> {
        // A finished game's page is being watched for the restart key.
        if !game.is_finished {
            self.page.distrust_latest();
        }
        // Always find the grid first: a page scrolled by one row still reads as some board.
        let Some(reading) = self.relocate(game)? else {
            if puzzle.lasting >= timing::LONG_HANG {
                self.pause_for(Pause::Restless)?;
            }
            return Ok(None);
        };
        let sight = Visibility::of(&reading, views.likeliest());
        if matches!(sight, Visibility::Legible(board) if game.reveal_hidden_move(board)) {
            return Ok(None);
        }
        let screen = self.read_end_screen(game, shot, views, false)?;
        let has_new_writing = screen.as_ref().is_some_and(EndScreen::has_new_writing);
        // A legible board that is not the expected one comes before a screen that is not known.
        let is_legible = matches!(sight, Visibility::Legible(_));
        let screen = screen.filter(|screen| screen.is_recognised() || !is_legible && self.awaits_click(game, screen));
        if let Some(sequel) = self.note_end_screen(game, screen, shot, views) {
            return Ok(Some(sequel));
        }
        let keys = game.pending_directions().to_vec();
        let is_same_page = self.is_same_page(game)?;
        let trouble = Trouble {
            puzzle,
            views,
            sight,
            is_same_page,
            keys: &keys,
            glimpsed: game.glimpsed.as_ref(),
            last_sure_board: game.last_sure_board,
            is_restart_due: game.is_finished || self.learner.awaits_outcome(self.now()),
        };
        match game.recovery.remedy(&trouble, &game.tracker, self.spawns.odds()) {
            Remedy::Wait | Remedy::Pause(_) if !is_legible && self.is_pointer_in_the_way(game, sight, puzzle)? => {
                Ok(Some(Sequel::PointerInTheWay))
            }
            // A numeral with the pointer on it can read as another.
            Remedy::Jump(_) | Remedy::Reread(_) if self.is_pointer_in_the_way(game, sight, puzzle)? => {
                Ok(Some(Sequel::PointerInTheWay))
            }
            Remedy::Wait => {
                if let Some(reason) = self.focus_pause()? {
                    self.pause(reason)?;
                }
                Ok(None)
            }
            Remedy::Pause(Pause::Hidden) if is_black(&shot.frame) => self.pause(Pause::DisplayAsleep).map(|()| None),
            Remedy::Pause(Pause::Hidden) if has_new_writing && self.driver.has_window() => {
                self.ask_for_click(game).map(|()| None)
            }
            Remedy::Pause(reason) => self.pause_for(reason).map(|()| None),
            Remedy::CatchUp(steps) => {
                log::debug!("caught up through {:?}", steps.likeliest().moves);
                self.advance(game, &steps, views, &game.board().size().map_cells(|_| true));
                game.tracker.resyncs += 1;
                Ok(Some(Sequel::Resynced))
            }
            Remedy::Jump(board) => self.jump(game, board, puzzle).map(Some),
            Remedy::Reread(board) => {
                let last_sure_board = game.last_sure_board.or(Some(game.board()));
                let sequel = self.jump(game, board, puzzle)?;
                game.last_sure_board = last_sure_board;
                Ok(Some(sequel))
            }
            Remedy::ChangeGame => {
                let Some(tracker) = self.track_anew(shot, game.tracker.palette()) else { return Ok(None) };
                let is_fresh = tracker.board().tiles().count() <= 2;
                let is_learned = is_fresh && self.note_outcome(Outcome::NewGame);
                self.learner.forget_click();
                if is_learned && let Some((occasion, _)) = game.occasion(self.spawns.odds()) {
                    game.end_by_users_restart(occasion, self.spawns.odds(), self.now());
                }
                Ok(Some(Sequel::OtherGame(Box::new(tracker))))
            }
        }
    }

    /// Whether the pointer, or a tooltip that it has raised, may be what hides tiles. A pointer in the user's hand is
    /// left alone, and so is one that may be about to click on an end screen.
    fn is_pointer_in_the_way(&mut self, game: &GameState, sight: Visibility, puzzle: Puzzle) -> Result<bool> {
        let Some(mouse) = self.driver.mouse().filter(|_| !self.remote.is_held()) else { return Ok(false) };
        let Some(pointer) = mouse.pointer() else { return Ok(false) };
        let board = self.driver.board_place()?;
        let hides_tile =
            matches!(sight, Visibility::PartlyLegible | Visibility::Legible(_)) && board.inner.contains(pointer);
        let may_have_tooltip = matches!(sight, Visibility::PartlyLegible | Visibility::Hidden)
            && board.outer.grown(board.outer.y.len() / 2).contains(pointer)
            && game.occasion(self.spawns.odds()).is_none();
        let has_stood = puzzle.standing.min(mouse.still_for(self.now())) >= timing::UNEXPLAINED;
        if !(hides_tile || may_have_tooltip) || !has_stood || is_pointer_near(pointer, board.resting_place()) {
            return Ok(false);
        }
        Ok(self.driver.is_in_window(pointer)? && self.focus_pause()?.is_none())
    }

    fn jump(&mut self, game: &mut GameState, board: Board, puzzle: Puzzle) -> Result<Sequel> {
        let before = game.board();
        let jump = game.tracker.classify_jump(board);
        let keys = game.pending_directions().to_vec();
        let was_burst = keys.len() > 1;
        let was_hurried = was_burst || game.glimpsed.is_some();
        // Only the prompt answer to one key on a still board tells of the game's rules.
        let is_prompt = puzzle.lasting < timing::HANG && self.status.paused_for(self.now()).is_zero();
        self.take_as_it_is(game, board);
        if was_hurried {
            let is_mismatch = jump == BoardJump::AgainstTheRules || was_burst && jump == BoardJump::Ahead;
            if is_mismatch && let Some(notice) = self.limiter.note_mismatch(was_burst) {
                self.notice(notice);
            }
        } else if let [key] = keys[..]
            && is_prompt
            && !jump.is_legal()
        {
            game.note_breach(before, key)?;
        }
        Ok(Sequel::Resynced)
    }

    fn take_as_it_is(&mut self, game: &mut GameState, board: Board) {
        self.notice(Notice::Jumped(game.tracker.classify_jump(board)));
        game.tracker.resync_to(board, self.spawns.odds());
        self.note_change(game);
    }

    /// Starts to track the game in the frame, with the palette of the last if that fits.
    fn track_anew(&mut self, shot: &BoardFrame, palette: &Palette) -> Option<BoardTracker> {
        let fits = palette.is_consistent_with(&self.eyes.read_board(&shot.frame, &shot.grid, palette));
        let palette = if fits { palette.clone() } else { Palette::default() };
        BoardTracker::join(&self.eyes.read_board(&shot.frame, &shot.grid, &palette), &palette, self.spawns.odds())
    }
}
