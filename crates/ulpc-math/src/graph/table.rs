//! Tables of f64 whose rows are read whole.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Builder, Op, Value, digest};

/// Rows of one width. Their number is a power of two.
#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    digest: String,
    pub width: usize,
    /// The bits of each row's entries, one row after the other.
    pub entries: Vec<u64>,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.entries.len() / self.width
    }

    pub(super) fn entry(&self, index: u64, column: usize) -> u64 {
        self.entries[index as usize % self.rows() * self.width + column]
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// Its digest, which identifies it.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.digest)
    }
}

impl<'a> Builder<'a> {
    /// The row that the low bits of `index` pick, where `rows` are numbered from `first`.
    pub fn row(&'a self, rows: &[Vec<f64>], first: u64, index: Value<u64>) -> Vec<Value<'a, f64>> {
        // Vectors load two entries at a time.
        let (width, length) = (rows[0].len().next_multiple_of(2), rows.len().next_power_of_two());
        let mut entries = vec![0; width * length];
        for (row, number) in rows.iter().zip(first..) {
            let start = number as usize % length * width;
            entries[start..].iter_mut().zip(row).for_each(|(bits, entry)| *bits = entry.to_bits());
        }
        let bytes = Vec::from_iter(entries.iter().flat_map(|bits| bits.to_le_bytes()));
        let digest = digest(&[&bytes[..], &(width as u64).to_le_bytes()].concat());
        let table = Arc::new(Table { digest, width, entries });
        let column = |column| self.node(Op::Column(table.clone(), column), &[index.id]);
        (0..rows[0].len()).map(column).collect()
    }
}
