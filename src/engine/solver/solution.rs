//! The worth of every 3x3 position that a game can come to, and its file. docs/formats.md describes that.

use std::{
    fs::File,
    io::{self, BufReader, Read, Write},
};

use anyhow::{Result, ensure};

use super::position::{PositionKey, RingBoard};
use crate::game::{Board, Direction, Tile};

const HEADER: &[u8; 16] = b"bot2048-3x3 1\n\0\0";

/// What perfect play makes the most of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SolverObjective {
    /// The mean of the points still to come.
    Score,
    /// The chance of making this tile.
    Tile(Tile),
}

impl SolverObjective {
    /// For games that end at `until`. A tile that cannot be made, or that a game starts with, is no aim.
    pub fn from_target_tile(until: Option<Tile>) -> Self {
        until
            .filter(|&tile| Tile::FOUR < tile && tile <= RingBoard::MAX_TILE)
            .map_or(Self::Score, Self::Tile)
    }

    pub fn tile(self) -> Option<Tile> {
        if let Self::Tile(tile) = self {
            Some(tile)
        } else {
            None
        }
    }

    #[inline]
    pub(super) fn is_met(self, after: RingBoard) -> bool {
        matches!(self, Self::Tile(tile) if after.contains(tile))
    }

    /// The worth of a move that gains `gain` and leads to `after`. `worth` is asked only if the aim is not met there.
    #[inline]
    pub(super) fn move_value(
        self,
        after: RingBoard,
        gain: u32,
        worth: impl FnOnce() -> Option<f64>,
    ) -> Option<f64> {
        match self {
            Self::Score => Some(f64::from(gain) + worth()?),
            Self::Tile(_) if self.is_met(after) => Some(1.0),
            Self::Tile(_) => worth(),
        }
    }
}

/// The positions just after a move whose tiles have one sum.
#[derive(Default, PartialEq)]
pub struct SolutionLayer {
    /// In rising order.
    pub keys: Vec<PositionKey>,
    /// One for each key.
    pub values: Vec<f32>,
}

/// Perfect play for one aim.
#[derive(PartialEq)]
pub struct ExactSolution {
    pub(super) objective: SolverObjective,
    /// What a new game is worth.
    pub start_value: f32,
    /// By half the sum.
    pub(super) layers: Vec<SolutionLayer>,
}

impl ExactSolution {
    /// The worth of each legal move, in the order of [`Direction::ALL`]. `None` if one of them leads to a position
    /// that no game of 2s and 4s comes to.
    pub fn move_values(&self, board: Board) -> Option<[Option<f32>; 4]> {
        let layer = self.layers.get(board.tile_sum() as usize / 2)?;
        let mut values = [None; 4];
        for direction in Direction::ALL {
            let Some(slide) = board.slide(direction) else {
                continue;
            };
            let after = RingBoard::from_board(slide.after)?;
            let worth = || Some(layer.values[layer.keys.binary_search(&after.key()).ok()?].into());
            values[direction as usize] =
                Some(self.objective.move_value(after, slide.gain, worth)? as f32);
        }
        Some(values)
    }

    pub(super) fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let counts: Vec<u32> = self
            .layers
            .iter()
            .map(|layer| layer.keys.len() as u32)
            .collect();
        let head = [self.start_value.to_bits(), counts.len() as u32];
        let mut parts: Vec<&[u8]> = vec![
            HEADER,
            bytemuck::cast_slice(&head),
            bytemuck::cast_slice(&counts),
        ];
        for SolutionLayer {
            keys,
            values: worths,
        } in &self.layers
        {
            parts.extend([bytemuck::cast_slice(keys), bytemuck::cast_slice(worths)]);
        }
        let mut checksum = crc32fast::Hasher::new();
        for part in parts {
            checksum.update(part);
            file.write_all(part)?;
        }
        file.write_all(&checksum.finalize().to_ne_bytes())
    }

    /// Fails if the file is damaged.
    pub(super) fn read(file: File, aim: SolverObjective) -> Result<Self> {
        let mut reader = ChecksumReader {
            remaining_bytes: file.metadata()?.len(),
            file: BufReader::new(file),
            checksum: Default::default(),
        };
        let header: Vec<u8> = reader.take(HEADER.len() as u32)?;
        ensure!(header == HEADER, "it is no solution of this version");
        let opening = reader.take::<f32>(1)?[0];
        let layer_count = reader.take::<u32>(1)?[0];
        let counts: Vec<u32> = reader.take(layer_count)?;
        let layer = |count| {
            Ok(SolutionLayer {
                keys: reader.take(count)?,
                values: reader.take(count)?,
            })
        };
        let layers = counts.into_iter().map(layer).collect::<Result<_>>()?;
        let expected = reader.checksum.clone().finalize();
        ensure!(
            reader.take::<u32>(1)? == [expected],
            "its checksum is wrong"
        );
        Ok(Self {
            objective: aim,
            start_value: opening,
            layers,
        })
    }
}

/// Reads numbers straight into their place, so that a solution is never in memory twice.
struct ChecksumReader {
    file: BufReader<File>,
    /// In bytes.
    remaining_bytes: u64,
    checksum: crc32fast::Hasher,
}

impl ChecksumReader {
    fn take<T: bytemuck::Pod>(&mut self, count: u32) -> Result<Vec<T>> {
        let length = u64::from(count) * size_of::<T>() as u64;
        ensure!(length <= self.remaining_bytes, "it is cut short");
        self.remaining_bytes -= length;
        let mut words = vec![T::zeroed(); count as usize];
        self.file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
        self.checksum.update(bytemuck::cast_slice(&words));
        Ok(words)
    }
}
