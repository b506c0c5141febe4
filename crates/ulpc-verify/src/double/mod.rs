//! Certifying f64 kernels, which cannot be swept. A bound is the error budget that the graph gives,
//! and samples and the hardest known inputs confirm it.

pub mod budget;
mod certify;
pub mod inputs;
mod judge;
pub mod stretch;

pub use certify::{Effort, Examination, Finding};
