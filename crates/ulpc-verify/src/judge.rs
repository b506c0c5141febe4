//! Comparing results with the reference: their error, and the five promises.

use std::collections::BTreeMap;
use std::ops::Range;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};
use strum::Display;
use ulpc_math::recipes::Recipe;
use ulpc_math::{Format, Interval};

use crate::grid::Grid;
use crate::inputs::Arguments;
use crate::oracle::Reference;

/// More misrounded inputs than this are a fault of the kernel, not a list of exceptions.
pub const MOST_EXCEPTIONS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    pub input: Arguments,
    pub result: f64,
}

/// What a sweep has seen of one kernel.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub inputs: u64,
    pub worst: Witness,
    pub worst_absolute: f64,
    /// Misrounded inputs, each with an f64 that rounds as it should. The list stops at one more
    /// than [`MOST_EXCEPTIONS`].
    pub misrounded: Vec<(Arguments, f64)>,
    /// Each broken promise, with an input that breaks it.
    pub broken: BTreeMap<Promise, Arguments>,
}

/// The function's range, with its ends rounded outward.
pub fn range_in(recipe: &Recipe, format: Format) -> Interval {
    // As f64, the ends that are multiples of π were rounded inward.
    let outward =
        |end: f64| if end.fract() == 0.0 { end } else { end.abs().next_up().copysign(end) };
    Interval::new(outward(recipe.range.low), outward(recipe.range.high)).rounded_outward(format)
}

/// Equal bits, or both NaN.
#[inline]
pub fn same<T: Into<f64>>(a: T, b: T) -> bool {
    let (a, b): (f64, f64) = (a.into(), b.into());
    (a.to_bits() == b.to_bits()) | (a.is_nan() & b.is_nan())
}

/// The positions in `span` at which `a`, with `sign` flipped in, is not the same as `b`.
#[multiversion(targets("x86_64+avx2"))]
pub fn differences(a: &[f32], b: &[f32], sign: u32, span: Range<usize>) -> Vec<usize> {
    let differ = |a: &f32, b: &f32| !same(f32::from_bits(a.to_bits() ^ sign), *b);
    match all_same(&a[span.clone()], &b[span.clone()], sign) {
        true => Vec::new(),
        false => span.filter(|&index| differ(&a[index], &b[index])).collect(),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn all_same(a: &[f32], b: &[f32], sign: u32) -> bool {
    let differs = |(a, b): (&f32, &f32)| match a.is_nan() & b.is_nan() {
        true => 0,
        false => a.to_bits() ^ sign ^ b.to_bits(),
    };
    let agree =
        |(a, b): (&[f32], &[f32])| a.iter().zip(b).map(differs).fold(0, |any, d| any | d) == 0;
    a.chunks(512).zip(b.chunks(512)).all(agree)
}

#[multiversion(targets("x86_64+avx2"))]
fn wide_differences(a: &[f64], b: &[f64]) -> Vec<usize> {
    let differs =
        |(a, b): (&f64, &f64)| if a.is_nan() & b.is_nan() { 0 } else { a.to_bits() ^ b.to_bits() };
    match a.iter().zip(b).map(differs).fold(0, |any, d| any | d) {
        0 => Vec::new(),
        _ => (0..a.len()).filter(|&index| differs((&a[index], &b[index])) != 0).collect(),
    }
}

impl Verdict {
    /// `earlier` wins ties, so that the outcome does not depend on how work was shared out.
    pub fn merge(mut earlier: Self, later: Self) -> Self {
        earlier.inputs += later.inputs;
        earlier.worst_absolute = earlier.worst_absolute.max(later.worst_absolute);
        if later.worst.ulps > earlier.worst.ulps {
            earlier.worst = later.worst;
        }
        later.misrounded.into_iter().for_each(|(input, right)| earlier.misrounds(input, right));
        later.broken.into_iter().for_each(|(promise, input)| earlier.breaks(promise, input));
        earlier
    }

    pub fn breaks(&mut self, promise: Promise, input: Arguments) {
        self.broken.entry(promise).or_insert(input);
    }

    fn is_listing(&self) -> bool {
        self.misrounded.len() <= MOST_EXCEPTIONS
    }

    pub fn misrounds(&mut self, input: Arguments, right: f64) {
        let bits = |input: Arguments| input.map(f64::to_bits);
        if self.is_listing() && self.misrounded.iter().all(|(known, _)| bits(*known) != bits(input))
        {
            self.misrounded.push((input, right));
        }
    }

    /// Judges `results[span]`. Most blocks change nothing but the count, and a vectorised summary
    /// shows that without a look at each result.
    pub fn judge(
        &mut self,
        reference: &Reference,
        results: &[f32],
        span: Range<usize>,
        range: Interval,
    ) {
        self.inputs += span.len() as u64;
        let summary = reference.summary(results, span.clone(), range, 0.0);
        let judge_one =
            |this: &mut Self, index: usize| this.judge_one(reference, index, results[index], range);
        if summary.breaks_a_promise || summary.misrounded > 0 && self.is_listing() {
            span.for_each(|index| judge_one(self, index));
        } else {
            if summary.ulps > self.worst.ulps {
                let worst = reference.worst_of(results, span.clone(), &summary, 0.0);
                worst.into_iter().for_each(|index| judge_one(self, index));
            }
            self.worst_absolute = self.worst_absolute.max(summary.absolute);
            let pinned = reference
                .pinned
                .iter()
                .filter(|index| summary.misrounded > 0 && span.contains(*index));
            pinned.for_each(|&index| judge_one(self, index));
        }
    }

    /// Judges results that must round correctly in every direction.
    pub fn judge_directed(&mut self, reference: &Reference, results: &[f64]) {
        for index in wide_differences(&reference.grid.cells(results), reference.cells()) {
            self.misrounds(reference.inputs.arguments(index), reference.exact[index]);
        }
    }

    pub fn judge_one(&mut self, reference: &Reference, index: usize, result: f32, range: Interval) {
        let (input, right) = (reference.inputs.arguments(index), reference.rounded[index]);
        let exact = reference.exact[index];
        if !same(result, right) {
            self.misrounds(input, exact);
            let broken = reference.case(index).broken_by(reference.operation, result.into(), range);
            broken.into_iter().for_each(|promise| self.breaks(promise, input));
        }
        let [ulps, absolute] = errors(reference.grid, result, exact);
        self.worst_absolute = self.worst_absolute.max(absolute);
        if ulps > self.worst.ulps {
            self.worst = Witness { ulps, input, result: result.into() };
        }
    }
}

/// In ULP and absolute. They are NaN for an infinite result, which is right or breaks a promise.
#[inline(always)]
fn errors(grid: Grid, result: f32, exact: f64) -> [f64; 2] {
    let distance = (f64::from(result + result * 0.0) - exact).abs();
    [distance * grid.ulp(exact)[1], distance]
}

#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub misrounded: u32,
    /// By a wrong sign, a value out of range, or a wrong infinity or NaN.
    pub breaks_a_promise: bool,
    /// Among the errors that are not excused.
    pub ulps: f64,
    absolute: f64,
}

impl Reference {
    /// An absolute error up to `excused` does not count in ULP.
    pub(crate) fn summary(
        &self,
        results: &[f32],
        span: Range<usize>,
        range: Interval,
        excused: f64,
    ) -> Summary {
        let is_ideal =
            excused == 0.0 && span.len() == results.len() && all_same(results, &self.rounded, 0);
        let summarise = || summarise(self, results, span, range, excused);
        if is_ideal { *self.ideal.get_or_init(summarise) } else { summarise() }
    }

    /// Where the summary's error is.
    pub(crate) fn worst_of(
        &self,
        results: &[f32],
        mut span: Range<usize>,
        summary: &Summary,
        excused: f64,
    ) -> Option<usize> {
        // An error that grows with the argument peaks at the end.
        span.rfind(|&index| {
            let [ulps, absolute] = errors(self.grid, results[index], self.exact[index]);
            ulps == summary.ulps && absolute > excused
        })
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn summarise(
    reference: &Reference,
    results: &[f32],
    span: Range<usize>,
    range: Interval,
    excused: f64,
) -> Summary {
    const LANES: usize = 16;
    let (low, high) =
        (range.low.max(f32::MIN.into()) as f32, range.high.min(f32::MAX.into()) as f32);
    let (results, rights) = (&results[span.clone()], &reference.rounded[span.clone()]);
    let (mut misrounded, mut broken) = (0u32, 0u32);
    for (&result, &right) in results.iter().zip(rights) {
        let wrong =
            if result.is_nan() & right.is_nan() { 0 } else { result.to_bits() ^ right.to_bits() };
        let may_differ = (low <= result) & (result <= high) & (right.abs() < f32::INFINITY);
        misrounded += u32::from(wrong != 0);
        broken |= if may_differ { wrong >> 31 } else { wrong };
    }

    // Maxima vectorise if each lane keeps its own. A NaN never counts, as it compares false.
    let (mut ulps, mut absolute, grid) = ([0.0; LANES], [0.0; LANES], reference.grid);
    let mut count = |lane: usize, result: f32, exact: f64| {
        let [error, distance] = errors(grid, result, exact);
        absolute[lane] = if distance > absolute[lane] { distance } else { absolute[lane] };
        let error = if distance > excused { error } else { 0.0 };
        ulps[lane] = if error > ulps[lane] { error } else { ulps[lane] };
    };
    let ((results, last_results), (exacts, last_exacts)) =
        (results.as_chunks::<LANES>(), reference.exact[span].as_chunks::<LANES>());
    for (results, exacts) in results.iter().zip(exacts) {
        (0..LANES).for_each(|lane| count(lane, results[lane], exacts[lane]));
    }
    last_results.iter().zip(last_exacts).for_each(|(&result, &exact)| count(0, result, exact));
    let [ulps, absolute] = [ulps, absolute].map(|lanes| lanes.into_iter().fold(0.0, f64::max));
    Summary { misrounded, breaks_a_promise: broken != 0, ulps, absolute }
}
