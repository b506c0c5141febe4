//! Numbers as text.

use hexfloat2::HexFloat;
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use crate::Format;
use crate::limits::NUMBER_LENGTH;

/// A decimal or hex float, or an infinity.
pub(crate) fn parse(text: &str, round: Round) -> Result<f64, String> {
    if text.len() > NUMBER_LENGTH {
        return Err(format!("a number may have at most {NUMBER_LENGTH} characters"));
    }
    let lowered = text.trim().to_lowercase();
    let parsed = match lowered.trim_start_matches(['+', '-']) {
        "inf" | "infinity" => lowered.parse().ok(),
        digits
            if digits.ends_with(['+', '-', 'p'])
                || digits.ends_with('e') && !digits.starts_with("0x") =>
        {
            None
        }
        digits if digits.contains(|c: char| c.is_ascii_digit()) => {
            // C's `f` suffix is how some producers write a bound. Its `strtod` needs no exponent.
            let literal = match digits.starts_with("0x") && !digits.contains('p') {
                true => format!("{lowered}p0"),
                false => lowered.strip_suffix('f').unwrap_or(&lowered).to_owned(),
            };
            Double::from_str_r(&literal, round)
                .ok()
                .map(|rounded| f64::from_bits(rounded.value.to_bits() as u64))
        }
        _ => None,
    };
    parsed
        .filter(|value| !value.is_nan())
        .ok_or_else(|| format!("`{}` is not a number", text.trim()))
}

/// A number or `nan`, for rounding to `format`. That gives what rounding the text itself would, as for a
/// format narrower than f64 a number that f64 does not hold goes to its odd neighbour.
pub fn parse_for(format: Format, text: &str) -> Result<f64, String> {
    if text.trim().trim_start_matches(['+', '-']).eq_ignore_ascii_case("nan") {
        return Ok(f64::NAN);
    }
    if format == Format::F64 {
        return parse(text, Round::NearestTiesToEven);
    }
    let (below, above) = (parse(text, Round::TowardNegative)?, parse(text, Round::TowardPositive)?);
    Ok(if below.to_bits() & 1 == 1 { below } else { above })
}

/// `value` as a hex float without trailing zeros.
pub fn hex(value: f64) -> String {
    let text = HexFloat::new(value).to_string();
    match text.split_once('p') {
        Some((digits, exponent)) if digits.contains('.') => {
            format!("{}p{exponent}", digits.trim_end_matches('0').trim_end_matches('.'))
        }
        _ => text,
    }
}
