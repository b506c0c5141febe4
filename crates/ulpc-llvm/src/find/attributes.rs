//! Reading contracts from LLVM's string attributes.

use strum::VariantArray;
use ulpc_math::contract::{Field, Level, Scope};
use ulpc_math::spelling::suggestion;

use crate::ffi::Value;

/// LLVM's attributes for the denormal mode, the one that wins first.
pub const DENORMAL_ATTRIBUTES: [&str; 2] = ["denormal-fp-math-f32", "denormal-fp-math"];

fn is_reserved(key: &str) -> bool {
    let key = key.to_lowercase();
    ["fp-", "fpbuiltin-", "ulpc."].iter().any(|prefix| key.starts_with(prefix))
}

fn field_named(key: &str) -> Result<Field, String> {
    let fields = Field::VARIANTS.iter().copied();
    fields.clone().find(|field| field.llvm_attributes().contains(&key)).ok_or_else(|| {
        let known = fields.flat_map(|field| field.llvm_attributes().iter().copied());
        let as_llvm_spells_it = key.replace("ulpc.", "fp-").replace('_', "-");
        format!("unknown attribute \"{key}\"{}", suggestion(&as_llvm_spells_it, known))
    })
}

/// The settings on a function or a call.
pub fn scope_of(holder: Value, level: Level) -> Result<Scope, String> {
    refuse_all(&holder.signature_attributes(), "a parameter or a result")?;
    let mut scope = Scope::new(level);
    let mut attributes = holder.attributes();
    attributes.retain(|(key, _)| is_reserved(key));
    // The later setting wins, and ulpc's own spelling should.
    attributes.sort_by_key(|(key, _)| key.starts_with("fp-"));
    for (key, value) in attributes {
        scope
            .set(field_named(&key)?, &value)
            .map_err(|cause| format!("\"{key}\"=\"{value}\": {cause}"))?;
    }
    if level == Level::Enclosing
        && let Some(mode) = DENORMAL_ATTRIBUTES.iter().find_map(|key| holder.attribute(key))
    {
        scope.set(Field::Denormals, denormal_mode(&mode)?).map_err(|cause| cause.to_string())?;
    }
    Ok(scope)
}

/// LLVM's value is `results,arguments`, or one word for both. Kernels are right in any mode, so
/// only one that surely flushes both counts as `flush`.
fn denormal_mode(value: &str) -> Result<&'static str, String> {
    let mut flushes = true;
    for word in value.split(',').map(|word| word.trim().to_lowercase()) {
        match word.as_str() {
            "preserve-sign" => {}
            "ieee" | "dynamic" | "positive-zero" | "" => flushes = false,
            _ => {
                return Err(format!(
                    "unknown denormal mode `{word}`; use `ieee` or `preserve-sign`"
                ));
            }
        }
    }
    Ok(if flushes { "flush" } else { "ieee" })
}

/// Refuses contract attributes on a `holder` that cannot have a contract.
pub fn refuse_all(attributes: &[(String, String)], holder: &str) -> Result<(), String> {
    match attributes.iter().find(|(key, _)| is_reserved(key)) {
        Some((key, _)) => field_named(key).and(Err(format!(
            "\"{key}\" cannot sit on {holder}; put it on a call, a declaration or a function"
        ))),
        None => Ok(()),
    }
}
