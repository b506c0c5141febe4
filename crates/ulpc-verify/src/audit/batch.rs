//! Running a function on some inputs whose answers are known.

use std::cell::OnceCell;

use ulpc_math::contract::Rounding;
use ulpc_math::recipes::Symmetry;
use ulpc_math::{Format, Operation};

use super::{Claim, Subject, Tally, Witness};
use crate::case::Case;
use crate::inputs::{Arguments, BLOCK, Block};
use crate::judge::{Promise, differences, same};
use crate::oracle::Reference;

/// A sweep looks at each result, and at what its neighbours do to it, in one block of this many.
const BLOCKS_PER_CLOSE_LOOK: u32 = 509;
/// How many inputs of a batch are also run beside strange neighbours, and alone.
const ACCOMPANIED: usize = 128;

pub enum Batch {
    /// Adjacent f32, and the same with the other sign.
    Adjacent(Box<[(Reference, OnceCell<Vec<Case>>); 2]>),
    Any(Vec<Case>),
}

/// With the answers to nearest. The inputs must be values of `format`.
pub fn cases_of(operation: Operation, format: Format, inputs: &[Arguments]) -> Vec<Case> {
    match format {
        Format::F64 => inputs.iter().map(|&input| Case::of(operation, input)).collect(),
        _ if inputs.is_empty() => Vec::new(),
        _ => {
            Reference::new(operation, format, Block::of(operation, inputs.iter().copied())).cases()
        }
    }
}

impl Batch {
    pub fn adjacent(positive: Reference, symmetry: Symmetry) -> Self {
        let negative = positive.mirrored(symmetry);
        Self::Adjacent(Box::new([positive, negative].map(|reference| (reference, OnceCell::new()))))
    }

    pub fn judge(&self, subject: &Subject, tally: &mut Tally) {
        let sides = match self {
            Self::Any(cases) => return judge_each(subject, cases, None, tally),
            Self::Adjacent(sides) => sides,
        };
        let domain = subject.claim.domain.as_ref().map(|domain| domain[0]);
        let spans = sides.each_ref().map(|(reference, _)| reference.inputs.span_within(domain));
        let results = [0, 1].map(|side| {
            (spans[side].len() == BLOCK)
                .then(|| subject.narrow_results(&sides[side].0.inputs.columns[0]))
        });
        // A task's inputs rise, so its first witness is its plainest.
        let is_newly_lopsided = match (&results, sign_of_mirror(subject)) {
            ([Some(positive), Some(negative)], Some(sign))
                if !tally.broken_promises.contains_key(&Promise::Symmetry) =>
            {
                !differences(positive, negative, (sign as f32).to_bits() & 1 << 31, 0..BLOCK)
                    .is_empty()
            }
            _ => false,
        };
        for (((reference, cases), results), span) in sides.iter().zip(results).zip(spans) {
            let is_settled =
                |results: &Vec<f32>| judge_together(subject, reference, results, tally);
            if !span.is_empty() && (is_newly_lopsided || !results.as_ref().is_some_and(is_settled))
            {
                let results = results.map(|results| results.into_iter().map(f64::from).collect());
                judge_each(subject, cases.get_or_init(|| reference.cases()), results, tally);
            }
        }
    }
}

/// What the result is multiplied by when the first argument changes its sign.
fn sign_of_mirror(subject: &Subject) -> Option<f64> {
    match subject.recipe.symmetry {
        _ if subject.claim.rounding != Rounding::Nearest => None,
        Symmetry::None => None,
        Symmetry::Odd => Some(-1.0),
        Symmetry::Even => Some(1.0),
    }
}

/// Judges a block by a vectorised summary, unless something in it needs a closer look.
fn judge_together(
    subject: &Subject,
    nearest: &Reference,
    results: &[f32],
    tally: &mut Tally,
) -> bool {
    let (claim, inputs) = (&subject.claim, &nearest.inputs.columns[0]);
    let [bin, last_bin] = [0, BLOCK - 1].map(|at| subject.axis.bin(inputs[at].into()));
    let is_due = (inputs[0].abs().to_bits() / BLOCK as u32).is_multiple_of(BLOCKS_PER_CLOSE_LOOK);
    if is_due || bin != last_bin || !nearest.pinned.is_empty() {
        return false;
    }
    let reference = nearest.toward(claim.rounding);
    let excused = claim.absolute_bound.unwrap_or(0.0);
    let summary = reference.summary(results, 0..BLOCK, subject.range, excused);
    let is_tiny = |y: &f32| y.abs() < 2.0 * f32::MIN_POSITIVE;
    let may_have_flushed = claim.may_flush()
        && summary.misrounded > 0
        && (is_tiny(&inputs[0]) || reference.rounded.iter().any(is_tiny));
    if summary.breaks_a_promise || may_have_flushed {
        return false;
    }
    tally.inputs += BLOCK as u64;
    tally.misrounded += u64::from(summary.misrounded);
    if summary.ulps > tally.profile[bin].0.min(tally.worst_tame.0) {
        let worst = reference.worst_of(results, 0..BLOCK, &summary, excused);
        worst.into_iter().for_each(|at| {
            tally.note(
                subject,
                &nearest.case(at).toward(claim.format, claim.rounding),
                results[at].into(),
            )
        });
    }
    true
}

/// `known` are the results, if every case is in the domain and has been run.
fn judge_each(subject: &Subject, cases: &[Case], known: Option<Vec<f64>>, tally: &mut Tally) {
    let claim = &subject.claim;
    let covered = cases.iter().filter(|case| claim.covers(case.input));
    let cases = Vec::from_iter(covered.map(|case| case.toward(claim.format, claim.rounding)));
    let inputs = Vec::from_iter(cases.iter().map(|case| case.input));
    let results = known.unwrap_or_else(|| subject.results(&inputs));
    for (case, &result) in cases.iter().zip(&results) {
        tally.inputs += 1;
        let result = if claim.may_flush() { unflushed(subject, case, result) } else { result };
        tally.misrounded += u64::from(!same(result, case.nearest));
        tally.note(subject, case, result);
    }

    let mut compare = |promise, others: &mut dyn Iterator<Item = (usize, f64)>| {
        for (at, other) in others.filter(|&(at, other)| !same(results[at], other)) {
            // Its `right` is the answer that the promise implies.
            tally.breaks(promise, inputs[at], || {
                Witness::of(claim, &Case { nearest: other, ..cases[at] }, results[at], 0.0)
            });
        }
    };
    if let Some(sign) = sign_of_mirror(subject) {
        let mirrored = inputs
            .iter()
            .map(|&[x, y]| [-x, y])
            .enumerate()
            .filter(|&(_, input)| claim.covers(input));
        let (positions, mirrored): (Vec<_>, Vec<_>) = mirrored.unzip();
        compare(
            Promise::Symmetry,
            &mut positions
                .into_iter()
                .zip(subject.results(&mirrored).into_iter().map(|y| sign * y)),
        );
    }
    let some = (0..inputs.len()).step_by(inputs.len().div_ceil(ACCOMPANIED).max(1));
    let accompanied = some
        .clone()
        .zip(strangers(claim).into_iter().cycle())
        .flat_map(|(at, stranger)| [inputs[at], stranger]);
    compare(
        Promise::OneAnswer,
        &mut some.clone().zip(subject.results(&Vec::from_iter(accompanied)).into_iter().step_by(2)),
    );
    compare(
        Promise::OneAnswer,
        &mut some.step_by(8).map(|at| (at, subject.results(&inputs[at..=at])[0])),
    );
}

/// Inputs that send a vector down another path.
fn strangers(claim: &Claim) -> Vec<Arguments> {
    let values = [
        0.0,
        claim.format.largest(),
        f64::NAN,
        -1.0,
        claim.format.ulp(0.0),
        f64::NEG_INFINITY,
        1024.0,
    ];
    let within = |x: f64, at: usize| {
        claim.domain.iter().flatten().nth(at).map_or(x, |domain| x.max(domain.low).min(domain.high))
    };
    values.map(|x| [within(x, 0), within(3.0, 1)]).into()
}

/// The best result that flushing may have made this one from.
fn unflushed(subject: &Subject, case: &Case, result: f64) -> f64 {
    let least = Format::F32.smallest_normal();
    let zeroed = case.input.map(|x| if x.abs() < least { 0f64.copysign(x) } else { x });
    let acts_as_zero = || {
        zeroed.map(f64::to_bits) != case.input.map(f64::to_bits)
            && same(result, subject.results(&[zeroed])[0])
    };
    let (is_zero, magnitude) =
        (same(result, 0f64.copysign(case.nearest)), (case.nearest + case.offset * case.ulp).abs());
    match () {
        _ if same(result, case.nearest) || is_zero && magnitude < least || acts_as_zero() => {
            case.nearest
        }
        _ if is_zero && magnitude < 2.0 * least => {
            (least - Format::F32.ulp(0.0)).copysign(case.nearest)
        }
        _ => result,
    }
}
