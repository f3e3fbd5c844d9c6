//! An n-tuple network. A board's value is the sum of one weight for each pattern of cells in each
//! of the eight symmetries. It estimates the points still to be scored.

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

/// With [`MAX_CELLS`], this keeps the weights within 512 MB.
const MAX_PATTERNS: usize = 8;
/// The most cells in one pattern. Each further cell multiplies the pattern's weights by 16.
const MAX_CELLS: usize = 6;
/// The lowest estimate that an evaluation uses. It keeps a live board above a lost one with the
/// same score.
const MIN_FUTURE_SCORE: f32 = 1.0;

/// Sets of cells, each cell a hex digit in reading order: `0123,0145` is a row and a square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NtuplePatterns(Vec<Vec<u32>>);

impl NtuplePatterns {
    /// Four patterns of six cells each.
    pub const FOUR_SIX_TUPLES: &str = "012345,456789,012456,45689a";
}

/// The cells of one pattern, sorted. `None` unless they are distinct hex digits, and few enough.
fn parse_pattern(word: &str) -> Option<Vec<u32>> {
    let mut cells: Vec<u32> = word
        .chars()
        .map(|digit| digit.to_digit(16))
        .collect::<Option<_>>()?;
    cells.sort_unstable();
    (cells.len() <= MAX_CELLS && cells.is_sorted_by(|a, b| a < b)).then_some(cells)
}

impl FromStr for NtuplePatterns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = text.split([',', ' ']).filter(|word| !word.is_empty());
        match words.map(parse_pattern).collect::<Option<Vec<_>>>() {
            Some(patterns) if (1..=MAX_PATTERNS).contains(&patterns.len()) => Ok(Self(patterns)),
            _ => Err(format!(
                "use 1 to {MAX_PATTERNS} patterns of up to {MAX_CELLS} different cells \
                 from 0 to f, such as 0123,0145"
            )),
        }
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

/// Computes the index of one pattern's weight from a bitboard.
struct PatternIndexer {
    /// Where this pattern's weights start among all the weights.
    first_weight: u32,
    /// For each run of consecutive cells: the right shift that moves it to its digits of the index,
    /// and the mask of those digits.
    runs: ArrayVec<(u32, u32), MAX_CELLS>,
}

impl PatternIndexer {
    /// `cells` must be in ascending order.
    fn new(cells: &[u32], first_weight: u32) -> Self {
        let mut runs = ArrayVec::new();
        for (digit, cell) in (0..).zip(cells) {
            let shift = 4 * (cell - digit);
            let mask = 0xf << (4 * digit);
            match runs.last_mut() {
                Some((run_shift, run_mask)) if *run_shift == shift => *run_mask |= mask,
                _ => runs.push((shift, mask)),
            }
        }
        Self { first_weight, runs }
    }
}

/// The indices of a board's weights: for each pattern, one in each symmetry.
pub type NtupleFeatures = ArrayVec<[u32; 8], MAX_PATTERNS>;

/// The patterns and their weights. The weights are atomic, so that threads can train them together.
pub struct NtupleNetwork {
    pub patterns: NtuplePatterns,
    /// The value of a board that training has never seen. A high one draws training towards such
    /// boards (optimistic initialisation).
    initial_value: f32,
    indexers: Vec<PatternIndexer>,
    pub weights: HugePageSlice<AtomicF32>,
}

impl NtupleNetwork {
    /// A network whose weights are all 0. It fails if there is too little memory for them.
    pub fn new(patterns: NtuplePatterns, initial_value: f32) -> Result<Self> {
        let mut indexers = Vec::new();
        let mut weight_count = 0;
        for cells in &patterns.0 {
            indexers.push(PatternIndexer::new(cells, weight_count));
            weight_count += 1 << (4 * cells.len());
        }
        let weights = HugePageSlice::new(weight_count as usize)
            .context("there is too little memory; use fewer or shorter patterns")?;
        Ok(Self {
            patterns,
            initial_value,
            indexers,
            weights,
        })
    }

    pub fn save(&self, model: &mut ModelArchive) {
        model.put("patterns", &self.patterns);
        model.put("optimism", &self.initial_value);
        model.put_table(&self.weights);
    }

    /// Returns the network, and a reader for any tables that follow its weights in the model.
    pub fn load(model: &ModelArchive) -> Result<(Self, ModelTableReader<'_>)> {
        let network = Self::new(model.get("patterns")?, model.get("optimism")?)?;
        let mut tables = model.table_reader();
        ensure!(
            network.initial_value.is_finite(),
            "its `optimism` is not valid"
        );
        tables.read_into(&network.weights)?;
        Ok((network, tables))
    }

    /// The indices of the weights that apply to `board`.
    #[inline]
    pub fn features(&self, board: Bitboard) -> NtupleFeatures {
        let mut features = NtupleFeatures::new();
        self.set_features(&mut features, board);
        features
    }

    /// Like [`Self::features`], but in place, since copying the indices costs as much as computing
    /// them.
    #[inline(always)]
    pub fn set_features(&self, features: &mut NtupleFeatures, board: Bitboard) {
        let symmetries = board.symmetries();
        features.clear();
        for indexer in &self.indexers {
            let mut indices = [indexer.first_weight; 8];
            for &(shift, mask) in &indexer.runs {
                indices
                    .iter_mut()
                    .zip(symmetries)
                    .for_each(|(index, board)| *index += (board.bits() >> shift) as u32 & mask);
            }
            features.push(indices);
        }
    }

    /// The estimated points still to be scored from the board with these features.
    #[inline(always)]
    pub fn estimate(&self, features: &NtupleFeatures) -> f32 {
        let weights = &*self.weights;
        let mut lanes = [0.0; 8];
        for indices in features {
            lanes
                .iter_mut()
                .zip(indices)
                .for_each(|(lane, &index)| *lane += weights[index as usize].get());
        }
        self.initial_value + lanes.iter().sum::<f32>()
    }
}

/// Values include the points scored so far, so that a search need not add up rewards along a line.
impl Evaluator for NtupleNetwork {
    fn value(&self, board: Bitboard) -> f32 {
        board.implied_score() as f32 + self.estimate(&self.features(board)).max(MIN_FUTURE_SCORE)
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
            let mut expected = Symmetry::ALL.map(|symmetry| {
                let board = symmetry.apply_to_board(board);
                let rank_at = |cell: usize| board[Cell::new(cell / 4, cell % 4)].rank();
                let ranks = [15, 9, 6, 2, 1].map(rank_at);
                16 + ranks.into_iter().fold(0, |code, rank| code * 16 + u32::from(rank))
            });
            let mut found = network.features(Bitboard::pack(board))[1];
            expected.sort_unstable();
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
