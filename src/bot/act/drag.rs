//! Gathers the evidence for a move by the mouse.

use std::time::Duration;

use anyhow::Result;

use crate::{
    bot::{
        follow::follower::GameFollower,
        safety::consent::{
            self, BoardFreshness, DragEvidence, DragPermit, KeyEvidence, PermitDenial,
        },
        timing,
    },
    desktop::{ReadOnlyDesktop, is_pointer_near},
    game::Direction,
};

/// May a drag in `direction` go out? `is_still` says whether the latest frame is of a board at rest.
pub fn request_permit<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut GameFollower<D>,
    direction: Direction,
    key: KeyEvidence,
    is_still: bool,
) -> Result<Result<DragPermit, PermitDenial>> {
    follower.driver.check_cancelled()?;
    let board = follower.driver.board_bounds()?;
    let mut own_places = Direction::ALL
        .map(|direction| board.swipe_endpoints(direction)[1])
        .into_iter()
        .chain([board.parking_point()]);
    let is_mouse_free = follower.driver.mouse().is_some_and(|mouse| {
        let is_where_left = mouse
            .pointer()
            .is_none_or(|pointer| own_places.any(|place| is_pointer_near(pointer, place)));
        is_where_left || mouse.still_for(follower.now()) >= timing::MOUSE_IDLE_TIME
    });
    let [from, to] = board.swipe_endpoints(direction);
    let drag = DragEvidence {
        is_in_window: follower.driver.is_in_window(from)? && follower.driver.is_in_window(to)?,
        is_board_clear: follower.is_board_clear(),
        is_mouse_free,
    };
    // Tiles in mid-animation can look like buttons, so only a still frame may give cause to pause.
    let has_still_frame = is_still && follower.frames.latest().is_some();
    let board_seen = if drag.is_board_clear || has_still_frame {
        key.board
    } else {
        BoardFreshness::Seen(Duration::MAX)
    };
    Ok(consent::permit_move_drag(
        direction,
        board,
        KeyEvidence {
            board: board_seen,
            ..key
        },
        drag,
    ))
}
