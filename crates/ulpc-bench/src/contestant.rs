//! Code under test: loops over arrays, loaded from shared libraries.

#![allow(unsafe_code)]

use std::path::Path;

use anyhow::{Context, Result};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LOCAL, RTLD_NOW};

use crate::inputs::Function;

type ArrayLoop = unsafe extern "C" fn(*const f32, *mut f32, usize);

/// The C signature of every loop, given its name. Second arguments follow the `n` first ones.
pub fn signature(name: &str) -> String {
    format!("void {name}(const float *in, float *out, unsigned long n)")
}

/// A loop in which each call waits for the last one's result. Masking it with a zero that the
/// compiler cannot see leaves the argument as it was.
pub fn chained_loop(name: &str, function: &Function, callee: &str) -> String {
    format!(
        "{} {{ static volatile unsigned opaque; unsigned zero = opaque;
           union {{ float value; unsigned bits; }} x, y = {{0}};
           for (unsigned long i = 0; i < n; i++) {{
             x.value = in[i]; x.bits |= y.bits & zero; out[i] = y.value = {};
           }} }}\n",
        signature(name),
        function.call(callee, "x.value", "in[n + i]")
    )
}

pub enum Code {
    Loaded(ArrayLoop),
    Rust(fn(&[f32], &mut [f32])),
}

pub struct Contestant {
    pub name: String,
    /// The error in ULP that it states.
    pub bound: f64,
    pub arity: usize,
    pub code: Code,
}

impl Contestant {
    /// The length must be a multiple of 16.
    pub fn run(&self, inputs: &[f32], outputs: &mut [f32]) {
        assert!(inputs.len() == self.arity * outputs.len() && outputs.len().is_multiple_of(16));
        match self.code {
            // SAFETY: the loop touches that many values of each slice, and its library is never closed.
            Code::Loaded(code) => unsafe {
                code(inputs.as_ptr(), outputs.as_mut_ptr(), outputs.len())
            },
            Code::Rust(code) => code(inputs, outputs),
        }
    }
}

/// A library that stays loaded until the program ends.
#[derive(Clone, Copy)]
pub struct Loaded(&'static Library);

impl Loaded {
    /// With `global`, libraries that are loaded later can call into this one.
    pub fn open(path: &Path, global: bool) -> Result<Self> {
        let flags = RTLD_NOW | if global { RTLD_GLOBAL } else { RTLD_LOCAL };
        // SAFETY: these are the peers and the loops that this program has just built.
        let library = unsafe { Library::open(Some(path), flags) };
        Ok(Self(Box::leak(Box::new(
            library.with_context(|| format!("cannot load {}", path.display()))?,
        ))))
    }

    /// `name` must have been defined with [`signature`].
    pub fn array_loop(self, name: &str) -> Result<Code> {
        // SAFETY: the caller vouches for the signature.
        Ok(Code::Loaded(*unsafe { self.0.get::<ArrayLoop>(name.as_bytes()) }?))
    }

    pub fn exports(self, name: &str) -> bool {
        // SAFETY: the address is not used.
        unsafe { self.0.get::<*const ()>(name.as_bytes()) }.is_ok()
    }
}
