//! Makes the catalogue: fits each recipe's constants, and certifies each kernel's machine code.
//!
//! Invariants:
//! - Nothing is judged against ulpc's own arithmetic. The reference is MPFR, or the C library's
//!   f64 function where that leaves no doubt.
//! - Only a sweep of every input in a kernel's domain gives a certificate.

pub mod certify;
pub mod exact;
pub mod fit;
mod flush;
pub mod judge;
pub mod oracle;
pub mod sweep;
