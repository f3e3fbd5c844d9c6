//! The file of a trained model, which is also its checkpoint. See docs/formats.md.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::util::{files, memory::AtomicF32};

const MAGIC: &str = "bot2048-model";
const VERSION: u32 = 1;
/// A longer file is refused. The largest n-tuple network with all its training state is smaller.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// The first line is read only this far, so that another kind of file is not read whole.
const MAX_FIRST_LINE_BYTES: u64 = 100;
/// A table is stored in chunks of this many numbers, one for each bit of the chunk's mask.
const TABLE_CHUNK_LEN: usize = u64::BITS as usize;

/// The kind of a model. It displays as the name that `train` takes.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ModelKind {
    Mlp,
    Neat,
    Ntuple,
    Risk,
}

impl ModelKind {
    pub const ALL: [Self; 4] = [Self::Mlp, Self::Neat, Self::Ntuple, Self::Risk];

    /// Where `train` writes and the other commands read, unless a file is named.
    pub fn default_path(self) -> Result<PathBuf> {
        Ok(files::data_folder()?.join(format!("{self}.model")))
    }
}

/// One point of the learning curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningCurvePoint {
    /// The training time so far, over all runs.
    pub seconds: f64,
    /// The batches, generations, games or moves so far, over all runs.
    pub steps: u64,
    /// `None` for a trainer that has no loss function.
    pub loss: Option<f64>,
    /// The mean score of games played with no search.
    pub mean_score: f64,
}

/// The contents of a model file: a JSON description, and a binary body for the large tables.
#[derive(Default, Serialize, Deserialize)]
pub struct ModelArchive {
    pub curve: Vec<LearningCurvePoint>,
    /// The named values of the description. Each kind of model has its own.
    parts: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    body: Vec<u8>,
}

impl ModelArchive {
    /// Stores `part` in the description under `name`.
    pub fn put(&mut self, name: &str, part: &impl Serialize) {
        self.parts.insert(
            name.to_owned(),
            serde_json::to_value(part).expect("the parts are plain data"),
        );
    }

    /// The part called `name`; a missing one reads as JSON `null`. Fails if it is not a `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(self.parts.get(name).unwrap_or_default())
            .with_context(|| format!("its `{name}` is not valid"))
    }

    /// Appends a large table to the body. Most of such a table is never written, so each chunk is
    /// stored as a bit mask of its nonzero numbers, followed by only those.
    pub fn put_table(&mut self, table: &[AtomicF32]) {
        for chunk in table.chunks(TABLE_CHUNK_LEN) {
            let nonzero = chunk
                .iter()
                .map(AtomicF32::get)
                .enumerate()
                .filter(|&(_, number)| number != 0.0);
            let mask: u64 = nonzero.clone().map(|(index, _)| 1u64 << index).sum();
            self.body.extend(mask.to_le_bytes());
            self.body
                .extend(nonzero.flat_map(|(_, number)| number.to_le_bytes()));
        }
    }

    /// Appends numbers to the body as they are in memory. Every supported system is little-endian.
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.body.extend(bytes);
    }

    /// A reader at the start of the body.
    pub fn table_reader(&self) -> ModelTableReader<'_> {
        ModelTableReader(&self.body)
    }

    /// The whole file: a line with the version, kind, length and checksum, then a line with the
    /// description, then the body.
    pub fn to_bytes(&self, kind: ModelKind) -> Vec<u8> {
        let head = serde_json::to_string(self).expect("the parts are plain data") + "\n";
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(head.as_bytes());
        checksum.update(&self.body);
        let first_line = format!(
            "{MAGIC} {VERSION} {kind} {} {:08x}\n",
            head.len() + self.body.len(),
            checksum.finalize()
        );
        [first_line.as_bytes(), head.as_bytes(), &self.body].concat()
    }

    /// Parses a model file. Fails if it is damaged, or of another kind or version. Memory use grows
    /// only with the bytes that `source` really has, whatever length its first line claims.
    pub fn read(kind: ModelKind, source: impl Read) -> Result<Self> {
        let mut source = BufReader::new(source);
        let mut first_line = Vec::new();
        source
            .by_ref()
            .take(MAX_FIRST_LINE_BYTES)
            .read_until(b'\n', &mut first_line)?;
        let first_line = String::from_utf8_lossy(&first_line);
        let [MAGIC, version, ref rest @ ..] = first_line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            bail!("it is not a model of bot2048")
        };
        ensure!(
            version == VERSION.to_string(),
            "its version is {version:?}, and this bot2048 reads {VERSION}"
        );
        let [found_kind, length, checksum] = rest else {
            bail!("its first line is damaged")
        };
        ensure!(
            *found_kind == kind.to_string(),
            "it holds a model of the kind {found_kind:?}"
        );
        let length = length
            .parse()
            .ok()
            .filter(|&length| length <= MAX_FILE_BYTES)
            .context("its first line is damaged")?;
        let mut rest = Vec::new();
        source.take(length + 1).read_to_end(&mut rest)?;
        ensure!(
            rest.len() as u64 >= length,
            "it is cut short, at {} of {length} bytes",
            rest.len()
        );
        ensure!(
            *checksum == format!("{:08x}", crc32fast::hash(&rest)),
            "it is damaged: its checksum does not match"
        );
        let head_len = rest
            .iter()
            .position(|&byte| byte == b'\n')
            .context("its description is missing")?;
        let model: Self =
            serde_json::from_slice(&rest[..head_len]).context("its description is not valid")?;
        rest.drain(..=head_len);
        Ok(Self {
            body: rest,
            ..model
        })
    }

    /// Reads the file at `path` and passes it to `open`. An error of either step names the file.
    pub fn load<T>(
        kind: ModelKind,
        path: &Path,
        open: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        File::open(path)
            .map_err(Into::into)
            .and_then(|file| Self::read(kind, file))
            .and_then(open)
            .with_context(|| {
                format!(
                    "cannot use {} as the {kind} model (`bot2048 train {kind}` makes one)",
                    path.display()
                )
            })
    }
}

/// Reads a model's body in the order in which it was written.
pub struct ModelTableReader<'a>(&'a [u8]);

impl ModelTableReader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self
            .0
            .split_first_chunk()
            .context("its tables are too short")?;
        self.0 = rest;
        Ok(*bytes)
    }

    /// Fills `bytes` with what [`ModelArchive::put_bytes`] wrote.
    pub fn read_bytes(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.0
            .read_exact(bytes)
            .ok()
            .context("its tables are too short")
    }

    /// Reads what [`ModelArchive::put_table`] wrote into `table`, which must be all zeros.
    pub fn read_into(&mut self, table: &[AtomicF32]) -> Result<()> {
        for chunk in table.chunks(TABLE_CHUNK_LEN) {
            let mut mask = u64::from_le_bytes(self.take()?);
            while mask != 0 {
                let number = f32::from_le_bytes(self.take()?);
                match chunk.get(mask.trailing_zeros() as usize) {
                    Some(slot) if number.is_finite() => slot.set(number),
                    _ => bail!("its tables hold a number that is not valid"),
                }
                mask &= mask - 1;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn table() -> Vec<AtomicF32> {
        (0..100).map(|_| AtomicF32::default()).collect()
    }

    fn sample() -> Vec<u8> {
        let mut model = ModelArchive::default();
        let table = table();
        for (index, number) in [(0, 1.5), (64, -2.0), (99, 3.0)] {
            table[index].set(number);
        }
        model.put("name", &7);
        model.put_table(&table);
        model.to_bytes(ModelKind::Ntuple)
    }

    #[test]
    fn a_model_round_trips_and_a_wrong_file_is_refused_with_the_reason() {
        let model = ModelArchive::read(ModelKind::Ntuple, &sample()[..]).unwrap();
        let table = table();
        model.table_reader().read_into(&table).unwrap();
        assert_eq!(
            (
                model.get::<u8>("name").unwrap(),
                [0, 1, 64, 99].map(|at| table[at].get())
            ),
            (7, [1.5, 0.0, -2.0, 3.0])
        );
        for (bytes, reason) in [
            (&sample()[..], "kind \"ntuple\""),
            (b"", "not a model"),
            (
                b"bot2048-model 2 more fields than today 1",
                "version is \"2\"",
            ),
            (b"bot2048-model 1 mlp 2000000000 0\nshort", "cut short"),
            (b"bot2048-model 1 mlp 99999999999999 0\n", "damaged"),
        ] {
            assert!(
                ModelArchive::read(ModelKind::Mlp, bytes)
                    .err()
                    .unwrap()
                    .to_string()
                    .contains(reason),
                "{reason}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(1000))]

        #[test]
        fn any_damage_is_refused(at in 0..sample().len(), flip in 1..=255u8, is_cut: bool) {
            let mut bytes = sample();
            prop_assume!(!(bytes[at] ^ flip).is_ascii_whitespace() && bytes[at] ^ flip != 0x0b);
            bytes[at] ^= flip;
            bytes.truncate(if is_cut { at } else { usize::MAX });
            prop_assert!(ModelArchive::read(ModelKind::Ntuple, &bytes[..]).is_err());
        }

        #[test]
        fn any_bytes_are_finite_numbers_or_refused(
            bytes in prop::collection::vec(prop_oneof![9 => Just(0u8), 1 => any::<u8>()], 0..200)
        ) {
            let table = table();
            let _ = ModelTableReader(&bytes).read_into(&table);
            prop_assert!(table.iter().all(|number| number.get().is_finite()));
        }
    }
}
