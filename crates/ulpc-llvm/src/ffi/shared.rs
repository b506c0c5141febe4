//! Somebody's shared library, loaded for good.

use std::ffi::{OsStr, c_void};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::crash::explaining_a_crash;

pub struct SharedLibrary(&'static Library);

/// The address of a symbol in a [`SharedLibrary`].
#[derive(Clone, Copy)]
pub struct Address(pub(crate) usize);

impl SharedLibrary {
    /// `name` is a path or a soname. The library's code runs in this process.
    pub fn open(name: &OsStr) -> Result<Self, String> {
        // SAFETY: the user vouches for the library by asking for it to be run.
        let open = || unsafe { Library::open(Some(name), RTLD_NOW | RTLD_LOCAL) };
        let opened = explaining_a_crash(
            &|text, ending| {
                write!(text, "{} crashed with {ending} as it was loaded", name.display())
            },
            open,
        );
        Ok(Self(Box::leak(Box::new(opened.map_err(|cause| cause.to_string())?))))
    }

    pub fn address(&self, symbol: &str) -> Option<Address> {
        // SAFETY: nothing is read at the address.
        let found = unsafe { self.0.get::<*const c_void>(symbol.as_bytes()) }.ok()?;
        Some(Address(found.into_raw() as usize))
    }
}
