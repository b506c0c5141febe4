//! The few calls of the CUDA driver that the checks need.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr::{from_mut, null, null_mut};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use libloading::Library;

type Handle = *mut c_void;

/// Calls a driver function with arguments of the stated types, and checks its status.
macro_rules! cuda {
    ($gpu:expr, $name:ident($($argument:expr => $ty:ty),*)) => {{
        // SAFETY: the types are those of cuda.h, and each pointer is to memory that outlives the call.
        let status = unsafe {
            $gpu.library.get::<unsafe extern "C" fn($($ty),*) -> c_int>(stringify!($name).as_bytes())?($($argument),*)
        };
        $gpu.check(stringify!($name), status)?
    }};
}

const THREADS_PER_BLOCK: usize = 256;
/// The most words in one launch.
pub const CAPACITY: usize = crate::manifest::RUN;

pub struct Gpu {
    library: Library,
    pub name: String,
    pub generation: u32,
    /// Three for arguments, and one for results.
    arrays: [u64; 4],
}

/// It lasts as long as the process.
pub struct Kernel(Handle);

impl Gpu {
    pub fn open(driver: &Path) -> Result<Self> {
        const MAJOR_AND_MINOR: [c_int; 2] = [75, 76];
        // SAFETY: loading the driver only runs its initialisers.
        let library = unsafe { Library::new(driver) }?;
        let mut gpu = Self { library, name: String::new(), generation: 0, arrays: [0; 4] };
        let (mut device, mut context, mut name) = (0, null_mut(), [0u8; 256]);
        cuda!(gpu, cuInit(0 => c_uint));
        cuda!(gpu, cuDeviceGet(&mut device => *mut c_int, 0 => c_int));
        cuda!(gpu, cuDeviceGetName(name.as_mut_ptr() => *mut u8, 255 => c_int, device => c_int));
        gpu.name = CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned();
        for attribute in MAJOR_AND_MINOR {
            let mut digit = 0;
            cuda!(gpu, cuDeviceGetAttribute(&mut digit => *mut u32, attribute => c_int, device => c_int));
            gpu.generation = 10 * gpu.generation + digit;
        }
        cuda!(gpu, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int));
        cuda!(gpu, cuCtxSetCurrent(context => Handle));
        for index in 0..gpu.arrays.len() {
            cuda!(gpu, cuMemAlloc_v2(&mut gpu.arrays[index] => *mut u64, 8 * CAPACITY => usize));
        }
        Ok(gpu)
    }

    fn check(&self, call: &str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut text: *const c_char = null();
        // SAFETY: the driver stores a static string in `text`, or leaves it null.
        let cause = unsafe {
            self.library.get::<unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int>(
                b"cuGetErrorString",
            )?(status, &mut text);
            if text.is_null() { "unknown".into() } else { CStr::from_ptr(text).to_string_lossy() }
        };
        bail!("{call} failed with error {status}: {cause}")
    }

    pub fn load<const COUNT: usize>(
        &self,
        ptx: Vec<u8>,
        names: [&CStr; COUNT],
    ) -> Result<[Kernel; COUNT]> {
        let (ptx, mut module, mut kernels) =
            (CString::new(ptx)?, null_mut(), names.map(|_| Kernel(null_mut())));
        cuda!(self, cuModuleLoadData(&mut module => *mut Handle, ptx.as_ptr() => *const c_char));
        for (kernel, name) in kernels.iter_mut().zip(names) {
            cuda!(self, cuModuleGetFunction(&mut kernel.0 => *mut Handle, module => Handle, name.as_ptr() => *const c_char));
        }
        Ok(kernels)
    }

    /// The results, and the time that the kernel alone took. All arguments must have one length.
    pub fn run(&self, kernel: &Kernel, arguments: &[Vec<u64>]) -> Result<(Vec<u64>, Duration)> {
        let mut results = vec![0u64; arguments[0].len()];
        assert!(results.len() <= CAPACITY && arguments.len() < self.arrays.len());
        for (words, array) in arguments.iter().zip(self.arrays) {
            cuda!(self, cuMemcpyHtoD_v2(array => u64, words.as_ptr() => *const u64, size_of_val(&words[..]) => usize));
        }
        let mut values =
            [self.arrays[0], self.arrays[1], self.arrays[2], self.arrays[3], results.len() as u64];
        let mut parameters = values.each_mut().map(from_mut);
        let (blocks, threads) =
            (results.len().div_ceil(THREADS_PER_BLOCK) as c_uint, THREADS_PER_BLOCK as c_uint);
        cuda!(self, cuCtxSynchronize());
        let started = Instant::now();
        cuda!(self, cuLaunchKernel(
            kernel.0 => Handle,
            blocks => c_uint, 1 => c_uint, 1 => c_uint,
            threads => c_uint, 1 => c_uint, 1 => c_uint,
            0 => c_uint, null_mut() => Handle, parameters.as_mut_ptr() => *mut *mut u64, null_mut() => Handle
        ));
        cuda!(self, cuCtxSynchronize());
        let elapsed = started.elapsed();
        cuda!(self, cuMemcpyDtoH_v2(results.as_mut_ptr() => *mut u64, self.arrays[3] => u64, size_of_val(&results[..]) => usize));
        Ok((results, elapsed))
    }
}
