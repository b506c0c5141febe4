//! The operations that a contract can bind.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Operation {
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    Cbrt,
    Rsqrt,
    Pow,
    Atan2,
    Hypot,
    Sincos,
    Powi,
    Sinpi,
    Cospi,
    Sigmoid,
    Silu,
    Gelu,
    #[strum(serialize = "gelu_tanh")]
    GeluTanh,
    Softplus,
    #[strum(to_string = "add", serialize = "fadd")]
    Add,
    #[strum(to_string = "sub", serialize = "fsub")]
    Sub,
    #[strum(to_string = "mul", serialize = "fmul")]
    Mul,
    #[strum(to_string = "div", serialize = "fdiv")]
    Div,
    #[strum(to_string = "rem", serialize = "frem")]
    Rem,
    Sqrt,
    Fma,
    Ldexp,
    Convert,
    Floor,
    Ceil,
    Trunc,
    Round,
    #[serde(rename = "roundeven")]
    RoundEven,
}

impl Operation {
    /// Whether IEEE 754 requires the result to be correctly rounded. A bound reaches such an
    /// operation only by sitting on it or naming it.
    pub fn is_arithmetic(self) -> bool {
        use Operation::*;
        self.is_exact() || matches!(self, Add | Sub | Mul | Div | Sqrt | Fma | Ldexp | Convert)
    }

    /// Whether the result never needs rounding, so that no direction changes it.
    pub fn is_exact(self) -> bool {
        use Operation::*;
        matches!(self, Rem | Floor | Ceil | Trunc | Round | RoundEven)
    }

    /// Whether it is one of the neural networks' functions, which no math library has.
    pub fn is_activation(self) -> bool {
        use Operation::*;
        matches!(self, Sigmoid | Silu | Gelu | GeluTanh | Softplus)
    }

    pub fn is_periodic(self) -> bool {
        use Operation::*;
        matches!(self, Sin | Cos | Tan | Sinpi | Cospi)
    }

    /// The number of numeric arguments.
    pub fn arity(self) -> usize {
        use Operation::*;
        match self {
            Fma => 3,
            Pow | Atan2 | Hypot | Powi | Add | Sub | Mul | Div | Rem | Ldexp => 2,
            _ => 1,
        }
    }
}
