//! Reading lists of the inputs that are hardest to round.

use std::io::read_to_string;
use std::path::Path;

use anyhow::{Context, Result};
use ulpc_math::{Format, Operation, parse_to_odd};

use super::Arguments;

/// The inputs in `FOLDER/NAME-FORMAT.wc.gz`, each also with its last argument negated. A line holds
/// the arguments, and `#` starts a comment. `powi` takes those of `pow` that have a whole exponent.
pub fn read_hard_cases(
    folder: &Path,
    operation: Operation,
    format: Format,
) -> Result<Vec<Arguments>> {
    let listed = if operation == Operation::Powi { Operation::Pow } else { operation };
    let path = folder.join(format!("{listed}-{format}.wc.gz"));
    let file = std::fs::File::open(&path).with_context(|| path.display().to_string())?;
    let mut inputs = Vec::new();
    for (line, number) in read_to_string(flate2::read::GzDecoder::new(file))?.lines().zip(1..) {
        let place = || format!("{}:{number}", path.display());
        let words = line.split('#').next().unwrap_or_default().split([',', ' ', '\t']);
        let parse =
            |word: &str| if word.ends_with("nan") { Ok(f64::NAN) } else { parse_to_odd(word) };
        let values =
            words.filter(|word| !word.is_empty()).map(parse).collect::<Result<Vec<_>, _>>();
        match (&values.map_err(anyhow::Error::msg).with_context(place)?[..], operation.arity()) {
            ([], _) => {}
            (&[x], 1) => inputs.extend([[x, 0.0], [-x, 0.0]]),
            (&[_, y], 2) if operation == Operation::Powi && f64::from(y as i32) != y => {}
            (&[x, y], 2) => inputs.extend([[x, y], [x, -y]]),
            (_, arity) => anyhow::bail!("{}: a line must hold {arity} arguments", place()),
        }
    }
    Ok(inputs)
}
