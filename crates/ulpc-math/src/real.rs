//! Exact real expressions, with which a recipe says what its constants stand for.
//! They are only described here; `ulpc-verify` evaluates them with MPFR.

use std::sync::Arc;
use std::{fmt, ops};

use crate::Operation;

#[derive(Clone, Debug, PartialEq)]
pub enum Real {
    /// The variable of an approximation.
    X,
    Pi,
    Number(f64),
    /// The power of two at or below the magnitude, to which the ULP is proportional.
    Binade(Arc<Real>),
    Apply(Operation, Arc<[Real]>),
}

impl Real {
    pub fn apply(&self, function: Operation) -> Self {
        Self::Apply(function, Arc::new([self.clone()]))
    }

    /// This expression with `argument` in place of the variable.
    pub fn substitute(&self, argument: &Self) -> Self {
        match self {
            Self::X => argument.clone(),
            Self::Apply(operation, inner) => Self::Apply(
                *operation,
                inner.iter().map(|part| part.substitute(argument)).collect(),
            ),
            Self::Binade(inner) => inner.substitute(argument).binade(),
            Self::Pi | Self::Number(_) => self.clone(),
        }
    }

    pub fn binade(&self) -> Self {
        Self::Binade(Arc::new(self.clone()))
    }

    pub fn pow(self, exponent: f64) -> Self {
        Self::Apply(Operation::Pow, Arc::new([self, exponent.into()]))
    }

    pub fn ln2() -> Self {
        Self::Number(2.0).apply(Operation::Log)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

macro_rules! operators {
    ($($operation:ident $method:ident),*) => {$(
        impl<Right: Into<Real>> ops::$operation<Right> for Real {
            type Output = Real;
            fn $method(self, right: Right) -> Real {
                Real::Apply(Operation::$operation, Arc::new([self, right.into()]))
            }
        }

        impl ops::$operation<Real> for f64 {
            type Output = Real;
            fn $method(self, right: Real) -> Real {
                ops::$operation::$method(Real::Number(self), right)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operation, arguments) = match self {
            Self::X => return write!(f, "x"),
            Self::Pi => return write!(f, "pi"),
            Self::Binade(inner) => return write!(f, "binade({inner})"),
            Self::Number(value) => return write!(f, "{value:?}"),
            Self::Apply(operation, arguments) => (operation, arguments),
        };
        let symbol = match operation {
            Operation::Add => "+",
            Operation::Sub => "-",
            Operation::Mul => "*",
            Operation::Div => "/",
            Operation::Rem => "mod",
            Operation::Pow => "^",
            _ => return write!(f, "{operation}({})", arguments[0]),
        };
        write!(f, "({} {symbol} {})", arguments[0], arguments[1])
    }
}
