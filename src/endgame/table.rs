//! One table's file. See docs/formats.md.

use std::{
    fs::File,
    io::{self, Write},
    ops::Range,
    sync::OnceLock,
};

use memmap2::Mmap;

use super::{formation::Formation, layout::Layout, solve::solve};
use crate::game::Bitboard;

/// Raise this with any change to the numbering, the encoding or the rules.
pub const VERSION: u32 = 1;
/// Only two layers in this many are stored. No spawn can jump over two, so a short search from
/// any position ends in stored ones, and gives the same value.
const STRIDE: usize = 6;

pub fn is_stored(layer: usize) -> bool {
    layer % STRIDE < 2
}

/// The root of the risk, so that the steps are finest among nearly safe positions. A byte is
/// enough: solving never reads these back, and a probe averages many of them.
fn encode(chance: f32) -> u8 {
    ((1.0 - chance).max(0.0).sqrt() * 255.0 + 0.5) as u8
}

fn decode(byte: u8) -> f32 {
    1.0 - (f32::from(byte) / 255.0).powi(2)
}

/// Where everything lies in a table's file: a header line, then the stored layers from the
/// highest down, each followed by its CRC-32.
pub struct Plan {
    pub formation: Formation,
    pub layout: Layout,
    pub four_chance: f32,
    header: String,
    /// The bytes of each layer's values.
    places: Vec<Range<usize>>,
    pub file_len: usize,
}

impl Plan {
    pub fn new(formation: &Formation, four_chance: f32) -> Self {
        let Formation { picture, target, spare, untidiness, .. } = formation;
        let header =
            format!("bot2048-table {VERSION} {} {target} {spare} {untidiness} {four_chance}\n", picture.join("/"));
        let layout = Layout::new(formation);
        let (mut places, mut end) = (vec![0..0; layout.layers.len()], header.len());
        for (number, layer) in layout.layers.iter().enumerate().rev().filter(|&(number, _)| is_stored(number)) {
            places[number] = end..end + layer.len;
            end = places[number].end + 4;
        }
        Self { formation: *formation, layout, four_chance, header, places, file_len: end }
    }

    pub fn positions(&self) -> u64 {
        self.layout.layers.iter().map(|layer| layer.len as u64).sum()
    }

    /// Solves the formation into `file`. `progress` gets the number of positions just solved, and may end the work.
    pub fn write(&self, file: &mut impl Write, mut progress: impl FnMut(u64) -> io::Result<()>) -> io::Result<()> {
        file.write_all(self.header.as_bytes())?;
        solve(&self.formation, &self.layout, self.four_chance, |number, chances| {
            if is_stored(number) {
                let values: Vec<u8> = chances.iter().map(|&chance| encode(chance)).collect();
                file.write_all(&values)?;
                file.write_all(&crc32fast::hash(&values).to_le_bytes())?;
            }
            progress(chances.len() as u64)
        })
    }
}

/// A layer's checksum does not match.
#[derive(Debug)]
pub struct Damaged;

pub struct Table {
    pub plan: Plan,
    map: Mmap,
    /// Each layer is checked when it is first needed, so that a hint does not read them all.
    is_sound: Vec<OnceLock<bool>>,
}

impl Table {
    /// `None` if the file is not the one that `plan` describes. An error, such as too little address
    /// space, says nothing about the file.
    pub fn open(plan: Plan, file: &File) -> io::Result<Option<Self>> {
        // SAFETY: a map is sound while nobody writes to its file. Ours are written once, under
        // another name, and from then on only replaced or removed, which leaves a map intact.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(file) }?;
        let is_sound = plan.places.iter().map(|_| OnceLock::new()).collect();
        let is_planned = map.len() == plan.file_len && map.starts_with(plan.header.as_bytes());
        Ok(is_planned.then_some(Self { plan, map, is_sound }))
    }

    /// The values of a stored layer; none beyond the last.
    fn layer(&self, number: usize) -> Result<&[u8], Damaged> {
        let Some(place) = self.plan.places.get(number) else { return Ok(&[]) };
        let values = &self.map[place.clone()];
        let is_sound =
            self.is_sound[number].get_or_init(|| self.map[place.end..][..4] == crc32fast::hash(values).to_le_bytes());
        if *is_sound { Ok(values) } else { Err(Damaged) }
    }

    /// Checks the stored layers among `numbers`.
    pub fn verify(&self, numbers: Range<usize>) -> Result<(), Damaged> {
        numbers.filter(|&number| is_stored(number)).try_for_each(|number| self.layer(number).map(drop))
    }

    pub fn verify_all(&self) -> Result<(), Damaged> {
        (0..self.is_sound.len()).try_for_each(|number| self.verify(number..number + 1).inspect(|()| self.release()))
    }

    /// Checks the layers in which a search from `layer` can end.
    pub fn verify_above(&self, layer: usize) -> Result<(), Damaged> {
        self.verify(layer + 1..layer + STRIDE + 2)
    }

    /// The chance of a position in a stored, verified layer.
    #[inline]
    pub fn chance(&self, layer: usize, board: Bitboard) -> f32 {
        let value = || self.layer(layer).ok()?.get(self.plan.layout.index(board)?);
        value().map_or(0.0, |&byte| decode(byte))
    }

    /// Gives the pages that were read back to the system's file cache.
    pub fn release(&self) {
        // SAFETY: the map is a read-only view of a file, so dropped pages come back unchanged.
        // A failure only leaves them where they are.
        #[cfg(unix)]
        #[allow(unsafe_code)]
        let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}
