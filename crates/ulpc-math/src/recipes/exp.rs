//! `exp(x) = 2^k · exp(r)`, where `x = k·ln 2 + r` and `|r| ≤ ½ ln 2`.

use std::f64::consts::LOG2_E;

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::polynomial::horner;
use crate::parts::reduction::{nearest_whole, subtract_multiple};
use crate::parts::rounding::round_correctly;
use crate::real::Real;
use crate::request::{Approximation, PartRounding};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Exp,
    symmetry: Symmetry::None,
    range: Interval::new(0.0, f64::INFINITY),
    rungs,
    catalogue: include_str!("../../catalogue/exp.toml"),
};

/// The largest argument whose result is finite.
const LAST_FINITE: f32 = 88.72283;
/// Just above `ln 2^-126`, so that no rung's result is subnormal on the core's interval.
const FIRST_NORMAL: f32 = -87.3;
/// Below this the result rounds to zero.
const FIRST_NONZERO: f32 = -103.97208;
const CORE: Interval = Interval::new(FIRST_NORMAL as f64, LAST_FINITE as f64);

fn rungs() -> Vec<Rung> {
    vec![
        correct(&[53]),
        plain::<f32>("high", 1.0, &[24, 24], 7),
        plain::<f32>("medium", 4.0, &[24, 24], 6),
        plain::<f32>("degree4", 64.0, &[24], 5),
        plain::<f32>("low", LOW, &[24], 4),
        correct(&[53]).without_fma(),
        plain::<f64>("wide", 1.0, &[53], 7).without_fma(),
        plain::<f32>("medium", 4.0, &[16, 24], 6).without_fma(),
        plain::<f32>("low", LOW, &[24], 4).without_fma(),
    ]
}

fn correct(ln2_parts: &'static [u32]) -> Rung {
    Rung::correct(CORE, move |x| {
        guard(x, round_correctly(core(x.to(), ln2_parts, 9)?, 39, accurate(x)?))
    })
}

fn plain<T: Float>(name: &str, goal: f64, ln2_parts: &'static [u32], terms: usize) -> Rung {
    Rung::new(name, goal, CORE, move |x| guard(x, core(x.to::<T>(), ln2_parts, terms)?.to()))
}

fn core<'g, T: Float>(x: Value<'g, T>, ln2_parts: &[u32], terms: usize) -> Option<Value<'g, T>> {
    let k = nearest_whole(x, LOG2_E, 0);
    let ln2 = x.graph.split(Real::ln2(), ln2_parts, PartRounding::Nearest)?;
    let r = subtract_multiple(x, k.value, &ln2);

    // The first 1 makes exp(0) exact. Longer polynomials lose nothing by a second, which keeps
    // their error tiny for the many arguments near 0.
    let ones = vec![1.0; if terms > 6 { 2 } else { 1 }];
    let near_zero = Real::X.apply(Operation::Exp);
    let approximation = Approximation::polynomial(near_zero, Interval::within(0.3466), terms);
    let exp_r = horner(r, &x.graph.fit::<T>(approximation.starting_with(ones))?);

    // The product with 2^k is normal, so adding k to the exponent field forms it exactly.
    Some((exp_r.bits() + (k.low_bits << (T::FORMAT.precision() - 1))).as_float())
}

/// Accurate to an ULP of f64, in which even the subnormal results of f32 are normal.
fn accurate(x: Value<f32>) -> Option<Value<f32>> {
    Some(core(x.to::<f64>(), &[45, 53], 12)?.to())
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Option<Value<'g, f32>> {
    // As signed integers the positive floats are in order, and as unsigned the negative ones are.
    // Each test also catches the NaNs of its sign.
    let (lowest, last_subnormal) = (FIRST_NORMAL.to_bits(), FIRST_NONZERO.to_bits());
    let outside = x.bits().greater(LAST_FINITE.to_bits()) | x.bits().greater_unsigned(lowest);

    let finite = x.less(f64::from(LAST_FINITE.next_up())).select(core, x + f64::INFINITY);
    let saturated = x.less(CORE.low).select(x.graph.float(0.0), finite);
    let subnormal = (x.bits() - (lowest + 1)).less_unsigned(last_subnormal - lowest);
    Some(x.graph.guard(outside, x.graph.rare(subnormal, accurate(x)?, saturated), core))
}
