//! An n-tuple network: a board is worth the sum of a weight for each pattern of cells, in all
//! eight symmetries. It estimates the points still to come.

use std::{fmt, str::FromStr};

use anyhow::{Context, Result, ensure};
use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::Evaluator;
use crate::{
    game::Bitboard,
    nn::model::{ModelArchive, ModelTableReader},
    util::memory::{AtomicF32, HugePageSlice},
};

/// Together these keep the weights within 512 MB.
const MAX_PATTERNS: usize = 8;
const MAX_CELLS: usize = 6;

/// Sets of cells, each cell a hex digit in reading order: `0123,0145` is a row and a square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NtuplePatterns(Vec<Vec<u32>>);

impl NtuplePatterns {
    pub const FOUR_SIX_TUPLES: &str = "012345,456789,012456,45689a";
}

impl FromStr for NtuplePatterns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = |word: &str| {
            let mut cells: Vec<u32> = word
                .chars()
                .map(|digit| digit.to_digit(16))
                .collect::<Option<_>>()?;
            cells.sort_unstable();
            (cells.len() <= MAX_CELLS && cells.is_sorted_by(|a, b| a < b)).then_some(cells)
        };
        let patterns: Option<Vec<_>> = text
            .split([',', ' '])
            .filter(|word| !word.is_empty())
            .map(pattern)
            .collect();
        patterns.filter(|patterns| (1..=MAX_PATTERNS).contains(&patterns.len())).map(Self).ok_or_else(|| {
            format!(
                "use 1 to {MAX_PATTERNS} patterns of up to {MAX_CELLS} different cells from 0 to f, such as 0123,0145"
            )
        })
    }
}

impl TryFrom<String> for NtuplePatterns {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for NtuplePatterns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |cells: &Vec<u32>| {
            cells
                .iter()
                .filter_map(|&cell| char::from_digit(cell, 16))
                .collect()
        };
        f.write_str(&self.0.iter().map(word).collect::<Vec<String>>().join(","))
    }
}

impl From<NtuplePatterns> for String {
    fn from(patterns: NtuplePatterns) -> Self {
        patterns.to_string()
    }
}

/// How to get a pattern's weight from a board.
struct PatternIndexer {
    first_weight: u32,
    /// For each run of neighbouring cells, the shift that puts it in its place, and that place's mask.
    runs: ArrayVec<(u32, u32), MAX_CELLS>,
}

/// The places of a board's weights: for each pattern, in each symmetry.
pub type NtupleFeatures = ArrayVec<[u32; 8], MAX_PATTERNS>;

pub struct NtupleNetwork {
    pub patterns: NtuplePatterns,
    /// The value of a board never seen. A high one draws training towards such boards.
    initial_value: f32,
    indexers: Vec<PatternIndexer>,
    pub weights: HugePageSlice<AtomicF32>,
}

impl NtupleNetwork {
    pub fn new(patterns: NtuplePatterns, optimism: f32) -> Result<Self> {
        let (mut lookups, mut len) = (Vec::new(), 0);
        for cells in &patterns.0 {
            let mut runs = ArrayVec::new();
            for (place, cell) in (0..).zip(cells) {
                match (runs.last_mut(), 4 * (cell - place)) {
                    (Some((last, mask)), shift) if *last == shift => *mask |= 0xf << (4 * place),
                    (_, shift) => runs.push((shift, 0xf << (4 * place))),
                }
            }
            lookups.push(PatternIndexer {
                first_weight: len,
                runs,
            });
            len += 1 << (4 * cells.len());
        }
        let weights = HugePageSlice::new(len as usize)
            .context("there is too little memory; use fewer or shorter patterns")?;
        Ok(Self {
            patterns,
            initial_value: optimism,
            indexers: lookups,
            weights,
        })
    }

    pub fn save(&self, model: &mut ModelArchive) {
        model.put("patterns", &self.patterns);
        model.put("optimism", &self.initial_value);
        model.put_table(&self.weights);
    }

    /// Also gives the tables after its own.
    pub fn load(model: &ModelArchive) -> Result<(Self, ModelTableReader<'_>)> {
        let (network, mut tables) = (
            Self::new(model.get("patterns")?, model.get("optimism")?)?,
            model.table_reader(),
        );
        ensure!(
            network.initial_value.is_finite(),
            "its `optimism` is not valid"
        );
        tables.read_into(&network.weights)?;
        Ok((network, tables))
    }

    #[inline]
    pub fn features(&self, board: Bitboard) -> NtupleFeatures {
        let mut features = NtupleFeatures::new();
        self.set_features(&mut features, board);
        features
    }

    /// In place, since copying them costs as much as finding them.
    #[inline(always)]
    pub fn set_features(&self, features: &mut NtupleFeatures, board: Bitboard) {
        let turned = board.symmetries();
        features.clear();
        for lookup in &self.indexers {
            let mut places = [lookup.first_weight; 8];
            for &(shift, mask) in &lookup.runs {
                places
                    .iter_mut()
                    .zip(turned)
                    .for_each(|(place, board)| *place += (board.bits() >> shift) as u32 & mask);
            }
            features.push(places);
        }
    }

    /// The points still to come.
    #[inline(always)]
    pub fn estimate(&self, features: &NtupleFeatures) -> f32 {
        let (weights, mut lanes) = (&*self.weights, [0.0; 8]);
        for places in features {
            lanes
                .iter_mut()
                .zip(places)
                .for_each(|(lane, &place)| *lane += weights[place as usize].get());
        }
        self.initial_value + lanes.iter().sum::<f32>()
    }
}

/// The points so far are added, so that a search needs no rewards along its lines.
impl Evaluator for NtupleNetwork {
    fn value(&self, board: Bitboard) -> f32 {
        board.implied_score() as f32 + self.estimate(&self.features(board)).max(1.0)
    }

    fn terminal_value(&self, board: Bitboard) -> f32 {
        board.implied_score() as f32
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::{Cell, Symmetry, any_board};

    #[test]
    fn patterns_beyond_the_limits_are_refused() {
        assert_eq!(
            "3210, 45 ,A".parse::<NtuplePatterns>().unwrap().to_string(),
            "0123,45,a"
        );
        assert!(
            ["", "0123456", "011", "01g", "0,1,2,3,4,5,6,7,8"]
                .iter()
                .all(|text| text.parse::<NtuplePatterns>().is_err())
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn features_are_the_patterns_cells_in_every_symmetry(board in any_board(15)) {
            let network = NtupleNetwork::new("0,1269f".parse().unwrap(), 0.0).unwrap();
            let mut expected = Symmetry::ALL.map(|turn| {
                let ranks = [15, 9, 6, 2, 1].map(|at| turn.apply_to_board(board)[Cell::new(at / 4, at % 4)].rank());
                16 + ranks.into_iter().fold(0, |code, rank| code * 16 + u32::from(rank))
            });
            let mut found = network.features(Bitboard::pack(board))[1];
            expected.sort_unstable();
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
