//! Long play under seeded random faults.

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::game::Cell;

const MOVES_A_RUN: u64 = 1000;
const STARTS: [&str; 3] =
    ["", "1024 512 256 . / . . . . / . . . . / . . . 2", "16384 8192 4096 . / . . . . / . . . . / . . . 2"];

/// About one for every 40 moves. Each shift of the board undoes the last, which keeps it on screen.
fn random_faults(rng: &mut impl Rng) -> Vec<(u64, Fault)> {
    let (mut faults, mut at, mut shifts) = (Vec::new(), 0, [0; 2]);
    while at < MOVES_A_RUN {
        at += rng.random_range(10..70);
        let (time, shift) = (Duration::from_millis(rng.random_range(100..5000)), rng.random_range(-20..=60));
        let fault = match rng.random_range(0..29) {
            0..3 => Fault::DropNextKey,
            3..6 => Fault::DoubleNextKey,
            6..9 => Fault::DelayNextKey(time),
            9..11 => Fault::Scroll(shift - std::mem::replace(&mut shifts[0], shift)),
            11 => Fault::MoveWindow(std::mem::replace(&mut shifts[1], shift) - shift),
            12 => Fault::Zoom(rng.random_range(230..=300)),
            13..16 => Fault::ExtraMoves(rng.random_range(1..=2)),
            16 => Fault::Undo,
            17 => Fault::NewGame,
            18..20 => Fault::StealFocus(time),
            20 => Fault::AddressBar(time),
            21 => Fault::OtherTab(time),
            22..26 => Fault::Freeze(time),
            26..28 => Fault::PopUp(time),
            _ => Fault::PointerOver(Cell::at(rng.random_range(0..4), rng.random_range(0..4))),
        };
        faults.push((at, fault));
    }
    faults
}

/// Gives the moves that the game made, the faults, the keys sent for a wrong board, and how many
/// of those boards never stood at all: a frame of a doubled move can look just like one of a single move.
fn soak_one(seed: u64) -> [usize; 4] {
    let mut desktop = desktop(seed, STARTS[(seed / 3 % 3) as usize]);
    desktop.faults.extend(random_faults(&mut Xoshiro256PlusPlus::seed_from_u64(seed)));
    let log = run_guarded(&mut desktop, job_at(PACES[(seed % 3) as usize], MOVES_A_RUN));
    // A change that only moves code leaves this line as it is.
    eprintln!("seed {seed} has the key trace {:08x}", crc32fast::hash(format!("{:?}", log.entries).as_bytes()));
    // Where someone else's moves end the game, its overlay can hide it before the bot has caught up.
    let is_hidden_end = desktop.game.board.is_over() && log.has_said("is covered");
    assert!(log.error.is_none() || is_hidden_end, "{:?} after {:?}", log.error, log.notices);
    assert_eq!(log.entries.len(), desktop.presses.len());
    let sighted = log.entries.iter().zip(&desktop.presses).filter(|(entry, _)| entry.board.is_some());
    let (mut wrong, mut unnoticed) = (0, None);
    for (entry, press) in sighted {
        // A fault can strike between a look and its key. But with no new fault, the next key must be right.
        let is_wrong = press.board.is_some() && press.board != entry.board;
        assert!(!is_wrong || unnoticed != Some(press.faults), "acted twice on a wrong board: {entry:?}");
        (wrong, unnoticed) = (wrong + usize::from(is_wrong), is_wrong.then_some(press.faults));
    }
    let faults = desktop.presses.last().map_or(0, |press| press.faults);
    [desktop.boards.len() - 1, faults, wrong, log.misread_boards(&desktop).len()]
}

/// `BOT2048_SOAK=MOVES,FIRST_SEED` makes the run longer, and `RUST_LOG=trace` shows every frame.
#[test]
fn under_random_faults_a_wrong_board_is_noticed_at_the_next_look() {
    let _ = env_logger::builder().is_test(true).try_init();
    let setting = std::env::var("BOT2048_SOAK").unwrap_or("8000,0".to_owned());
    let (moves, first_seed) = setting.split_once(',').expect("MOVES,FIRST_SEED");
    let (mut totals, mut seed) = ([0; 4], first_seed.parse().unwrap());
    let mut failed = Vec::new();
    while totals[0] < moves.parse().unwrap() && failed.len() < 10 {
        eprintln!("seed {seed}, after {} moves", totals[0]);
        match std::panic::catch_unwind(|| soak_one(seed)) {
            Ok(counts) => totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count),
            Err(_) => failed.push(seed),
        }
        seed += 1;
    }
    let [moves, faults, wrong, misread] = totals;
    eprintln!("{moves} moves, {faults} faults, {wrong} keys for a wrong board, {misread} boards that never stood");
    assert!(failed.is_empty(), "the seeds {failed:?} failed");
    assert!(faults > moves / 100 && misread < moves / 1000);
}
