//! One way to compute a function.

use std::rc::Rc;

use super::Plan;
use crate::graph::{Arithmetic, Form, Value};
use crate::{Format, Interval};

/// Builds the result from the first argument. `None` if a constant has not been fitted.
type Steps<T> = dyn for<'g> Fn(Value<'g, f32>) -> Option<Value<'g, T>>;

#[derive(Clone)]
pub enum Build {
    Narrow(Rc<Steps<f32>>),
    Wide(Rc<Steps<f64>>),
    /// From f64 arguments.
    Double(Plan),
}

/// It gives two kernels: a bare core and a guarded form.
#[derive(Clone)]
pub struct Rung {
    pub(super) label: String,
    pub format: Format,
    /// The error in ULP that certification must confirm. Where inputs can only be sampled, it is
    /// the error budget, and becomes the bound.
    pub goal: f64,
    /// See [`crate::kernel::Kernel::directed`].
    pub directed: bool,
    pub arithmetic: Arithmetic,
    /// Where the bare core is right.
    pub core: Interval,
    pub forms: &'static [Form],
    pub build: Build,
}

impl Rung {
    /// An f32 rung that rounds to nearest and uses FMA.
    pub fn new(
        label: &str,
        goal: f64,
        core: Interval,
        build: impl for<'g> Fn(Value<'g, f32>) -> Option<Value<'g, f32>> + 'static,
    ) -> Self {
        Self::of(label, goal, core, Build::Narrow(Rc::new(build)))
    }

    pub(super) fn of(label: &str, goal: f64, core: Interval, build: Build) -> Self {
        Self {
            label: label.to_owned(),
            format: Format::F32,
            goal,
            directed: false,
            arithmetic: Arithmetic::Fused,
            core,
            forms: &[Form::Guarded, Form::Core],
            build,
        }
    }

    /// For a rung whose core already takes every input.
    pub fn guarded_only(self) -> Self {
        Self { forms: &[Form::Guarded], ..self }
    }

    /// For a rung that is there only for the 16-bit kernels that follow from it.
    pub fn for_sixteen_bits(self) -> Self {
        Self { format: Format::F16, ..self }
    }

    pub fn without_fma(self) -> Self {
        Self { arithmetic: Arithmetic::Unfused, ..self }
    }

    /// Each of `rungs` with FMA, and then each without.
    pub fn both_ways<const N: usize>(rungs: [Self; N]) -> Vec<Self> {
        [rungs.clone(), rungs.map(Self::without_fma)].concat()
    }

    pub fn name(&self) -> String {
        match self.arithmetic {
            Arithmetic::Fused => self.label.clone(),
            Arithmetic::Unfused => format!("{}.nofma", self.label),
        }
    }
}
