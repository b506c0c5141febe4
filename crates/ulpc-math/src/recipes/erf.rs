//! `erf(x)`. The methods are in [`crate::parts::saturating`].

use super::{Grade, LOW, Method, Recipe, Rung, Symmetry};
use crate::graph::{Value, Vendor};
use crate::parts::guard;
use crate::parts::polynomial::{horner, in_two_chains};
use crate::parts::saturating::{Cut, Saturating};
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Erf,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    accurate: |x| ERF.accurate(x),
    method: Method {
        core: Interval::within(ERF.flat_from),
        good_bits: 35,
        wide: |x, grade| ERF.in_f64(x, grade),
        guard: guard::none,
    },
    ladder,
    catalogue: include_str!("../../catalogue/erf.toml"),
};

const ERF: Saturating = Saturating {
    function: Operation::Erf,
    slope: || 2.0 / Real::Pi.apply(Operation::Sqrt),
    flat_from: 4.0,
    wide_degrees: [(5, 6), (7, 7), (10, 11)],
};

fn ladder(method: Method) -> Vec<Rung> {
    let portable = [
        ERF.rational("rational", 8.0, 4.0, (5, 5), None),
        ERF.rational("low", LOW, 3.2, (3, 3), None),
    ];
    let by_table = [
        ERF.pieces("high", 1.0, 8, Cut::Evenly, 7),
        ERF.pieces("high", 1.0, 16, Cut::Binades(2), 5),
        ERF.pieces("medium", 4.0, 16, Cut::Evenly, 5),
        ERF.pieces("low", LOW, 8, Cut::Evenly, 3),
    ];
    let on_gpus = Vendor::ALL.map(|vendor| {
        [ERF.with_tail(vendor, 7, tail), ERF.rational("low", LOW, 3.2, (3, 3), Some(vendor))]
    });
    let rational_on_amd = [ERF.rational("rational", 16.0, 4.0, (5, 5), Some(Vendor::Amd))];
    let by_method =
        [method.rung(Grade::Medium, as_a_sine), method.in_f64(), method.in_f64_without_fma()];
    [
        &Rung::both_ways(portable)[..],
        &by_method,
        &by_table,
        on_gpus.as_flattened(),
        &rational_on_amd,
    ]
    .concat()
}

/// `u / √(1 + u²)`, for an odd polynomial `u`. Its roundings count the less, the flatter erf is.
fn as_a_sine(x: Value<f32>, _: Grade) -> Option<Value<f32>> {
    let erf = Real::X.apply(Operation::Erf);
    let cosine = (1.0 - erf.clone() * erf.clone()).apply(Operation::Sqrt);
    let tangent = Approximation::odd(erf.clone() / cosine.clone() - Real::X, 3.6, 9);
    let p = x.graph.fit::<f32>(tangent.in_units_of(erf.binade() / cosine.pow(3.0)))?;
    let x = x.graph.if_guarded(x.clamp_magnitude(ERF.flat_from), x);
    let u = x.mul_add(in_two_chains(x * x, &p), x);
    Some(u / u.mul_add(u, 1.0).sqrt())
}

/// `1 − 2^P(x)`, where P follows `log2(erfc(x))` and goes on falling beyond its fit.
fn tail(x: Value<f32>, vendor: Vendor) -> Option<Value<f32>> {
    let erfc = Real::X.apply(Operation::Erfc);
    let exponent =
        Approximation::polynomial(erfc.apply(Operation::Log2), Interval::new(1.0, 4.0), 7);
    let p = x.graph.fit::<f32>(exponent.times_power(1).in_units_of(1.0 / erfc))?;
    Some(-(x * horner(x, &p)).estimate(Operation::Exp2, vendor) + 1.0)
}
