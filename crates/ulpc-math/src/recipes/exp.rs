//! `exp(x) = 2^k · exp(r)`, where `x = k·ln 2 + r` and `|r| ≤ ½ ln 2`.

use std::f64::consts::LOG2_E;

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::{Builder, Float, Value, Vendor};
use crate::parts::polynomial::horner;
use crate::parts::reduction::{Whole, nearest_whole, subtract_multiple};
use crate::parts::rounding::{mul_add_pair, round_correctly, round_pair};
use crate::real::Real;
use crate::request::{Approximation, PartRounding, Request, Rows};
use crate::{Interval, Operation, power_of_two};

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
/// Beyond this, a power of two that is only near the result may overflow.
const LAST_SCALABLE: f32 = 88.67;
const SCALABLE: Interval = Interval::new(CORE.low, LAST_SCALABLE as f64);

fn rungs() -> Vec<Rung> {
    let correct = Rung::correct(CORE, |x| {
        guard(x, round_correctly(core(x.to(), &[53], 9)?, 39, accurate(x)?))
    });
    vec![
        correct.clone(),
        Rung::new("correct.table32", 0.5, CORE, |x| guard(x, in_two_words(x)?)),
        plain::<f32>("high", 1.0, &[24, 24], 7),
        by_table("high", 1.0, 8, &[24, 24], 4),
        plain::<f32>("medium", 4.0, &[24, 24], 6),
        by_table("medium", 4.0, 8, &[24, 24], 4),
        by_table("medium", 4.0, 32, &[24, 24], 3),
        plain::<f32>("low", LOW, &[24], 4),
        by_table("low", LOW, 16, &[24], 2),
        // NVIDIA's estimate would allow 5.5 ULP, where the result is in the binade below it.
        by_estimate("medium", 3.0, Vendor::Amd),
        by_estimate("low", LOW, Vendor::Nvidia),
        by_estimate("low", LOW, Vendor::Amd),
        correct.without_fma(),
        plain::<f64>("high", 1.0, &[53], 7).without_fma(),
        plain::<f32>("medium", 4.0, &[16, 24], 6).without_fma(),
        plain::<f32>("low", LOW, &[24], 4).without_fma(),
    ]
}

fn plain<T: Float>(name: &str, goal: f64, ln2_parts: &'static [u32], terms: usize) -> Rung {
    Rung::new(name, goal, CORE, move |x| guard(x, core(x.to::<T>(), ln2_parts, terms)?.to()))
}

/// `x = k·ln 2 / steps + r`. Gives `k` and the parts of `ln 2 / steps`.
fn reduce<'g, T: Float>(
    x: Value<'g, T>,
    steps: u32,
    parts: &[u32],
) -> Option<(Whole<'g, T>, Vec<f64>)> {
    let step = x.graph.split(Real::ln2() / f64::from(steps), parts, PartRounding::Nearest)?;
    Some((nearest_whole(x, LOG2_E * f64::from(steps), 0), step))
}

/// `exp(r)` for the `r` that [`reduce`] leaves, with `ones` leading coefficients of 1. The first
/// makes `exp(0)` exact. A second keeps the error tiny for the many arguments near 0.
fn fit<T: Float>(graph: &Builder, steps: u32, terms: usize, ones: usize) -> Option<Vec<f64>> {
    let reach = Interval::within(0.347 / f64::from(steps));
    let exp = Real::X.apply(Operation::Exp);
    // A factor from a table can put the result anywhere in its binade.
    let unit = if steps == 1 { exp.binade() } else { exp.clone() };
    graph.fit::<T>(
        Approximation::polynomial(exp, reach, terms)
            .starting_with(vec![1.0; ones])
            .in_units_of(unit),
    )
}

fn core<'g, T: Float>(x: Value<'g, T>, ln2_parts: &[u32], terms: usize) -> Option<Value<'g, T>> {
    let (k, ln2) = reduce(x, 1, ln2_parts)?;
    let r = subtract_multiple(x, k.value, &ln2);
    let exp_r = horner(r, &fit::<T>(x.graph, 1, terms, if terms > 6 { 2 } else { 1 })?);
    // The product with 2^k is normal, so adding k to the exponent field forms it exactly.
    Some((exp_r.bits() + (k.low_bits << (T::FORMAT.precision() - 1))).as_float())
}

/// `2^(j/steps)` for each `j` below `steps`, in two parts.
fn powers(graph: &Builder, steps: u32) -> Option<Rows> {
    let points = (0..steps).map(|j| f64::from(j) / f64::from(steps)).collect();
    graph.request(Request::Table { value: (Real::X * Real::ln2()).apply(Operation::Exp), points })
}

/// `2^(k/steps)·exp(r)`, where a table of the fractional powers shortens the polynomial.
fn by_table(name: &str, goal: f64, steps: u32, ln2_parts: &'static [u32], terms: usize) -> Rung {
    Rung::new(&format!("{name}.table{steps}"), goal, SCALABLE, move |x| {
        let (k, step) = reduce(x, steps, ln2_parts)?;
        let r = subtract_multiple(x, k.value, &step);
        // Adding the shifted k adds its fraction bits too, so the table has them taken off.
        let shift = 23 - steps.ilog2();
        let powers = powers(x.graph, steps)?;
        let entries = powers
            .iter()
            .zip(0u32..)
            .map(|(power, j)| f32::from_bits((power[0] as f32).to_bits() - (j << shift)));
        let entry = x.graph.lookup::<f32>(entries.map(f64::from), k.low_bits);
        let power: Value<f32> = (entry.bits() + (k.low_bits << shift)).as_float();
        let p = fit::<f32>(x.graph, steps, terms, if terms == 2 { 2 } else { 1 })?;
        let core = if goal <= 1.0 {
            // The table's rounding error joins the small terms, so only the last step rounds much.
            let correction =
                x.graph.lookup::<f32>(powers.iter().map(|parts| parts[1] / parts[0]), k.low_bits);
            power.mul_add(r.mul_add(horner(r, &p[1..]), correction), power)
        } else if terms == 2 {
            power.mul_add(r, power)
        } else {
            power * horner(r, &p)
        };
        guard_below(x, LAST_SCALABLE, core)
    })
}

/// `2^h · (1 + x − h·ln 2)`, where a GPU estimates `2^h` and `h` is `x / ln 2` rounded.
fn by_estimate(name: &str, goal: f64, vendor: Vendor) -> Rung {
    Rung::new(&format!("{name}.{vendor}"), goal, SCALABLE, move |x| {
        let h = x * LOG2_E;
        let power = h.estimate(Operation::Exp2, vendor);
        let lost = subtract_multiple(x, h, &reduce(x, 1, &[24, 24])?.1);
        guard_below(x, LAST_SCALABLE, if goal < LOW { power.mul_add(lost, power) } else { power })
    })
}

/// Correct rounding without leaving f32 lanes: `T·(1 + r + tail)` in two words, with `T` from a
/// table. The tail is below 2^-14, so f32 computes it to 2^-37.
fn in_two_words(x: Value<f32>) -> Option<Value<f32>> {
    const STEPS: u32 = 32;
    const ERROR: f64 = power_of_two(-36);
    let (graph, (k, step)) = (x.graph, reduce(x, STEPS, &[24, 24])?);
    let powers = powers(graph, STEPS)?;
    let power = graph.lookup::<f32>(powers.iter().map(|parts| parts[0]), k.low_bits);
    // The table's rounding error joins r. So does an offset that makes the sum a lower bound.
    let offset =
        graph.lookup::<f32>(powers.iter().map(|parts| parts[1] / parts[0] - ERROR), k.low_bits);
    let r_high = subtract_multiple(x, k.value, &step[..1]);
    let r_low = subtract_multiple(offset, k.value, &step[1..]);
    let r = r_high + r_low;
    let tail = (r * r).mul_add(horner(r, &fit::<f32>(graph, STEPS, 5, 2)?[2..]), r_low);

    let (high, low) = mul_add_pair(power, r_high, power);
    let (rounded, in_doubt) = round_pair(high, power.mul_add(tail, low), 4.0 * ERROR);
    let exponent = (k.low_bits << (23 - STEPS.ilog2())) & !(f32::MIN_POSITIVE.to_bits() - 1);
    Some(graph.rare(in_doubt, accurate(x)?, (rounded.bits() + exponent).as_float()))
}

/// Accurate to an ULP of f64, in which even the subnormal results of f32 are normal.
fn accurate(x: Value<f32>) -> Option<Value<f32>> {
    Some(core(x.to::<f64>(), &[45, 53], 12)?.to())
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Option<Value<'g, f32>> {
    guard_below(x, LAST_FINITE, core)
}

fn guard_below<'g>(x: Value<'g, f32>, top: f32, core: Value<'g, f32>) -> Option<Value<'g, f32>> {
    // As signed integers the positive floats are in order, and as unsigned the negative ones are.
    // Each test also catches the NaNs of its sign.
    let outside =
        x.bits().greater(top.to_bits()) | x.bits().greater_unsigned(FIRST_NORMAL.to_bits());

    let finite = x.less(f64::from(LAST_FINITE.next_up())).select(core, x + f64::INFINITY);
    let saturated = x.less(CORE.low).select(x.graph.float(0.0), finite);
    let mut unserved = x.bits().within(FIRST_NORMAL.to_bits() + 1..=FIRST_NONZERO.to_bits());
    if top < LAST_FINITE {
        unserved = unserved | x.bits().within(top.to_bits() + 1..=LAST_FINITE.to_bits());
    }
    Some(x.graph.guard(outside, x.graph.rare(unserved, accurate(x)?, saturated), core))
}
