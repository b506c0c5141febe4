//! Choosing what implements an operation under a contract.
//!
//! In order: the preferred library, an approximate GPU instruction, and the cheapest built-in kernel
//! or exact routine. Only the C library serves where errno or the status flags are in use.

mod exact;
mod function;
mod library;
mod ptx;

use std::fmt;

use crate::catalogue::Evidence;
use crate::contract::{CORRECTLY_ROUNDED, Contract, Exceptions, Level, Rounding};
use crate::kernel::Kernel;
use crate::library::{Library, Symbol};
use crate::routines::Routine;
use crate::{Capabilities, Format, Operation};

#[derive(Clone, Debug)]
pub enum Implementation<'k> {
    Kernel(&'k Kernel),
    /// A library's function or an approximate instruction, in each width that the target can call.
    Symbols(Vec<Symbol>),
    /// The target's own IEEE 754 operation.
    Ieee,
    Routine(Routine),
    /// The call stays with the C library, which states no bound.
    CLibrary,
}

#[derive(Clone, Debug)]
pub struct Choice<'k> {
    pub implementation: Implementation<'k>,
    /// The format of the implementation's arguments. If that is wider than the operation's, they
    /// are widened, and the result is rounded: a kernel's in the contract's direction.
    pub format: Format,
    /// In ULP.
    pub bound: Option<f64>,
    pub absolute_bound: Option<f64>,
    pub evidence: Option<Evidence>,
    /// Why something that the user may have expected does not serve.
    pub reason: Option<String>,
}

/// Why nothing meets a contract, and the nearest thing that would work.
#[derive(Debug, thiserror::Error)]
#[error("nothing meets the contract of {format} {operation} ({contract}): {cause}")]
pub struct Unmet {
    operation: Operation,
    format: Format,
    contract: String,
    cause: String,
}

impl fmt::Display for Implementation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(kernel) => f.write_str(&kernel.name),
            Self::Symbols(symbols) => f.write_str(
                symbols.iter().max_by_key(|symbol| symbol.lanes).map_or("", |symbol| &symbol.name),
            ),
            Self::Ieee => f.write_str("IEEE 754 operation"),
            Self::Routine(routine) => routine.fmt(f),
            Self::CLibrary => f.write_str("C library"),
        }
    }
}

impl<'k> Choice<'k> {
    /// A correctly rounded result, from an instruction or from a routine.
    pub fn exact(implementation: Implementation<'k>, format: Format) -> Self {
        let evidence = if let Implementation::Routine(routine) = &implementation {
            routine.evidence()
        } else {
            Evidence::Proved
        };
        let (bound, evidence) = (Some(CORRECTLY_ROUNDED), Some(evidence));
        Self { implementation, format, bound, absolute_bound: None, evidence, reason: None }
    }

    pub fn c_library(format: Format, reason: &str) -> Self {
        Self {
            bound: None,
            evidence: None,
            reason: Some(reason.into()),
            ..Self::exact(Implementation::CLibrary, format)
        }
    }
}

/// What there is to choose from.
#[derive(Clone, Copy)]
pub struct Selector<'a, 'k> {
    pub target: Capabilities,
    /// The target's features, in LLVM's spelling.
    pub features: &'a [String],
    pub library: Option<&'a Library>,
    /// Takes the place of the built-in kernels.
    pub kernels: Option<&'k [Kernel]>,
}

/// One operation and its contract.
#[derive(Clone, Copy)]
struct Need<'c> {
    operation: Operation,
    format: Format,
    contract: &'c Contract,
}

impl<'k> Selector<'_, 'k> {
    pub fn new(target: Capabilities) -> Self {
        Self { target, features: &[], library: None, kernels: None }
    }

    pub fn select(
        &self,
        operation: Operation,
        format: Format,
        contract: &Contract,
    ) -> Result<Choice<'k>, Unmet> {
        let need = Need { operation, format, contract };
        let choice = match () {
            _ if contract.exceptions == Exceptions::Strict => self.strict(need),
            _ if contract.rounding == Rounding::Away => {
                Err("`away` is for conversions only".into())
            }
            _ if operation.is_arithmetic() => self.arithmetic(need),
            _ => self.function(need),
        };
        choice.map_err(|cause| Unmet { operation, format, contract: contract.to_string(), cause })
    }

    fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|present| present == feature)
    }

    fn strict(&self, Need { operation, format, contract }: Need) -> Result<Choice<'k>, String> {
        if self.target.gpu.is_some() {
            return Err(
                "GPUs keep no status flags and no errno; use `ignore` for exceptions".into()
            );
        }
        let plain = contract.rounding == Rounding::Nearest && contract.modifiers.is_empty();
        if operation.is_arithmetic() && plain {
            return Ok(Choice::exact(Implementation::Ieee, format));
        }
        if !plain
            || operation.is_activation()
            || contract.reproducible
            || contract.asked_at.is_some_and(|level| level != Level::CommandLine)
        {
            return Err("errno or the floating-point environment is in use here, which only the C library \
                 serves, and it promises no bound, no direction and not the same bits everywhere; drop that \
                 requirement, or move the call to a function that uses neither"
                .into());
        }
        Ok(Choice::c_library(format, "errno or the floating-point environment is in use"))
    }
}
