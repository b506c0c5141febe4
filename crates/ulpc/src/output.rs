//! Writing files so that a failure leaves neither a partial one nor a harmed old one.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::usage_error;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// No output may overwrite an input or another output.
pub fn refuse_shared_files<'p>(
    inputs: impl Iterator<Item = &'p Path>,
    outputs: impl Iterator<Item = &'p PathBuf>,
) -> Result<()> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken = Vec::from_iter(inputs.filter(|path| path.is_file()).map(identity));
    for path in outputs.filter(|path| path.is_file() || !path.exists()) {
        if taken.contains(&identity(path)) {
            return Err(usage_error(format!(
                "`{}` is named twice; give each output its own file",
                path.display()
            )));
        }
        taken.push(identity(path));
    }
    Ok(())
}

/// Bytes that are ready to take their place.
pub struct Pending<'a> {
    path: &'a Path,
    stage: Stage<'a>,
}

enum Stage<'a> {
    /// A complete file beside its destination.
    Beside(NamedTempFile, PathBuf),
    /// For a stream or a device, which cannot be replaced.
    InMemory(&'a [u8]),
}

impl<'a> Pending<'a> {
    pub fn write(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let stage =
            Self::stage(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, stage })
    }

    fn stage(path: &Path, bytes: &'a [u8]) -> Result<Stage<'a>> {
        ensure!(is_standard_stream(path) || !path.is_dir(), "it is a folder");
        if is_standard_stream(path) || (path.exists() && !path.is_file()) {
            return Ok(Stage::InMemory(bytes));
        }
        // Through a symbolic link, it is the file linked to that is replaced.
        let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = destination.parent().filter(|folder| folder.is_dir());
        let mut file = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(folder.context("its folder does not exist")?)?;
        file.write_all(bytes)?;
        Ok(Stage::Beside(file, destination))
    }

    pub fn commit(self) -> Result<()> {
        let outcome = match self.stage {
            Stage::Beside(file, destination) => {
                file.persist(destination).map(drop).map_err(|failure| failure.error)
            }
            Stage::InMemory(bytes) if is_standard_stream(self.path) => write_standard_output(bytes),
            Stage::InMemory(bytes) => std::fs::write(self.path, bytes),
        };
        outcome.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A reader that stops early, as `head` does, is not an error.
pub fn write_standard_output(bytes: &[u8]) -> std::io::Result<()> {
    let mut stream = std::io::stdout();
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
