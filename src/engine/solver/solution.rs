//! The value of every 3x3 afterstate that a game can reach, and the cache file that holds them.
//! docs/formats.md describes the file.

use std::{
    fs::File,
    io::{self, BufReader, Read, Write},
};

use anyhow::{Result, ensure};

use super::position::{Packed3x3Board, PositionKey};
use crate::game::{Board, Direction, Tile};

const HEADER: &[u8; 16] = b"bot2048-3x3 1\n\0\0";

/// What perfect play maximises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SolverObjective {
    /// The expected points still to be scored.
    Score,
    /// The chance of making this tile.
    Tile(Tile),
}

impl SolverObjective {
    /// The objective for games that end at the tile `until`. It is the score if there is no such
    /// tile, if it cannot be made, or if a game may start with it.
    pub fn from_target_tile(until: Option<Tile>) -> Self {
        until
            .filter(|&tile| Tile::FOUR < tile && tile <= Packed3x3Board::MAX_TILE)
            .map_or(Self::Score, Self::Tile)
    }

    /// The tile to be made, or `None` for the score.
    pub fn tile(self) -> Option<Tile> {
        match self {
            Self::Score => None,
            Self::Tile(tile) => Some(tile),
        }
    }

    /// Whether `after` holds the tile to be made. The score objective is never met.
    #[inline]
    pub(super) fn is_met(self, after: Packed3x3Board) -> bool {
        matches!(self, Self::Tile(tile) if after.contains(tile))
    }

    /// The value of a move that scores `gain` and leads to `after`. `afterstate_value` gives the
    /// value of `after`, and is called only if the objective is not met there. `None` if it returns
    /// `None`.
    #[inline]
    pub(super) fn move_value(
        self,
        after: Packed3x3Board,
        gain: u32,
        afterstate_value: impl FnOnce() -> Option<f64>,
    ) -> Option<f64> {
        match self {
            Self::Score => Some(f64::from(gain) + afterstate_value()?),
            Self::Tile(_) if self.is_met(after) => Some(1.0),
            Self::Tile(_) => afterstate_value(),
        }
    }
}

/// The afterstates whose tiles have one sum.
#[derive(Default, PartialEq)]
pub struct SolutionLayer {
    /// In ascending order.
    pub keys: Vec<PositionKey>,
    /// One for each key.
    pub values: Vec<f32>,
}

/// The values of all reachable afterstates under perfect play for one objective.
#[derive(PartialEq)]
pub struct ExactSolution {
    pub(super) objective: SolverObjective,
    /// The expected value of a new game.
    pub start_value: f32,
    /// Indexed by half the tile sum.
    pub(super) layers: Vec<SolutionLayer>,
}

impl ExactSolution {
    /// The value of each move in the order of [`Direction::ALL`], with `None` for an illegal one.
    /// The whole result is `None` if a move leads to a position that no game of 2s and 4s reaches.
    pub fn move_values(&self, board: Board) -> Option<[Option<f32>; 4]> {
        let layer = self.layers.get(board.tile_sum() as usize / 2)?;
        let mut values = [None; 4];
        for direction in Direction::ALL {
            let Some(slide) = board.slide(direction) else {
                continue;
            };
            let after = Packed3x3Board::from_board(slide.after)?;
            let afterstate_value =
                || Some(layer.values[layer.keys.binary_search(&after.key()).ok()?].into());
            values[direction as usize] = Some(self.objective.move_value(
                after,
                slide.gain,
                afterstate_value,
            )? as f32);
        }
        Some(values)
    }

    /// Writes the cache file, with its numbers in native byte order.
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
        for SolutionLayer { keys, values } in &self.layers {
            parts.extend([bytemuck::cast_slice(keys), bytemuck::cast_slice(values)]);
        }
        let mut checksum = crc32fast::Hasher::new();
        for part in parts {
            checksum.update(part);
            file.write_all(part)?;
        }
        file.write_all(&checksum.finalize().to_ne_bytes())
    }

    /// Reads what [`Self::write`] wrote. Fails if the file is damaged or of another version.
    pub(super) fn read(file: File, objective: SolverObjective) -> Result<Self> {
        let mut reader = ChecksumReader {
            remaining_bytes: file.metadata()?.len(),
            file: BufReader::new(file),
            checksum: Default::default(),
        };
        let header: Vec<u8> = reader.read_vec(HEADER.len() as u32)?;
        ensure!(header == HEADER, "it is no solution of this version");
        let start_value = reader.read_vec::<f32>(1)?[0];
        let layer_count = reader.read_vec::<u32>(1)?[0];
        let counts: Vec<u32> = reader.read_vec(layer_count)?;
        let layer = |count| {
            Ok(SolutionLayer {
                keys: reader.read_vec(count)?,
                values: reader.read_vec(count)?,
            })
        };
        let layers = counts.into_iter().map(layer).collect::<Result<_>>()?;
        let expected = reader.checksum.clone().finalize();
        ensure!(
            reader.read_vec::<u32>(1)? == [expected],
            "its checksum is wrong"
        );
        Ok(Self {
            objective,
            start_value,
            layers,
        })
    }
}

/// Reads numbers straight into their vectors, so that a solution is never in memory twice, and
/// keeps a checksum of the bytes read.
struct ChecksumReader {
    file: BufReader<File>,
    /// What is left of the file. It stops a damaged count from causing a huge allocation.
    remaining_bytes: u64,
    checksum: crc32fast::Hasher,
}

impl ChecksumReader {
    fn read_vec<T: bytemuck::Pod>(&mut self, count: u32) -> Result<Vec<T>> {
        let length = u64::from(count) * size_of::<T>() as u64;
        ensure!(length <= self.remaining_bytes, "it is cut short");
        self.remaining_bytes -= length;
        let mut words = vec![T::zeroed(); count as usize];
        self.file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
        self.checksum.update(bytemuck::cast_slice(&words));
        Ok(words)
    }
}
