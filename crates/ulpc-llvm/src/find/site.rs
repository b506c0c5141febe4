//! One operation in the program: what it is, and its contract.

use ulpc_math::contract::{Contract, Exceptions, Field, Level, Rounding, Scope, resolve};
use ulpc_math::{Format, Interval, Operation};

use super::names::{self, Recognised};
use super::{Finder, Spelling, nvvm, signature};
use crate::ffi::{Opcode, Type, Value};

pub struct Site<'m> {
    pub instruction: Value<'m>,
    pub location: String,
    pub operation: Operation,
    /// Of the result.
    pub format: Format,
    /// What a conversion takes.
    pub source: Option<Source>,
    pub spelling: Spelling,
    /// How an NVVM intrinsic holds its lanes.
    pub packing: Option<nvvm::Packing>,
    /// Of the instruction's operands, less any metadata.
    pub types: Vec<Type<'m>>,
    pub contract: Contract,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Float(Format),
    Integer { signed: bool },
}

impl<'m> Finder<'_, 'm> {
    /// `enclosing` are the function's scopes and those beyond it.
    pub(super) fn site(
        &self,
        instruction: Value<'m>,
        location: &str,
        enclosing: &[Scope],
    ) -> Result<Option<Site<'m>>, String> {
        let callee = instruction.callee();
        let recognised = match callee {
            Some(callee) => names::recognise(callee)?,
            None => arithmetic(instruction.opcode()),
        };
        let Some(recognised) = recognised else {
            return refuse_direction(instruction, enclosing).map(|()| None);
        };
        let Recognised { operation, spelling, packing, .. } = recognised;
        if let Some(callee) = callee
            && spelling.is_library_name()
            && (instruction.has_flag("nobuiltin") || callee.has_flag("nobuiltin"))
        {
            return Ok(None);
        }
        let (arguments, modes): (Vec<_>, Vec<_>) = instruction
            .operands()
            .into_iter()
            .partition(|operand| operand.as_metadata_string().is_none());
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let Some((format, source)) = signature::formats(&recognised, instruction.ty(), &types)?
        else {
            let rounding = resolve(&Vec::from_iter(enclosing), operation, Format::F64).rounding;
            if rounding == Rounding::Nearest || operation.is_exact() || spelling.is_library_name() {
                return Ok(None);
            }
            let other =
                Some(instruction.ty()).filter(|ty| ty.format().is_none()).unwrap_or(types[0]);
            return Err(format!(
                "{other} cannot round {rounding}; only f16, bf16, f32 and f64 can"
            ));
        };

        // What the name or a metadata argument says is the innermost setting.
        let level = Level::Operation(operation);
        let mut innermost = recognised
            .settings
            .iter()
            .fold(Scope::new(level), |scope, (field, text)| scope.with(*field, text));
        let mut uses_environment = self.gpu.is_none()
            && spelling != Spelling::Constrained
            && callee.is_some()
            && instruction.has_flag("strictfp");
        for mode in modes.iter().filter_map(|mode| mode.as_metadata_string()) {
            match mode.as_str() {
                "fpexcept.ignore" => {}
                "round.dynamic" if self.gpu.is_some() => {}
                // On a CPU, a constrained intrinsic's rounding asserts the current mode.
                _ if mode.parse::<Rounding>().is_ok()
                    && (self.gpu.is_some() || spelling != Spelling::Constrained) =>
                {
                    innermost = innermost.with(Field::Rounding, &mode);
                }
                _ => uses_environment |= mode != "round.tonearest",
            }
        }
        let mut scopes = vec![innermost];
        if callee.is_none() {
            scopes.extend(self.annotations.scopes(instruction, level)?);
        }
        for holder in callee.into_iter().flat_map(|callee| [instruction, callee]) {
            scopes.extend(self.scopes_on(holder, level)?);
        }
        let mut fpmath = Scope::new(Level::Metadata);
        if let Some(ulps) =
            instruction.metadata("fpmath").first().and_then(|ulps| ulps.as_float_constant())
        {
            fpmath
                .set(Field::MaxError, &ulps.to_string())
                .map_err(|cause| format!("!fpmath: {cause}"))?;
        }
        // The denormal mode concerns a conversion if either side is f32.
        let contract_format =
            if source == Some(Source::Float(Format::F32)) { Format::F32 } else { format };
        let scopes: Vec<_> = scopes.iter().chain(enclosing).chain([&fpmath]).collect();
        let mut contract = resolve(&scopes, operation, contract_format);
        if uses_environment {
            contract.exceptions = Exceptions::Strict;
        }
        // A reciprocal has instructions of its own.
        let is_reciprocal =
            operation == Operation::Div && arguments[0].as_float_constant() == Some(1.0);
        if is_reciprocal && self.gpu.is_some() && contract.asked_at.is_some() {
            let divisors =
                contract.domain.map_or(Interval::within(f64::INFINITY), |domain| domain[1]);
            contract.domain = Some(vec![Interval::new(1.0, 1.0), divisors]);
        }
        let location = location.to_owned();
        Ok(Some(Site {
            instruction,
            location,
            operation,
            format,
            source,
            spelling,
            packing,
            types,
            contract,
        }))
    }
}

/// Reductions and atomics also round, but always to nearest.
fn refuse_direction(instruction: Value, enclosing: &[Scope]) -> Result<(), String> {
    let name = match instruction.callee() {
        Some(callee) => callee.name(),
        None if instruction.is_atomic_sum() => "atomicrmw.fadd".into(),
        None => return Ok(()),
    };
    let families = ["atomicrmw.", "llvm.vector.reduce.", "llvm.vp.", "llvm.matrix."];
    if !families.iter().any(|family| name.starts_with(family)) {
        return Ok(());
    }
    let words = [
        (".fadd", Operation::Add),
        (".fsub", Operation::Sub),
        (".fmul", Operation::Mul),
        (".fdiv", Operation::Div),
        (".fma.", Operation::Fma),
        (".multiply", Operation::Fma),
    ];
    let operation = words.iter().find(|(word, _)| name.contains(word));
    let scopes = Vec::from_iter(enclosing);
    match operation.map(|&(_, operation)| resolve(&scopes, operation, Format::F64).rounding) {
        None | Some(Rounding::Nearest) => Ok(()),
        Some(rounding) => {
            Err(format!("`{name}` cannot round {rounding}; write it as plain arithmetic"))
        }
    }
}

/// The instructions that round.
pub fn arithmetic(opcode: Opcode) -> Option<Recognised> {
    let (operation, signed) = match opcode {
        Opcode::LLVMFAdd => (Operation::Add, false),
        Opcode::LLVMFSub => (Operation::Sub, false),
        Opcode::LLVMFMul => (Operation::Mul, false),
        Opcode::LLVMFDiv => (Operation::Div, false),
        Opcode::LLVMFRem => (Operation::Rem, false),
        Opcode::LLVMFPTrunc | Opcode::LLVMUIToFP => (Operation::Convert, false),
        Opcode::LLVMSIToFP => (Operation::Convert, true),
        _ => return None,
    };
    Some(Recognised { signed, ..Recognised::new(operation, Spelling::Instruction) })
}
