//! The file of a trained model, which is also its checkpoint. See docs/formats.md.

use std::{
    fmt,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::util::{files, memory::AtomicF32};

const MAGIC: &str = "bot2048-model";
const VERSION: u32 = 1;
/// Above the largest n-tuple network with all its training state.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// What a model is, as `train` names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelKind {
    Mlp,
    Neat,
    Ntuple,
    Risk,
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["mlp", "neat", "ntuple", "risk"][*self as usize])
    }
}

impl ModelKind {
    pub const ALL: [Self; 4] = [Self::Mlp, Self::Neat, Self::Ntuple, Self::Risk];

    /// Where `train` writes and the other commands read, unless a file is named.
    pub fn default_path(self) -> Result<PathBuf> {
        let folder = files::data_folder()?;
        Ok(folder.join(format!("{self}.model")))
    }
}

/// One point of the learning curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningCurvePoint {
    /// Of training, over all runs.
    pub seconds: f64,
    /// Batches, generations or games, over all runs.
    pub steps: u64,
    pub loss: Option<f64>,
    /// With no search.
    pub mean_score: f64,
}

/// A model's description and its numbers, as the file holds them.
#[derive(Default, Serialize, Deserialize)]
pub struct ModelArchive {
    pub curve: Vec<LearningCurvePoint>,
    /// What the kind needs beside its numbers, by name.
    parts: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    body: Vec<u8>,
}

impl ModelArchive {
    pub fn put(&mut self, name: &str, part: &impl Serialize) {
        self.parts.insert(
            name.to_owned(),
            serde_json::to_value(part).expect("the parts are plain data"),
        );
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(self.parts.get(name).unwrap_or_default())
            .with_context(|| format!("its `{name}` is not valid"))
    }

    /// Appends a large table. Most of one is never touched, so only a bit is spent on each zero.
    pub fn put_table(&mut self, table: &[AtomicF32]) {
        for chunk in table.chunks(64) {
            let numbers = || {
                chunk
                    .iter()
                    .map(AtomicF32::get)
                    .enumerate()
                    .filter(|&(_, number)| number != 0.0)
            };
            self.body.extend(
                numbers()
                    .map(|(at, _)| 1u64 << at)
                    .sum::<u64>()
                    .to_le_bytes(),
            );
            self.body
                .extend(numbers().flat_map(|(_, number)| number.to_le_bytes()));
        }
    }

    /// Appends numbers as they lie in memory. Every system that the bot runs on is little-endian.
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.body.extend(bytes);
    }

    pub fn table_reader(&self) -> ModelTableReader<'_> {
        ModelTableReader(&self.body)
    }

    pub fn to_bytes(&self, kind: ModelKind) -> Vec<u8> {
        let head = serde_json::to_string(self).expect("the parts are plain data") + "\n";
        let mut checksum = crc32fast::Hasher::new();
        [head.as_bytes(), &self.body]
            .iter()
            .for_each(|bytes| checksum.update(bytes));
        let first = format!(
            "{MAGIC} {VERSION} {kind} {} {:08x}\n",
            head.len() + self.body.len(),
            checksum.finalize()
        );
        [first.as_bytes(), head.as_bytes(), &self.body].concat()
    }

    /// Memory grows only with the bytes that `source` really has, whatever its header claims.
    pub fn read(kind: ModelKind, source: impl Read) -> Result<Self> {
        let (mut source, mut first) = (BufReader::new(source), Vec::new());
        source.by_ref().take(100).read_until(b'\n', &mut first)?;
        let first = String::from_utf8_lossy(&first);
        let [MAGIC, version, ref rest @ ..] = first.split_whitespace().collect::<Vec<_>>()[..]
        else {
            bail!("it is not a model of bot2048")
        };
        ensure!(
            version == VERSION.to_string(),
            "its version is {version:?}, and this bot2048 reads {VERSION}"
        );
        let [found, length, checksum] = rest else {
            bail!("its first line is damaged")
        };
        ensure!(
            *found == kind.to_string(),
            "it holds a model of the kind {found:?}"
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
        let head = rest
            .iter()
            .position(|&byte| byte == b'\n')
            .context("its description is missing")?;
        let model: Self =
            serde_json::from_slice(&rest[..head]).context("its description is not valid")?;
        rest.drain(..=head);
        Ok(Self {
            body: rest,
            ..model
        })
    }

    /// Reads the file, and makes of it what `open` does.
    pub fn load<T>(
        kind: ModelKind,
        path: &Path,
        open: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let opened = File::open(path)
            .map_err(Into::into)
            .and_then(|file| Self::read(kind, file))
            .and_then(open);
        opened.with_context(|| {
            format!(
                "cannot use {} as the {kind} model (`bot2048 train {kind}` makes one)",
                path.display()
            )
        })
    }
}

/// Reads a model's tables in the order in which they were put.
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

    pub fn read_bytes(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.0
            .read_exact(bytes)
            .ok()
            .context("its tables are too short")
    }

    /// `table` holds zeros.
    pub fn read_into(&mut self, table: &[AtomicF32]) -> Result<()> {
        for chunk in table.chunks(64) {
            let mut present = u64::from_le_bytes(self.take()?);
            while present != 0 {
                let (slot, number) = (
                    chunk.get(present.trailing_zeros() as usize),
                    f32::from_le_bytes(self.take()?),
                );
                slot.filter(|_| number.is_finite())
                    .context("its tables hold a number that is not valid")?
                    .set(number);
                present &= present - 1;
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
        let (mut model, table) = (ModelArchive::default(), table());
        [(0, 1.5), (64, -2.0), (99, 3.0)]
            .into_iter()
            .for_each(|(at, number)| table[at].set(number));
        model.put("name", &7);
        model.put_table(&table);
        model.to_bytes(ModelKind::Ntuple)
    }

    #[test]
    fn a_model_comes_back_whole_and_a_wrong_one_is_named() {
        let (model, table) = (
            ModelArchive::read(ModelKind::Ntuple, &sample()[..]).unwrap(),
            table(),
        );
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
        fn any_bytes_are_finite_numbers_or_refused(bytes in prop::collection::vec(prop_oneof![9 => Just(0u8), 1 => any::<u8>()], 0..200)) {
            let table = table();
            let _ = ModelTableReader(&bytes).read_into(&table);
            prop_assert!(table.iter().all(|number| number.get().is_finite()));
        }
    }
}
