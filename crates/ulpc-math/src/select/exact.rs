//! Choosing for arithmetic and conversions: the target's instruction, or else a routine.

use super::{Choice, Implementation, Need, Selector};
use crate::contract::{Denormals, Modifier, Rounding};
use crate::graph::{Arithmetic, Vendor};
use crate::recipes::FORMATS;
use crate::routines::{Calculation, Conversion, Routine};
use crate::{Format, Operation};

impl<'k> Selector<'_, 'k> {
    pub(super) fn arithmetic(&self, need: Need) -> Result<Choice<'k>, String> {
        let Need { operation, format, contract } = need;
        let (rounding, mut modifiers) = (contract.rounding, contract.modifiers.clone());
        check_modifiers(operation, &modifiers)?;
        if let Some(instruction) = self.instruction(need).filter(|_| modifiers.is_empty()) {
            return Ok(instruction);
        }
        // A bf16 instruction may be done in f32, which must not flush it.
        let would_flush = format == Format::Bf16 && contract.flushes_f32;
        if rounding == Rounding::Nearest
            && modifiers.is_empty()
            && !would_flush
            && self.has_instruction(operation, format)
        {
            return Ok(Choice::exact(Implementation::Ieee, format));
        }
        // A GPU that flushes would do so inside the routine, so it must be what the routine means.
        if self.target.gpu.is_some()
            && contract.denormals == Denormals::Flush
            && !modifiers.contains(&Modifier::Ftz)
        {
            modifiers.push(Modifier::Ftz);
        }
        let arithmetic = if self.target.fma { Arithmetic::Fused } else { Arithmetic::Unfused };
        let calculation = Calculation { operation, format, rounding, modifiers, arithmetic };
        // PTX leaves open when `ftz` looks at a result, and what the clamps make of −0.
        let settled = !contract.reproducible || calculation.modifiers.is_empty();
        let native =
            self.ptx_arithmetic(&calculation).filter(|_| settled).map(Implementation::Symbols);
        Ok(Choice::exact(
            native.unwrap_or(Implementation::Routine(Routine::Arithmetic(calculation))),
            format,
        ))
    }

    /// Every conversion can be met.
    pub fn conversion(&self, conversion: &Conversion, reproducible: bool) -> Choice<'k> {
        let Conversion { from, to, rounding, ref modifiers, random_bits } = *conversion;
        let plain = modifiers.is_empty()
            && random_bits.is_none()
            && (rounding == Rounding::Nearest || conversion.is_exact());
        let through_f32 = self.has("f16c") && (from == Format::F64 && to == Format::F16);
        let has_instruction = FORMATS.contains(&from)
            && FORMATS.contains(&to)
            && from.bits() != to.bits()
            && !through_f32
            && (self.has_arithmetic(to) && self.has_arithmetic(from) || from == Format::Bf16);
        let settled =
            !reproducible || modifiers.iter().all(|&modifier| modifier == Modifier::Saturate);
        let implementation = match self.ptx_conversion(conversion).filter(|_| settled) {
            _ if plain && has_instruction => Implementation::Ieee,
            Some(symbols) => Implementation::Symbols(symbols),
            None => Implementation::Routine(Routine::Conversion(conversion.clone())),
        };
        Choice::exact(implementation, to)
    }

    /// Whether LLVM rounds to `format` correctly and inline. On x86 it calls a runtime function
    /// for bf16, or uses an instruction that flushes subnormals.
    fn has_arithmetic(&self, format: Format) -> bool {
        format.bits() > 16 || !self.has("sse2") || (format == Format::F16 && self.has("f16c"))
    }

    /// Whether LLVM gives the correctly rounded result with no call.
    fn has_instruction(&self, operation: Operation, format: Format) -> bool {
        match (operation, format) {
            (Operation::Fma, Format::F32 | Format::F64) => self.target.fma,
            (Operation::Fma, Format::F16) => ["sm_53", "16-bit-insts", "fullfp16", "avx512fp16"]
                .iter()
                .any(|name| self.has(name)),
            (Operation::Fma, _) => self.has("sm_80"),
            // NVPTX's is a quotient, truncated and multiplied back, which is not exact.
            (Operation::Rem, _) => false,
            (Operation::Ldexp, _) => self.target.gpu == Some(Vendor::Amd) && format.bits() > 16,
            _ => {
                self.has_arithmetic(format)
                    && (!operation.is_exact() || self.has("sse4.1") || !self.has("sse2"))
            }
        }
    }
}

pub(super) fn check_modifiers(operation: Operation, modifiers: &[Modifier]) -> Result<(), String> {
    use Operation::*;
    let has = |modifier| modifiers.contains(&modifier);
    match operation {
        _ if modifiers.is_empty() => Ok(()),
        Add | Sub | Mul | Div | Sqrt if has(Modifier::Relu) => {
            Err("`relu` is for fma and conversions only".into())
        }
        Fma if has(Modifier::Relu) && has(Modifier::Saturate) => {
            Err("`saturate` and `relu` exclude each other".into())
        }
        Add | Sub | Mul | Div | Sqrt | Fma => Ok(()),
        _ => Err(format!(
            "`{}` is for add, sub, mul, div, fma, sqrt and conversions only",
            modifiers[0]
        )),
    }
}
