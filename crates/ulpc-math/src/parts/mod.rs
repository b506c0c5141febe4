//! The steps that recipes share.

pub mod arcsine;
pub mod arctangent;
pub mod expansion;
pub mod exponential;
pub mod gaussian;
pub mod guard;
pub mod hyperbolic;
pub mod logarithm;
pub mod logistic;
pub mod pieces;
pub mod polynomial;
pub mod power;
pub mod reduction;
pub mod roots;
pub mod rounding;
pub mod saturating;
pub mod sinusoid;
pub mod stand_in;
pub mod turns;
pub mod words;
