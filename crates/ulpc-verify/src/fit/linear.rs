//! Small dense linear systems in MPFR.

use rug::Float;

use crate::exact::number;

/// Solves equations that are each a row of coefficients followed by the right-hand side, by
/// Gaussian elimination with partial pivoting. A singular system gives NaNs.
pub fn solve(mut rows: Vec<Vec<Float>>) -> Vec<Float> {
    let count = rows.len();
    for column in 0..count {
        let size = |row: &usize| rows[*row][column].to_f64().abs();
        let pivot = (column..count).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(column);
        rows.swap(column, pivot);
        let pivot_row = rows[column].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|(index, _)| *index != column) {
            let factor = row[column].clone() / &pivot_row[column];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, pivot)| *entry -= &factor * pivot);
        }
    }
    rows.iter().enumerate().map(|(index, row)| row[count].clone() / &row[index]).collect()
}

/// The normal equations of a least-squares problem, in the form that [`solve`] takes.
pub fn normal_equations(
    rows: impl Iterator<Item = Vec<Float>>,
    unknowns: usize,
) -> Vec<Vec<Float>> {
    let mut sums = vec![vec![number(0.0); unknowns + 1]; unknowns];
    for row in rows {
        for (sum, left) in sums.iter_mut().zip(&row) {
            sum.iter_mut().zip(&row).for_each(|(entry, right)| *entry += left * right);
        }
    }
    sums
}
