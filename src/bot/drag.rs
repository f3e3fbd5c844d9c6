//! Gathers the evidence for a move by the mouse.

use std::time::Duration;

use anyhow::Result;

use super::{
    consent::{self, BoardKnowledge, Denial, DragEvidence, DragPermit, KeyEvidence},
    follower::Follower,
    timing,
};
use crate::{
    desktop::{ReadOnlyDesktop, is_pointer_near},
    game::Direction,
};

/// May a drag in `direction` go out? `is_still` says whether the latest frame is of a board at rest.
pub fn ask<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut Follower<D>,
    direction: Direction,
    key: KeyEvidence,
    is_still: bool,
) -> Result<Result<DragPermit, Denial>> {
    follower.driver.check_stop()?;
    let board = follower.driver.board_place()?;
    let mut own_places =
        Direction::ALL.map(|direction| board.swipe(direction)[1]).into_iter().chain([board.resting_place()]);
    let is_mouse_free = follower.driver.mouse().is_some_and(|mouse| {
        let is_where_left =
            mouse.pointer().is_none_or(|pointer| own_places.any(|place| is_pointer_near(pointer, place)));
        is_where_left || mouse.still_for(follower.now()) >= timing::MOUSE_AT_REST
    });
    let [from, to] = board.swipe(direction);
    let drag = DragEvidence {
        is_in_window: follower.driver.is_in_window(from)? && follower.driver.is_in_window(to)?,
        is_bare: follower.is_board_bare(),
        is_mouse_free,
    };
    // Tiles in mid-animation can look like buttons, so only a still frame may give cause to pause.
    let has_still_frame = is_still && follower.film.latest().is_some();
    let board_seen = if drag.is_bare || has_still_frame { key.board } else { BoardKnowledge::Seen(Duration::MAX) };
    Ok(consent::move_drag(direction, board, KeyEvidence { board: board_seen, ..key }, drag))
}
