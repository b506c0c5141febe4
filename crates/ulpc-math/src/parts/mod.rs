//! The steps that recipes share.

pub mod polynomial;
pub mod reduction;
pub mod rounding;
pub mod saturating;
pub mod sinusoid;

/// The sign bit of an f32.
pub const SIGN: u32 = 1 << 31;
