//! The error budget of a pass, from its graph.
//!
//! At one input, each step's rounding error reaches the result multiplied by the result's derivative
//! in that step, and one backward walk gives all those. The budget has two shares:
//!
//! - *Rounding:* every step that can round, in the reduction or after it, at half an ULP and with
//!   the worst sign. What a later step recovers has a derivative of 0, and costs nothing.
//! - *Approximation:* the error that is left against MPFR when the actual roundings are taken out.
//!   That is the polynomial's, the tables' and that of the reduction's constants.
//!
//! Unlike the error itself, this is a smooth function of the input between a few jumps, so a sample
//! and a climb from its highest points find its maximum. A step counts as exact at an input if it is
//! exact there and at several neighbours.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use rug::Float;
use ulpc_math::graph::{Node, Op, Pass, Type};
use ulpc_math::{Format, Operation, power_of_two};

use super::inputs::{DRAWS, codes, legal, weak_points};
use crate::case::{Case, value};
use crate::inputs::Arguments;

const PRECISION: u32 = 256;
/// Of each kind of random input.
const SAMPLES: usize = 4096;
const CLIMBS: usize = 48;
const NEIGHBOURS: u64 = 6;
/// For the distance from the highest point found to the highest there is.
const MARGIN: f64 = 1.02;

/// In ULP for a pass of one word, and else relative to the value and the weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub approximation: f64,
    pub rounding: f64,
    /// Where their sum is greatest.
    pub input: Arguments,
    /// The greatest actual error among the inputs that were budgeted.
    pub seen: f64,
}

impl Budget {
    pub fn whole(&self) -> f64 {
        (self.approximation + self.rounding) * MARGIN
    }

    pub fn of_common_path(pass: &Pass) -> Self {
        let mut inputs = random_inputs(pass.operation, SAMPLES);
        inputs.extend(weak_points(pass.operation));
        Self::greatest(pass, &inputs, CLIMBS, |_| true).expect("a pass serves its working range")
    }

    /// The same, or a higher one near one of `suspects`.
    pub fn or_near(self, pass: &Pass, suspects: &[Arguments]) -> Self {
        Self::greatest(pass, suspects, CLIMBS / 8, |_| true)
            .map_or(self, |other| self.higher(other))
    }

    /// A stand-in serves where the result hugs a float far out or near 0, or leaves the normal range, and its error
    /// means nothing.
    pub fn of_accurate_pass(pass: &Pass) -> Self {
        let mut inputs = random_inputs(pass.operation, SAMPLES / 32);
        inputs.extend(weak_points(pass.operation).into_iter().rev().step_by(32));
        let is_computed = |case: &Case| {
            let is_moderate = pass.operation.arity() == 1
                && (power_of_two(-59)..5.0).contains(&case.input[0].abs());
            case.is_ordinary(pass.operation)
                && case.nearest.is_normal()
                && (is_moderate || case.offset.abs() > 0.2)
        };
        Self::greatest(pass, &inputs, 2, is_computed).expect("a pass serves its working range")
    }

    fn greatest(
        pass: &Pass,
        inputs: &[Arguments],
        climbs: usize,
        counts: impl Fn(&Case) -> bool + Sync,
    ) -> Option<Self> {
        let mut starts: Vec<Self> =
            inputs.par_iter().filter_map(|&input| at(pass, input, &counts)).collect();
        starts.sort_by(|a, b| b.whole().total_cmp(&a.whole()));
        // Each climbs by itself, as the highest start need not be under the highest peak.
        let climb = |start: &Self| {
            let mut random = SmallRng::seed_from_u64(start.input[0].to_bits());
            (8..40).flat_map(|step| [step * 5 / 8; 3]).fold(*start, |best, step| {
                let nudge =
                    |x: f64| x * (1.0 + random.random_range(-1.0..1.0) * power_of_two(-step));
                let other = at(pass, legal(pass.operation, best.input.map(nudge)), &counts);
                other.map_or(best, |other| best.higher(other))
            })
        };
        let peaks: Vec<Self> = starts.par_iter().take(climbs).map(climb).collect();
        starts.into_iter().chain(peaks).reduce(Self::higher)
    }

    fn higher(self, other: Self) -> Self {
        let higher = if other.whole() > self.whole() { other } else { self };
        Self { seen: self.seen.max(other.seen), ..higher }
    }
}

fn random_inputs(operation: Operation, count: usize) -> Vec<Arguments> {
    let mut random = SmallRng::seed_from_u64(1);
    (0..count).flat_map(|_| DRAWS.map(|draw| draw(operation, &mut random))).collect()
}

/// Every node's value at one input.
struct Trace<'a> {
    nodes: &'a [Node],
    bits: Vec<u64>,
}

impl Trace<'_> {
    fn float(&self, id: usize) -> f64 {
        f64::from_bits(self.bits[id])
    }

    fn operands(&self, id: usize) -> [f64; 3] {
        [0, 1, 2].map(|at| self.nodes[id].operands.get(at).map_or(0.0, |&id| self.float(id)))
    }

    /// Whether the step adds a large constant in order to round, and so chooses a whole number.
    fn chooses(&self, id: usize) -> bool {
        let Node { op, operands, ty } = &self.nodes[id];
        let is_shifter = |&last: &usize| {
            matches!(self.nodes[last].op, Op::Constant(_)) && self.float(last).abs() > 1e9
        };
        *ty == Type::F64
            && matches!(op, Op::Add | Op::Fma)
            && operands.last().is_some_and(is_shifter)
    }

    /// How much the step's result is above the exact one of its operands.
    fn rounding_error(&self, id: usize) -> f64 {
        let ([a, b, c], result) = (self.operands(id), self.float(id));
        let lost = |a: f64, b: f64| (a - ((a + b) - ((a + b) - a))) + (b - ((a + b) - a));
        match self.nodes[id].op {
            _ if self.nodes[id].ty != Type::F64 || self.chooses(id) => 0.0,
            Op::Add => -lost(a, b),
            Op::Sub => -lost(a, -b),
            Op::Mul => (-a).mul_add(b, result),
            Op::Fma => ((result - (a * b + c)) - lost(a * b, c)) - a.mul_add(b, -(a * b)),
            Op::Div => result.mul_add(b, -a) / b,
            Op::Sqrt if a != 0.0 => result.mul_add(result, -a) / (2.0 * result),
            _ => 0.0,
        }
    }

    /// The most that it could be. A sum loses no more than its smaller term.
    fn worst_rounding(&self, id: usize) -> f64 {
        let [a, b, c] = self.operands(id).map(f64::abs);
        // A power of two may have been rounded up to, from the binade below.
        let (result, error) = (self.float(id), self.rounding_error(id));
        let unrounded =
            if error * result.signum() < 0.0 { result } else { result.abs().next_down() };
        (Format::F64.ulp(unrounded) / 2.0).min(match self.nodes[id].op {
            Op::Add | Op::Sub => a.min(b),
            Op::Fma if c != 0.0 => a * b,
            _ => f64::INFINITY,
        })
    }

    /// The step's derivative in each operand. An integer counts the last places of a float, so
    /// steps on a sign or an exponent pass a change on, and shifts and masks of the low bits do not.
    fn derivatives(&self, id: usize) -> Vec<Float> {
        let (Node { op, operands, ty }, [a, b, _]) = (&self.nodes[id], self.operands(id));
        let number = |value: f64| Float::with_val(PRECISION, value);
        let last_place = |x: f64| number(Format::F64.ulp(x).copysign(x));
        let bits = |at: usize| self.bits[operands[at]];
        let slopes = match op {
            _ if self.chooses(id) => vec![],
            Op::Div => return vec![number(b).recip(), number(-self.float(id)) / b],
            Op::Sqrt if a != 0.0 => return vec![number(0.5) / self.float(id)],
            Op::Bitcast if *ty == Type::F64 => return vec![last_place(self.float(id))],
            Op::Bitcast => return vec![last_place(a).recip()],
            Op::Add | Op::Or | Op::Xor => vec![1.0, 1.0],
            Op::Sub => vec![1.0, -1.0],
            Op::Mul => vec![b, a],
            Op::Fma => vec![b, a, 1.0],
            Op::Neg => vec![-1.0],
            Op::Abs => vec![a.signum()],
            Op::And => vec![(bits(1) & 1) as f64, 0.0],
            Op::AtMost if a <= b => vec![1.0],
            Op::AtLeast if a > b => vec![1.0],
            Op::AtMost | Op::AtLeast => vec![0.0, 1.0],
            Op::Select => vec![0.0, bits(0) as f64, (1 - bits(0)) as f64],
            _ => vec![],
        };
        slopes.into_iter().map(number).collect()
    }

    /// Whether both inputs go the same way through the graph.
    fn is_like(&self, other: &Self) -> bool {
        let decides = |id: usize| self.nodes[id].ty == Type::Bool || self.chooses(id);
        (0..self.nodes.len()).all(|id| self.bits[id] == other.bits[id] || !decides(id))
    }
}

/// `None` where the pass is not used, or there is no error to speak of.
fn at(pass: &Pass, input: Arguments, counts: impl Fn(&Case) -> bool) -> Option<Budget> {
    let (operation, nodes) = (pass.operation, pass.graph.nodes());
    let trace = |input| Trace { nodes, bits: pass.graph.trace(&codes(operation, input)) };
    let (here, exact) = (trace(input), value(operation, input, PRECISION));
    let (case, weight) = (Case::from_value(input, &exact), here.float(pass.weight()));
    if !(weight.is_finite() && case.nearest.is_finite() && case.offset != 0.0 && counts(&case)) {
        return None;
    }
    let words = pass.words().iter().map(|&word| here.float(word));
    let sum = words.fold(Float::new(2 * PRECISION), |sum, word| sum + word);
    let (error, unit) = if pass.words().len() == 1 {
        (sum - exact, Float::with_val(53, case.ulp))
    } else {
        let binades = (exact.clone() / &sum).abs().log2().to_f64().round() as i32;
        let scaled = (exact >> binades).copysign(&sum);
        (sum - &scaled, scaled.abs() * weight)
    };

    let mut random = SmallRng::seed_from_u64(input[0].to_bits());
    let mut nudge = |x: f64| f64::from_bits(x.to_bits() ^ random.random_range(0..1024));
    let near = (0..NEIGHBOURS).map(|_| trace(legal(operation, input.map(&mut nudge))));
    let near = Vec::from_iter(near.filter(|near| near.is_like(&here)));

    let mut reach = vec![Float::new(PRECISION); nodes.len()];
    pass.words().iter().for_each(|&word| reach[word] += unit.clone().recip());
    let (seen, mut rounding) = ((error / unit).to_f64(), 0.0);
    let mut approximation = seen;
    for id in (0..nodes.len()).rev() {
        if reach[id].is_zero() || nodes[id].ty == Type::Bool {
            continue;
        }
        let own = reach[id].clone();
        if [&here].into_iter().chain(&near).any(|trace| trace.rounding_error(id) != 0.0) {
            approximation -= (own.clone() * here.rounding_error(id)).to_f64();
            rounding += (own.clone() * here.worst_rounding(id)).to_f64().abs();
        }
        for (&operand, slope) in nodes[id].operands.iter().zip(here.derivatives(id)) {
            if !slope.is_zero() {
                reach[operand] += slope * &own;
            }
        }
    }
    assert!((approximation + rounding).is_finite(), "{operation} has no budget at {input:?}");
    Some(Budget { approximation: approximation.abs(), rounding, input, seen: seen.abs() })
}
