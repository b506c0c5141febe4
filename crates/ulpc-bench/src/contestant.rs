//! Code under test: loops over arrays, loaded from shared libraries.

#![allow(unsafe_code)]

use std::path::Path;

use anyhow::{Context, Result};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LOCAL, RTLD_NOW};

use crate::element::Element;
use crate::inputs::Function;

type ArrayLoop<T> = unsafe extern "C" fn(*const T, *mut T, usize);

/// The C signature of every loop, given its name. Second arguments follow the `n` first ones.
pub fn signature<T: Element>(name: &str) -> String {
    format!("void {name}(const {0} *in, {0} *out, unsigned long n)", T::IN_C[0])
}

/// A loop in which each call waits for the last one's result. Masking it with a zero that the
/// compiler cannot see leaves the argument as it was.
pub fn chained_loop<T: Element>(name: &str, function: &Function, callee: &str) -> String {
    let [float, integer, _] = T::IN_C;
    format!(
        "{} {{ static volatile {integer} opaque; {integer} zero = opaque;
           union {{ {float} value; {integer} bits; }} x, y = {{0}};
           for (unsigned long i = 0; i < n; i++) {{
             x.value = in[i]; x.bits |= y.bits & zero; out[i] = y.value = {};
           }} }}\n",
        signature::<T>(name),
        function.call(callee, "x.value", "in[n + i]")
    )
}

pub enum Code<T> {
    Loaded(ArrayLoop<T>),
    Rust(fn(&[T], &mut [T])),
}

pub struct Contestant<T> {
    pub name: String,
    /// The error in ULP that it states.
    pub bound: f64,
    pub arity: usize,
    pub code: Code<T>,
}

impl<T> Contestant<T> {
    /// The length must be a multiple of 16.
    pub fn run(&self, inputs: &[T], outputs: &mut [T]) {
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
    pub fn array_loop<T>(self, name: &str) -> Result<Code<T>> {
        // SAFETY: the caller vouches for the signature.
        Ok(Code::Loaded(*unsafe { self.0.get::<ArrayLoop<T>>(name.as_bytes()) }?))
    }

    pub fn exports(self, name: &str) -> bool {
        // SAFETY: the address is not used.
        unsafe { self.0.get::<*const ()>(name.as_bytes()) }.is_ok()
    }
}
