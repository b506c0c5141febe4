//! Makes the catalogue: fits each recipe's constants, and certifies each kernel's machine code.
//! [`audit`] checks anyone's function by the same means.
//!
//! Invariants:
//! - Nothing is judged against ulpc's own arithmetic. The reference is MPFR, or another library's
//!   f64 function where that leaves no doubt.
//! - Only a sweep of every input in a kernel's domain gives an exhaustive certificate.
//!
//! ```
//! use ulpc_llvm::{Options, OutputForm};
//! use ulpc_math::{Format, Operation};
//! use ulpc_verify::audit::{self, Audit, Plan, Shard, Subject};
//!
//! let (operation, format) = (Operation::Exp, Format::F16);
//! let subjects = vec![Subject::kernel(operation, format, &Options::new(OutputForm::O))?];
//! let plan = Plan { operation, format, domain: None, samples: None, listed: Vec::new() };
//! let progress = indicatif::ProgressBar::hidden();
//! let report = audit::run(&[Audit { plan, subjects }], Shard::WHOLE, &progress);
//! assert!(report.findings[0].holds);
//! # Ok::<(), anyhow::Error>(())
//! ```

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
