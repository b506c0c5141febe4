//! Comparing results with the reference: their error, and the five promises.

use std::collections::BTreeMap;
use std::ops::Range;

use strum::Display;
use ulpc_math::Interval;

use crate::oracle::Reference;

/// More misrounded inputs than this are a fault of the kernel, not a list of exceptions.
pub const MOST_EXCEPTIONS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Promise {
    #[strum(to_string = "special values")]
    SpecialValues,
    #[strum(to_string = "overflow")]
    Overflow,
    #[strum(to_string = "exact points")]
    ExactPoints,
    #[strum(to_string = "sign")]
    Sign,
    #[strum(to_string = "range")]
    Range,
    #[strum(to_string = "symmetry")]
    Symmetry,
    #[strum(to_string = "one answer per input")]
    OneAnswer,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Witness {
    pub ulps: f64,
    pub input: f32,
    pub result: f32,
}

/// What a sweep has seen of one kernel.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub inputs: u64,
    pub worst: Witness,
    pub worst_absolute: f64,
    pub misrounded: u64,
    /// Some misrounded inputs, each with its right result. All, if they are few enough.
    pub exceptions: Vec<(f32, f32)>,
    /// Each broken promise, with an input that breaks it.
    pub broken: BTreeMap<Promise, f32>,
}

/// Equal bits, or both NaN.
#[inline]
pub fn same(a: f32, b: f32) -> bool {
    (a.to_bits() == b.to_bits()) | (a.is_nan() & b.is_nan())
}

impl Verdict {
    /// `earlier` wins ties, so that the outcome does not depend on how work was shared out.
    pub fn merge(mut earlier: Self, later: Self) -> Self {
        earlier.inputs += later.inputs;
        earlier.misrounded += later.misrounded;
        earlier.worst_absolute = earlier.worst_absolute.max(later.worst_absolute);
        if later.worst.ulps > earlier.worst.ulps {
            earlier.worst = later.worst;
        }
        earlier.exceptions.extend(later.exceptions);
        earlier.exceptions.truncate(MOST_EXCEPTIONS);
        later.broken.into_iter().for_each(|(promise, input)| earlier.breaks(promise, input));
        earlier
    }

    pub fn breaks(&mut self, promise: Promise, input: f32) {
        self.broken.entry(promise).or_insert(input);
    }

    /// Judges `results[span]`. Most blocks change nothing but the counts, and a vectorised
    /// summary shows that without a look at each result.
    pub fn judge(
        &mut self,
        reference: &Reference,
        results: &[f32],
        span: Range<usize>,
        range: Interval,
    ) {
        self.inputs += span.len() as u64;
        let summary = summarise(reference, results, span.clone(), range);
        let wants_exceptions = summary.misrounded > 0 && self.exceptions.len() < MOST_EXCEPTIONS;
        if summary.breaks_a_promise || summary.ulps > self.worst.ulps || wants_exceptions {
            span.for_each(|index| self.judge_one(reference, index, results[index], range));
        } else {
            self.misrounded += summary.misrounded;
            self.worst_absolute = self.worst_absolute.max(summary.absolute);
        }
    }

    pub fn judge_one(&mut self, reference: &Reference, index: usize, result: f32, range: Interval) {
        let (input, right) = (reference.inputs[index], reference.rounded[index]);
        if !same(result, right) {
            self.misrounded += 1;
            if self.exceptions.len() < MOST_EXCEPTIONS {
                self.exceptions.push((input, right));
            }
            let special = result.is_nan()
                || right.is_nan()
                || !input.is_finite()
                || right == 0.0 && input == 0.0;
            let broken = match () {
                _ if special => Some(Promise::SpecialValues),
                _ if result.is_infinite() || right.is_infinite() => Some(Promise::Overflow),
                _ if reference.pinned[index] => Some(Promise::ExactPoints),
                _ if result.is_sign_negative() != right.is_sign_negative() => Some(Promise::Sign),
                _ => (!range.contains(result.into())).then_some(Promise::Range),
            };
            broken.into_iter().for_each(|promise| self.breaks(promise, input));
        }
        if result.is_finite() && right.is_finite() {
            let absolute = (f64::from(result) - reference.exact[index]).abs();
            self.worst_absolute = self.worst_absolute.max(absolute);
            let ulps = absolute * reference.per_ulp[index];
            if ulps > self.worst.ulps {
                self.worst = Witness { ulps, input, result };
            }
        }
    }
}

struct Summary {
    misrounded: u64,
    breaks_a_promise: bool,
    ulps: f64,
    absolute: f64,
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn summarise(
    reference: &Reference,
    results: &[f32],
    span: Range<usize>,
    range: Interval,
) -> Summary {
    let (low, high) =
        (range.low.max(f32::MIN.into()) as f32, range.high.min(f32::MAX.into()) as f32);
    let rights = reference.rounded[span.clone()].iter().zip(&reference.pinned[span.clone()]);
    let exacts = reference.exact[span.clone()].iter().zip(&reference.per_ulp[span.clone()]);
    // Positive floats order as their bits do, and integer maxima vectorise.
    let (mut misrounded, mut broken, mut ulps, mut absolute) = (0u32, 0u32, 0i64, 0i64);
    for ((&result, (&right, &pinned)), (exact, per_ulp)) in
        results[span].iter().zip(rights).zip(exacts)
    {
        let wrong = !same(result, right);
        let in_range = (low <= result) & (result <= high);
        let other_sign = result.is_sign_negative() != right.is_sign_negative();
        misrounded += u32::from(wrong);
        broken |= u32::from(wrong & (pinned | other_sign | !in_range));
        let counted = -i64::from(right.abs() < f32::INFINITY);
        let distance = (f64::from(result) - exact).abs();
        absolute = absolute.max(distance.to_bits() as i64 & counted);
        ulps = ulps.max((distance * per_ulp).to_bits() as i64 & counted);
    }
    let [ulps, absolute] = [ulps, absolute].map(|bits| f64::from_bits(bits as u64));
    Summary { misrounded: misrounded.into(), breaks_a_promise: broken != 0, ulps, absolute }
}
