//! Compiled programs, run and compared with MPFR and with each other.

mod cells;
mod double;
#[path = "../support/judging.rs"]
mod judging;
mod narrow;
mod random;
mod reported;
mod running;
mod rust;
