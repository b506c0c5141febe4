//! Choosing the cheapest implementation that meets a contract.

use std::fmt;

use crate::catalogue::{Certificate, Evidence};
use crate::contract::{CORRECTLY_ROUNDED, Contract, Exceptions, Level, Rounding};
use crate::kernel::Kernel;
use crate::{Capabilities, Format, Operation};

#[derive(Clone, Copy, Debug)]
pub enum Choice<'k> {
    Kernel(&'k Kernel, &'k Certificate),
    /// The target's own IEEE 754 operation.
    Ieee,
    /// The call stays with the C library, which states no bound.
    CLibrary(LibraryReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryReason {
    NoKernel,
    /// Status flags or `errno` are observed, and kernels promise neither.
    StrictExceptions,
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

impl Choice<'_> {
    /// In ULP.
    pub fn bound(&self) -> Option<f64> {
        match self {
            Self::Kernel(_, certificate) => Some(certificate.bound),
            Self::Ieee => Some(CORRECTLY_ROUNDED),
            Self::CLibrary(_) => None,
        }
    }

    pub fn evidence(&self) -> Option<Evidence> {
        match self {
            Self::Kernel(_, certificate) => Some(certificate.evidence),
            Self::Ieee => Some(Evidence::Proved),
            Self::CLibrary(_) => None,
        }
    }
}

impl fmt::Display for Choice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kernel(kernel, _) => &kernel.name,
            Self::Ieee => "IEEE 754 operation",
            Self::CLibrary(LibraryReason::NoKernel) => "C library (no kernel yet)",
            Self::CLibrary(LibraryReason::StrictExceptions) => {
                "C library (errno or the floating-point environment is in use)"
            }
        })
    }
}

/// Chooses among the built-in kernels.
pub fn select(
    operation: Operation,
    format: Format,
    contract: &Contract,
    target: Capabilities,
) -> Result<Choice<'static>, Unmet> {
    select_from(Kernel::built_in(operation), operation, format, contract, target)
}

/// Chooses among `kernels`, which all implement `operation`.
pub fn select_from<'k>(
    kernels: &'k [Kernel],
    operation: Operation,
    format: Format,
    contract: &Contract,
    target: Capabilities,
) -> Result<Choice<'k>, Unmet> {
    let unmet = |cause: String| Unmet { operation, format, contract: contract.to_string(), cause };
    if let Some(modifier) = contract.modifiers.first() {
        return Err(unmet(format!("`{modifier}` is not implemented yet; remove it")));
    }
    if contract.rounding != Rounding::Nearest {
        return Err(unmet("only rounding to nearest is implemented yet".into()));
    }
    if operation.is_arithmetic() {
        return Ok(Choice::Ieee);
    }
    if contract.exceptions == Exceptions::Strict {
        let asked_in_source = contract.asked_at.is_some_and(|level| level != Level::CommandLine);
        if asked_in_source || contract.reproducible {
            return Err(unmet(
                "errno or the floating-point environment is in use here, which only the C library \
                 serves, and it promises neither a bound nor the same bits everywhere; drop that \
                 requirement, or move the call to a function that uses neither"
                    .into(),
            ));
        }
        return Ok(Choice::CLibrary(LibraryReason::StrictExceptions));
    }

    let target = if contract.reproducible { Capabilities::PORTABLE } else { target };
    let of_format = kernels.iter().filter(|kernel| kernel.format == format);
    let cheapest = of_format
        .clone()
        .filter_map(|kernel| Some((kernel, kernel.certificate.as_ref()?)))
        .filter(|(kernel, certificate)| meets(kernel, certificate, contract))
        .filter_map(|(kernel, certificate)| {
            Some((target.cost(&kernel.graph)?, kernel, certificate))
        })
        .min_by(|a, b| a.0.total_cmp(&b.0).then(a.2.bound.total_cmp(&b.2.bound)));
    match cheapest {
        Some((_, kernel, certificate)) => Ok(Choice::Kernel(kernel, certificate)),
        None if of_format.count() > 0 => Err(unmet(
            "no kernel that would serve has a certificate for its graph; run `make certify`".into(),
        )),
        None if contract.asked_at.is_some() || contract.reproducible => Err(unmet(format!(
            "there is no {format} {operation} kernel yet (`ulpc list` shows those there are); \
             with {}, the call stays with the C library",
            if contract.reproducible {
                "no bound and without `reproducible`"
            } else {
                "no bound, or one that names other functions only, as in `--max-error exp,log=4`"
            }
        ))),
        None => Ok(Choice::CLibrary(LibraryReason::NoKernel)),
    }
}

fn meets(kernel: &Kernel, certificate: &Certificate, contract: &Contract) -> bool {
    let covered = match (kernel.domain, &contract.domain) {
        (None, _) => true,
        (Some(valid), Some(wanted)) => wanted.iter().all(|&interval| valid.covers(interval)),
        (Some(_), None) => false,
    };
    let within_absolute = contract.max_abs_error.is_some_and(|e| certificate.absolute_bound <= e);
    covered && (certificate.bound <= contract.max_error || within_absolute)
}
