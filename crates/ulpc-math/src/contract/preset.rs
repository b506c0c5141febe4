//! Named values of the error bound.

use strum::{EnumString, VariantNames};

use super::CORRECTLY_ROUNDED;
use crate::recipes::{DOUBLE_LOW, LOW};
use crate::{Format, Operation};

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Preset {
    Correct,
    High,
    Medium,
    Low,
    #[strum(to_string = "opencl", serialize = "sycl")]
    OpenCl,
    Cuda,
}

impl Preset {
    pub(super) fn ulps(self, operation: Operation, format: Format) -> f64 {
        match (self, format) {
            (Self::Correct, _) => CORRECTLY_ROUNDED,
            (Self::High, _) => 1.0,
            (Self::Low, Format::F32) => LOW,
            (Self::Low, Format::F64) => DOUBLE_LOW,
            (Self::Medium | Self::Low, _) => 4.0,
            (Self::OpenCl, _) => opencl(operation, format),
            // CUDA counts from the correctly rounded result, not from the exact one.
            (Self::Cuda, _) => cuda(operation, format) + CORRECTLY_ROUNDED,
        }
    }
}

fn opencl(operation: Operation, format: Format) -> f64 {
    use Operation::*;
    let sixteen_bits = matches!(format, Format::F16 | Format::Bf16);
    match operation {
        Div if format == Format::F32 => 2.5,
        Sqrt if format == Format::F32 => 3.0,
        _ if operation.is_arithmetic() => CORRECTLY_ROUNDED,
        Pow | Powi | Erf | Erfc if sixteen_bits => 4.0,
        Rsqrt if sixteen_bits => 1.0,
        _ if sixteen_bits => 2.0,
        Log1p | Cbrt | Rsqrt => 2.0,
        Exp | Exp2 | Exp10 | Expm1 | Log | Log2 | Log10 => 3.0,
        Tan | Atan | Tanh | Atanh => 5.0,
        Atan2 => 6.0,
        Pow | Powi | Erf | Erfc => 16.0,
        _ => 4.0,
    }
}

fn cuda(operation: Operation, format: Format) -> f64 {
    use Operation::*;
    let (single, double) = match operation {
        _ if operation.is_arithmetic() => (0.0, 0.0),
        Expm1 | Log | Log2 | Log1p | Cbrt => (1.0, 1.0),
        Exp | Exp2 | Exp10 | Log10 | Cosh | Tanh | Rsqrt => (2.0, 1.0),
        Sinpi | Cospi => (1.0, 2.0),
        Atan2 | Sinh | Atanh | Hypot => (3.0, 2.0),
        Asinh => (3.0, 3.0),
        Tan | Pow | Powi => (4.0, 2.0),
        Acosh => (4.0, 3.0),
        Erfc => (4.0, 5.0),
        _ => (2.0, 2.0),
    };
    if format == Format::F64 { double } else { single }
}
