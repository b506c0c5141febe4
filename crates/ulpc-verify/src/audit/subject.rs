//! A function under test, as machine code.

use std::ffi::OsStr;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::{ArrayFunction, Caller, Options, SharedLibrary, Target};
use ulpc_math::contract::resolve;
use ulpc_math::recipes::Recipe;
use ulpc_math::{Format, Interval, Operation};

use super::{Axis, Claim};
use crate::environment::keeping_the_mode;
use crate::inputs::{Arguments, arrays};
use crate::judge::range_in;

pub struct Subject {
    pub claim: Claim,
    pub(super) recipe: &'static Recipe,
    pub(super) range: Interval,
    pub(super) axis: Axis,
    code: ArrayFunction,
}

impl Subject {
    fn new(claim: Claim, code: ArrayFunction) -> Result<Self> {
        let recipe = Recipe::of(claim.function).context("only a function can be verified")?;
        Ok(Self {
            recipe,
            range: range_in(recipe, claim.format),
            axis: Axis::of(&claim),
            claim,
            code,
        })
    }

    /// The kernel that selection picks. It is held to its own bound, or with an absolute one to the contract.
    pub fn kernel(operation: Operation, format: Format, options: &Options) -> Result<Self> {
        let (code, row) = Caller { operation, format }.of_kernel(options)?;
        let contract = resolve(&[&options.contract], operation, format);
        let mut claim = Claim::of(operation, format, row.implementation, &contract);
        if row.absolute_bound.is_none() {
            (claim.bound, claim.absolute_bound) = (row.bound, None);
        }
        Self::new(claim, code)
    }

    /// `name` is a path or a soname.
    pub fn open(name: &OsStr) -> Result<SharedLibrary> {
        // A library that was linked with -ffast-math sets flush-to-zero as it loads.
        keeping_the_mode(|| SharedLibrary::open(name))
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("cannot load {}", name.display()))
    }

    /// The symbol that `claim` is about.
    pub fn symbol(library: &SharedLibrary, claim: Claim) -> Result<Self> {
        let Claim { function: operation, format, lanes, implementation: symbol, .. } = &claim;
        let most = Target::native()?.vector_bits() / format.bits() as usize;
        ensure!(
            *lanes <= most,
            "this CPU has no vectors of {lanes} {format}; its widest hold {most}"
        );
        let missing = || {
            format!(
                "{} has no symbol `{symbol}`; `nm -D` lists those that it has",
                claim.library.as_deref().unwrap_or_default()
            )
        };
        let address = library.address(symbol).with_context(missing)?;
        let code = Caller { operation: *operation, format: *format }.of_address(address, *lanes)?;
        Self::new(claim, code)
    }

    /// `inputs` must be in the domain.
    pub fn results(&self, inputs: &[Arguments]) -> Vec<f64> {
        let (Claim { function, format, .. }, padded) =
            (&self.claim, inputs.len().next_multiple_of(self.code.step));
        let input = |at: usize| inputs[at % inputs.len()];
        let arrays = arrays(*function, *format, inputs.iter().copied().cycle().take(padded));
        let arrays = Vec::from_iter(arrays.iter().map(Vec::as_slice));
        let mut results = vec![0.0; padded];
        if *format == Format::F64 {
            self.run(&arrays, bytemuck::cast_slice_mut(&mut results), input);
        } else {
            let mut narrow = vec![0f32; padded];
            self.run(&arrays, bytemuck::cast_slice_mut(&mut narrow), input);
            results.iter_mut().zip(narrow).for_each(|(wide, narrow)| *wide = narrow.into());
        }
        results.truncate(inputs.len());
        results
    }

    /// For a whole block of f32.
    pub(super) fn narrow_results(&self, inputs: &[f32]) -> Vec<f32> {
        let mut results = vec![0.0; inputs.len()];
        self.run(&[bytemuck::cast_slice(inputs)], bytemuck::cast_slice_mut(&mut results), |at| {
            [inputs[at].into(), 0.0]
        });
        results
    }

    fn run(&self, arrays: &[&[u8]], results: &mut [u8], input: impl Fn(usize) -> Arguments) {
        let Claim { function, format, lanes, .. } = self.claim;
        let explain = |text: &mut dyn Write, ending: &str, first: usize| {
            write!(text, "{} crashed with {ending} on", self.claim)?;
            for at in first..first + lanes {
                write!(text, "{}", if at > first { "," } else { "" })?;
                input(at)[..function.arity()].iter().try_for_each(|&x| match format {
                    Format::F64 => write!(text, " {x:?}"),
                    _ => write!(text, " {:?}", x as f32),
                })?;
            }
            write!(text, "\ncheck --type and --lanes, or leave such inputs out with --domain")
        };
        keeping_the_mode(|| self.code.run_warily(arrays, results, &explain));
    }
}
