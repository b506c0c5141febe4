//! How large an input may be. docs/commands.md states each limit.

use std::fs::File;
use std::io::{Error, Read, Result};
use std::path::Path;

const MEBIBYTE: u64 = 1 << 20;

/// C, LLVM IR or MLIR.
pub const SOURCE_BYTES: u64 = 512 * MEBIBYTE;
/// A library's table, a response file, or the JSON of a shard.
pub const TEXT_BYTES: u64 = 64 * MEBIBYTE;
/// Of brackets in LLVM IR or MLIR text, whose parsers recurse.
pub const NESTING: usize = 500;
/// In a vector that a math operation takes.
pub const LANES: usize = 4096;
/// An f64 has at most 1,074 decimals.
pub const NUMBER_LENGTH: usize = 2000;

fn too_large(limit: u64) -> Error {
    Error::other(format!("it is larger than the limit of {} MiB", limit / MEBIBYTE))
}

pub fn read_stream(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let (mut bytes, mut source) = (Vec::new(), source.take(limit));
    source.read_to_end(&mut bytes)?;
    if source.into_inner().read(&mut [0])? > 0 { Err(too_large(limit)) } else { Ok(bytes) }
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit { Err(too_large(limit)) } else { read_stream(file, limit) }
}

/// Without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read(path, TEXT_BYTES)?).map_err(Error::other)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The first line on which brackets nest deeper than `limit`, outside strings and the comments that
/// start with `comment`. A string ends with its line.
pub fn line_nested_beyond(limit: usize, text: &[u8], comment: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    let is_too_deep = |line: &[u8]| {
        let (mut in_string, mut previous) = (false, 0);
        for (at, &byte) in line.iter().enumerate() {
            match byte {
                b'"' if previous != b'\\' => in_string = !in_string,
                _ if in_string => {}
                b'(' | b'[' | b'{' | b'<' if depth == limit => return true,
                // An arrow and a comparison in an affine set are no brackets.
                b'>' if previous == b'-' => {}
                b'<' | b'>' if line.get(at + 1) == Some(&b'=') => {}
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
                _ if byte == comment[0] && line[at..].starts_with(comment) => break,
                _ => {}
            }
            previous = if previous == b'\\' { 0 } else { byte };
        }
        false
    };
    text.split(|&byte| byte == b'\n').position(is_too_deep).map(|index| index + 1)
}
