//! Tables in several f64 a number. See [`ulpc_math::request::Request::Polynomials`].

use rayon::prelude::*;
use rug::Float;
use ulpc_math::real::Real;
use ulpc_math::request::Cut;
use ulpc_math::{Interval, Operation};

use super::Fitted;
use super::linear::solve;
use crate::exact::{self, PRECISION, number};

/// Takes `count` words off `rest`, the largest first.
fn take_words(rest: &mut Float, count: usize) -> Vec<f64> {
    let take = |_| {
        let word = rest.to_f64();
        *rest -= word;
        word
    };
    (0..count).map(take).collect()
}

pub(super) fn words(value: &Real, point: u32, count: usize) -> Fitted {
    // A remainder needs the bits of 1/π that the largest f64 does.
    let precision = if matches!(value, Real::Apply(Operation::Rem, _)) { 1536 } else { PRECISION };
    let mut rest = exact::evaluate(value, &Float::with_val(precision, point));
    // A sine of π is 0, and not what the rounding of π leaves.
    if matches!(value, Real::Apply(Operation::Sin, _)) {
        rest = (rest << 300u32).round() >> 300u32;
    }
    let words = take_words(&mut rest, count);
    let error = if words[0] == 0.0 { 0.0 } else { (rest / words[0]).to_f64().abs() };
    Fitted { rows: vec![words], error }
}

/// Interpolation at Chebyshev's nodes is within a few bits of the best, and much quicker to find.
/// It is applied to the slope from the centre, so that the value there stays exact.
pub(super) fn fit(value: &Real, cut: Cut, words: &[usize]) -> Fitted {
    let fit_piece = |&(centre, Interval { low, high }): &(f64, Interval)| {
        let at = |h: &Float| exact::evaluate(value, &(h.clone() + centre));
        let (base, unknowns) = (at(&number(0.0)), words.len() - 1);
        let equation = |node: usize| {
            let angle = std::f64::consts::PI * (node as f64 + 0.5) / unknowns as f64;
            // The shift keeps a middle node off the centre.
            let h = number(low + (high - low) * (1.000001 - angle.cos()) / 2.0);
            let powers = std::iter::successors(Some(h.clone()), |power| Some(power.clone() * &h));
            powers.take(unknowns).chain([at(&h) - &base]).collect()
        };
        let slopes = solve((0..unknowns).map(equation).collect());
        let exact = [base.clone()].into_iter().chain(slopes);
        let row = Vec::from_iter(exact.zip(words).map(|(mut c, &count)| take_words(&mut c, count)));

        let error_at = |h: Float| {
            let step =
                |sum: Float, words: &Vec<f64>| words.iter().fold(sum * &h, |sum, word| sum + word);
            (row.iter().rev().fold(number(0.0), step) / at(&h) - 1u32).to_f64().abs()
        };
        let ends = [low, high].into_iter().filter(|&end| end != 0.0);
        Fitted {
            error: ends.map(number).map(error_at).fold(0.0, f64::max),
            rows: vec![row.concat()],
        }
    };
    cut.pieces().par_iter().map(fit_piece).collect::<Vec<_>>().into_iter().collect()
}
