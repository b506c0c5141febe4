//! `log(x) = k·ln 2 + log(m)`, where `x = 2^k · m` and `m` is near 1.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::LN_2;

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::Value;
use crate::parts::polynomial::horner;
use crate::parts::rounding::round_correctly;
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Log,
    symmetry: Symmetry::None,
    range: Interval::within(f64::INFINITY),
    rungs,
    catalogue: include_str!("../../catalogue/log.toml"),
};

const CORE: Interval = Interval::new(f32::MIN_POSITIVE as f64, f32::MAX as f64);
/// The weight of the exponent field's lowest bit.
const EXPONENT_UNIT: u32 = 1 << 23;
const LN_2_PER_UNIT: f64 = LN_2 / EXPONENT_UNIT as f64;

fn rungs() -> Vec<Rung> {
    let correct = Rung::correct(CORE, |x| {
        guard(x, round_correctly(by_quotient(split(x, FRAC_1_SQRT_2), 6)?, 42, accurate(x)?))
    });
    let wide = Rung::new("wide", 1.0, CORE, |x| {
        guard(x, by_quotient(split(x, FRAC_1_SQRT_2), 4)?.to())
    });
    vec![
        correct.clone(),
        by_polynomial("high", 1.0, 9),
        by_polynomial("high10", 1.0, 10),
        by_polynomial("medium", 4.0, 8),
        by_polynomial("degree6", 256.0, 6),
        by_polynomial("low", LOW, 5),
        correct.without_fma(),
        wide.without_fma(),
        by_polynomial("medium", 4.0, 9).without_fma(),
        by_polynomial("low", LOW, 5).without_fma(),
    ]
}

/// `k·2^23` and `m`, for a normal `x` and `lowest ≤ m < 2·lowest`. Both are exact.
fn split(x: Value<f32>, lowest: f32) -> (Value<f32>, Value<f32>) {
    let exponent = (x.bits() - lowest.to_bits()) & !(EXPONENT_UNIT - 1);
    (exponent.to(), (x.bits() - exponent).as_float())
}

/// `log(1 + r) ≈ r·P(r)` in f32, where `r = m − 1` is exact.
fn by_polynomial(name: &str, goal: f64, terms: usize) -> Rung {
    const LOWEST: f32 = 2.0 / 3.0;
    Rung::new(name, goal, CORE, move |x| {
        let (k, m) = split(x, LOWEST);
        let r = m - 1.0;
        let log1p = Real::X.apply(Operation::Log1p);
        let approximation = Approximation::polynomial(log1p, Interval::within(0.33334), terms);
        let p = x.graph.fit::<f32>(approximation.times_power(1).starting_with([1.0]))?;
        let core = if goal <= 1.0 {
            // One more product lets the leading term `r` enter the sum unrounded.
            k.mul_add(LN_2_PER_UNIT, (r * r).mul_add(horner(r, &p[1..]), r))
        } else {
            k.mul_add(LN_2_PER_UNIT, r * horner(r, &p))
        };
        guard(x, core)
    })
}

/// `log(m) = 2·atanh(s)` in f64, where `s = (m − 1) / (m + 1)`. The series is odd and `s` is
/// below 0.172, so few terms serve, and the division runs beside the multiplications.
fn by_quotient<'g>((k, m): (Value<'g, f32>, Value<'g, f32>), terms: usize) -> Option<Value<'g, f64>> {
    let m = m.to::<f64>();
    let s = (m - 1.0) / (m + 1.0);
    let approximation = Approximation::odd(2.0 * Real::X.apply(Operation::Atanh), 0.1716, terms);
    let p = s.graph.fit::<f64>(approximation.starting_with([2.0]))?;
    Some(s.mul_add(horner(s * s, &p), k.to::<f64>() * LN_2_PER_UNIT))
}

/// Accurate to about an ULP of f64 for every finite positive `x`.
fn accurate(x: Value<f32>) -> Option<Value<f32>> {
    // A subnormal's bits, read as an integer, are x·2^149. That holds under flush-to-zero too.
    let subnormal = x.bits().less(EXPONENT_UNIT);
    let (k, m) = split(subnormal.select(x.bits().to(), x), FRAC_1_SQRT_2);
    let k = subnormal.select(k - 149.0 * f64::from(EXPONENT_UNIT), k);
    Some(by_quotient((k, m), 8)?.to())
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Option<Value<'g, f32>> {
    let graph = x.graph;
    let outside = (x.bits() - EXPONENT_UNIT).greater_unsigned(f32::MAX.to_bits() - EXPONENT_UNIT);

    let edge = x.less(f64::INFINITY).select(core, x);
    let edge = x.equals(0.0).select(graph.float(f64::NEG_INFINITY), edge);
    // A NaN with every bit set makes the selection a single OR.
    let edge = x.less(0.0).select(graph.constant(f32::from_bits(u32::MAX)), edge);
    let subnormal = (x.bits() - 1).less_unsigned(EXPONENT_UNIT - 1);
    Some(graph.guard(outside, graph.rare(subnormal, accurate(x)?, edge), core))
}
