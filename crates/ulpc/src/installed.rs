//! The files that come with the program.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

const PLUGIN: &str = "libulpc_plugin.so";

/// The first of `folders`, which are relative to the program's own, that holds `file`.
fn folder_of(file: &str, folders: &[&str]) -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    let mut candidates =
        folders.iter().filter_map(|folder| program.with_file_name(folder).canonicalize().ok());
    candidates.find(|folder| folder.join(file).is_file())
}

pub fn plugin() -> Result<PathBuf> {
    let folder = folder_of(PLUGIN, &[".", "../lib"]);
    Ok(folder
        .with_context(|| format!("cannot find {PLUGIN} beside ulpc or in ../lib; `make install` in ulpc's source puts it there"))?
        .join(PLUGIN))
}

/// After `cargo install`, there is only the one in the source that was built.
pub fn header() -> Option<PathBuf> {
    let folders = ["../include/ulpc", concat!(env!("CARGO_MANIFEST_DIR"), "/include")];
    Some(folder_of("ulpc.h", &folders)?.join("ulpc.h"))
}

/// What gives C for a GPU its `<math.h>`.
pub fn gpu_header_flags() -> Vec<OsString> {
    Vec::from_iter(
        header()
            .into_iter()
            .flat_map(|header| ["-isystem".into(), header.with_file_name("gpu").into()]),
    )
}

/// What lets clang compile a source that includes `ulpc.h`.
pub fn header_flags() -> Vec<OsString> {
    let search = header()
        .into_iter()
        .flat_map(|header| ["-idirafter".into(), header.with_file_name("").into()]);
    ["-D__ULPC__".into()].into_iter().chain(search).collect()
}
