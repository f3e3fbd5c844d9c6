//! The transposition table.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::util::memory::{HugePageSlice, Zeroable};

/// Caches values by a board's bits and exact depth. All threads share it without locks, and a new
/// value always replaces the old one.
///
/// It uses lockless hashing. Two writers may each leave one word of an entry, but the check word is
/// the board XOR a hash of the data word, so such a torn entry reads as a miss. A hit equals what
/// searching would give, so the table changes speed but never a result, and stays valid from move
/// to move.
pub struct TranspositionTable {
    slots: HugePageSlice<TranspositionEntry>,
    /// A hash shifted right by this many bits is an index into `slots`.
    index_shift: u32,
}

/// One entry of the table.
#[repr(align(16))]
pub struct TranspositionEntry {
    /// The board XOR the hash of `data`.
    check: AtomicU64,
    /// The depth in the high 32 bits, and the value's bits in the low 32.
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
    /// An empty table with 2^`bits` entries of 16 bytes.
    pub fn with_index_bits(bits: u32) -> Self {
        Self {
            slots: HugePageSlice::new(1 << bits).expect("there are a few megabytes to spare"),
            index_shift: 64 - bits,
        }
    }

    /// The one entry in which this board and depth can be stored. It may hold another position.
    #[inline]
    pub fn slot(&self, board: u64, depth: u8) -> &TranspositionEntry {
        let key = board ^ board >> 29;
        &self.slots[(fibonacci_hash(key.wrapping_add(u64::from(depth) << 20)) >> self.index_shift)
            as usize]
    }

    /// Empties the table, which is needed when the spawn odds change.
    pub fn clear(&mut self) {
        for slot in self.slots.iter() {
            slot.data.store(0, Relaxed);
        }
    }
}

impl TranspositionEntry {
    /// Probes the entry; `None` on a miss. `depth` must be at least 1, because an unused entry
    /// holds depth 0.
    #[inline]
    pub fn get(&self, board: u64, depth: u8) -> Option<f32> {
        let data = self.data.load(Relaxed);
        let is_hit = (self.check.load(Relaxed) == board ^ fibonacci_hash(data))
            & (data >> 32 == u64::from(depth));
        is_hit.then(|| f32::from_bits(data as u32))
    }

    /// Stores a value, replacing whatever the entry held.
    #[inline]
    pub fn put(&self, board: u64, depth: u8, value: f32) {
        let data = u64::from(depth) << 32 | u64::from(value.to_bits());
        self.check.store(board ^ fibonacci_hash(data), Relaxed);
        self.data.store(data, Relaxed);
    }
}
