//! What a user requires of one operation, how it is spelt, and which setting wins.

mod field;
mod preset;
mod scope;

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::Interval;
pub use field::Field;
pub use scope::{Level, Scope, SettingError, ambient, resolve};

/// The bound, in ULP, that means correctly rounded.
pub const CORRECTLY_ROUNDED: f64 = 0.5;

/// In a direction, correct rounding errs by up to a whole ULP, so its number is not shown.
pub fn bound_text(ulps: f64) -> String {
    if ulps <= CORRECTLY_ROUNDED { "correctly rounded".into() } else { format!("{ulps} ULP") }
}

/// What is known of an implementation, or `None` if nothing is.
pub fn bounds_text(ulps: Option<f64>, absolute: Option<f64>, separator: &str) -> Option<String> {
    let bounds =
        ulps.map(bound_text).into_iter().chain(absolute.map(|bound| format!("{bound:e} absolute")));
    bounds.reduce(|first, second| first + separator + &second)
}

/// The requirements on one operation, after precedence has been applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    /// In ULP, and never below [`CORRECTLY_ROUNDED`].
    pub max_error: f64,
    /// A result may meet this bound instead of `max_error`.
    pub max_abs_error: Option<f64>,
    /// Where the bound or the direction was asked for. `None` is the default contract.
    pub asked_at: Option<Level>,
    pub rounding: Rounding,
    /// One interval per argument, with ends in the operation's format. `None` is every input.
    pub domain: Option<Vec<Interval>>,
    pub denormals: Denormals,
    /// Whether f32 may flush here. Another format must not, even while it is held in an f32.
    pub flushes_f32: bool,
    pub exceptions: Exceptions,
    pub reproducible: bool,
    pub modifiers: Vec<Modifier>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub enum Rounding {
    #[default]
    #[strum(to_string = "nearest", serialize = "round.tonearest")]
    Nearest,
    #[strum(to_string = "up", serialize = "round.upward")]
    Up,
    #[strum(to_string = "down", serialize = "round.downward")]
    Down,
    #[strum(to_string = "zero", serialize = "round.towardzero")]
    Zero,
    /// To nearest with ties away from zero, for conversions only.
    #[strum(to_string = "away", serialize = "round.tonearestaway")]
    Away,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Denormals {
    #[default]
    Ieee,
    /// A subnormal f32 argument or result may be a zero of the same sign.
    Flush,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum Exceptions {
    #[default]
    #[strum(to_string = "ignore", serialize = "fpexcept.ignore")]
    Ignore,
    #[strum(to_string = "strict", serialize = "fpexcept.strict", serialize = "fpexcept.maytrap")]
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Modifier {
    Saturate,
    Ftz,
    Relu,
}

impl Contract {
    pub fn is_correctly_rounded(&self) -> bool {
        self.max_error <= CORRECTLY_ROUNDED
    }

    /// Whether subnormals must become zeros, as opposed to being allowed to.
    pub fn must_flush(&self) -> bool {
        self.reproducible && self.denormals == Denormals::Flush
    }
}

impl fmt::Display for Contract {
    /// Writes the bound, then each field that is not at its default.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", bound_text(self.max_error))?;
        if let Some(bound) = self.max_abs_error {
            write!(f, " or {bound:e} absolute")?;
        }
        if self.rounding != Rounding::Nearest {
            write!(f, ", rounding {}", self.rounding)?;
        }
        if let Some(domain) = &self.domain {
            write!(f, ", on {}", crate::domain_text(domain))?;
        }
        let switches = [
            (self.denormals == Denormals::Flush, "flush"),
            (self.exceptions == Exceptions::Strict, "strict"),
            (self.reproducible, "reproducible"),
        ];
        switches.iter().filter(|(on, _)| *on).try_for_each(|(_, name)| write!(f, ", {name}"))?;
        self.modifiers.iter().try_for_each(|modifier| write!(f, ", {modifier}"))
    }
}
