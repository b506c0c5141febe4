//! `log(x) = k·ln 2 + log(m)`, where `x = 2^k · m` and `m` is near 1.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::LN_2;

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::{Value, Vendor};
use crate::parts::polynomial::horner;
use crate::parts::rounding::round_correctly;
use crate::real::Real;
use crate::request::{Approximation, Request};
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
        guard(x, round_correctly(by_quotient(split(x, FRAC_1_SQRT_2), 5)?, 36, accurate(x)?))
    });
    let wide =
        Rung::new("high", 1.0, CORE, |x| guard(x, by_quotient(split(x, FRAC_1_SQRT_2), 4)?.to()));
    vec![
        correct.clone(),
        by_polynomial("high", 1.0, 10),
        by_polynomial("degree9", 1.5, 9),
        by_table("medium", 4.0, 8, 5),
        by_table("medium", 4.0, 16, 4),
        by_polynomial("low", LOW, 5),
        Rung::new("medium.amd", 2.5, CORE, |x| Some(by_estimate(x))),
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

/// `log(1 + r) ≈ r·P(r)`.
fn log1p(reach: f64, terms: usize) -> Approximation {
    let value = Real::X.apply(Operation::Log1p);
    let approximation = Approximation::polynomial(value, Interval::within(reach), terms);
    approximation.times_power(1).starting_with([1.0])
}

/// `log(m) = log(1 + r) − log(v)`, where a table gives a `v` near `1/m`, and `r = m·v − 1`.
fn by_table(name: &str, goal: f64, pieces: u32, terms: usize) -> Rung {
    let width = EXPONENT_UNIT / pieces;
    // Floats below 1 are twice as dense, so this centres a piece on 1, where `v` is 1.
    let lowest = 1f32.to_bits() - pieces / 2 * width - 2 * width / 3;
    Rung::new(&format!("{name}.table{pieces}"), goal, CORE, move |x| {
        let end = |piece: u32| f32::from_bits(lowest + piece * width);
        let inverse = |piece: u32| {
            if piece == pieces / 2 { 1.0 } else { 2.0 / (end(piece) + end(piece + 1)) }
        };
        let points: Vec<f64> = (0..pieces).map(|piece| inverse(piece).into()).collect();
        let value = 0.0 - Real::X.apply(Operation::Log);
        let logarithms = x.graph.request(Request::Table { value, points: points.clone() })?;

        let (k, m) = split(x, f32::from_bits(lowest));
        let piece = (x.bits() - lowest) >> width.ilog2();
        let r = m.mul_add(x.graph.lookup::<f32>(points.into_iter(), piece), -1.0);
        let of_piece = x.graph.lookup::<f32>(logarithms.iter().map(|parts| parts[0]), piece);
        let reach = (1e4 * 0.5 / (f64::from(pieces) + 5.0 / 6.0)).ceil() / 1e4;
        let p = x.graph.fit::<f32>(log1p(reach, terms))?;
        guard(x, k.mul_add(LN_2_PER_UNIT, r.mul_add(horner(r, &p), of_piece)))
    })
}

/// One polynomial in `r = m − 1`, which is exact.
fn by_polynomial(name: &str, goal: f64, terms: usize) -> Rung {
    Rung::new(name, goal, CORE, move |x| {
        let (k, m) = split(x, 2.0 / 3.0);
        let r = m - 1.0;
        let p = x.graph.fit::<f32>(log1p(0.33334, terms))?;
        let core = if goal < 2.0 {
            // One more product lets the leading term `r` enter the sum unrounded.
            k.mul_add(LN_2_PER_UNIT, (r * r).mul_add(horner(r, &p[1..]), r))
        } else {
            k.mul_add(LN_2_PER_UNIT, r * horner(r, &p))
        };
        guard(x, core)
    })
}

/// `log2(x)·ln 2`. AMD's estimate is bounded in ULP even near 1, as NVIDIA's is not, and it has
/// the special values. It only takes a subnormal for zero.
fn by_estimate(x: Value<f32>) -> Value<f32> {
    let log2 = |x| Value::estimate(x, Operation::Log2, Vendor::Amd);
    let (graph, subnormal) = (x.graph, x.less(CORE.low));
    let scaled = subnormal.select(x * f64::from(EXPONENT_UNIT), x);
    let guarded = log2(scaled).mul_add(LN_2, subnormal.select(graph.float(-23.0 * LN_2), 0.0));
    graph.if_guarded(guarded, log2(x) * LN_2)
}

/// `log(m) = 2·atanh(s)` in f64, where `s = (m − 1) / (m + 1)`. The series is odd and `s` is
/// below 0.172, so few terms serve, and the division runs beside the multiplications.
fn by_quotient<'g>(
    (k, m): (Value<'g, f32>, Value<'g, f32>),
    terms: usize,
) -> Option<Value<'g, f64>> {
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
    let outside = x.bits().outside(f32::MIN_POSITIVE.to_bits()..=f32::MAX.to_bits());

    let edge = x.less(f64::INFINITY).select(core, x);
    let edge = x.equals(0.0).select(graph.float(f64::NEG_INFINITY), edge);
    // A NaN with every bit set makes the selection a single OR.
    let edge = x.less(0.0).select(graph.constant(f32::from_bits(u32::MAX)), edge);
    let subnormal = x.bits().within(1..=EXPONENT_UNIT - 1);
    Some(graph.guard(outside, graph.rare(subnormal, accurate(x)?, edge), core))
}
