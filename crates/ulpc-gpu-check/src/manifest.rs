//! What a prepared folder holds.
//!
//! For a check called NAME, `NAME.ptx` has two kernels, `apply` and `repeat`, that take four arrays
//! of u64 words and a count. Thread `i` reads the low bits of word `i` of up to three arrays, and
//! writes word `i` of the fourth. `repeat` does the operation [`REPEATS`] times. `NAME.results` has
//! the CPU's words for the sample, if the bits are meant to be the same.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use ulpc_math::{Format, Specials};

pub const FILE: &str = "manifest.json";
pub const REPEATS: usize = 256;
/// The f32 inputs are digested in runs of this many bit patterns.
pub const RUN: usize = 1 << 24;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub implementation: String,
    /// The 80 of `sm_80`.
    pub generation: u32,
    /// Whether the PTX uses instructions that later GPUs lack.
    pub only_that_generation: bool,
    /// The format of the result.
    pub format: String,
    pub is_function: bool,
    /// For each argument, the file of its sample words.
    pub samples: Vec<String>,
    /// For a function of f32: its name, and its stated bound in ULP.
    pub accuracy: Option<(String, f64)>,
    pub has_results: bool,
    /// One for each [`RUN`] of f32 inputs, or none.
    pub digests: Vec<u64>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = std::fs::read(&path).with_context(|| {
            format!("cannot read {}; `make gpu-check` prepares it", path.display())
        })?;
        serde_json::from_slice(&text).with_context(|| path.display().to_string())
    }
}

/// A code of `format`, with every NaN made the same.
pub fn canonical(code: u64, format: Format) -> u64 {
    let layout = format.layout();
    let is_nan = layout.specials != Specials::NegativeZeroIsNan
        && code & layout.magnitude_mask()
            > layout.largest_code() + u64::from(layout.specials == Specials::Ieee);
    if is_nan { layout.magnitude_mask() } else { code }
}

/// One result's share of a digest. Shares are added, so their order does not matter.
pub fn digest_share(input: u64, result: u64) -> u64 {
    scrambled(input << 32 | canonical(result, Format::F32))
}

/// SplitMix64's finaliser, which is one to one.
#[inline(always)]
pub fn scrambled(word: u64) -> u64 {
    let mixed = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}
