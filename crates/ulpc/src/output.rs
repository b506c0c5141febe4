//! Writing files so that a failure or an interrupt leaves neither a partial one nor a harmed old one.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use tempfile::NamedTempFile;

use crate::usage_error;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Refuses, before any work is done, an output that cannot be written or that is also an input or
/// another output.
pub fn check_outputs<'p>(
    inputs: impl Iterator<Item = &'p Path>,
    outputs: impl Iterator<Item = &'p PathBuf>,
) -> Result<()> {
    let mut taken = Vec::from_iter(inputs.filter_map(|path| path.canonicalize().ok()));
    for path in outputs {
        let Some(destination) = destination(path).with_context(|| unwritable(path))? else {
            continue;
        };
        if taken.contains(&destination) {
            return Err(usage_error(format!(
                "`{}` is named twice; give each output its own file",
                path.display()
            )));
        }
        tempfile::tempfile_in(destination.with_file_name("")).with_context(|| unwritable(path))?;
        taken.push(destination);
    }
    Ok(())
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The file to replace, which through a symbolic link is the one linked to. `None` for a stream or
/// a device.
fn destination(path: &Path) -> Result<Option<PathBuf>> {
    ensure!(is_standard_stream(path) || !path.is_dir(), "it is a folder");
    if is_standard_stream(path) || (path.exists() && !path.is_file()) {
        return Ok(None);
    }
    let whole = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = whole.parent().and_then(|folder| folder.canonicalize().ok());
    Ok(Some(
        folder
            .context("its folder does not exist")?
            .join(whole.file_name().context("it has no name")?),
    ))
}

/// Every file is complete before any takes its place. It must be a command's last step, as from
/// here on a signal that would stop the program only does so once the files are settled.
pub fn write_files<'a>(files: impl IntoIterator<Item = (&'a PathBuf, &'a [u8])>) -> Result<()> {
    let mut to_replace = Vec::new();
    for (path, bytes) in files {
        match destination(path).with_context(|| unwritable(path))? {
            Some(destination) => to_replace.push((path, destination, bytes)),
            None if is_standard_stream(path) => {
                write_standard_output(bytes).with_context(|| unwritable(path))?
            }
            None => std::fs::write(path, bytes).with_context(|| unwritable(path))?,
        }
    }
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM, SIGXFSZ])?;
    let staged = to_replace.iter().map(|(path, destination, bytes)| {
        beside(destination, bytes).with_context(|| unwritable(path))
    });
    let staged = staged.collect::<Result<Vec<_>>>();
    if let Some(signal) = signals.pending().find(|&signal| signal != SIGXFSZ) {
        drop(staged);
        return Ok(signal_hook::low_level::emulate_default_handler(signal)?);
    }
    for (file, (path, destination, _)) in staged?.into_iter().zip(to_replace) {
        file.persist(destination)
            .map_err(|failure| failure.error)
            .with_context(|| unwritable(path))?;
    }
    Ok(())
}

fn beside(destination: &Path, bytes: &[u8]) -> std::io::Result<NamedTempFile> {
    let file = tempfile::Builder::new()
        .permissions(PermissionsExt::from_mode(0o666))
        .tempfile_in(destination.with_file_name(""))?;
    file.as_file().write_all(bytes)?;
    Ok(file)
}

/// A reader that stops early, as `head` does, is not an error.
pub fn write_standard_output(bytes: &[u8]) -> std::io::Result<()> {
    let mut stream = std::io::stdout();
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
