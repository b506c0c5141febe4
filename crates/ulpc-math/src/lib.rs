//! The part of ulpc that needs nothing native: contracts, kernels as data, and the choice
//! between them.
//!
//! Invariants:
//! - A [`graph::Graph`] holds only operations that IEEE 754 or integer arithmetic define exactly,
//!   so it gives the same bits on every target, unless it asks for one GPU's estimate by name.
//! - [`select::Selector`] never returns a kernel whose graph has no certificate.
//!
//! ```
//! use ulpc_math::contract::{Field, Level, Scope, resolve};
//! use ulpc_math::select::Selector;
//! use ulpc_math::{Capabilities, Format, Operation};
//!
//! let mut flags = Scope::new(Level::CommandLine);
//! flags.set(Field::MaxError, "sin,cos=4")?;
//! let contract = resolve(&[&flags], Operation::Sin, Format::F32);
//! let choice = Selector::new(Capabilities::PORTABLE).select(Operation::Sin, Format::F32, &contract)?;
//! assert!(choice.bound.is_some_and(|ulps| ulps <= 4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod catalogue;
pub mod contract;
mod cost;
mod format;
pub mod graph;
mod interval;
pub mod kernel;
pub mod library;
pub mod limits;
mod number;
mod operation;
mod parts;
pub mod real;
pub mod recipes;
pub mod reference;
pub mod request;
pub mod routines;
pub mod sampling;
pub mod select;
pub mod spelling;

pub use cost::Capabilities;
pub use format::{Format, Layout, Specials, power_of_two};
pub use interval::{Interval, domain_text};
pub use number::{hex, parse_for};
pub use operation::Operation;
