//! The file format of a table: a hash table from afterstates to chances, which is read in place
//! with no parsing. See docs/formats.md.

use std::borrow::Cow;

use super::{chance::ChanceQuantiser, formation::Formation};
use crate::game::Bitboard;

/// Raise this with any change to the hash, the encoding or the rules.
pub const VERSION: u32 = 2;

/// An entry has the code of its chance in this many low bits, and a fingerprint of its afterstate
/// in the rest.
const CHANCE_BITS: u32 = 12;
type CoarseQuantiser = ChanceQuantiser<CHANCE_BITS>;
/// The mean number of entries in a bucket. With 20 bits of fingerprint, one absent afterstate in
/// 130,000 is mistaken for a stored one.
const MEAN_BUCKET_LEN: usize = 8;

const WORD_BYTES: usize = size_of::<u32>();

/// The chances of success from the afterstates that good play visits in one formation.
pub struct FormationChanceTable {
    bytes: Cow<'static, [u8]>,
    four_chance: f32,
    /// The byte offset of the words that follow the header and the bucket count: the buckets'
    /// bounds, the entries, and the checksum.
    first_word: usize,
    bucket_count: usize,
}

impl FormationChanceTable {
    /// The bytes of a table's file with these afterstates and chances.
    pub fn encode(formation: &Formation, four_chance: f32, chances: &[(Bitboard, f32)]) -> Vec<u8> {
        let bucket_count = chances.len() / MEAN_BUCKET_LEN + 1;
        let entry = |&(after, chance): &(Bitboard, f32)| {
            let (bucket, fingerprint) = locate(after, bucket_count);
            (
                bucket,
                fingerprint << CHANCE_BITS | u32::from(CoarseQuantiser::encode(chance)),
            )
        };
        let mut entries: Vec<(usize, u32)> = chances.iter().map(entry).collect();
        entries.sort_unstable();
        let bounds = (0..=bucket_count)
            .map(|bucket| entries.partition_point(|&(other, _)| other < bucket) as u32);
        let words = [bucket_count as u32]
            .into_iter()
            .chain(bounds)
            .chain(entries.iter().map(|&(_, entry)| entry));
        let mut bytes = header(formation, four_chance).into_bytes();
        bytes.extend(words.flat_map(u32::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// `None` if the header is that of another formation, version or chance of a 4. Only the header
    /// is checked; see [`Self::has_valid_checksum`].
    pub fn open(
        formation: &Formation,
        four_chance: f32,
        bytes: Cow<'static, [u8]>,
    ) -> Option<Self> {
        let header = header(formation, four_chance);
        let bucket_count =
            u32::from_le_bytes(*bytes.strip_prefix(header.as_bytes())?.first_chunk()?) as usize;
        Some(Self {
            bytes,
            four_chance,
            first_word: header.len() + WORD_BYTES,
            bucket_count,
        })
    }

    pub fn has_valid_checksum(&self) -> bool {
        self.bytes
            .split_last_chunk()
            .is_some_and(|(content, checksum)| crc32fast::hash(content).to_le_bytes() == *checksum)
    }

    /// The chance of a 4 that the table was solved for.
    pub fn four_chance(&self) -> f32 {
        self.four_chance
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// The chance of success from `after`, if it is stored.
    #[inline]
    pub fn chance(&self, after: Bitboard) -> Option<f32> {
        let (bucket, fingerprint) = locate(after, self.bucket_count);
        let (words, _) = self.bytes[self.first_word..].as_chunks::<WORD_BYTES>();
        let (bounds, entries) = words.split_at_checked(self.bucket_count + 1)?;
        let bound = |bucket: usize| u32::from_le_bytes(bounds[bucket]) as usize;
        let mut entries = entries
            .get(bound(bucket)..bound(bucket + 1))?
            .iter()
            .map(|&word| u32::from_le_bytes(word));
        let entry = entries.find(|entry| entry >> CHANCE_BITS == fingerprint)?;
        Some(CoarseQuantiser::decode((entry % (1 << CHANCE_BITS)) as u16))
    }
}

fn header(formation: &Formation, four_chance: f32) -> String {
    format!(
        "bot2048-table {VERSION} {} {} {four_chance}\n",
        formation.diagram.join("/"),
        formation.target
    )
}

/// An afterstate's bucket and fingerprint. The hash function is written out here rather than taken
/// from a crate, since stored files depend on it.
#[inline]
fn locate(after: Bitboard, bucket_count: usize) -> (usize, u32) {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |word: u64| (word ^ word >> 32).wrapping_mul(GOLDEN_RATIO);
    let hash = mix(mix(mix(after.bits())));
    let bucket = ((hash >> 32) * bucket_count as u64) >> 32;
    (bucket as usize, hash as u32 >> CHANCE_BITS)
}
