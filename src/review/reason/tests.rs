use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{
    engine::search::test_player,
    game::{Bitboard, Board, SimulatedGame, SpawnOdds},
};

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

#[test]
fn a_reason_has_its_sentence_and_its_cells() {
    use Direction::{Down, Left, Right, Up};
    for (board, played, best, sentence, marked) in [
        (
            "2 4 8 16 / 4 8 16 32 / 8 16 32 64 / 2 2 128 256",
            Left,
            Right,
            "The next new tile ends the game for certain.",
            "d4",
        ),
        (
            "512 256 128 64 / 4 8 16 32 / 2 4 2 . / . . . .",
            Down,
            Right,
            "This pulls 512 out of its corner.",
            "a2",
        ),
        (
            ". 512 . . / . . . . / . . . . / . . . .",
            Down,
            Left,
            "This leaves 512 in no corner, and left takes it to one.",
            "b4",
        ),
        (
            "512 256 128 64 / 32 16 8 64 / 8 4 2 . / . . . .",
            Right,
            Up,
            "This puts off merging the 64s.",
            "d1 d2",
        ),
        (
            "512 256 64 8 / 32 16 8 128 / 2 . 8 16 / . . . .",
            Left,
            Right,
            "Your next move will have to pull 512 out of its corner 20% of the time.",
            "d3",
        ),
        (
            "512 256 128 64 / . 128 . . / . 128 2 4 / . . . .",
            Right,
            Up,
            "This gives up merging the 128s.",
            "c1 d2 b3",
        ),
        (
            "512 256 8 4 / 2 . . 4 / . . . . / . . . .",
            Up,
            Left,
            "This unlocks the top row, so its tiles can slide.",
            "a1 b1 c1 d1",
        ),
        (
            "512 4 2 8 / 256 . . . / 2 . . . / . . . 2",
            Right,
            Up,
            "This parts 256 from 512.",
            "a1 d2",
        ),
        (
            "512 4 2 8 / . . 256 . / . . . . / . . . .",
            Right,
            Left,
            "Moving left would put 256 beside 512.",
            "a1 d2",
        ),
        (
            "16 8 . . / 2 2 . . / . . . . / . . . .",
            Down,
            Left,
            "This leaves 12 empty cells, and left leaves 13.",
            "a1 b1 c1 d1 a2 b2 c2 d2 c3 d3 c4 d4",
        ),
        ("2 . . . / . . . . / . . . . / . . . .", Down, Right, "", ""),
    ] {
        let board: Board = board.parse().unwrap();
        let Some(found) = find_reason(board, played, best, &odds()) else {
            assert_eq!(sentence, "", "{board}");
            continue;
        };
        let name =
            |cell: Cell| format!("{}{}", ["a", "b", "c", "d"][cell.column()], cell.row() + 1);
        let cells: Vec<String> = board
            .cells()
            .filter(|&cell| found.concerns(cell))
            .map(name)
            .collect();
        assert_eq!(
            [&*found.reason.to_string(), &*cells.join(" ")],
            [sentence, marked],
            "{board}"
        );
    }
}

/// The mean of `value` over the spawns on `after`.
fn over_spawns(after: Bitboard, value: impl Fn(Bitboard) -> f32) -> f32 {
    let sum = |tile| after.spawns(tile).map(&value).sum::<f32>();
    (0.9 * sum(Tile::TWO) + 0.1 * sum(Tile::FOUR)) / after.empty_count() as f32
}

fn replies(board: Bitboard) -> impl Iterator<Item = Bitboard> {
    board
        .afterstates()
        .into_iter()
        .filter(move |&after| after != board)
}

/// The highest chance that a move is still legal after `moves` more, by brute force.
fn survival(after: Bitboard, moves: u32) -> f32 {
    let after_reply = |next| {
        if moves == 0 {
            1.0
        } else {
            survival(next, moves - 1)
        }
    };
    over_spawns(after, |board| {
        replies(board).map(after_reply).fold(0.0, f32::max)
    })
}

fn is_in_a_corner(board: Bitboard, tile: Tile) -> bool {
    [0, 3, 12, 15]
        .iter()
        .any(|&index| board.tiles()[index] == tile)
}

/// Every ordered pair of tiles that stand side by side, with the index of the first.
fn side_by_side(board: Bitboard) -> Vec<(usize, [Tile; 2])> {
    let tiles = board.tiles();
    let across = (0..16)
        .filter(|index| index % 4 < 3)
        .map(|index| (index, index + 1));
    let pairs = across.chain((0..12).map(|index| (index, index + 4)));
    let both_ways = pairs.flat_map(|(a, b)| [(a, [tiles[a], tiles[b]]), (b, [tiles[b], tiles[a]])]);
    both_ways.collect()
}

/// Whether a move in `direction` merges two of `tile`: they are next to each other in a line, apart
/// from empty cells.
fn merges(board: Bitboard, direction: Direction, tile: Tile) -> bool {
    let is_sideways = matches!(direction, Direction::Left | Direction::Right);
    let lines = if is_sideways {
        board
    } else {
        board.transposed()
    }
    .rows();
    lines.into_iter().any(|line| {
        let tiles: Vec<Tile> = line
            .tiles()
            .into_iter()
            .filter(|tile| !tile.is_empty())
            .collect();
        tiles.windows(2).any(|pair| pair == [tile; 2])
    })
}

fn merges_within(board: Bitboard, tile: Tile, moves: u32) -> bool {
    let is_at_once = || {
        Direction::ALL
            .iter()
            .any(|&direction| merges(board, direction, tile))
    };
    moves > 0 && (is_at_once() || replies(board).any(|next| merges_within(next, tile, moves - 1)))
}

/// Whether what `found` says is true, worked out on bitboards and with none of the finder's code.
fn is_true(found: ReasonWithCells, board: Bitboard, played: Direction, best: Direction) -> bool {
    let [after, best_after] =
        [played, best].map(|direction| board.afterstates()[direction as usize]);
    let is_near = |a: f32, b: f32| (a - b).abs() < 1e-4;
    let touch = |board, tiles| side_by_side(board).iter().any(|&(_, pair)| pair == tiles);
    let has = |tile| after.tiles().contains(&tile);
    let can_merge = |tile| {
        [Direction::Up, Direction::Left]
            .iter()
            .any(|&next| merges(after, next, tile))
    };
    let is_locked = |board: Bitboard, side| {
        let line = match side {
            Direction::Up => board.rows()[0],
            Direction::Down => board.rows()[3],
            Direction::Left => board.transposed().rows()[0],
            Direction::Right => board.transposed().rows()[3],
        };
        let alone = Bitboard::from_bits(line.index() as u64).afterstates();
        alone[Direction::Left as usize] == alone[Direction::Right as usize]
            && alone[Direction::Left as usize].empty_count() == 12
    };
    match found.reason {
        MoveReason::LosingSpawn { chance } => is_near(chance, 1.0 - survival(after, 0)),
        MoveReason::LossAhead { chance } => {
            is_near(chance, 1.0 - survival(after, LOSS_AHEAD_MOVES))
        }
        MoveReason::LeavesCorner(tile) => {
            is_in_a_corner(board, tile) && has(tile) && !is_in_a_corner(after, tile)
        }
        MoveReason::MissesCorner { tile, best: named } => {
            named == best
                && is_in_a_corner(best_after, tile)
                && has(tile)
                && !is_in_a_corner(after, tile)
        }
        MoveReason::ForcedFromCorner { tile, chance } => {
            let leaves = |next: Bitboard| {
                !is_in_a_corner(next, tile) && !next.tiles().contains(&tile.doubled())
            };
            let is_forced = |next| replies(next).count() > 0 && replies(next).all(leaves);
            is_in_a_corner(after, tile)
                && is_near(
                    chance,
                    over_spawns(after, |next| u8::from(is_forced(next)).into()),
                )
        }
        MoveReason::UnlocksLine(side) => is_locked(board, side) && !is_locked(after, side),
        MoveReason::GivesUpMerge(tile) => {
            merges(board, best, tile) && !merges(board, played, tile) && !can_merge(tile)
        }
        MoveReason::DelaysMerge(tile) => {
            merges(board, best, tile) && !merges(board, played, tile) && can_merge(tile)
        }
        MoveReason::BuriesTile { tile, behind } => {
            let is_marked = |index: usize| found.concerns(Cell::new(index / 4, index % 4));
            let around: Vec<_> = side_by_side(after)
                .into_iter()
                .filter(|&(index, _)| is_marked(index))
                .collect();
            around
                .iter()
                .all(|&(_, [own, other])| own == tile && other > tile.doubled())
                && around.iter().any(|&(_, [_, other])| other == behind)
        }
        MoveReason::PartsTiles(tiles) => {
            touch(board, tiles) && !touch(after, tiles) && tiles.into_iter().all(has)
        }
        MoveReason::MissesNeighbours { tiles, best: named } => {
            named == best && touch(best_after, tiles) && !touch(after, tiles)
        }
        MoveReason::MissesMergeAhead { tile, best: named } => {
            named == best
                && merges_within(best_after, tile, MERGE_AHEAD_MOVES)
                && !merges_within(after, tile, MERGE_AHEAD_MOVES)
        }
        MoveReason::LessRoom {
            empty,
            more,
            best: named,
        } => {
            named == best
                && more > 0
                && [empty, empty + more].map(u32::from)
                    == [after, best_after].map(Bitboard::empty_count)
        }
    }
}

#[test]
fn in_sloppy_games_every_kind_of_reason_comes_up_and_each_is_true_by_the_rules() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(26);
    let mut player = test_player(1);
    let mut kinds = BTreeSet::<&str>::new();
    for seed in 0..12 {
        let mut game = SimulatedGame::new(seed, odds(), Board::default());
        while let Some(best) = player.analyse(game.board).best_move() {
            let board = game.board;
            for (played, _) in board.legal_moves() {
                if let Some(found) = find_reason(board, played, best, &odds()) {
                    assert!(
                        is_true(found, Bitboard::pack(board), played, best),
                        "{played} on {board}: {found:?}"
                    );
                    kinds.insert(found.reason.into());
                }
            }
            let slip = Direction::ALL[rng.random_range(0..4)];
            game.play(if rng.random_bool(0.05) { slip } else { best });
        }
    }
    assert_eq!(
        kinds.len(),
        <MoveReason as strum::EnumCount>::COUNT,
        "{kinds:?}"
    );
}
