//! Reading `ulpc.*` attributes.

use ulpc_math::contract::{Field, Level, Scope};

use crate::ffi::Op;

pub fn is_function(op: Op) -> bool {
    ["func.func", "gpu.func", "llvm.func"].contains(&op.name().as_str())
}

/// Takes the settings off an operation. `level` is `None` where no contract can sit.
pub fn take(op: Op, level: Option<Level>) -> Result<Scope, String> {
    let mut scope = Scope::new(level.unwrap_or(Level::Enclosing));
    for (name, text) in op.attributes() {
        if (name == "arg_attrs" || name == "res_attrs") && text.contains("ulpc.") {
            return Err(
                "a `ulpc.` attribute cannot sit on an argument or a result; put it on the function"
                    .into(),
            );
        }
        if !Field::reserves(&name) {
            continue;
        }
        let field = Field::named(&name, "attribute")?;
        let holds_mode = is_function(op) || op.name().ends_with(".module");
        if level.is_none() || (field == Field::Denormals && !holds_mode) {
            let places = if field == Field::Denormals {
                "a function or a module"
            } else {
                "a float operation, or on something that holds one"
            };
            return Err(format!("`{name}` cannot sit on `{}`; put it on {places}", op.name()));
        }
        // A number is printed with its type, and an attribute without a value as `unit`.
        let value = if text == "unit" { "true" } else { without_type(&text) };
        scope.set(field, value).map_err(|cause| format!("`{name}`: {cause}"))?;
        op.remove_attribute(&name);
    }
    Ok(scope)
}

fn without_type(text: &str) -> &str {
    match text.rsplit_once(" : ") {
        Some((number, ty))
            if ty.starts_with(['f', 'i', 'b']) && ty.ends_with(|c: char| c.is_ascii_digit()) =>
        {
            number
        }
        _ => text,
    }
}
