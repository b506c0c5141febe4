//! The f64 kernels. Each function has three formulas, and every rung is put together from them.
//!
//! - The *quick* one is the f32 recipe's where the mathematics is the same, with more terms.
//! - The *close* one carries two words. Rounded, it is within 1 ULP. With more terms and a rounding
//!   test, it is the first pass of correct rounding.
//! - The *accurate* one works in an [`Expansion`] of any precision. It serves what the test or a
//!   guard leaves.
//!
//! No formula states its error. `ulpc-verify` computes that from the graph, as a [`Pass`].

mod angle;
mod area;
mod edges;
mod error_function;
mod exponential;
mod hyperbolic;
mod logarithm;
mod power;
mod precise;
mod roots;
mod sinusoid;
mod turns;
mod unrounded;

use std::cell::OnceCell;

use super::{Build, EVERY_VALUE, Grade, Rung};
use crate::contract::{CORRECTLY_ROUNDED, Rounding};
use crate::graph::{Arithmetic, Builder, Form, Pass, Value};
use crate::parts::expansion::Expansion;
use crate::request::Request;
use crate::{Format, Interval, Operation};
use Grade::{DoubleFirstPass, DoubleHigh, DoubleLow, DoubleMedium};
use edges::{Edges, Outcome};
use precise::Precise;
pub(super) use sinusoid::parts_of_pi;
use unrounded::Unrounded;

type Double<'g> = Value<'g, f64>;
type Formula = for<'g> fn(Double<'g>, Grade) -> Option<Unrounded<'g>>;

/// The precision of an accurate pass that must round correctly, and of one that need not.
const FULL_BITS: u32 = 150;
const LOOSE_BITS: u32 = 64;

/// Among the 2^112 pairs of arguments, some must be too hard for the full precision. With a word
/// more, the odds of there being one are about 2^-30.
fn for_pairs(x: Expansion) -> Expansion {
    x.wider((x.bits >= FULL_BITS).into())
}

const ONLY_LOW: &[Grade] = &[DoubleLow];
const UP_TO_MEDIUM: &[Grade] = &[DoubleLow, DoubleMedium];
const UP_TO_HIGH: &[Grade] = &[DoubleLow, DoubleMedium, DoubleHigh];

macro_rules! catalogue {
    ($name:literal) => {
        include_str!(concat!("../../../catalogue/f64/", $name, ".toml"))
    };
}
use catalogue;

pub struct Method {
    operation: Operation,
    /// Where the quick and the close formula serve a function of one argument.
    core: Interval,
    quick: Formula,
    /// The grades that it reaches with FMA, and without.
    quick_grades: [&'static [Grade]; 2],
    close: Formula,
    /// `None` where the formulas take every input.
    edges: for<'g> fn(Outcome<'g>) -> Option<Edges<'g>>,
    /// For every argument that the edges do not settle, at that argument's precision.
    accurate: for<'g> fn(Expansion<'g>) -> Option<Precise<'g>>,
    pub catalogue: &'static str,
}

const METHODS: &[&[Method]] = &[
    exponential::METHODS,
    logarithm::METHODS,
    sinusoid::METHODS,
    angle::METHODS,
    hyperbolic::METHODS,
    area::METHODS,
    error_function::METHODS,
    roots::METHODS,
    power::METHODS,
    turns::METHODS,
];

impl Method {
    pub fn of(operation: Operation) -> Option<&'static Self> {
        METHODS.iter().copied().flatten().find(|method| method.operation == operation)
    }

    pub fn rungs(&'static self) -> Vec<Rung> {
        let of_arithmetic = |(arithmetic, grades): (Arithmetic, &'static [Grade])| {
            let plan = |formula, grade, rounding| Plan { method: self, formula, grade, rounding };
            let quick = grades.iter().map(|&grade| plan(self.quick, grade, Rounding::Nearest));
            let high = (!grades.contains(&DoubleHigh))
                .then(|| plan(self.close, DoubleHigh, Rounding::Nearest));
            let correct = [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero]
                .map(|rounding| plan(self.close, DoubleFirstPass, rounding));
            Vec::from_iter(quick.chain(high).chain(correct).map(|plan| plan.rung(arithmetic)))
        };
        let arithmetics = [Arithmetic::Fused, Arithmetic::Unfused];
        arithmetics.into_iter().zip(self.quick_grades).flat_map(of_arithmetic).collect()
    }
}

/// How one rung is put together.
#[derive(Clone, Copy)]
pub struct Plan {
    method: &'static Method,
    formula: Formula,
    grade: Grade,
    pub rounding: Rounding,
}

impl Plan {
    fn rounds_correctly(self) -> bool {
        self.grade == DoubleFirstPass
    }

    fn rung(self, arithmetic: Arithmetic) -> Rung {
        let direction = self.rounding.to_string();
        let (label, goal) = match self.rounding {
            _ if !self.rounds_correctly() => self.grade.preset(),
            Rounding::Nearest => ("correct", CORRECTLY_ROUNDED),
            _ => (&*direction, CORRECTLY_ROUNDED),
        };
        let rung = Rung::of(label, goal, self.method.core, Build::Double(self));
        let rung = Rung { format: Format::F64, arithmetic, ..rung };
        let has_core = self.method.core != EVERY_VALUE && self.rounding == Rounding::Nearest;
        if has_core { rung } else { rung.guarded_only() }
    }

    pub(crate) fn kernel<'g>(self, graph: &'g Builder<'g>) -> Option<Double<'g>> {
        let (x, is_built) = (graph.argument(0), OnceCell::new());
        let unless = |condition: Option<Value<'g, bool>>, usual: Double<'g>| {
            let Some(condition) = condition else { return Some(usual) };
            let build = || {
                graph.set_accurate_pass(None, self.precise(x)?.rounded(self.rounding));
                Some(())
            };
            is_built.get_or_init(build).map(|()| graph.rare(condition, usual))
        };
        let unrounded = (self.formula)(x, self.grade)?;
        let core = if self.rounds_correctly() {
            let budget = graph.request(Request::Budget(self.common_path(graph)?))?[0][0];
            let (y, in_doubt) = unrounded.tested(self.rounding, budget);
            unless(Some(unrounded.unsure.map_or(in_doubt, |unsure| unsure | in_doubt)), y)?
        } else {
            unless(unrounded.unsure, unrounded.rounded())?
        };
        match self.edges(x, &unrounded, core).filter(|_| graph.form == Form::Guarded) {
            Some(Edges { outside, unsettled, value }) => {
                Some(graph.guard(outside, unless(unsettled, value)?, core))
            }
            None => Some(core),
        }
    }

    fn edges<'g>(self, x: Double<'g>, from: &Unrounded<'g>, core: Double<'g>) -> Option<Edges<'g>> {
        let (watched, directed) = (from.watched, self.rounding != Rounding::Nearest);
        (self.method.edges)(Outcome { x, watched, core, directed })
    }

    fn precise(self, x: Double) -> Option<Precise> {
        let bits = if self.rounds_correctly() { FULL_BITS } else { LOOSE_BITS };
        (self.method.accurate)(Expansion::new(&[x], bits))
    }

    /// The result where no branch is taken, or for correct rounding the first pass's two words.
    pub fn common_path<'g>(self, graph: &'g Builder<'g>) -> Option<Pass> {
        let (x, Method { operation, core, .. }) = (graph.argument::<f64>(0), self.method);
        let unrounded = (self.formula)(x, self.grade)?;
        let beyond = match operation.arity() {
            1 => x.less(core.low) | x.greater(core.high),
            _ => self.edges(x, &unrounded, x)?.outside,
        };
        let (weight, words) = match self.rounds_correctly() {
            true => (unrounded.weight, unrounded.number.both().to_vec()),
            false => (None, vec![unrounded.rounded()]),
        };
        let unused = unrounded.unsure.map_or(beyond, |unsure| unsure | beyond);
        let weight = unused.select(x.like(f64::INFINITY), weight.unwrap_or(x.like(1.0)));
        Some(Pass::new(*operation, weight, &words))
    }

    /// The accurate pass's words, and the result that it rounds them to.
    pub fn accurate_pass<'g>(self, graph: &'g Builder<'g>) -> Option<(Pass, Double<'g>)> {
        let precise = self.precise(graph.argument(0))?;
        let pass = Pass::new(self.method.operation, graph.float(1.0), precise.value.words());
        Some((pass, precise.rounded(self.rounding)))
    }
}
