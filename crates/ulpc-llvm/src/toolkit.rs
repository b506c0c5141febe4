//! Finding the files of CUDA, ROCm and other libraries.

use std::env;
use std::path::{Path, PathBuf};

/// Where a file lies below a root of one of the toolkits, in their several layouts.
const SUBFOLDERS: &[&str] =
    &["", "bin", "lib", "nvvm/libdevice", "libdevice", "amdgcn/bitcode", "lib/amdgcn/bitcode"];
const ROOT_VARIABLES: &[&str] =
    &["CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "HIP_DEVICE_LIB_PATH", "CONDA_PREFIX"];
const SYSTEM_ROOTS: &[&str] = &[
    "/usr/local/cuda",
    "/opt/cuda",
    "/usr/lib/cuda",
    "/usr/lib/nvidia-cuda-toolkit",
    "/opt/rocm",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib64",
];

/// Looks in the user's `places`, the toolkits that the environment names, ulpc's own data folder,
/// the path with the folders above it, and the system's usual roots. A place may be the file.
pub fn find_file(name: &str, places: &[PathBuf]) -> Result<PathBuf, String> {
    if Path::new(name).is_absolute() {
        return Ok(name.into());
    }
    if let Some(missing) = places.iter().find(|place| !place.exists()) {
        return Err(format!("-L {}: there is no such file or folder", missing.display()));
    }
    let named = ROOT_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from);
    let data = env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".local/share")));
    let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = path.iter().flat_map(|folder| folder.ancestors().take(2)).map(Path::to_owned);
    let usual = named
        .chain(data.map(|data| data.join("ulpc")))
        .chain(on_path)
        .chain(SYSTEM_ROOTS.iter().map(PathBuf::from));

    let given = places.iter().filter(|place| place.ends_with(name)).cloned();
    let roots = places.iter().cloned().chain(usual.filter(|root| root.is_absolute()));
    let below =
        roots.flat_map(|root| SUBFOLDERS.iter().map(move |folder| root.join(folder).join(name)));
    given.chain(below).find(|candidate| candidate.is_file()).ok_or_else(|| {
        let remedy = match name {
            "ptxas" | "libdevice.10.bc" => "install CUDA and set CUDA_HOME, run `make gpu-tools` in ulpc's source, or",
            "ocml.bc" => "install ROCm's device libraries and set ROCM_PATH, run `make gpu-tools` in ulpc's source, or",
            _ => "install it, or",
        };
        format!("cannot find {name}; {remedy} name its folder with -L")
    })
}
