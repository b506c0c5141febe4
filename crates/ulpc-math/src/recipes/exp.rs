//! `exp(x)`. The shared methods are in [`crate::parts::exponential`].

use std::f64::consts::LOG2_E;

use super::Grade::{High, Low, Medium};
use super::{LOW, Method, NOT_NEGATIVE, Recipe, Rung, Symmetry};
use crate::graph::{Value, Vendor};
use crate::parts::exponential::{Base::E, guard, powers};
use crate::parts::guard::Tails;
use crate::parts::polynomial::horner;
use crate::parts::reduction::subtract_multiple;
use crate::parts::rounding::round_pair;
use crate::parts::words::mul_add_pair;
use crate::{Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Exp,
    symmetry: Symmetry::None,
    range: NOT_NEGATIVE,
    accurate: |x| E.accurate(x),
    method: Method {
        core: TAILS.served,
        good_bits: 39,
        wide: |x, grade| E.formula(x, grade),
        guard: |x, core| guard(x, TAILS, core),
    },
    ladder,
    catalogue: include_str!("../../catalogue/exp.toml"),
};

/// The core serves from just above `ln 2^-126` to the last finite result.
const TAILS: Tails = Tails::new([-103.97208, -87.3], [88.72283, 88.72283]);
/// Higher up, a power of two that is only near the result may overflow.
const SCALABLE: Tails = TAILS.served_to(88.67);

fn ladder(method: Method) -> Vec<Rung> {
    let more = vec![
        Rung::new("correct.table32", 0.5, TAILS.served, in_two_words),
        E.by_table(High, 8, 4, SCALABLE),
        E.by_table(Medium, 8, 4, SCALABLE),
        E.by_table(Medium, 32, 3, SCALABLE),
        E.by_table(Low, 16, 2, SCALABLE),
        // NVIDIA's estimate would allow 5.5 ULP, where the result is in the binade below it.
        by_estimate("medium", 3.0, Vendor::Amd),
        by_estimate("low", LOW, Vendor::Nvidia),
        by_estimate("low", LOW, Vendor::Amd),
    ];
    [method.ladder(|x, grade| E.formula(x, grade)), more].concat()
}

/// `2^h · (1 + x − h·ln 2)`, where a GPU estimates `2^h` and `h` is `x / ln 2` rounded.
fn by_estimate(name: &str, goal: f64, vendor: Vendor) -> Rung {
    Rung::new(&format!("{name}.{vendor}"), goal, SCALABLE.served, move |x| {
        let h = x * LOG2_E;
        let power = h.estimate(Operation::Exp2, vendor);
        let lost = subtract_multiple(x, h, &E.reduce(x, (1, 0), Medium)?.1);
        Some(guard(x, SCALABLE, if goal < LOW { power.mul_add(lost, power) } else { power }))
    })
}

/// Correct rounding without leaving f32 lanes: `T·(1 + r + tail)` in two words, with `T` from a
/// table. The tail is below 2^-14, so f32 computes it to 2^-37.
fn in_two_words(x: Value<f32>) -> Option<Value<f32>> {
    const STEPS: u32 = 32;
    const ERROR: f64 = power_of_two(-36);
    let (graph, (k, step)) = (x.graph, E.reduce(x, (STEPS, 0), High)?);
    let powers = powers(graph, STEPS)?;
    let power = graph.lookup::<f32>(powers.iter().map(|parts| parts[0]), k.low_bits);
    // The table's rounding error joins r. So does an offset that makes the sum a lower bound.
    let offset =
        graph.lookup::<f32>(powers.iter().map(|parts| parts[1] / parts[0] - ERROR), k.low_bits);
    let r_high = subtract_multiple(x, k.value, &step[..1]);
    let r_low = subtract_multiple(offset, k.value, &step[1..]);
    let r = r_high + r_low;
    let p = graph.fit::<f32>(E.approximation(STEPS, 5, 2))?;
    let tail = (r * r).mul_add(horner(r, &p[2..]), r_low);

    let [high, low] = mul_add_pair(power, r_high, power);
    let (rounded, in_doubt) = round_pair(high, power.mul_add(tail, low), 4.0 * ERROR);
    let exponent = (k.low_bits << (23 - STEPS.ilog2())) & !(f32::MIN_POSITIVE.to_bits() - 1);
    Some(guard(x, TAILS, graph.rare(in_doubt, (rounded.bits() + exponent).as_float::<f32>())))
}
