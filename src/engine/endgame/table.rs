//! The file format of a table: a hash table from afterstates to risks, which is read in place with
//! no parsing. See docs/formats.md.

use std::borrow::Cow;

use super::catalogue::{BUILT_IN_FOUR_CHANCE, TableSpec};
use crate::{
    engine::eval::risk::{horizon, sigmoid},
    game::Bitboard,
};

/// Raise this with any change to the hash, the encoding or the meaning of a risk.
pub const VERSION: u32 = 3;

/// An entry has the code of its risk in this many low bits, and a fingerprint of its afterstate in
/// the rest.
const RISK_BITS: u32 = 12;
const MAX_RISK_CODE: u32 = (1 << RISK_BITS) - 1;
/// The codes are evenly spaced in log-odds, from minus this to plus this. That is a risk or a chance
/// of about one in 20,000; a wider range would make every step coarser.
const MAX_LOG_ODDS: f32 = 10.0;
const LOG_ODDS_STEP: f32 = 2.0 * MAX_LOG_ODDS / MAX_RISK_CODE as f32;
/// The mean number of entries in a bucket. With 20 bits of fingerprint, one absent afterstate in
/// 130,000 is mistaken for a stored one.
const MEAN_BUCKET_LEN: usize = 8;

const WORD_BYTES: usize = size_of::<u32>();

/// The risks of the afterstates that good play meets in the steps of one [`TableSpec`].
pub struct RiskTable {
    spec: TableSpec,
    bytes: Cow<'static, [u8]>,
    four_chance: f32,
    /// The byte offset of the words that follow the header and the bucket count: the buckets'
    /// bounds, the entries, and the checksum.
    first_word: usize,
    bucket_count: usize,
}

impl RiskTable {
    /// The bytes of a table's file with these afterstates and risks. No two may have the same
    /// [`TableSpec::key`].
    pub fn encode(spec: &TableSpec, four_chance: f32, risks: &[(Bitboard, f32)]) -> Vec<u8> {
        let bucket_count = risks.len() / MEAN_BUCKET_LEN + 1;
        let entry = |&(after, risk): &(Bitboard, f32)| {
            let (bucket, fingerprint) = locate(spec.key(after), bucket_count);
            (bucket, fingerprint << RISK_BITS | encode_risk(risk))
        };
        let mut entries: Vec<(usize, u32)> = risks.iter().map(entry).collect();
        entries.sort_unstable();
        let bounds = (0..=bucket_count)
            .map(|bucket| entries.partition_point(|&(other, _)| other < bucket) as u32);
        let words = [bucket_count as u32]
            .into_iter()
            .chain(bounds)
            .chain(entries.iter().map(|&(_, entry)| entry));
        let mut bytes = header(spec, four_chance).into_bytes();
        bytes.extend(words.flat_map(u32::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// `None` if the header is that of another table, version or chance of a 4. Only the header
    /// is checked; see [`Self::has_valid_checksum`].
    pub fn open(spec: &TableSpec, four_chance: f32, bytes: Cow<'static, [u8]>) -> Option<Self> {
        let header = header(spec, four_chance);
        let bucket_count =
            u32::from_le_bytes(*bytes.strip_prefix(header.as_bytes())?.first_chunk()?) as usize;
        Some(Self {
            spec: *spec,
            bytes,
            four_chance,
            first_word: header.len() + WORD_BYTES,
            bucket_count,
        })
    }

    /// `None` if the built-in file is that of another version.
    pub fn built_in(spec: &TableSpec) -> Option<Self> {
        Self::open(spec, BUILT_IN_FOUR_CHANCE, Cow::Borrowed(spec.built_in))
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

    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// Whether the table may hold boards with this tile sum.
    #[inline]
    pub fn covers(&self, tile_sum: u32) -> bool {
        self.spec.covers(tile_sum)
    }

    /// The risk of `after`, if a board with the same [`TableSpec::key`] is stored.
    #[inline]
    pub fn risk(&self, after: Bitboard) -> Option<f32> {
        let (bucket, fingerprint) = locate(self.spec.key(after), self.bucket_count);
        let (words, _) = self.bytes[self.first_word..].as_chunks::<WORD_BYTES>();
        let (bounds, entries) = words.split_at_checked(self.bucket_count + 1)?;
        let bound = |bucket: usize| u32::from_le_bytes(bounds[bucket]) as usize;
        let mut entries = entries
            .get(bound(bucket)..bound(bucket + 1))?
            .iter()
            .map(|&word| u32::from_le_bytes(word));
        let entry = entries.find(|entry| entry >> RISK_BITS == fingerprint)?;
        Some(decode_risk(entry & MAX_RISK_CODE))
    }
}

fn header(spec: &TableSpec, four_chance: f32) -> String {
    format!("bot2048-table {VERSION} {} {four_chance}\n", spec.name)
}

fn encode_risk(risk: f32) -> u32 {
    let log_odds = horizon::odds(risk).ln().clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS);
    ((log_odds + MAX_LOG_ODDS) / LOG_ODDS_STEP).round() as u32
}

#[inline]
fn decode_risk(code: u32) -> f32 {
    sigmoid(code as f32 * LOG_ODDS_STEP - MAX_LOG_ODDS)
}

/// A key's bucket and fingerprint. The hash function is written out here rather than taken
/// from a crate, since stored files depend on it.
#[inline]
fn locate(key: Bitboard, bucket_count: usize) -> (usize, u32) {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |word: u64| (word ^ word >> 32).wrapping_mul(GOLDEN_RATIO);
    let hash = mix(mix(mix(key.bits())));
    let bucket = ((hash >> 32) * bucket_count as u64) >> 32;
    (bucket as usize, hash as u32 >> RISK_BITS)
}
