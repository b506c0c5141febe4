//! A format's values and the points halfway between them, which is where some rounding changes.
//! The sweeps round with this, and not with ulpc's own routines.

use std::cmp::Ordering;

use multiversion::multiversion;
use ulpc_math::{Format, power_of_two};

#[derive(Clone, Copy)]
pub struct Grid {
    pub format: Format,
    smallest_normal: f64,
    /// Of a binade.
    ulp_share: f64,
    largest: f64,
}

/// `collect` would not be inlined, and so would not get its caller's instruction set.
#[inline(always)]
fn mapped<T: Clone + Default>(values: &[f64], step: impl Fn(f64) -> T) -> Vec<T> {
    let mut results = vec![T::default(); values.len()];
    for (result, &value) in results.iter_mut().zip(values) {
        *result = step(value);
    }
    results
}

impl Grid {
    pub fn new(format: Format) -> Self {
        let (smallest_normal, largest) = (format.smallest_normal(), format.largest());
        Self { format, smallest_normal, ulp_share: format.ulp(1.0), largest }
    }

    /// [`Format::ulp`] and its reciprocal, in steps that vectorise. It is finite for every `y`.
    #[inline(always)]
    pub fn ulp(self, y: f64) -> [f64; 2] {
        let binade = f64::from_bits(y.to_bits() & f64::INFINITY.to_bits());
        let binade = if binade > self.smallest_normal { binade } else { self.smallest_normal };
        let ulp =
            if binade < power_of_two(1000) { binade } else { power_of_two(1000) } * self.ulp_share;
        [ulp, f64::from_bits(2 * 1f64.to_bits() - ulp.to_bits())]
    }

    /// The point that is nearest to `y`.
    #[inline(always)]
    pub fn point(self, y: f64) -> f64 {
        let [ulp, per_ulp] = self.ulp(y);
        (2.0 * per_ulp * y).round_ties_even() * (0.5 * ulp)
    }

    /// Each value rounded to nearest.
    pub fn nearest(self, values: &[f64]) -> Vec<f32> {
        #[multiversion(targets("x86_64+avx2"))]
        fn all(grid: Grid, values: &[f64]) -> Vec<f32> {
            if grid.format == Format::F32 {
                return mapped(values, |y| y as f32);
            }
            let round = |y: f64| {
                let [ulp, per_ulp] = grid.ulp(y);
                let rounded = (y * per_ulp).round_ties_even() * ulp;
                (if rounded.abs() > grid.largest { y * f64::INFINITY } else { rounded }) as f32
            };
            mapped(values, round)
        }
        all(self, values)
    }

    /// Each value if it is a point, else the middle between the two around it. Two values round
    /// alike in every direction exactly if these are equal.
    pub fn cells(self, values: &[f64]) -> Vec<f64> {
        #[multiversion(targets("x86_64+avx2"))]
        fn all(grid: Grid, values: &[f64]) -> Vec<f64> {
            let [threshold, overflowed] =
                [0.5, 0.75].map(|share| grid.largest + share * grid.ulp(grid.largest)[0]);
            let cell = |y: f64| {
                let [ulp, per_ulp] = grid.ulp(y);
                let halves = 2.0 * per_ulp * y;
                let cell = (halves.floor() + halves.ceil()) * (0.25 * ulp);
                let overflows = (y.abs() >= threshold) & (y.abs() < f64::INFINITY);
                if overflows { overflowed.copysign(y) } else { cell }
            };
            mapped(values, cell)
        }
        all(self, values)
    }

    /// Whether each value is within a relative `doubt` of a point. Zeros and infinities are, as
    /// they may have underflowed or overflowed.
    pub fn near_points(self, values: &[f64], doubt: f64) -> Vec<bool> {
        #[multiversion(targets("x86_64+avx2"))]
        fn all(grid: Grid, values: &[f64], doubt: f64) -> Vec<bool> {
            let near = |y: f64| {
                let in_range = y.abs() < 2.0 * grid.largest;
                ((y - grid.point(y)).abs() <= doubt * y.abs()) & in_range | y.is_infinite()
            };
            mapped(values, near)
        }
        all(self, values, doubt)
    }

    /// Moves each value onto its nearest point, or to the next f64 whose magnitude is on `side`.
    pub fn place(self, values: &mut [f64], side: Ordering) {
        #[multiversion(targets("x86_64+avx2"))]
        fn all(grid: Grid, values: &mut [f64], step: i64) {
            for y in values {
                let point = grid.point(*y);
                // A subnormal f64 would be slow.
                let step =
                    if point == 0.0 { step * power_of_two(-900).to_bits() as i64 } else { step };
                *y = f64::from_bits(point.to_bits().wrapping_add_signed(step));
            }
        }
        all(self, values, side as i64);
    }
}
