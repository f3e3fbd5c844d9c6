//! The heuristic in AVX2, with a board's four moves in one vector. Its results are bit-identical to
//! those of the portable code.
//!
//! Tables are read with plain loads: gathers took twice as long on an Intel processor with security
//! patches.

#![allow(unsafe_code)]

use std::{arch::x86_64::*, array, mem::transmute, ptr};

use arrayvec::ArrayVec;

use super::lines::LineValueTables;
use crate::{
    engine::eval::MoveEvals,
    game::{BitRow, Bitboard, Tile},
    util::cpu_features::Avx2Token,
};

/// The AVX2 version of [`Evaluator::evaluate_spawns`](super::Evaluator::evaluate_spawns).
#[inline]
pub fn evaluate_spawns(
    _: Avx2Token,
    lines: &LineValueTables,
    corner_weight: f32,
    after: Bitboard,
    spawn: Tile,
    visit: impl FnMut(MoveEvals),
) {
    // SAFETY: an `Avx2Token` exists only where the features were detected.
    unsafe { vectorised(lines, corner_weight, after, spawn, visit) }
}

/// A board's four moves, before their lines are looked up.
struct FourMoveLines {
    /// The rows of the four afterstates, then their columns.
    lines: [[[BitRow; 4]; 4]; 2],
    /// The corner rule's share of each value, or [`MoveEvals::ILLEGAL`].
    extras: __m128,
}

/// Slides all the boards first, and looks their lines up afterwards. With two short loops, the
/// processor can work on several boards at once.
#[target_feature(enable = "avx2,bmi1")]
fn vectorised(
    lines: &LineValueTables,
    corner_weight: f32,
    after: Bitboard,
    spawn: Tile,
    mut visit: impl FnMut(MoveEvals),
) {
    let mut batch = ArrayVec::<FourMoveLines, 16>::new();
    for board in after.spawns(spawn) {
        let (afterstates, transposed) = slides(board);
        let corner_values = _mm_mul_ps(
            _mm_cvtepi32_ps(cornered_tile_score(afterstates)),
            _mm_set1_ps(corner_weight),
        );
        let is_illegal = low_halves(_mm256_cmpeq_epi64(
            afterstates,
            _mm256_set1_epi64x(board.bits() as i64),
        ));
        batch.push(FourMoveLines {
            // SAFETY: the sizes are equal, and every bit pattern is a valid row.
            lines: unsafe {
                transmute::<[__m256i; 2], [[[BitRow; 4]; 4]; 2]>([afterstates, transposed])
            },
            extras: _mm_blendv_ps(
                corner_values,
                _mm_set1_ps(MoveEvals::ILLEGAL),
                _mm_castsi128_ps(is_illegal),
            ),
        });
    }
    for FourMoveLines {
        lines: [rows, columns],
        extras,
    } in &batch
    {
        let sum = |index: usize| {
            lines.sum(
                load_separately(&rows[index]),
                load_separately(&columns[index]),
            )
        };
        let values = _mm_add_ps(_mm_setr_ps(sum(0), sum(1), sum(2), sum(3)), *extras);
        // SAFETY: the sizes are equal, and every bit pattern is a valid number.
        let afterstates = unsafe { transmute::<[[BitRow; 4]; 4], [u64; 4]>(*rows) };
        // SAFETY: as above.
        let values = unsafe { transmute::<__m128, [f32; 4]>(values) };
        visit(MoveEvals {
            afterstates: afterstates.map(Bitboard::from_bits),
            values,
        });
    }
}

/// Copies the lines with four separate loads. Otherwise the compiler loads one word and shifts the
/// lines out of it, which is slower.
#[inline(always)]
fn load_separately(lines: &[BitRow; 4]) -> [BitRow; 4] {
    // SAFETY: a reference is valid to read.
    array::from_fn(|index| unsafe { ptr::read_volatile(&lines[index]) })
}

/// The low 32 bits of each 64-bit lane.
#[inline]
#[target_feature(enable = "avx2")]
fn low_halves(words: __m256i) -> __m128i {
    _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(
        words,
        _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0),
    ))
}

/// The afterstates of up, right, down and left, and the same four transposed.
#[inline]
#[target_feature(enable = "avx2")]
fn slides(board: Bitboard) -> (__m256i, __m256i) {
    let both_ways = |line: BitRow| {
        let [left, right] = BitRow::slide_table()[line.index()];
        (left.index() | right.index() << 16) as i32
    };
    let [a, b, c, d] = board.transposed().rows().map(both_ways);
    let [e, f, g, h] = board.rows().map(both_ways);
    let slid = _mm256_setr_epi32(a, b, c, d, e, f, g, h);
    let unzip = _mm256_broadcastsi128_si256(_mm_setr_epi8(
        0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,
    ));
    // The shuffle gives up, down, left, right, which the permutation reorders. Up and down are
    // still transposed.
    let slid = _mm256_permute4x64_epi64::<0b10_01_11_00>(_mm256_shuffle_epi8(slid, unzip));
    // Transposes all four boards.
    let transposed = swap_bits::<24>(
        swap_bits::<12>(slid, 0x0000_f0f0_0000_f0f0),
        0x0000_0000_ff00_ff00,
    );
    (
        _mm256_blend_epi32::<0b0011_0011>(slid, transposed),
        _mm256_blend_epi32::<0b0011_0011>(transposed, slid),
    )
}

/// Exchanges the bits under `mask` with those `DISTANCE` places above them.
#[inline]
#[target_feature(enable = "avx2")]
fn swap_bits<const DISTANCE: i32>(words: __m256i, mask: i64) -> __m256i {
    let change = _mm256_xor_si256(words, _mm256_srli_epi64::<DISTANCE>(words));
    let change = _mm256_and_si256(change, _mm256_set1_epi64x(mask));
    _mm256_xor_si256(
        _mm256_xor_si256(words, change),
        _mm256_slli_epi64::<DISTANCE>(change),
    )
}

/// For each of four boards, the [`tile_score`](super::rules::tile_score) of its largest tile if a
/// corner holds it, else 0.
#[inline]
#[target_feature(enable = "avx2")]
fn cornered_tile_score(boards: __m256i) -> __m128i {
    let nibbles = _mm256_set1_epi8(15);
    // The ranks of the even and the odd cells, one to a byte.
    let even = _mm256_and_si256(boards, nibbles);
    let odd = _mm256_and_si256(_mm256_srli_epi64::<4>(boards), nibbles);
    // Copies one byte of each board to all eight of that board's bytes.
    let broadcast = |cells, byte: i8| {
        let low = 0x0101_0101_0101_0101 * i64::from(byte);
        let high = 0x0101_0101_0101_0101 * i64::from(byte + 8);
        _mm256_shuffle_epi8(cells, _mm256_setr_epi64x(low, high, low, high))
    };
    let corner_rank = _mm256_max_epu8(
        _mm256_max_epu8(broadcast(even, 0), broadcast(odd, 1)),
        _mm256_max_epu8(broadcast(even, 6), broadcast(odd, 7)),
    );
    let is_largest = _mm256_cmpeq_epi64(
        _mm256_max_epu8(_mm256_max_epu8(even, odd), corner_rank),
        corner_rank,
    );
    let rank = _mm_and_si128(
        low_halves(_mm256_and_si256(corner_rank, is_largest)),
        _mm_set1_epi32(15),
    );
    _mm_sllv_epi32(rank, rank)
}
