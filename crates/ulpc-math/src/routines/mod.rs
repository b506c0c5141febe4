//! Exact operations as graphs, for targets that lack the instruction: arithmetic in any direction,
//! and conversions between formats.
//!
//! Each rounds once, has no branch, and leaves the floating-point environment alone. A value of
//! f32 or f64 enters and leaves a graph as itself, and any other as its code in an `I32`.

mod arithmetic;
mod convert;
pub(crate) mod encoding;
mod fma;
mod remainder;
mod whole;

use std::fmt;

use crate::catalogue::Evidence;
use crate::contract::{Modifier, Rounding};
use crate::graph::{Arithmetic, Graph};
use crate::{Format, Operation};
pub use convert::Conversion;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Arithmetic(Calculation),
    Conversion(Conversion),
}

/// An arithmetic operation whose operands and result are of one format. `ldexp` takes an i32.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Calculation {
    pub operation: Operation,
    pub format: Format,
    pub rounding: Rounding,
    pub modifiers: Vec<Modifier>,
    /// Whether the graph may use FMA.
    pub arithmetic: Arithmetic,
}

impl Routine {
    /// The formats of the arguments, with `None` for an i32, and that of the result.
    pub fn signature(&self) -> (Vec<Option<Format>>, Format) {
        match *self {
            Self::Arithmetic(Calculation { operation: Operation::Ldexp, format, .. }) => {
                (vec![Some(format), None], format)
            }
            Self::Arithmetic(Calculation { operation, format, .. }) => {
                (vec![Some(format); operation.arity()], format)
            }
            Self::Conversion(Conversion { from, to, random_bits, .. }) => {
                ([Some(from)].into_iter().chain(random_bits.map(|_| None)).collect(), to)
            }
        }
    }

    /// How `make certify` checks it: on every input where there are at most 2^32, except that
    /// f32's square root and rounding to whole numbers are sampled like the rest of its arithmetic.
    pub fn evidence(&self) -> Evidence {
        let bits: u32 =
            self.signature().0.iter().map(|format| format.map_or(32, Format::bits)).sum();
        let is_wide = matches!(self, Self::Arithmetic(c) if c.format.bits() > 16);
        if bits <= 32 && !is_wide { Evidence::Exhaustive } else { Evidence::Sampled }
    }

    pub fn graph(&self) -> Graph {
        match self {
            Self::Arithmetic(calculation) => calculation.graph(),
            Self::Conversion(conversion) => conversion.graph(),
        }
    }
}

impl fmt::Display for Routine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arithmetic(Calculation {
                operation,
                format,
                rounding,
                modifiers,
                arithmetic,
            }) => {
                write!(f, "{operation}.{format}")?;
                if !operation.is_exact() {
                    write!(f, ".{rounding}")?;
                }
                modifiers.iter().try_for_each(|modifier| write!(f, ".{modifier}"))?;
                if *arithmetic == Arithmetic::Unfused { write!(f, ".nofma") } else { Ok(()) }
            }
            Self::Conversion(Conversion { from, to, rounding, modifiers, random_bits }) => {
                match random_bits {
                    Some(count) => write!(f, "convert.{from}.{to}.random{count}")?,
                    None => write!(f, "convert.{from}.{to}.{rounding}")?,
                }
                modifiers.iter().try_for_each(|modifier| write!(f, ".{modifier}"))
            }
        }
    }
}
