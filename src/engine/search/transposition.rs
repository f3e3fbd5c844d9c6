use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::util::memory::{HugePageSlice, Zeroable};

/// The transposition table: values by a board's bits and exact depth, shared by all threads without locks.
///
/// Two writers may mix their halves of a slot. The check word is the board XOR a scramble of the
/// data word, so a mixed slot reads as a miss. A hit equals what searching would give, so the
/// table changes speed but never a result, and stays valid from move to move.
pub struct TranspositionTable {
    slots: HugePageSlice<TranspositionEntry>,
    index_shift: u32,
}

/// One entry of the table.
#[repr(align(16))]
pub struct TranspositionEntry {
    check: AtomicU64,
    data: AtomicU64,
}

// SAFETY: it is two plain integers.
#[allow(unsafe_code)]
unsafe impl Zeroable for TranspositionEntry {}

/// Multiplying by 2^64 over the golden ratio spreads similar words far apart.
fn fibonacci_hash(word: u64) -> u64 {
    word.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl TranspositionTable {
    pub fn with_index_bits(bits: u32) -> Self {
        Self {
            slots: HugePageSlice::new(1 << bits).expect("there are a few megabytes to spare"),
            index_shift: 64 - bits,
        }
    }

    #[inline]
    pub fn slot(&self, board: u64, depth: u8) -> &TranspositionEntry {
        let key = board ^ board >> 29;
        &self.slots[(fibonacci_hash(key.wrapping_add(u64::from(depth) << 20)) >> self.index_shift)
            as usize]
    }

    pub fn clear(&mut self) {
        self.slots
            .iter()
            .for_each(|slot| slot.data.store(0, Relaxed));
    }
}

impl TranspositionEntry {
    /// `depth` is at least 1; an unused slot holds depth 0.
    #[inline]
    pub fn get(&self, board: u64, depth: u8) -> Option<f32> {
        let data = self.data.load(Relaxed);
        let is_hit = (self.check.load(Relaxed) == board ^ fibonacci_hash(data))
            & (data >> 32 == u64::from(depth));
        is_hit.then(|| f32::from_bits(data as u32))
    }

    #[inline]
    pub fn put(&self, board: u64, depth: u8, value: f32) {
        let data = u64::from(depth) << 32 | u64::from(value.to_bits());
        self.check.store(board ^ fibonacci_hash(data), Relaxed);
        self.data.store(data, Relaxed);
    }
}
