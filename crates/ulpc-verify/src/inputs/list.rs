//! Reading lists of inputs.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::read::MultiGzDecoder;
use ulpc_math::{Format, Operation, parse_for};

use super::{Arguments, in_format};

const LONGEST_LINE: usize = 1 << 16;
const MOST_LINES: usize = 1 << 24;

/// A line holds one input's arguments, between spaces or commas, and `#` starts a comment. They are
/// rounded to `format`. The file is gzipped if its name ends in `.gz`.
pub fn read_list(path: &Path, operation: Operation, format: Format) -> Result<Vec<Arguments>> {
    let name = &path.display().to_string();
    let file = std::fs::File::open(path).with_context(|| format!("cannot read {name}"))?;
    match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")) {
        true => parse_list(BufReader::new(MultiGzDecoder::new(file)), name, operation, format),
        false => parse_list(BufReader::new(file), name, operation, format),
    }
}

/// `name` is for messages.
pub fn parse_list(
    mut source: impl BufRead,
    name: &str,
    operation: Operation,
    format: Format,
) -> Result<Vec<Arguments>> {
    let unreadable = || format!("cannot read {name}");
    let (mut inputs, mut line) = (Vec::new(), Vec::new());
    for number in 1.. {
        line.clear();
        if source
            .by_ref()
            .take(LONGEST_LINE as u64 + 1)
            .read_until(b'\n', &mut line)
            .with_context(unreadable)?
            == 0
        {
            break;
        }
        let place = || format!("{name}:{number}");
        ensure!(
            line.len() <= LONGEST_LINE,
            "{}: a line may have at most {LONGEST_LINE} bytes",
            place()
        );
        ensure!(number <= MOST_LINES, "{}: a list may have at most {MOST_LINES} lines", place());
        let text = String::from_utf8_lossy(&line);
        let content = text.trim_start_matches('\u{feff}').split('#').next().unwrap_or_default();
        let words = Vec::from_iter(
            content.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()),
        );
        if !words.is_empty() {
            inputs.push(parse_input(&words, operation, format).with_context(place)?);
        }
    }
    Ok(in_format(operation, format, &inputs))
}

/// Its arguments are not yet rounded to `format`.
pub fn parse_input(
    words: &[impl AsRef<str>],
    operation: Operation,
    format: Format,
) -> Result<Arguments> {
    let (arity, mut input) = (operation.arity(), [0.0; 2]);
    ensure!(
        words.len() == arity,
        "{operation} takes {}, not {}",
        ["one number", "two numbers"][arity - 1],
        words.len()
    );
    for (x, word) in input.iter_mut().zip(words) {
        // Lists of hard cases tell a signalling NaN apart.
        *x = parse_for(format, &word.as_ref().replace("snan", "nan"))
            .map_err(|cause| anyhow!(cause))?;
    }
    ensure!(
        operation != Operation::Powi || f64::from(input[1] as i32) == input[1],
        "the exponent of powi must be a 32-bit integer"
    );
    Ok(input)
}

/// The inputs in `FOLDER/NAME-FORMAT.wc.gz`, each also with its last argument negated. `powi` takes
/// those of `pow` that have a whole exponent.
pub fn read_hard_cases(
    folder: &Path,
    operation: Operation,
    format: Format,
) -> Result<Vec<Arguments>> {
    let listed = if operation == Operation::Powi { Operation::Pow } else { operation };
    let mut inputs = read_list(&folder.join(format!("{listed}-{format}.wc.gz")), listed, format)?;
    inputs.retain(|&[_, y]| operation == listed || f64::from(y as i32) == y);
    let mirrored = |[x, y]: Arguments| if operation.arity() == 1 { [-x, y] } else { [x, -y] };
    Ok(inputs.into_iter().flat_map(|input| [input, mirrored(input)]).collect())
}
