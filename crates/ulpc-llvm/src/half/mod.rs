//! Repairs to what LLVM's back ends do with 16-bit floats.

mod nvptx;
mod x86;

pub use nvptx::keep_subnormals;
pub use x86::add_runtime;
