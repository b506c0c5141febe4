//! Somebody's shared library, loaded for good.

use std::ffi::{OsStr, c_void};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::crash::explaining_a_crash;

pub struct SharedLibrary {
    handle: *mut c_void,
}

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
        Ok(Self { handle: opened.map_err(|cause| cause.to_string())?.into_raw() })
    }

    /// `None` also where only a library that this one needs has the symbol.
    pub fn address(&self, symbol: &str) -> Option<Address> {
        // SAFETY: the handle is open for good, and the name is a C string.
        let address = unsafe { libc::dlsym(self.handle, super::c_string(symbol).as_ptr()) };
        // SAFETY: a zeroed `Dl_info` is valid, and `dladdr` leaves a string in it or fails. `dlopen`
        // loads nothing, and only names a library that stays loaded.
        let owner = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0)
                .then(|| libc::dlopen(info.dli_fname, RTLD_NOW | libc::RTLD_NOLOAD))
        };
        (owner == Some(self.handle)).then_some(Address(address as usize))
    }
}
