//! Math functions with accuracy contracts, from ulpc's certified kernels. It needs no LLVM.
//!
//! ```
//! /// The sine, within 4 ULP.
//! #[ulpc_rs::kernel(sin, max_error = 4, domain = "-100:100")]
//! pub fn fast_sin(x: f32) -> f32;
//!
//! #[ulpc_rs::kernel(pow, rounding = "up")]
//! fn pow_above(x: f64, y: f64) -> f64;
//!
//! let (angles, mut sines) = ([0.5; 100], [0.0; 100]);
//! fast_sin_slice(&angles, &mut sines);
//! assert!((sines[99] - fast_sin(0.5)).abs() < 1e-6);
//! assert_eq!(pow_above(2.0, 0.5), std::f64::consts::SQRT_2);
//! ```
//!
//! A contract that nothing meets is a compile error:
//!
//! ```compile_fail
//! #[ulpc_rs::kernel(gelu)]
//! fn gelu(x: f64) -> f64;
//! ```

#![no_std]

#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
pub mod support;

pub use ulpc_rs_macros::kernel;
