//! Inputs on which other tools have been reported wrong.

use hexfloat2::HexFloat;
use ulpc_math::{Format, Operation};

use crate::cells::program;
use crate::judging::{Cell, same};
use crate::running::Element;

/// `rows` are of one function and one format.
fn assert_right<T: Element>(rows: &[Vec<&str>], low: f64, narrow: fn(f64) -> T) {
    let number = |text: &&str| narrow(*text.parse::<HexFloat<f64>>().unwrap());
    let (operation, format) =
        (rows[0][0].parse::<Operation>().unwrap(), rows[0][1].parse().unwrap());
    let cells = [0.5, 1.0, 4.0, low].map(|bound| Cell { format, ..Cell::new(operation, bound) });
    // Often enough to pass through the vector loop and its remainder.
    let inputs = Vec::from_iter(rows.iter().flat_map(|row| &row[3..]).map(number)).repeat(70);
    for target in ["x86-64", "native"] {
        let results = program(&cells, 1).run(target, &[], &inputs);
        cells
            .iter()
            .zip(&results)
            .for_each(|(cell, results)| cell.assert_meets(&inputs, results, target));
        for (row, result) in rows.iter().cycle().zip(results[0].iter().step_by(operation.arity())) {
            assert!(same(*result, number(&row[2])), "{target}: {row:?} gave {result:e}");
        }
    }
}

#[test]
fn they_are_right_at_every_bound() {
    let lines = include_str!("reported-inputs.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split(' '))));
    for rows in rows.chunk_by(|a, b| a[..2] == b[..2]) {
        match rows[0][1].parse().unwrap() {
            Format::F64 => assert_right(rows, 67108864.0, |x| x),
            _ => assert_right(rows, 4096.0, |x| x as f32),
        }
    }
}
