//! The inputs of a sweep, in blocks. Each block is also tried with its first argument negated.

mod list;
pub mod pairs;

use std::ops::Range;

use ulpc_math::{Format, Interval, Operation};

use crate::double::inputs::legal;
use crate::grid::Grid;
pub use list::{parse_input, parse_list, read_hard_cases, read_list};

/// Inputs in a block.
pub const BLOCK: usize = 4096;
/// Pairs that are drawn where there are too many to try, before mirroring.
const SAMPLED_PAIRS: u64 = 500_000_000;

/// The second is 0 for a function of one.
pub type Arguments = [f64; 2];

/// Each argument rounded to nearest, and the exponent of `powi` to an i32.
pub fn in_format(operation: Operation, format: Format, inputs: &[Arguments]) -> Vec<Arguments> {
    let mut rounded = inputs.to_vec();
    if format != Format::F64 {
        let narrow = Grid::new(format).nearest(inputs.as_flattened());
        rounded
            .as_flattened_mut()
            .iter_mut()
            .zip(narrow)
            .for_each(|(x, narrow)| *x = narrow.into());
    }
    if operation == Operation::Powi {
        rounded
            .iter_mut()
            .zip(inputs)
            .for_each(|(rounded, &input)| rounded[1] = legal(operation, input)[1]);
    }
    rounded
}

/// The bytes of an array for each argument, as code takes them: f64, or else f32, or i32.
pub fn arrays(
    operation: Operation,
    format: Format,
    inputs: impl Iterator<Item = Arguments> + Clone,
) -> Vec<Vec<u8>> {
    // A signalling NaN may rightly give another result, as in `pow(1, y)`.
    let quiet =
        |x: f64| if x.is_nan() { f64::from_bits(x.to_bits() | f64::NAN.to_bits()) } else { x };
    let array = |position: usize| match inputs.clone().map(move |input| quiet(input[position])) {
        values if (operation, position) == (Operation::Powi, 1) => bytes(values.map(|y| y as i32)),
        values if format == Format::F64 => bytes(values),
        values => bytes(values.map(|x| x as f32)),
    };
    (0..operation.arity()).map(array).collect()
}

fn bytes<T: bytemuck::Pod>(values: impl Iterator<Item = T>) -> Vec<u8> {
    bytemuck::cast_slice(&Vec::from_iter(values)).to_vec()
}

/// A column for each argument. The exponents of `powi` are there as the bits of an i32.
#[derive(Clone)]
pub struct Block {
    pub columns: Vec<Vec<f32>>,
    has_integers: bool,
    /// Whether it is one f32 argument whose magnitude rises, so that neighbours tell of each other.
    pub is_adjacent: bool,
}

impl Block {
    /// The arguments must be values of f32, or an i32.
    pub fn of(operation: Operation, inputs: impl Iterator<Item = Arguments>) -> Self {
        let has_integers = operation == Operation::Powi;
        let second = |y: f64| if has_integers { f32::from_bits(y as i32 as u32) } else { y as f32 };
        let (first, second): (Vec<_>, Vec<_>) = inputs.map(|[x, y]| (x as f32, second(y))).unzip();
        Self {
            columns: [first, second].into_iter().take(operation.arity()).collect(),
            has_integers,
            is_adjacent: false,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.columns[0].len()
    }

    #[inline]
    pub fn arguments(&self, index: usize) -> Arguments {
        let second = self.columns.get(1).map_or(0.0, |column| column[index]);
        let second =
            if self.has_integers { (second.to_bits() as i32).into() } else { second.into() };
        [self.columns[0][index].into(), second]
    }

    pub fn mirrored(&self) -> Self {
        let mut mirrored = self.clone();
        mirrored.columns[0].iter_mut().for_each(|x| *x = -*x);
        mirrored
    }

    /// The same, with each subnormal float replaced by the zero of its sign.
    pub fn flushed(&self) -> Self {
        let mut flushed = self.clone();
        let floats = self.columns.len() - usize::from(self.has_integers);
        for x in flushed.columns[..floats].iter_mut().flatten() {
            *x = if x.is_subnormal() { 0f32.copysign(*x) } else { *x };
        }
        flushed
    }

    /// Every input with an argument that is zero, one or infinite, among others.
    pub fn maybe_special(&self) -> Vec<usize> {
        let has_no_fraction = |x: &f32| x.to_bits() << 9 == 0;
        let mut found = Vec::new();
        for column in &self.columns {
            if column.iter().fold(false, |any, x| any | has_no_fraction(x)) {
                found.extend((0..column.len()).filter(|&index| has_no_fraction(&column[index])));
            }
        }
        found
    }

    /// The inputs that lie in `domain`. They are adjacent, as only a block in order has one.
    pub fn span_within(&self, domain: Option<Interval>) -> Range<usize> {
        let (Some(domain), inputs) = (domain, &self.columns[0]) else { return 0..self.len() };
        let (near, far) = match inputs[0].is_sign_negative() {
            true => (-domain.high, -domain.low),
            false => (domain.low, domain.high),
        };
        let start = inputs.partition_point(|x| f64::from(x.abs()) < near);
        start..inputs.partition_point(|x| f64::from(x.abs()) <= far).max(start)
    }
}

/// The blocks of one function in one format.
pub struct Inputs<'a> {
    pub operation: Operation,
    pub format: Format,
    /// One input in this many is tried, which is a power of two. The 16-bit values are few, so a
    /// function of one always gets all.
    pub stride: u32,
    /// They follow the drawn pairs.
    pub hard_cases: &'a [Arguments],
}

impl Inputs<'_> {
    fn is_sampled(&self) -> bool {
        self.operation == Operation::Powi
            || (self.operation.arity(), self.format) == (2, Format::F32)
    }

    /// Without the hard cases.
    fn own_blocks(&self) -> usize {
        match (self.operation.arity(), self.format) {
            _ if self.is_sampled() => {
                (SAMPLED_PAIRS / u64::from(self.stride)).div_ceil(BLOCK as u64) as usize
            }
            (1, Format::F16 | Format::Bf16) => (1 << 15) / BLOCK,
            _ => (1 << 31) / self.stride as usize / BLOCK,
        }
    }

    pub fn blocks(&self) -> usize {
        self.own_blocks() + self.hard_cases.len().div_ceil(BLOCK)
    }

    pub fn block(&self, number: usize) -> Block {
        let Self { operation, format, stride, hard_cases } = *self;
        let value = |code: usize| format.value(code as u64);
        let first = number * BLOCK;
        match (number.checked_sub(self.own_blocks()), operation.arity(), format) {
            (Some(beyond), ..) => Block::of(
                operation,
                hard_cases[beyond * BLOCK..].iter().copied().cycle().take(BLOCK),
            ),
            _ if self.is_sampled() => Block::of(operation, pairs::draw(operation, format, number)),
            (_, 1, Format::F32) => Block {
                columns: vec![magnitudes(first, stride)],
                has_integers: false,
                is_adjacent: true,
            },
            (_, 1, _) => {
                Block::of(operation, (first..first + BLOCK).map(|code| [value(code), 0.0]))
            }
            _ => {
                // A block is one first argument and a run of second ones. A stride skips blocks.
                let first = scattered(number as u32, stride) as usize * BLOCK;
                let x = value(first >> 16);
                Block::of(operation, (first..first + BLOCK).map(|pair| [x, value(pair & 0xFFFF)]))
            }
        }
    }
}

/// A number from the run of `stride` that has this position.
fn scattered(run: u32, stride: u32) -> u32 {
    run * stride + ((run.wrapping_mul(0x9E37_79B9) >> 8) & (stride - 1))
}

/// One magnitude from each run of `stride` bit patterns, in rising order.
fn magnitudes(first_run: usize, stride: u32) -> Vec<f32> {
    // The start of a binade is where zero, one and infinity are.
    let pick = |run: u32| match (run * stride) << 9 {
        0 => f32::from_bits(run * stride),
        _ => f32::from_bits(scattered(run, stride)),
    };
    (first_run as u32..(first_run + BLOCK) as u32).map(pick).collect()
}
