//! One recipe per function: what the function promises, and a ladder of ways to compute it.
//!
//! A recipe states its accurate pass, its method and its rungs for looser bounds. The kernels that
//! round correctly, and those for the 16-bit formats, follow from these. The module `double` has the
//! f64 kernels, which take the same formulas further where they can.

mod acos;
mod acosh;
mod asin;
mod asinh;
mod atan;
mod atan2;
mod atanh;
mod cbrt;
mod cos;
mod cosh;
mod cospi;
mod derived;
mod double;
mod erf;
mod erfc;
mod exp;
mod exp10;
mod exp2;
mod expm1;
mod gelu;
mod gelu_tanh;
mod hypot;
mod log;
mod log10;
mod log1p;
mod log2;
mod method;
mod pow;
mod powi;
mod rsqrt;
mod rung;
mod sigmoid;
mod silu;
mod sin;
mod sinh;
mod sinpi;
mod softplus;
mod tan;
mod tanh;

use crate::graph::Value;
use crate::{Format, Interval, Operation};
pub use double::Plan;
pub(crate) use method::{Formula, Grade, Method};
pub use rung::{Build, Rung};

pub const RECIPES: &[&Recipe] = &[
    &exp::RECIPE,
    &exp2::RECIPE,
    &exp10::RECIPE,
    &expm1::RECIPE,
    &log::RECIPE,
    &log2::RECIPE,
    &log10::RECIPE,
    &log1p::RECIPE,
    &sin::RECIPE,
    &cos::RECIPE,
    &tan::RECIPE,
    &asin::RECIPE,
    &acos::RECIPE,
    &atan::RECIPE,
    &sinh::RECIPE,
    &cosh::RECIPE,
    &tanh::RECIPE,
    &asinh::RECIPE,
    &acosh::RECIPE,
    &atanh::RECIPE,
    &erf::RECIPE,
    &erfc::RECIPE,
    &cbrt::RECIPE,
    &rsqrt::RECIPE,
    &pow::RECIPE,
    &atan2::RECIPE,
    &hypot::RECIPE,
    &powi::RECIPE,
    &sinpi::RECIPE,
    &cospi::RECIPE,
    &sigmoid::RECIPE,
    &silu::RECIPE,
    &gelu::RECIPE,
    &gelu_tanh::RECIPE,
    &softplus::RECIPE,
];

/// The formats that have kernels.
pub const FORMATS: [Format; 4] = [Format::F32, Format::F16, Format::Bf16, Format::F64];

/// The goal of the rungs for the `low` preset.
pub(crate) const LOW: f64 = 4096.0;
pub(crate) const DOUBLE_LOW: f64 = crate::power_of_two(26);

const EVERY_VALUE: Interval = Interval::within(f64::INFINITY);
const NOT_NEGATIVE: Interval = Interval::new(0.0, f64::INFINITY);

/// A step takes the first argument, and asks the graph for a second. It gives `None` if a constant
/// has not been fitted.
pub struct Recipe {
    pub operation: Operation,
    /// In the first argument.
    pub symmetry: Symmetry,
    /// No result but NaN lies outside it.
    pub range: Interval,
    /// The function at every f32, within a few ULP of f64. Where the exact value lies closer than
    /// that to a float, it gives a stand-in on the same side: see `parts::stand_in`.
    pub accurate: for<'g> fn(Value<'g, f64>) -> Option<Value<'g, f64>>,
    method: Method,
    /// The f32 rungs for bounds looser than correct rounding.
    ladder: fn(Method) -> Vec<Rung>,
    /// The text of the committed [`crate::catalogue::Catalogue`] for the formats up to f32.
    catalogue: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    None,
    Odd,
    Even,
}

impl Recipe {
    pub fn of(operation: Operation) -> Option<&'static Self> {
        RECIPES.iter().copied().find(|recipe| recipe.operation == operation)
    }

    /// The text of the committed [`crate::catalogue::Catalogue`] that has the kernels of `format`.
    pub fn catalogue(&self, format: Format) -> &'static str {
        match format {
            Format::F64 => double::Method::of(self.operation).map_or("", |method| method.catalogue),
            _ => self.catalogue,
        }
    }
}
