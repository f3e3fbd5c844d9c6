//! The bot as a player: one move from the choice of its key to its answer.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    Job, KeySet, Limits, Notice, Observer, Pace, Pause, Settings, Turn, by_hand,
    consent::{self, BoardKnowledge, Denial, DragPermit, KeyEvidence, KeyPermit},
    drag,
    driver::OtherBoardFound,
    end_screen::Occasion,
    follower::{Follower, Sequel},
    game::GameState,
    keys::KeyLedger,
    lobby::{self, Entrance},
    page::PageState,
    restart,
    session::{self, Ending, Progress, Role},
    settle::Expectation,
    timing,
};
use crate::{
    desktop::{Desktop, FocusState, WindowId},
    game::{Board, Direction},
    player::MoveBurst,
    report::RecordEntry,
    search::{BoardDistribution, MoveAnalysis, Strategy},
    stop::CancelToken,
    track::{BoardTracker, is_one_move},
    vision::BoardDetection,
};

/// A repeated key is harmless if playing it twice would add less than this to the chance of losing.
const HARMLESS: f64 = 0.01;
/// A picture of the page may take up one part in this many of the time.
const PAGE_TIME_SHARE: u32 = 12;

/// Plays the games of `job`. It fails only if it could not begin; the ending has any later failure.
pub fn play(
    job: &Job,
    desktop: &mut dyn Desktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn Observer,
    stop: CancelToken,
) -> Result<Ending> {
    let autopilot = Autopilot {
        strategy,
        limits: job.limits,
        is_attended: job.start_patience.is_none(),
        entrance: Entrance::new(job.restarts_first),
        keys: KeyLedger::new(&job.settings),
        unrecorded: Vec::new(),
        pondered: Vec::new(),
        page_cost: Duration::ZERO,
        users_letter: None,
        lender: None,
    };
    session::run(job, autopilot, desktop, observer, stop)
}

struct Autopilot {
    strategy: Box<dyn Strategy>,
    limits: Limits,
    /// A person is at the terminal, so a board that does not answer is waited for without end.
    is_attended: bool,
    entrance: Entrance,
    keys: KeyLedger,
    /// Keys that went to a board that has made no move. They are not recorded if it proves to be no game.
    unrecorded: Vec<RecordEntry>,
    /// The boards that were thought about during the animation.
    pondered: Vec<(Board, MoveAnalysis)>,
    /// How long the last picture of the page took.
    page_cost: Duration,
    /// The direction whose letter the user last held down during this turn.
    users_letter: Option<Direction>,
    /// The window whose focus the bot has borrowed for one move.
    lender: Option<WindowId>,
}

impl<D: Desktop + ?Sized> Role<D> for Autopilot {
    const HOLDS_INPUT: bool = true;

    fn enter(&mut self, follower: &mut Follower<D>, reading: &BoardDetection) -> Result<bool> {
        self.keys.end_silence();
        self.entrance.enter(follower, reading)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let ready = self.pondered.drain(..).find(|&(pondered, _)| pondered == board);
        ready.map_or_else(|| self.strategy.analyse(board), |(_, analysis)| analysis)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        &mut *self.strategy
    }

    fn revise(&mut self, strategy: Box<dyn Strategy>, old: &Settings, new: &Settings) {
        self.strategy = strategy;
        self.pondered.clear();
        if (new.input, new.keys, new.drops_keys, new.animation) != (old.input, old.keys, old.drops_keys, old.animation)
        {
            self.keys.restate(new);
        }
    }

    fn take_turn(&mut self, follower: &mut Follower<D>, game: &mut GameState, turn: &Turn) -> Result<Progress> {
        let progress = self.make_move(follower, game, turn);
        if progress.as_ref().is_err_and(|error| error.is::<OtherBoardFound>()) {
            self.unrecorded.clear();
        }
        let recorded = self.record_keys(follower);
        progress.and_then(|progress| recorded.map(|()| progress))
    }

    fn next_game(&mut self, follower: &mut Follower<D>, finished: &mut GameState) -> Result<BoardTracker> {
        self.keys.end_silence();
        let tracker = restart::restart(follower, finished)?;
        // The new game's page differs from the last one's, and the answer to its first key will vouch for it.
        follower.page.distrust_latest();
        if let Some(picture) = follower.page_picture(0)? {
            follower.page.note(picture);
        }
        Ok(tracker)
    }
}

impl Autopilot {
    fn make_move<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<Progress> {
        let spacing = self.keys.ready_at().saturating_sub(follower.now());
        follower.wait_unless_held(follower.settings.delay.max(spacing))?;
        loop {
            if follower.has_revision() {
                return Ok(Progress::Revised);
            }
            if follower.remote.is_held() {
                match self.stand_by(follower, game, turn)? {
                    Some(progress) => return Ok(progress),
                    None => continue,
                }
            }
            let page = self.judge_page(follower, game)?;
            if let Some(progress) = self.look_again(follower, game)? {
                return Ok(progress);
            }
            if follower.remote.take_focus_request() {
                self.take_focus(follower)?;
                continue;
            }
            self.heed_users_click(follower);
            let board = BoardKnowledge::Seen(follower.now() - game.seen_at);
            let evidence = self.evidence(follower, game, board, page)?;
            let answer = match self.keys.wants_drag() {
                true => drag::ask(follower, turn.best, evidence, game.glimpsed.is_none())?.map(Permit::Drag),
                false => consent::move_key(self.keys.key(turn.best), evidence).map(Permit::Key),
            };
            match answer {
                Ok(permit) => {
                    if let Some(progress) = self.send(follower, game, turn, permit)? {
                        return Ok(progress);
                    }
                }
                // A win screen that is not known has taken the key.
                Err(Denial::Pause(Pause::PageChanged | Pause::Silent)) if game.has_just_won() => {
                    follower.ask_for_click(game)?;
                    self.idle(follower, Denial::NotYet)?;
                }
                Err(denial) => self.idle(follower, denial)?,
            }
        }
    }

    fn record_keys<D: ?Sized>(&mut self, follower: &mut Follower<D>) -> Result<()> {
        self.unrecorded.drain(..).try_for_each(|entry| follower.status.observer.key(entry))
    }

    /// When the user last pressed a mouse button on the board.
    fn last_click_on_board<D: Desktop + ?Sized>(follower: &Follower<D>) -> Option<Duration> {
        let click = follower.driver.mouse()?.last_click()?;
        follower.driver.board_rect()?.contains(click.place).then_some(click.time)
    }

    /// After the user's click on the board, or on a button of its win screen, it is worth trying a key again.
    fn heed_users_click<D: Desktop + ?Sized>(&mut self, follower: &Follower<D>) {
        let last_click = follower.driver.mouse().and_then(|mouse| mouse.last_click());
        let on_button = last_click.filter(|_| follower.learner.awaits_outcome(follower.now())).map(|click| click.time);
        let Some(clicked_at) = on_button.or(Self::last_click_on_board(follower)) else { return };
        let is_in_shell = follower.driver.is_board_text() && self.keys.has_answered();
        if clicked_at > self.keys.pressed_at() && follower.now() >= clicked_at + timing::SWIPE && !is_in_shell {
            self.keys.end_silence();
        }
    }

    /// Leaves the game to the user for a moment, and follows any move. `None` if there was none.
    fn stand_by<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<Option<Progress>> {
        if let Some(window) = self.lender.take() {
            follower.driver.give_focus_back(window)?;
        }
        self.record_keys(follower)?;
        follower.pause(Pause::ByUser)?;
        // The rest of the bot's own move would pass for one of the user's.
        if game.glimpsed.is_some() {
            follower.driver.wait(timing::USUAL_ANIMATION)?;
        }
        // The user may do anything to the page meanwhile.
        follower.page.distrust_latest();
        let progress = by_hand::follow(follower, game, turn)?;
        if progress.is_some() {
            self.keys.end_silence();
        }
        Ok(progress)
    }

    /// For an order to play that came from the terminal.
    fn take_focus<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>) -> Result<()> {
        let terminal = follower.driver.active_window()?;
        if lobby::return_to_game(follower)? {
            self.keys.end_silence();
            self.lender = terminal.filter(|_| follower.remote.is_for_one_move());
        }
        Ok(())
    }

    /// What the page says about where the next key would go. That matters only after one with no answer.
    fn judge_page<D: Desktop + ?Sized>(&self, follower: &mut Follower<D>, game: &GameState) -> Result<PageState> {
        if self.keys.silence().is_none() || !self.keys.has_answered() {
            return Ok(PageState::Unknown);
        }
        let Some(picture) = follower.focused_page(game)? else { return Ok(PageState::Unknown) };
        follower.page.watch(&picture);
        Ok(match follower.page.state(follower.now()) {
            PageState::Unchanged if !follower.is_board_bare() => PageState::Changed,
            // The tab that hid the game took the key, and it is still in the toolbar.
            PageState::ToolbarChanged if game.has_returned && follower.is_board_bare() => PageState::Unchanged,
            state => state,
        })
    }

    /// Makes sure that the board has just been seen as it was. If it has changed instead, the turn is over.
    fn look_again<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
    ) -> Result<Option<Progress>> {
        let before = game.board();
        let is_fresh = follower.now() <= game.seen_at + timing::FRESH_BOARD / 2;
        if is_fresh && !game.is_at_win() && self.keys.silence().is_none() {
            return Ok(None);
        }
        let progress = match self.watch(follower, game, |game| game.expect_board_from(game.win_overlay_due_at()))? {
            Watched::Unchanged => return Ok(None),
            Watched::Answered => Progress::BoardChanged,
            Watched::Other(progress) => progress,
        };
        // A late answer or a move by the user: either way, keys reach the game.
        self.keys.end_silence();
        if self.users_letter.take().is_some_and(|direction| is_one_move(before, direction, game.board())) {
            self.keys.take_up_letters();
            follower.notice(Notice::TakesWasd);
        }
        if Self::last_click_on_board(follower).is_some_and(|time| follower.now() <= time + timing::SWIPE_NOTICED) {
            self.keys.note_swipe();
        }
        Ok(Some(progress))
    }

    /// Watches the board, and deals with the game's win screen and with the pointer on the way.
    fn watch<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
        expect: impl Fn(&GameState) -> Expectation,
    ) -> Result<Watched> {
        loop {
            match follower.watch(game, expect(game))? {
                Sequel::Unchanged => return Ok(Watched::Unchanged),
                Sequel::Moved => return Ok(Watched::Answered),
                Sequel::Resynced => return Ok(Watched::Other(Progress::BoardChanged)),
                Sequel::OtherGame(tracker) => return Ok(Watched::Other(Progress::OtherGame(tracker))),
                Sequel::PointerInTheWay => follower.driver.rest_pointer()?,
                Sequel::EndScreen(screen, standing) if game.ends_at_win(&screen, standing) => {
                    return Ok(Watched::Other(Progress::EndedAtWin));
                }
                Sequel::EndScreen(screen, standing) if screen.occasion() == Occasion::Loss => {
                    // Only a screen that shows the loss would have ended the game.
                    if standing >= timing::HANG {
                        follower.ask_for_click(game)?;
                    }
                    follower.driver.wait(timing::CONSENT_INTERVAL)?;
                }
                Sequel::EndScreen(screen, standing) => {
                    // A click on the game gives its page the keys.
                    if lobby::go_on(follower, game, &screen, standing)? {
                        self.keys.end_silence();
                    }
                }
            }
        }
    }

    fn evidence<D: Desktop + ?Sized>(
        &self,
        follower: &mut Follower<D>,
        game: &GameState,
        board: BoardKnowledge,
        page: PageState,
    ) -> Result<KeyEvidence> {
        let is_said_to_drop_keys = follower.settings.drops_keys == Some(true);
        // A terminal game that has quit leaves its board on the screen, and its keys to the shell.
        let may_drop_keys = is_said_to_drop_keys || !follower.driver.is_board_text();
        Ok(KeyEvidence {
            now: follower.now(),
            focus: follower.driver.focus()?.unwrap_or(FocusState::Unfocused),
            is_held: follower.remote.is_held(),
            board,
            silence: self.keys.silence(),
            has_answered: self.keys.has_answered(),
            may_drop_keys: may_drop_keys && game.last_sure_board.is_none(),
            is_said_to_drop_keys,
            page,
        })
    }

    /// Waits a little for the evidence that a key lacks. While the arrows have only failed, it
    /// notes which of W, A, S and D the user holds down.
    fn idle<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, denial: Denial) -> Result<()> {
        follower.report(denial)?;
        let is_deaf = !self.is_attended
            && denial == Denial::Pause(Pause::NeverAnswered)
            && follower.status.paused_for(follower.now()) >= follower.settings.patience * timing::DEAF_PATIENCE;
        ensure!(
            !is_deaf,
            "the game does not respond to keys; check that they move its tiles when you press them, and that it is \
             not a picture of a game. If it takes W, A, S and D, set `keys = \"wasd\"` under [game]"
        );
        if !self.keys.may_want_letters() || self.keys.silence().is_none() {
            return follower.driver.wait(timing::CONSENT_INTERVAL);
        }
        let end = follower.now() + timing::CONSENT_INTERVAL;
        while follower.now() < end {
            for direction in Direction::ALL {
                if follower.driver.is_letter_held(KeySet::letter(direction))? {
                    self.users_letter = Some(direction);
                }
            }
            follower.driver.wait(timing::QUICK_INTERVAL)?;
        }
        Ok(())
    }

    /// Presses the turn's key and any that turbo adds, and follows them. `None` if nothing came of them.
    fn send<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
        turn: &Turn,
        permit: Permit,
    ) -> Result<Option<Progress>> {
        let before = game.board();
        let bears_bursts = follower.limiter.pace() == Pace::Turbo
            && !follower.limiter.is_on_trial()
            && !follower.driver.is_board_text();
        let may_burst = bears_bursts && self.keys.takes_bursts() && follower.page.is_calm() && !game.is_at_win();
        let is_repeat = game.pending.is_some();
        follower.driver.check_stop()?;
        match permit {
            Permit::Key(permit) => follower.driver.press(permit)?,
            Permit::Drag(permit) => follower.driver.drag(permit)?,
        }
        let now = follower.now();
        follower.remote.note_key();
        self.keys.note_press(now);
        follower.page.note_key();
        game.note_key(turn.best, now, self.keys.loses_keys());
        follower.status.resume();
        self.unrecorded.push(game.entry(turn.best, Some(turn), now));
        if follower.has_seen_move() {
            self.record_keys(follower)?;
        }

        let mut burst = MoveBurst::new(before, turn.best);
        if may_burst {
            self.press_on(follower, game, &mut burst)?;
        }
        let sent_at = follower.now();
        let keys = game.pending_directions().len();
        let hurries = !is_repeat && self.can_hurry(follower, game, burst.distribution());
        self.await_first_look(follower, game, burst.distribution(), hurries)?;
        let timeout = sent_at + follower.timing.answer_timeout();
        let watched = if hurries && follower.glimpse(game)? {
            Watched::Answered
        } else {
            let expect =
                |game: &GameState| Expectation { unchanged_for: timing::PUZZLING, ..game.expect_board_from(timeout) };
            self.watch(follower, game, expect)?
        };
        let is_whole = game.tracker.moves >= turn.moves + keys as u64;
        if keys > 1 {
            self.keys.note_burst(is_whole).into_iter().for_each(|notice| follower.notice(notice));
        }
        Ok(match watched {
            Watched::Unchanged => {
                let is_hurt = BoardDistribution::after_move(before, turn.best).is_risky_to_repeat(
                    turn.best,
                    &mut *self.strategy,
                    follower.spawns.odds(),
                    HARMLESS,
                );
                self.keys.note_silence(keys == 1 && !is_hurt);
                follower.page.distrust_latest();
                None
            }
            Watched::Answered => {
                // A game's last move may be taken from a frame that is long past.
                if !self.keys.has_answered()
                    && !game.board().is_game_over()
                    && let Some(picture) = follower.focused_page(game)?
                {
                    follower.page.note_first_answer(picture);
                }
                self.keys.note_answer().into_iter().for_each(|notice| follower.notice(notice));
                follower.page.note_answer();
                Some(Progress::BoardChanged)
            }
            Watched::Other(progress) => {
                self.keys.end_silence();
                // The rest of a burst may have gone anywhere.
                if keys > 1 && !is_whole && matches!(progress, Progress::BoardChanged) {
                    self.keys.note_silence(true);
                }
                Some(progress)
            }
        })
    }

    /// Whether what the keys so far may have made can be read before it is still. A tile never
    /// seen before must be learned from a still picture.
    fn can_hurry<D: ?Sized>(&self, follower: &Follower<D>, game: &GameState, unseen: &BoardDistribution) -> bool {
        follower.limiter.pace() != Pace::Careful
            && self.keys.is_warmed_up()
            && game.tracker.certain_board().is_some()
            && !unseen.may_contain(|tile| !game.tracker.palette().knows(tile))
    }

    /// In turbo, follows the turn's key with those that need no look.
    fn press_on<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &mut GameState,
        burst: &mut MoveBurst,
    ) -> Result<()> {
        let Some(policy) = follower.settings.burst_policy() else { return Ok(()) };
        loop {
            let moves = game.tracker.moves + game.pending_directions().len() as u64;
            if self.limits.max_moves.is_some_and(|most| moves >= most)
                || !self.can_hurry(follower, game, burst.distribution())
            {
                return Ok(());
            }
            let Some(next) = burst.extend(policy, &mut *self.strategy, follower.spawns.odds()) else { return Ok(()) };
            // A request to stop only ends the burst: the keys before it must still be followed, for the summary.
            if follower.driver.is_stopped()? {
                return Ok(());
            }
            let evidence = self.evidence(follower, game, BoardKnowledge::Foreseen, PageState::Unknown)?;
            let Ok(permit) = consent::move_key(self.keys.key(next), evidence) else { return Ok(()) };
            follower.driver.press(permit)?;
            let now = follower.now();
            game.note_blind_key(next, now);
            follower.status.observer.key(game.entry(next, None, now))?;
        }
    }

    /// Uses the time in which a key has nothing to show yet: thinks ahead, and now and then takes
    /// a picture of the page.
    fn await_first_look<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut Follower<D>,
        game: &GameState,
        unseen: &BoardDistribution,
        hurries: bool,
    ) -> Result<()> {
        let lead = if hurries { follower.timing.first_glimpse() } else { follower.timing.first_look() };
        let first_look = follower.now() + lead;
        // A burst must know of a new field before it starts, since all its keys would go there.
        let needs_every_page = follower.settings.burst_policy().is_some() || !self.keys.is_warmed_up();
        let least_interval = if needs_every_page { Duration::ZERO } else { timing::PAGE_INTERVAL };
        let is_page_due = first_look >= follower.page.noted_at() + least_interval.max(self.page_cost * PAGE_TIME_SHARE);
        let free_until = if is_page_due { first_look.saturating_sub(self.page_cost) } else { first_look };
        self.pondered.clear();
        // After a burst there are too many boards for thinking ahead to pay.
        if hurries && game.pending_directions().len() == 1 {
            for (board, _) in unseen.boards(follower.spawns.odds()) {
                if follower.now() >= free_until {
                    break;
                }
                self.pondered.push((board, self.strategy.analyse(board)));
            }
        }
        follower.driver.nap_until(free_until);
        if is_page_due {
            let began = follower.now();
            if let Some(picture) = follower.focused_page(game)? {
                follower.page.note(picture);
            }
            self.page_cost = follower.now() - began;
        }
        follower.driver.nap_until(first_look);
        Ok(())
    }
}

/// Leave to make one move.
enum Permit {
    Key(KeyPermit),
    Drag(DragPermit),
}

/// How a watch ended, once win screens have been dealt with.
enum Watched {
    Unchanged,
    /// The pending keys did what was expected.
    Answered,
    Other(Progress),
}
