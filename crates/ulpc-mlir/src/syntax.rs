//! Respelling NVVM operations that MLIR 22 cannot parse, in forms that it can. Every operation
//! stays on its line, so that locations hold.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Strings and comments come first, so that nothing inside them matches.
static PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    let operands = r"%[\w$.#-]+\s*,\s*%[\w$.#-]+";
    let (attributes, ty) = (r"\{[^{}]*\}", r"\w+(?:<[^<>]*>)?");
    let alternatives = [
        r#"(?P<generic>"nvvm\.cvt\.to\.f6x2")|"(?:[^"\\\n]|\\.)*"|//[^\n]*"#.to_owned(),
        format!(
            r"\b(?P<name>nvvm\.(?:fadd|fsub|addf|subf))\s+(?P<operands>{operands})\s*(?P<attributes>{attributes})?\s*:\s*(?P<first>{ty})(?:\s*,\s*(?P<second>{ty}))?(?:\s*->\s*(?P<result>{ty}))?"
        ),
        format!(
            r"\bnvvm\.cvt\.to\.f6x2\s*<(?P<six>\w+)>(?P<rest>\s*{operands}\s*(?:{attributes})?\s*:\s*{ty})"
        ),
        r"\btype\s*=\s*#nvvm\.cvt_fp6_type<(?P<six_attribute>\w+)>".to_owned(),
        r"#nvvm\.sat_mode<\s*(?P<sat>sat)\s*>".to_owned(),
        r"\b(?P<malformed>nvvm\.(?:fadd|fsub|addf|subf|cvt\.to\.f6x2))\b".to_owned(),
    ];
    Regex::new(&alternatives.join("|")).expect("it is valid")
});

/// Bytecode, and text without such operations, come back as they are.
pub fn modernise<'a>(source: &'a [u8], file: &str) -> Result<Cow<'a, [u8]>, String> {
    let Some(text) = str::from_utf8(source).ok().filter(|text| text.contains("nvvm.")) else {
        return Ok(source.into());
    };
    let mut first_error = None;
    let respelt = PATTERNS.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let replacement = respell(found).unwrap_or_else(|cause| {
            first_error.get_or_insert_with(|| {
                format!("{file}:{}: {cause}", 1 + text[..whole.start()].matches('\n').count())
            });
            String::new()
        });
        let lost_lines = whole.as_str().matches('\n').count() - replacement.matches('\n').count();
        replacement + &"\n".repeat(lost_lines)
    });
    first_error.map_or(Ok(respelt.into_owned().into_bytes().into()), Err)
}

fn respell(found: &Captures) -> Result<String, String> {
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let six_bits = |name: &str| match name {
        "e2m3" | "e3m2" => Ok(format!("f6{}FN", name.to_uppercase())),
        _ => Err(format!("`nvvm.cvt.to.f6x2` converts to e2m3 or e3m2, not `{name}`")),
    };
    Ok(if let Some(name) = part("name") {
        let first = &found["first"];
        let (second, result) = (part("second").unwrap_or(first), part("result").unwrap_or(first));
        let attributes = PATTERNS
            .replace_all(part("attributes").unwrap_or_default(), |inner: &Captures| {
                inner.name("sat").map_or(inner[0].to_owned(), |_| "\"sat\"".into())
            });
        // A type may be repeated, and its line breaks must not be.
        let signature = format!("({first}, {second}) -> {result}").replace('\n', " ");
        format!("\"{name}\"({}) {attributes} : {signature}", &found["operands"])
    } else if let Some(name) = part("six") {
        format!("nvvm.convert.f32x2.to.f6x2 {} ({})", &found["rest"], six_bits(name)?)
    } else if let Some(name) = part("six_attribute") {
        format!("dstTy = {}", six_bits(name)?)
    } else if part("generic").is_some() {
        "\"nvvm.convert.f32x2.to.f6x2\"".into()
    } else if part("sat").is_some() {
        "\"sat\"".into()
    } else if let Some(name) = part("malformed") {
        let example = if name.contains("cvt") {
            "<e2m3> %a, %b : i16"
        } else {
            "%a, %b {rnd = #nvvm.fp_rnd_mode<rz>} : f32, f32 -> f32"
        };
        return Err(format!("cannot read this operation; write it as `{name} {example}`"));
    } else {
        found[0].to_owned()
    })
}
