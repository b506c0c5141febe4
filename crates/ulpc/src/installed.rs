//! The files that come with the program.

use std::path::{Path, PathBuf};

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
        .with_context(|| format!("cannot find {PLUGIN} beside ulpc or in ../lib; `make build` in ulpc's source builds it"))?
        .join(PLUGIN))
}

/// What lets clang compile a source that includes `ulpc.h`.
pub fn header_flags() -> Vec<std::ffi::OsString> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("include");
    let folder = folder_of("ulpc.h", &["../include/ulpc"]).unwrap_or(source);
    vec!["-D__ULPC__".into(), "-idirafter".into(), folder.into()]
}
