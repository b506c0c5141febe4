//! Makes the catalogue: fits each recipe's constants, and certifies each kernel's machine code.
//! [`audit`] checks anyone's function by the same means.
//!
//! Invariants:
//! - Nothing is judged against ulpc's own arithmetic. The reference is MPFR, or another library's
//!   f64 function where that leaves no doubt.
//! - Only a sweep of every input in a kernel's domain gives an exhaustive certificate.

pub mod audit;
pub mod case;
pub mod certify;
pub mod double;
mod environment;
pub mod exact;
pub mod fit;
pub mod gpu;
pub mod grid;
pub mod inputs;
pub mod judge;
pub mod oracle;
pub mod page;
pub mod routines;
pub mod sweep;
