//! Reading contracts from LLVM's string attributes.

use strum::VariantArray;
use ulpc_math::contract::{Field, Level, Scope};
use ulpc_math::spelling::suggestion;

use crate::denormals;
use crate::ffi::Value;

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
    attributes.retain(|(key, _)| Field::reserves(key));
    // The later setting wins, and ulpc's own spelling should.
    attributes.sort_by_key(|(key, _)| key.starts_with("fp-"));
    for (key, value) in attributes {
        scope
            .set(field_named(&key)?, &value)
            .map_err(|cause| format!("\"{key}\"=\"{value}\": {cause}"))?;
    }
    if level == Level::Enclosing
        && let Some(mode) = denormals::stated(holder)?
    {
        scope = scope.with(Field::Denormals, &mode.to_string());
    }
    Ok(scope)
}

/// Refuses contract attributes on a `holder` that cannot have a contract.
pub fn refuse_all(attributes: &[(String, String)], holder: &str) -> Result<(), String> {
    match attributes.iter().find(|(key, _)| Field::reserves(key)) {
        Some((key, _)) => field_named(key).and(Err(format!(
            "\"{key}\" cannot sit on {holder}; put it on a call, a declaration or a function"
        ))),
        None => Ok(()),
    }
}
