//! One function of a library, and the symbols that it comes as.

use ulpc_llvm::{Target, ir_type};
use ulpc_math::{Format, Operation};

#[derive(PartialEq)]
pub struct Export {
    pub operation: Operation,
    pub format: Format,
    pub scalar: String,
    pub array: String,
    pub has_libm_name: bool,
}

/// A function of vectors, by the vector function ABI.
pub struct Variant {
    pub symbol: String,
    pub lanes: usize,
    /// What its callers have.
    pub feature: &'static str,
}

impl Export {
    pub fn new(operation: Operation, format: Format, prefix: &str, libm_names: bool) -> Self {
        let own = format!("{prefix}{operation}_{format}");
        let is_in_libm = !operation.is_activation()
            && ![Operation::Rsqrt, Operation::Powi, Operation::Sinpi, Operation::Cospi]
                .contains(&operation);
        let has_libm_name = libm_names && is_in_libm && format.bits() >= 32;
        let scalar = match has_libm_name {
            true => format!("{operation}{}", if format == Format::F32 { "f" } else { "" }),
            false => own.clone(),
        };
        Self { operation, format, scalar, array: own + "_array", has_libm_name }
    }

    /// The element type in IR and in C.
    pub fn element(&self) -> [&'static str; 2] {
        let in_c = match self.format {
            Format::F16 => "_Float16",
            Format::Bf16 => "__bf16",
            format => ir_type(format),
        };
        [ir_type(self.format), in_c]
    }

    /// Each argument's type in IR and in C.
    pub fn parameters(&self) -> Vec<[&'static str; 2]> {
        match self.operation {
            Operation::Powi => vec![self.element(), ["i32", "int"]],
            _ => vec![self.element(); self.operation.arity()],
        }
    }

    /// Compilers ask for them only where every argument and the one result are `float` or `double`.
    pub fn variants(&self, target: &Target) -> Vec<Variant> {
        let sets: &[(char, usize, &str)] = match target.name() {
            _ if self.format.bits() < 32
                || [Operation::Powi, Operation::Sincos].contains(&self.operation) =>
            {
                &[]
            }
            _ if target.has("sse2") => {
                &[('b', 128, "sse2"), ('c', 256, "avx"), ('d', 256, "avx2"), ('e', 512, "avx512f")]
            }
            _ if target.has("neon") => &[('n', 64, "neon"), ('n', 128, "neon")],
            _ => &[],
        };
        let variant = |&(letter, bits, feature): &(char, usize, &'static str)| {
            let (lanes, kinds) =
                (bits / self.format.bits() as usize, "v".repeat(self.operation.arity()));
            Variant {
                symbol: format!("_ZGV{letter}N{lanes}{kinds}_{}", self.scalar),
                lanes,
                feature,
            }
        };
        sets.iter().map(variant).filter(|variant| variant.lanes > 1).collect()
    }
}
