//! Gathers the evidence for a move, by key or by drag, and asks `consent` for a permit.

use anyhow::Result;

use crate::{
    bot::{
        follow::{follower::GameFollower, frames::FrameReader, user::UserChannel, window},
        observe::{game_state::GameState, keys::KeyResponseTracker, page::PageState},
        safety::{
            consent::{
                self, BoardFreshness, DragEvidence, DragPermit, KeyEvidence, KeyPermit,
                PermitDenial,
            },
            driver::DesktopDriver,
        },
        timing,
    },
    desktop::{FocusState, ReadOnlyDesktop, is_pointer_near},
    game::Direction,
};

/// Permission for one move.
pub enum MovePermit {
    Key(KeyPermit),
    Drag(DragPermit),
}

/// Captures the page, and returns what it says about where the next key would go. That matters
/// only after an unanswered key, so at other times this captures nothing and returns `Unknown`.
pub fn poll_page_state<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    follower: &mut GameFollower,
    game: &GameState,
    keys: &KeyResponseTracker,
) -> Result<PageState> {
    if keys.unanswered().is_none() || !keys.has_responded() {
        return Ok(PageState::Unknown);
    }
    let Some(window) = window::capture_if_focused(driver, follower.page_mut(), game)? else {
        return Ok(PageState::Unknown);
    };
    if game.has_reappeared {
        follower.page_mut().note_return_to_game();
    }
    follower.page_mut().update_watch(&window);
    Ok(match follower.page().state(driver.now()) {
        PageState::Unchanged if !follower.frames().is_board_clear() => PageState::Changed,
        // The tab that hid the game took the key, and it is still in the toolbar.
        PageState::ToolbarChanged if game.has_reappeared && follower.frames().is_board_clear() => {
            PageState::Unchanged
        }
        state => state,
    })
}

/// Asks to make a move on the board that was last seen, by a key or a drag as `keys` prefers.
pub fn request_move<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &UserChannel,
    frames: &FrameReader,
    game: &GameState,
    keys: &KeyResponseTracker,
    direction: Direction,
    page: PageState,
) -> Result<Result<MovePermit, PermitDenial>> {
    let board = BoardFreshness::Seen(driver.now() - game.seen_at);
    let evidence = key_evidence(driver, user, game, keys, board, page)?;
    Ok(if keys.wants_drag() {
        request_drag(driver, frames, game, direction, evidence)?.map(MovePermit::Drag)
    } else {
        consent::permit_move_key(keys.key(direction), evidence).map(MovePermit::Key)
    })
}

/// Asks to add a key to a burst, on a board that is only predicted.
pub fn request_blind_key<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &UserChannel,
    game: &GameState,
    keys: &KeyResponseTracker,
    direction: Direction,
) -> Result<Result<KeyPermit, PermitDenial>> {
    let evidence = key_evidence(
        driver,
        user,
        game,
        keys,
        BoardFreshness::Predicted,
        PageState::Unknown,
    )?;
    Ok(consent::permit_move_key(keys.key(direction), evidence))
}

fn key_evidence<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &UserChannel,
    game: &GameState,
    keys: &KeyResponseTracker,
    board: BoardFreshness,
    page: PageState,
) -> Result<KeyEvidence> {
    let is_configured_to_drop_keys = user.settings().drops_keys == Some(true);
    // A terminal game that has quit leaves its board on the screen, and its keys go to the shell.
    let may_drop_keys = is_configured_to_drop_keys || !driver.is_board_text();
    Ok(KeyEvidence {
        now: driver.now(),
        focus: driver.focus()?.unwrap_or(FocusState::Unfocused),
        is_paused: user.wants_pause(),
        board,
        unanswered: keys.unanswered(),
        has_responded: keys.has_responded(),
        may_drop_keys: may_drop_keys && game.last_confirmed_board.is_none(),
        is_configured_to_drop_keys,
        page,
    })
}

/// Asks for a drag, which needs the `evidence` for a key and more.
fn request_drag<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    frames: &FrameReader,
    game: &GameState,
    direction: Direction,
    mut evidence: KeyEvidence,
) -> Result<Result<DragPermit, PermitDenial>> {
    driver.check_cancelled()?;
    let board = driver.board_bounds()?;
    let mut own_points = Direction::ALL
        .map(|direction| board.swipe_endpoints(direction)[1])
        .into_iter()
        .chain([board.parking_point()]);
    let is_mouse_free = driver.mouse().is_some_and(|mouse| {
        let is_where_bot_left_it = mouse
            .pointer()
            .is_none_or(|pointer| own_points.any(|point| is_pointer_near(pointer, point)));
        is_where_bot_left_it || mouse.still_for(driver.now()) >= timing::MOUSE_IDLE_TIME
    });
    let [from, to] = board.swipe_endpoints(direction);
    let drag = DragEvidence {
        is_in_window: driver.is_in_window(from)? && driver.is_in_window(to)?,
        is_board_clear: frames.is_board_clear(),
        is_mouse_free,
    };
    // Tiles in mid-animation can look like buttons, so only a still frame may cause a pause.
    let has_still_frame = game.early_move.is_none() && frames.latest().is_some();
    if !drag.is_board_clear && !has_still_frame {
        evidence.board = BoardFreshness::Stale;
    }
    Ok(consent::permit_move_drag(direction, board, evidence, drag))
}
