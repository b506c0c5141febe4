//! Suggestions for misspelt names.

use std::str::FromStr;

use strum::VariantNames;

/// "; did you mean `x`?" for the known name nearest to `word`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&word, name), name))
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= 1 + word.len() / 4)
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

/// Parses one of an enum's names. The error calls the word a `kind` and says what would work.
pub fn parse_name<T: FromStr + VariantNames>(word: &str, kind: &str) -> Result<T, String> {
    const MOST_NAMES_LISTED: usize = 10;
    let word = word.trim();
    word.parse().map_err(|_| {
        let mut hint = suggestion(word, T::VARIANTS.iter().copied());
        if hint.is_empty() && T::VARIANTS.len() <= MOST_NAMES_LISTED {
            hint = format!("; use one of {}", T::VARIANTS.join(", "));
        }
        format!("unknown {kind} `{word}`{hint}")
    })
}
