//! `∛x = c·(1 − e)^(−⅔)`, where `c = x·y²`, by the method of [`crate::parts::roots`].

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::{POSITIVE, is_subnormal, outside};
use crate::parts::reduction::unit_spacing;
use crate::parts::roots::corrected;
use crate::parts::stand_in::shortened;
use crate::real::Real;
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cbrt,
    symmetry: Symmetry::Odd,
    range: EVERY_VALUE,
    accurate,
    method: Method { core: POSITIVE, good_bits: 36, wide: formula, guard },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/cbrt.toml"),
};

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    // The guess keeps 12 bits, so its square is exact. The loose grades need it right at 1, where
    // it is least. For the others it is lowered, to centre its error.
    const DROPPED: u32 = 12;
    let (lowered, reach) = match grade <= Grade::Medium {
        true => (0.0, Interval::new(-0.268, 0.002)),
        false => (140.0, Interval::within(0.104)),
    };
    let (unit, magnitude) = (f64::from(1 << DROPPED), x.to::<f32>().abs().bits());
    let offset = unit_spacing::<f32>() + f64::from(1f32.to_bits()) / unit * 4.0 / 3.0 - lowered;
    let guess = magnitude.to::<f32>().mul_add(-1.0 / (3.0 * unit), offset).bits() << DROPPED;
    let y = guess.as_float::<f32>().to::<T>();

    let c = x * (y * y);
    // An error in `c` is in `e` too, which takes back two thirds of it.
    let lost = (grade == Grade::High).then(|| x.mul_add(y * y, -c) * (1.0 / 3.0));
    let plan = (reach, grade.pick([3, 6, 6, 7, 9, 13]));
    corrected(c, (-c.abs()).mul_add(y, 1.0), Real::from(-2.0) / 3.0, plan, lost)
}

fn accurate(x: Value<f64>) -> Option<Value<f64>> {
    let subnormal = x.abs().less(POSITIVE.low);
    let y = formula(subnormal.select(x * power_of_two(96), x), Grade::Accurate)?;
    let y = subnormal.select(y * power_of_two(-32), y);
    let near = shortened(y);
    let y = (near * near * near).equals(x).select(near, y);
    Some((x.abs().greater(0.0) & x.abs().less(f64::INFINITY)).select(y, x))
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    let outside = outside(x.abs(), POSITIVE);
    x.graph.guard(outside, x.graph.rare(is_subnormal(x), outside.select(x, core)), core)
}
