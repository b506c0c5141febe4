//! What a quick or a close formula gives, and the test of whether it rounds as the exact value does.

use std::rc::Rc;

use super::Double;
use crate::contract::Rounding;
use crate::graph::Value;
use crate::parts::words::{Number, ordered_sum};
use crate::power_of_two;

pub struct Unrounded<'g> {
    /// Its high word is 0, or has the greater exponent.
    pub number: Number<'g, f64>,
    /// Changes at most the sign and the exponent, after the rounding.
    finish: Rc<dyn Fn(Double<'g>) -> Double<'g> + 'g>,
    /// What the relative error grows with, from 1 to a few hundred.
    pub weight: Option<Double<'g>>,
    /// Where the accurate pass must serve even within the core.
    pub unsure: Option<Value<'g, bool>>,
    /// What the guard tests, if not the argument.
    pub watched: Option<Double<'g>>,
}

impl<'g> From<Number<'g, f64>> for Unrounded<'g> {
    fn from(number: Number<'g, f64>) -> Self {
        Self { number, finish: Rc::new(|y| y), weight: None, unsure: None, watched: None }
    }
}

impl<'g> From<Double<'g>> for Unrounded<'g> {
    fn from(y: Double<'g>) -> Self {
        Number::single(y).into()
    }
}

impl<'g> From<[Double<'g>; 2]> for Unrounded<'g> {
    fn from(words: [Double<'g>; 2]) -> Self {
        Number::pair(words).into()
    }
}

impl<'g> Unrounded<'g> {
    pub fn then(self, step: impl Fn(Double<'g>) -> Double<'g> + 'g) -> Self {
        let earlier = self.finish;
        Self { finish: Rc::new(move |y| step(earlier(y))), ..self }
    }

    /// For an odd function that was computed from `|x|`.
    pub fn signed_as(self, x: Double<'g>) -> Self {
        self.then(move |y| y.flip_sign(x.sign()))
    }

    pub fn watching(self, watched: Double<'g>) -> Self {
        Self { watched: Some(watched), ..self }
    }

    pub fn rounded(&self) -> Double<'g> {
        (self.finish)(self.number.rounded())
    }

    /// The result, and whether a relative error of `budget` times the weight could change it. A NaN
    /// is never in doubt.
    pub fn tested(&self, rounding: Rounding, budget: f64) -> (Double<'g>, Value<'g, bool>) {
        // It covers the test's own roundings, and the second order of the factor below.
        const MARGIN: f64 = 1.0625;
        let [high, low] = self.number.both();
        let ([y, rest], error) = (ordered_sum(high, low), MARGIN * budget);
        let (finished, weight) = ((self.finish)(y), self.weight.unwrap_or(y.like(1.0)));
        if rounding == Rounding::Nearest {
            // Ziv's test. The nearest midpoint is at least 2^-54 of `y` away, so the error is less
            // than the share of that distance by which `rest` is stretched.
            let share = (power_of_two(54) * error).max(f64::EPSILON);
            let factor = self.weight.map_or(y.like(1.0 + share), |w| w.mul_add(share, 1.0));
            let stretched = rest.mul_add(factor, y);
            return (finished, stretched.less(y) | stretched.greater(y));
        }
        let toward_zero = finished.bits() - ((rest.bits() ^ y.bits()) >> 63);
        let stepped = match rounding {
            Rounding::Up => toward_zero + 1 - (finished.bits() >> 63),
            Rounding::Down => toward_zero + (finished.bits() >> 63),
            _ => toward_zero,
        };
        let size = if weight.is(1.0) { y.abs() } else { y.abs() * weight };
        let in_doubt = (rest.abs() * (1.0 / error)).less(size);
        (rest.abs().greater(0.0).select(stepped.as_float(), finished), in_doubt)
    }
}
