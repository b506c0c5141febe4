//! Running code in the CPU's other floating-point modes.

#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

use ulpc_math::contract::Rounding;

/// Runs `work` with subnormal arguments and results flushed to zero.
pub fn flushing(work: &mut dyn FnMut()) {
    with_bits(FLUSH_BITS, work);
}

/// Runs `work`, and tells whether it neither read nor made a subnormal. Only then are its results
/// of use, and they are those of both modes.
#[cfg(target_arch = "x86_64")]
pub fn avoids_subnormals(work: &mut dyn FnMut()) -> bool {
    // Flushing results raises the underflow flag even for an exact one.
    const FLUSH_RESULTS: u64 = 0x8000;
    const DENORMAL_AND_UNDERFLOW: u64 = 0x12;
    let usual = swap_control(|control| control & !DENORMAL_AND_UNDERFLOW | FLUSH_RESULTS);
    black_box(work)();
    swap_control(|_| usual) & DENORMAL_AND_UNDERFLOW == 0
}

/// AArch64 has no flag for reading a subnormal that it does not flush.
#[cfg(target_arch = "aarch64")]
pub fn avoids_subnormals(_: &mut dyn FnMut()) -> bool {
    false
}

/// Runs `work` with the CPU rounding in one of IEEE 754's four directions.
pub fn rounding(direction: Rounding, work: &mut dyn FnMut()) {
    let directions = [Rounding::Down, Rounding::Up, Rounding::Zero];
    with_bits(
        directions
            .iter()
            .position(|&other| other == direction)
            .map_or(0, |index| DIRECTION_BITS[index]),
        work,
    );
}

/// Undoes any change of mode that `work` makes.
pub fn keeping_the_mode<T>(work: impl FnOnce() -> T) -> T {
    let (usual, result) = (swap_control(|control| control), work());
    swap_control(|_| usual);
    result
}

/// Rust assumes the default mode. The call is opaque, so no arithmetic moves out of it, and
/// `work` must hold none on constants.
fn with_bits(bits: u64, work: &mut dyn FnMut()) {
    let usual = swap_control(|control| control | bits);
    black_box(work)();
    swap_control(|_| usual);
}

/// MXCSR's flush-to-zero and denormals-are-zero.
#[cfg(target_arch = "x86_64")]
const FLUSH_BITS: u64 = 0x8040;
#[cfg(target_arch = "x86_64")]
const DIRECTION_BITS: [u64; 3] = [1 << 13, 2 << 13, 3 << 13];

#[cfg(target_arch = "x86_64")]
fn swap_control(change: impl FnOnce(u64) -> u64) -> u64 {
    let mut old = 0u32;
    // SAFETY: it stores four bytes in `old`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut old, options(nostack)) };
    let new = change(old.into()) as u32;
    // SAFETY: only mode bits differ from a value that the register held.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &new, options(nostack)) };
    old.into()
}

/// FPCR's flush-to-zero, which covers arguments too.
#[cfg(target_arch = "aarch64")]
const FLUSH_BITS: u64 = 1 << 24;
#[cfg(target_arch = "aarch64")]
const DIRECTION_BITS: [u64; 3] = [2 << 22, 1 << 22, 3 << 22];

#[cfg(target_arch = "aarch64")]
fn swap_control(change: impl FnOnce(u64) -> u64) -> u64 {
    let old: u64;
    // SAFETY: it only reads the register.
    unsafe { asm!("mrs {}, fpcr", out(reg) old, options(nostack)) };
    // SAFETY: only mode bits differ from a value that the register held.
    unsafe { asm!("msr fpcr, {}", in(reg) change(old), options(nostack)) };
    old
}
