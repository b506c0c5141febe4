//! Running machine code with subnormal arguments and results flushed to zero.

#![allow(unsafe_code)]

use std::arch::asm;

use ulpc_llvm::ArrayFunction;

pub fn run_flushing(function: &ArrayFunction, inputs: &[f32], outputs: &mut [f32]) {
    let usual = swap_control(|control| control | FLUSH_BITS);
    // `run` does no float arithmetic of its own, so no Rust code sees the other mode.
    function.run(inputs, outputs);
    swap_control(|_| usual);
}

/// MXCSR's flush-to-zero and denormals-are-zero.
#[cfg(target_arch = "x86_64")]
const FLUSH_BITS: u64 = 0x8040;

#[cfg(target_arch = "x86_64")]
fn swap_control(change: impl FnOnce(u64) -> u64) -> u64 {
    let mut old = 0u32;
    // SAFETY: it stores four bytes in `old`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut old, options(nostack)) };
    let new = change(old.into()) as u32;
    // SAFETY: only the two flush bits differ from a value that the register held.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &new, options(nostack)) };
    old.into()
}

/// FPCR's flush-to-zero, which covers arguments too.
#[cfg(target_arch = "aarch64")]
const FLUSH_BITS: u64 = 1 << 24;

#[cfg(target_arch = "aarch64")]
fn swap_control(change: impl FnOnce(u64) -> u64) -> u64 {
    let old: u64;
    // SAFETY: it only reads the register.
    unsafe { asm!("mrs {}, fpcr", out(reg) old, options(nostack)) };
    // SAFETY: only the flush bit differs from a value that the register held.
    unsafe { asm!("msr fpcr, {}", in(reg) change(old), options(nostack)) };
    old
}
