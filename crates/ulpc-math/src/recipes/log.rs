//! `log(x)`. The shared methods are in [`crate::parts::logarithm`].

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::LN_2;

use super::{EVERY_VALUE, Grade, Method, Recipe, Rung, Symmetry};
use crate::Operation;
use crate::graph::{Value, Vendor};
use crate::parts::exponential::Base::E;
use crate::parts::guard::POSITIVE;
use crate::parts::logarithm::{
    EXPONENT_UNIT, Reduced, accurate, by_table, formula, guard, per_count,
};
use crate::parts::polynomial::horner;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Log,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| accurate(E, x),
    method: Method { core: POSITIVE, good_bits: 36, wide: |x, grade| formula(E, x, grade), guard },
    ladder,
    catalogue: include_str!("../../catalogue/log.toml"),
};

fn ladder(method: Method) -> Vec<Rung> {
    let by_quotient = |label, goal, terms| {
        Rung::new(label, goal, POSITIVE, move |x| {
            let reduced = Reduced::<f32>::new(x, FRAC_1_SQRT_2);
            Some(guard(x, reduced.count.mul_add(per_count(E), reduced.natural(terms)?)))
        })
    };
    let loose =
        [by_quotient("medium", 4.0, 3), method.rung(Grade::Low, |x, grade| formula(E, x, grade))];
    let more = vec![
        by_quotient("high", 1.0, 4),
        // A GPU divides slowly.
        by_polynomial("degree10", 1.0, 10),
        by_polynomial("degree9", 1.5, 9),
        by_table(E, 16, 4),
        Rung::new("medium.amd", 2.5, POSITIVE, |x| Some(by_estimate(x))),
        method.in_f64_without_fma(),
    ];
    [Rung::both_ways(loose), more].concat()
}

/// With `|r| ≤ ⅓`, one polynomial whose leading term `r` enters the sum unrounded.
fn by_polynomial(name: &str, goal: f64, terms: usize) -> Rung {
    Rung::new(name, goal, POSITIVE, move |x| {
        let reduced = Reduced::<f32>::new(x, 2.0 / 3.0);
        let (r, p) = (reduced.r, x.graph.fit::<f32>(reduced.approximation(E, terms))?);
        Some(guard(x, reduced.count.mul_add(per_count(E), (r * r).mul_add(horner(r, &p[1..]), r))))
    })
}

/// `log2(x)·ln 2`. AMD's estimate is bounded in ULP even near 1, as NVIDIA's is not, and it has
/// the special values. It only takes a subnormal for zero.
fn by_estimate(x: Value<f32>) -> Value<f32> {
    let log2 = |x| Value::estimate(x, Operation::Log2, Vendor::Amd);
    let (graph, subnormal) = (x.graph, x.less(POSITIVE.low));
    let scaled = subnormal.select(x * f64::from(EXPONENT_UNIT), x);
    let guarded = log2(scaled).mul_add(LN_2, subnormal.select(graph.float(-23.0 * LN_2), 0.0));
    graph.if_guarded(guarded, log2(x) * LN_2)
}
