//! Arguments for tests, and comparing results with MPFR.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::contract::Rounding;
use ulpc_math::{Format, Operation};
use ulpc_verify::exact;
pub use ulpc_verify::judge::same;

/// A multiple of every vector length in the tests, and not of any whole unrolled loop's step.
const COUNT: usize = 3 * 5 * 7 * 16;

/// Edges, everyday values and any bit pattern, shuffled so that each has all kinds of neighbour.
pub fn mixed(seed: u64, ends: &[f64], any: fn(&mut SmallRng) -> f64) -> impl Iterator<Item = f64> {
    let edges = [&[0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN], ends].concat();
    let mut random = SmallRng::seed_from_u64(seed);
    (0..COUNT).map(move |_| {
        let magnitude = match random.random_range(0..8) {
            0 => edges[random.random_range(0..edges.len())],
            1 => any(&mut random),
            2 => random.random_range(0.0..1.0),
            3..5 => random.random_range(0.0..4.0),
            _ => random.random_range(0.0..110.0),
        };
        if random.random() { magnitude } else { -magnitude }
    })
}

pub fn inputs(seed: u64) -> Vec<f32> {
    let limits = [f32::MAX, f32::MIN_POSITIVE].map(f64::from);
    let ends = [
        1e-45, 1e-40, 88.72283, 88.72284, 87.5, 103.9, 104.0, 4096.0, 4.0, 9.5, 9.424778, 252.89821,
    ];
    mixed(seed, &[&limits[..], &ends].concat(), |random| f32::from_bits(random.random()).into())
        .map(|x| x as f32)
        .collect()
}

/// A function under a contract.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub operation: Operation,
    pub format: Format,
    pub bound: f64,
    pub rounding: Rounding,
}

impl Cell {
    pub fn new(operation: Operation, bound: f64) -> Self {
        Self { operation, format: Format::F32, bound, rounding: Rounding::Nearest }
    }

    pub fn allows(self, input: [f64; 2], result: f64) -> bool {
        let Self { operation, format, bound, rounding } = self;
        let exact = exact::of(operation, input);
        let right = exact::rounded(&exact, format, rounding).to_f64();
        let stops_short = exact.is_finite()
            && [Rounding::Zero, if right < 0.0 { Rounding::Up } else { Rounding::Down }]
                .contains(&rounding);
        let right = match right.abs() > format.largest() {
            true => if stops_short { format.largest() } else { f64::INFINITY }.copysign(right),
            false => right,
        };
        let allowed = bound * format.ulp(exact.to_f64());
        let close = bound > 0.5 && right.is_finite() && (exact - result).abs() <= allowed;
        same(result, right) || (close && result.is_sign_negative() == right.is_sign_negative())
    }

    /// Judges a result for each input. A second argument is the next input, or 0 at the end.
    #[track_caller]
    pub fn assert_meets<T: Copy + Into<f64>>(self, inputs: &[T], results: &[T], context: &str) {
        assert_eq!(inputs.len(), results.len());
        let [inputs, results] =
            [inputs, results].map(|all| Vec::<f64>::from_iter(all.iter().map(|&x| x.into())));
        for ((&x, &y), result) in inputs.iter().zip(inputs[1..].iter().chain(&[0.0])).zip(results) {
            let y = if self.operation == Operation::Powi { f64::from(y as i32) } else { y };
            assert!(
                self.allows([x, y], result),
                "{context}: {self:?} of {x:e} (and {y:e}) gave {result:e}, and should be near {}",
                exact::of(self.operation, [x, y])
            );
        }
    }
}
