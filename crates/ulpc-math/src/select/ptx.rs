//! NVIDIA's exact instructions that LLVM's plain operations do not reach.

use super::Selector;
use crate::contract::{Modifier, Rounding};
use crate::graph::Vendor;
use crate::library::{Signature, Symbol};
use crate::routines::{Calculation, Conversion};
use crate::{Format, Operation};

fn symbol(name: String, lanes: usize, signature: Signature) -> Symbol {
    Symbol { name, lanes, features: Vec::new(), signature }
}

fn suffix(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "rn",
        Rounding::Zero => "rz",
        Rounding::Down => "rm",
        Rounding::Up => "rp",
        Rounding::Away => "rna",
    }
}

/// For each modifier, its `text` if it is among `modifiers`.
fn spelt(modifiers: &[Modifier], texts: [(Modifier, &'static str); 3]) -> [&'static str; 3] {
    texts.map(|(modifier, text)| if modifiers.contains(&modifier) { text } else { "" })
}

impl Selector<'_, '_> {
    pub(super) fn ptx_arithmetic(&self, calculation: &Calculation) -> Option<Vec<Symbol>> {
        use Operation::*;
        let Calculation { operation, format, rounding, ref modifiers, .. } = *calculation;
        if self.target.gpu != Some(Vendor::Nvidia)
            || !matches!(operation, Add | Sub | Mul | Div | Sqrt | Fma)
        {
            return None;
        }
        let [ftz, sat, relu] = spelt(
            modifiers,
            [(Modifier::Ftz, ".ftz"), (Modifier::Saturate, ".sat"), (Modifier::Relu, ".relu")],
        );
        let (rnd, divides) = (suffix(rounding), matches!(operation, Div | Sqrt));
        let intrinsic = |ty: &str| {
            let (name, signature) = if operation == Sub {
                (Add, Signature::NegatesSecond)
            } else {
                (operation, Signature::Plain)
            };
            vec![symbol(format!("llvm.nvvm.{name}.{rnd}{ftz}{sat}.{ty}"), 1, signature)]
        };
        let instruction = format!("{operation}.{rnd}{ftz}{sat}{relu}.{format}");
        let in_pairs = || {
            vec![
                symbol(instruction.clone(), 1, Signature::Ptx),
                symbol(format!("{instruction}x2"), 2, Signature::Ptx),
            ]
        };
        match format {
            Format::F64 => modifiers.is_empty().then(|| intrinsic("d")),
            Format::F32 if !relu.is_empty() || (divides && !sat.is_empty()) => None,
            Format::F32 if operation == Mul && !sat.is_empty() => {
                Some(vec![symbol(instruction, 1, Signature::Ptx)])
            }
            Format::F32 => Some(intrinsic("f")),
            _ if rounding != Rounding::Nearest || divides => None,
            Format::F16 => self.has(if relu.is_empty() { "sm_53" } else { "sm_80" }).then(in_pairs),
            _ => (modifiers == &[Modifier::Relu] && self.has("sm_80")).then(in_pairs),
        }
    }

    pub(super) fn ptx_conversion(&self, conversion: &Conversion) -> Option<Vec<Symbol>> {
        use Format::*;
        use Rounding::*;
        let Conversion { from, to, rounding, ref modifiers, random_bits } = *conversion;
        if self.target.gpu != Some(Vendor::Nvidia) || random_bits.is_some() {
            return None;
        }
        let texts = [
            (Modifier::Ftz, ".ftz"),
            (Modifier::Saturate, ".satfinite"),
            (Modifier::Relu, ".relu"),
        ];
        let ([ftz, sat, relu], rnd) = (spelt(modifiers, texts), suffix(rounding));
        let saturates = !sat.is_empty();
        let (single, pair) =
            (Signature::Plain, |narrow| Signature::PackedPair(if narrow == E2m1 { 4 } else { 8 }));
        let source = if from == F32 { "ff".into() } else { format!("{from}x2") };
        let (name, signature, needs) = match (from, to, rounding) {
            (F64, F32, Nearest | Zero | Up | Down) if !saturates && relu.is_empty() => {
                (format!("d2f.{rnd}{ftz}"), single, "sm_50")
            }
            _ if !ftz.is_empty() => return None,
            (F32, F16 | Bf16, Nearest | Zero) => {
                let one = symbol(format!("llvm.nvvm.f2{to}.{rnd}{relu}{sat}"), 1, single);
                let two = symbol(format!("llvm.nvvm.ff2{to}x2.{rnd}{relu}{sat}"), 2, pair(to));
                return self.has("sm_80").then(|| vec![one, two]);
            }
            (F32, Tf32, Away) if relu.is_empty() => (
                format!("f2tf32.rna{sat}"),
                Signature::HighBits,
                if saturates { "sm_89" } else { "sm_80" },
            ),
            (F32, Tf32, Nearest | Zero) => (
                format!("f2tf32.{rnd}{relu}{sat}"),
                Signature::HighBits,
                if saturates { "sm_100" } else { "sm_90" },
            ),
            (F32 | F16, E4m3 | E5m2, Nearest) if saturates => {
                (format!("{source}.to.{to}x2.rn{relu}"), pair(to), "sm_89")
            }
            (F32, E2m3 | E3m2 | E2m1, Nearest) => {
                (format!("ff.to.{to}x2.rn{relu}.satfinite"), pair(to), "narrow-floats")
            }
            (F32 | Bf16, E8m0, Zero | Up) if relu.is_empty() => {
                (format!("{source}.to.ue8m0x2.{rnd}{sat}"), pair(to), "narrow-floats")
            }
            (E4m3 | E5m2, F16, _) if !saturates => {
                (format!("{from}x2.to.f16x2.rn{relu}"), pair(from), "sm_89")
            }
            (E2m3 | E3m2 | E2m1, F16, _) => {
                (format!("{from}x2.to.f16x2.rn{relu}"), pair(from), "narrow-floats")
            }
            (E8m0, Bf16, _) => ("ue8m0x2.to.bf16x2".into(), pair(from), "narrow-floats"),
            _ => return None,
        };
        let lanes = if matches!(signature, Signature::PackedPair(_)) { 2 } else { 1 };
        self.has(needs).then(|| vec![symbol(format!("llvm.nvvm.{name}"), lanes, signature)])
    }
}
