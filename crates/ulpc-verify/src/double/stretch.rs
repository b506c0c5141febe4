//! The right answers for thousands of neighbouring inputs, from a dozen calls of MPFR.
//!
//! One argument varies over a stretch so short that the polynomial through MPFR's values is within
//! 2^-88 of the function. MPFR itself settles the results near a point where rounding changes, and
//! audits one more.

use multiversion::multiversion;
use rand::Rng;
use rand::rngs::SmallRng;
use rug::Float;
use ulpc_math::{Format, Operation, power_of_two};

use super::inputs::DRAWS;
use crate::case::{Case, value};
use crate::inputs::Arguments;

/// In half-widths from the centre. They crowd at the ends as Chebyshev's do, and are short floats.
const NODES: [f64; 11] =
    [0.0, 1.0, -1.0, 0.5625, -0.5625, 0.8125, -0.8125, 0.3125, -0.3125, 0.9375, -0.9375];
const TOLERANCE: f64 = power_of_two(-88);
/// In ULP: far more than the polynomial's error.
const DOUBT: f64 = power_of_two(-28);
/// A stretch that is any narrower holds too few floats.
const NARROWEST: i32 = -36;
/// How many inputs stand for a stretch on which MPFR must give each answer.
const FEW: usize = 4;

#[derive(Clone, Copy)]
pub struct Stretch {
    pub operation: Operation,
    pub around: Arguments,
    /// Which argument varies.
    pub varying: usize,
    /// The largest half-width, as a power of two times that argument's binade.
    pub width: i32,
}

/// Newton's form of the polynomial, in pairs of f64, for the function over `scale`.
struct Interpolant {
    centre: f64,
    half_width: f64,
    coefficients: [[f64; 2]; NODES.len()],
    scale: f64,
}

/// Long stretches of the working range, and short ones from every binade.
pub fn random_cases(operation: Operation, random: &mut SmallRng) -> Vec<Case> {
    let mut cases = Vec::new();
    for (draw, (stretches, count)) in DRAWS.into_iter().zip([(3, 4096), (2, 2048), (8, 512)]) {
        for _ in 0..stretches {
            Stretch::through(operation, draw(operation, random), -9, random)
                .sample(count, random, &mut cases);
        }
    }
    cases
}

impl Stretch {
    pub fn through(
        operation: Operation,
        around: Arguments,
        width: i32,
        random: &mut SmallRng,
    ) -> Self {
        // Only a whole exponent suits `powi`, or a negative base.
        let is_whole =
            operation == Operation::Powi || operation == Operation::Pow && around[0] < 0.0;
        let floats = if is_whole { 1 } else { operation.arity() };
        Self { operation, around, varying: random.random_range(0..floats), width }
    }

    fn at(&self, x: f64) -> Arguments {
        let mut input = self.around;
        input[self.varying] = x;
        input
    }

    fn interpolant(&self, width: i32) -> Option<Interpolant> {
        let x = self.around[self.varying];
        let half_width = Format::F64.ulp(x) * power_of_two(52 + width);
        // The nodes of a longer stretch could all fall in the same phase.
        if self.operation.is_periodic() && half_width > 1.0 && width >= NARROWEST {
            return self.interpolant(width - half_width.log2().min(99.0) as i32);
        }
        let centre = (x / half_width).round() * half_width;
        let mut table = NODES.map(|t| value(self.operation, self.at(centre + t * half_width), 127));
        let size = table[0].to_f64().abs();
        let is_plain = (1e-290..1e300).contains(&size) && (1e-290..1e300).contains(&x.abs());
        if width < NARROWEST || !is_plain {
            return None;
        }
        let first = table[0].clone();
        let is_level = table.iter().all(|y| (0.5..2.0).contains(&(y.clone() / &first).to_f64()));
        for order in 1..NODES.len() {
            for at in (order..NODES.len()).rev() {
                table[at] = (table[at].clone() - &table[at - 1]) / (NODES[at] - NODES[at - order]);
            }
        }
        let last = table[NODES.len() - 2..].iter().map(|c| c.to_f64().abs()).fold(0.0, f64::max);
        if !(is_level && last < TOLERANCE * size) {
            let excess = if is_level { (last / size / TOLERANCE).log2() / 9.0 } else { 11.0 };
            return self.interpolant(width - 1 - excess as i32);
        }
        let scale = Format::F64.ulp(size) * power_of_two(52);
        let pair = |c: Float| [c.to_f64(), (c.clone() - c.to_f64()).to_f64()];
        Some(Interpolant {
            centre,
            half_width,
            coefficients: table.map(|c| pair(c / scale)),
            scale,
        })
    }

    /// Adds up to `count` random inputs to `cases`.
    pub fn sample(&self, count: usize, random: &mut SmallRng, cases: &mut Vec<Case>) {
        let one_by_one = |x| Case::of(self.operation, self.at(x));
        let Some(polynomial) = self.interpolant(self.width) else {
            let bits = self.around[self.varying].to_bits();
            let near = |_| f64::from_bits(bits ^ random.random_range(0..1 << (52 + self.width)));
            return cases.extend((0..FEW).map(near).map(one_by_one));
        };
        let Interpolant { centre, half_width, scale, .. } = polynomial;
        let inputs = Vec::from_iter(
            (0..count).map(|_| centre + half_width * random.random_range(-1.0..1.0)),
        );
        let mut asked = 0;
        for (&x, [high, low]) in inputs.iter().zip(evaluate(&polynomial, &inputs)) {
            let ulp = Format::F64.ulp(if low * high < 0.0 { high.abs().next_down() } else { high });
            let case = Case {
                input: self.at(x),
                nearest: high * scale,
                offset: low / ulp,
                ulp: ulp * scale,
            };
            if asked > 0 && (DOUBT..0.5 - DOUBT).contains(&case.offset.abs()) {
                cases.push(case);
                continue;
            }
            let exact = one_by_one(x);
            assert!(
                (exact.error(case.nearest) - case.offset.abs()).abs() < DOUBT / 8.0,
                "{case:?} is not {exact:?}"
            );
            cases.push(exact);
            asked += 1;
            if asked == FEW {
                return;
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn evaluate(polynomial: &Interpolant, inputs: &[f64]) -> Vec<[f64; 2]> {
    let Interpolant { centre, half_width, coefficients, .. } = polynomial;
    let at = |&x: &f64| {
        let (t, [mut high, mut low]) = ((x - centre) / half_width, [0.0f64; 2]);
        for (node, [upper, lower]) in NODES.iter().zip(coefficients).rev() {
            let (factor, product) = (t - node, high * (t - node));
            let (sum, lost) = (product + upper, high.mul_add(factor, -product));
            let of_upper = sum - product;
            low = low
                .mul_add(factor, (product - (sum - of_upper)) + (upper - of_upper) + lost + lower);
            high = sum;
        }
        [high + low, (high - (high + low)) + low]
    };
    inputs.iter().map(at).collect()
}
