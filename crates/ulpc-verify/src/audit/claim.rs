//! What is stated of a function.

use std::fmt;

use serde::{Deserialize, Serialize};
use ulpc_math::contract::{CORRECTLY_ROUNDED, Contract, Denormals, Rounding, bounds_text};
use ulpc_math::{Format, Interval, Operation, domain_text};

use crate::inputs::Arguments;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub function: Operation,
    #[serde(rename = "type")]
    pub format: Format,
    /// The name of a kernel, or a symbol.
    pub implementation: String,
    /// `None` for a kernel.
    pub library: Option<String>,
    pub lanes: usize,
    /// What a CPU needs to call it.
    pub features: Vec<String>,
    /// In ULP.
    pub bound: Option<f64>,
    /// A result may meet this instead.
    pub absolute_bound: Option<f64>,
    pub rounding: Rounding,
    pub denormals: Denormals,
    pub domain: Option<Vec<Interval>>,
}

impl Claim {
    /// That a scalar function meets `contract`.
    pub fn of(
        function: Operation,
        format: Format,
        implementation: String,
        contract: &Contract,
    ) -> Self {
        Self {
            function,
            format,
            implementation,
            library: None,
            lanes: 1,
            features: Vec::new(),
            bound: Some(contract.max_error),
            absolute_bound: contract.max_abs_error,
            rounding: contract.rounding,
            denormals: contract.denormals,
            domain: contract.domain.clone(),
        }
    }

    pub fn covers(&self, input: Arguments) -> bool {
        self.domain.iter().flatten().zip(input).all(|(interval, x)| interval.contains(x))
    }

    pub fn is_correct_rounding(&self) -> bool {
        self.bound.is_some_and(|ulps| ulps <= CORRECTLY_ROUNDED)
    }

    pub fn may_flush(&self) -> bool {
        (self.format, self.denormals) == (Format::F32, Denormals::Flush)
    }

    /// Whether an error that the absolute bound does not excuse is too large.
    pub fn is_exceeded_by(&self, ulps: f64) -> bool {
        self.bound.or(self.absolute_bound.map(|_| 0.0)).is_some_and(|bound| ulps > bound)
    }

    pub fn terms(&self) -> String {
        let terms = [
            bounds_text(self.bound, self.absolute_bound, " or ")
                .or_else(|| Some("no bound".into())),
            (self.rounding != Rounding::Nearest).then(|| format!("rounding {}", self.rounding)),
            self.domain.as_ref().map(|domain| format!("on {}", domain_text(domain))),
            self.may_flush().then(|| "flush".into()),
        ];
        Vec::from_iter(terms.into_iter().flatten()).join(", ")
    }
}

/// Whose claim it is.
impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.format, self.function, self.implementation)?;
        self.library.iter().try_for_each(|library| write!(f, " in {library}"))
    }
}
