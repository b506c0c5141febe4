//! Fitting a polynomial to each piece of a range. See [`ulpc_math::request::Request::Pieces`].

use rayon::prelude::*;
use rug::Float;
use ulpc_math::real::Real;
use ulpc_math::request::Approximation;
use ulpc_math::{Format, Interval};

use super::{Fitted, approximate};
use crate::exact;

const CENTRES_TRIED: i32 = 512;

pub(super) fn fit(value: &Real, ends: &[f64], terms: usize) -> Fitted {
    let fit_piece = |ends: &[f64]| {
        let (low, high) = (ends[0], ends[1]);
        let (centre, base) =
            if low == 0.0 { (0.0, 0.0) } else { centre_and_base(value, low, high) };
        let shifted = value.substitute(&(Real::X + centre));
        let beyond_base = shifted.clone() - if low == 0.0 { Real::X } else { base.into() };
        let interval = Interval::new(low - centre, high - centre);
        let approximation = Approximation::polynomial(beyond_base, interval, terms).times_power(1);
        let fitted = approximate(&approximation.in_units_of(shifted.binade()), Format::F32);
        Fitted { rows: vec![[&[centre, base], &fitted.rows[0][..]].concat()], ..fitted }
    };
    ends.par_windows(2).map(fit_piece).collect::<Vec<_>>().into_iter().collect()
}

/// An f32 near the middle of the piece at which the value is almost an f32, and that f32.
fn centre_and_base(value: &Real, low: f64, high: f64) -> (f64, f64) {
    // Near enough to the top that `r` stays below a base of about 1.
    let middle = (low * high).sqrt().max(high - 0.7);
    let reach = ((high - low) / 8.0).min(0.2);
    let candidate = |step: i32| {
        let centre = (middle + reach * f64::from(step) / f64::from(CENTRES_TRIED)) as f32;
        let exact = exact::evaluate(value, &Float::with_val(64, centre));
        let base = f64::from(exact.to_f32());
        ((exact - base).to_f64().abs() / Format::F32.ulp(base), f64::from(centre), base)
    };
    let candidates = (-CENTRES_TRIED..=CENTRES_TRIED).map(candidate);
    let (miss, centre, base) =
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the range is not empty");
    // Where the function is too flat to pass a float, a centre beyond the piece keeps `r` away
    // from 0, so that `r·Q(r)` can carry the miss.
    if miss < 1.0 / 64.0 { (centre, base) } else { ((2.0 * high).ceil(), base) }
}
