use crate::game::BitRow;

/// The worth of every line: a table for each row, then one for all columns.
pub struct LineValueTables(pub Box<[[f32; BitRow::COUNT]; 5]>);

impl LineValueTables {
    #[inline(always)]
    pub fn sum(&self, rows: [BitRow; 4], columns: [BitRow; 4]) -> f32 {
        let (row, column) = (
            |at: usize| self.0[at][rows[at].index()],
            |at: usize| self.0[4][columns[at].index()],
        );
        (row(0) + row(1) + row(2) + row(3)) + (column(0) + column(1) + column(2) + column(3))
    }
}
