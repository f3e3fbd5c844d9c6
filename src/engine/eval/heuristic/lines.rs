//! Look-up tables of the heuristic's value for every line of a 4x4 board.

use crate::game::BitRow;

/// The index of the table that all four columns share. Tables 0 to 3 are those of the rows.
pub const COLUMN_TABLE: usize = 4;

/// The value of every possible line: a table for each row, then one for all columns.
pub struct LineValueTables(pub Box<[[f32; BitRow::COUNT]; COLUMN_TABLE + 1]>);

impl LineValueTables {
    /// The total value of a board's rows and columns.
    #[inline(always)]
    pub fn sum(&self, rows: [BitRow; 4], columns: [BitRow; 4]) -> f32 {
        let row = |index: usize| self.0[index][rows[index].index()];
        let column = |index: usize| self.0[COLUMN_TABLE][columns[index].index()];
        (row(0) + row(1) + row(2) + row(3)) + (column(0) + column(1) + column(2) + column(3))
    }
}
