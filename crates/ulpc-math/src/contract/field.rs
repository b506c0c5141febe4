//! The contract's fields: their spellings, and the parsing of their values.

use rustc_apfloat::Round;
use strum::VariantArray;

use super::preset::Preset;
use super::{Denormals, Exceptions, Modifier, Rounding};
use crate::Interval;
use crate::interval::parse_domain;
use crate::number::parse as number;
use crate::spelling::{parse_name, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Field {
    MaxError,
    MaxAbsError,
    Rounding,
    Domain,
    Denormals,
    Exceptions,
    Reproducible,
    Saturate,
    Ftz,
    Relu,
}

/// One field's parsed value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Setting {
    MaxError(f64),
    Preset(Preset),
    MaxAbsError(f64),
    Rounding(Rounding),
    Domain(Vec<Interval>),
    Denormals(Denormals),
    Exceptions(Exceptions),
    Reproducible(bool),
    Modifier(Modifier, bool),
}

impl Field {
    /// The field's string attributes in LLVM IR. Denormals use LLVM's own attribute instead.
    pub fn llvm_attributes(self) -> &'static [&'static str] {
        match self {
            Self::MaxError => &["fp-max-error", "fpbuiltin-max-error"],
            Self::MaxAbsError => &["fp-max-abs-error"],
            Self::Rounding => &["fp-rounding-mode"],
            Self::Domain => &["fp-domain"],
            Self::Denormals => &[],
            Self::Exceptions => &["fp-exception-behavior"],
            Self::Reproducible => &["fp-reproducible"],
            Self::Saturate => &["fp-saturate"],
            Self::Ftz => &["fp-ftz"],
            Self::Relu => &["fp-relu"],
        }
    }

    /// The field's attribute in MLIR.
    pub fn mlir_attribute(self) -> &'static str {
        match self {
            Self::MaxError => "ulpc.max_error",
            Self::MaxAbsError => "ulpc.max_abs_error",
            Self::Rounding => "ulpc.rounding",
            Self::Domain => "ulpc.domain",
            Self::Denormals => "ulpc.denormals",
            Self::Exceptions => "ulpc.exceptions",
            Self::Reproducible => "ulpc.reproducible",
            Self::Saturate => "ulpc.saturate",
            Self::Ftz => "ulpc.ftz",
            Self::Relu => "ulpc.relu",
        }
    }

    /// The field with this attribute in MLIR, or this annotation in C. `kind` says which.
    pub fn named(name: &str, kind: &str) -> Result<Self, String> {
        let known = || Self::VARIANTS.iter().map(|field| field.mlir_attribute());
        let unknown = || {
            format!(
                "unknown {kind} `{name}`{}",
                suggestion(&name.replace("fp-", "ulpc.").replace('-', "_"), known())
            )
        };
        known().position(|own| own == name).map(|at| Self::VARIANTS[at]).ok_or_else(unknown)
    }

    /// Whether an attribute of this name must be some field's.
    pub fn reserves(name: &str) -> bool {
        ["fp-", "fpbuiltin-", "ulpc."].iter().any(|prefix| name.to_lowercase().starts_with(prefix))
    }

    pub(super) fn parse(self, text: &str) -> Result<Setting, String> {
        let text = text.trim();
        Ok(match self {
            Self::MaxError if text.starts_with(char::is_alphabetic) => {
                Setting::Preset(parse_name(text, "preset")?)
            }
            Self::MaxError => Setting::MaxError(bound(text)?),
            Self::MaxAbsError => Setting::MaxAbsError(bound(text)?),
            Self::Rounding => Setting::Rounding(parse_name(text, "rounding direction")?),
            Self::Domain => Setting::Domain(parse_domain(text)?),
            Self::Denormals => Setting::Denormals(parse_name(text, "denormal mode")?),
            Self::Exceptions => Setting::Exceptions(parse_name(text, "exception behaviour")?),
            Self::Reproducible => Setting::Reproducible(switch(text)?),
            Self::Saturate => Setting::Modifier(Modifier::Saturate, switch(text)?),
            Self::Ftz => Setting::Modifier(Modifier::Ftz, switch(text)?),
            Self::Relu => Setting::Modifier(Modifier::Relu, switch(text)?),
        })
    }
}

fn switch(text: &str) -> Result<bool, String> {
    text.to_lowercase().parse().map_err(|_| format!("`{text}` is neither `true` nor `false`"))
}

fn bound(text: &str) -> Result<f64, String> {
    let value = number(text, Round::NearestTiesToEven)?;
    if value < 0.0 || value.is_infinite() {
        return Err(format!("a bound must be finite and not negative, and `{text}` is not"));
    }
    Ok(value)
}
