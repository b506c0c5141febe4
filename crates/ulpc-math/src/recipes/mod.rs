//! One recipe per function: what the function promises, and a ladder of ways to compute it.

mod cos;
mod erf;
mod exp;
mod log;
mod sin;
mod tanh;

use std::rc::Rc;

use crate::contract::CORRECTLY_ROUNDED;
use crate::graph::{Arithmetic, Form, Value};
use crate::{Interval, Operation};

pub const RECIPES: &[&Recipe] =
    &[&exp::RECIPE, &log::RECIPE, &sin::RECIPE, &cos::RECIPE, &tanh::RECIPE, &erf::RECIPE];

/// The goal of the rungs for the `low` preset.
const LOW: f64 = 4096.0;

pub struct Recipe {
    pub operation: Operation,
    pub symmetry: Symmetry,
    /// No result but NaN lies outside it.
    pub range: Interval,
    pub rungs: fn() -> Vec<Rung>,
    /// The text of the committed [`crate::catalogue::Catalogue`].
    pub catalogue: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    None,
    Odd,
    Even,
}

/// Builds the result from the argument. `None` if a constant has not been fitted.
type Build = dyn for<'g> Fn(Value<'g, f32>) -> Option<Value<'g, f32>>;

/// One way to compute a function. It gives two kernels: a bare core and a guarded form.
#[derive(Clone)]
pub struct Rung {
    label: String,
    /// The error in ULP that certification must confirm.
    pub goal: f64,
    pub arithmetic: Arithmetic,
    /// Where the bare core is right.
    pub core: Interval,
    pub forms: &'static [Form],
    pub build: Rc<Build>,
}

impl Rung {
    /// A rung that uses FMA.
    pub fn new(
        label: &str,
        goal: f64,
        core: Interval,
        build: impl for<'g> Fn(Value<'g, f32>) -> Option<Value<'g, f32>> + 'static,
    ) -> Self {
        let (label, build) = (label.to_owned(), Rc::new(build));
        let forms = &[Form::Guarded, Form::Core];
        Self { label, goal, arithmetic: Arithmetic::Fused, core, forms, build }
    }

    pub fn correct(
        core: Interval,
        build: impl for<'g> Fn(Value<'g, f32>) -> Option<Value<'g, f32>> + 'static,
    ) -> Self {
        Self::new("correct", CORRECTLY_ROUNDED, core, build)
    }

    /// For a rung whose core already takes every input.
    pub fn guarded_only(self) -> Self {
        Self { forms: &[Form::Guarded], ..self }
    }

    pub fn without_fma(self) -> Self {
        Self { arithmetic: Arithmetic::Unfused, ..self }
    }

    pub fn name(&self) -> String {
        match self.arithmetic {
            Arithmetic::Fused => self.label.clone(),
            Arithmetic::Unfused => format!("{}.nofma", self.label),
        }
    }
}
