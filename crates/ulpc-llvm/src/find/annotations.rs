//! The contracts that `ulpc.h` puts on a function, or on the value of a local variable.

use std::collections::HashMap;

use strum::VariantArray;
use ulpc_math::contract::{Field, Level, Scope};
use ulpc_math::spelling::suggestion;

use crate::ffi::{Module, Opcode, Value};

/// By function or instruction.
#[derive(Default)]
pub struct Annotations<'m> {
    settings: HashMap<Value<'m>, Vec<(Field, String)>>,
    /// The instructions that must be operations, each with its function.
    pub operations: Vec<(Value<'m>, Value<'m>)>,
}

pub const NO_OPERATION: &str = "a contract sits on a variable whose first value is not one math operation; \
    a constant that clang has folded is none";

/// `ulpc.max_error=4`, with the names that MLIR has.
fn setting(text: &str) -> Result<(Field, String), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    let fields = Field::VARIANTS.iter().copied();
    let found = fields.clone().find(|field| field.mlir_attribute() == name);
    let unknown = || {
        format!(
            "unknown annotation `{name}`{}",
            suggestion(name, fields.map(Field::mlir_attribute))
        )
    };
    Ok((found.ok_or_else(unknown)?, value.to_owned()))
}

impl<'m> Annotations<'m> {
    /// An error comes with the global that it is in.
    pub fn take(module: &'m Module) -> Result<Self, (Value<'m>, String)> {
        let mut annotations = Self::default();
        for found in module.take_annotations() {
            let refusal = |cause: &str| (found.global, cause.to_owned());
            let setting = setting(&found.text).map_err(|cause| refusal(&cause))?;
            let mut subject = match found.subject {
                Some(subject) if subject.is_function() || subject.is_instruction() => subject,
                _ if found.global.is_function() => return Err(refusal(NO_OPERATION)),
                _ => return Err(refusal("a contract cannot sit on a global variable")),
            };
            // C converts a value to its variable's type, and the contract is for both steps.
            let is_cast = subject.is_instruction()
                && matches!(subject.opcode(), Opcode::LLVMFPTrunc | Opcode::LLVMFPExt);
            if is_cast
                && subject.operands()[0].is_instruction()
                && subject.operands()[0].opcode() != Opcode::LLVMLoad
            {
                if setting.0 == Field::Rounding {
                    annotations.settings.entry(subject).or_default().push(setting.clone());
                }
                subject = subject.operands()[0];
            }
            annotations
                .operations
                .extend(subject.is_instruction().then_some((found.global, subject)));
            annotations.settings.entry(subject).or_default().push(setting);
        }
        Ok(annotations)
    }

    pub fn scope(&self, holder: Value<'m>, level: Level) -> Result<Option<Scope>, String> {
        let Some(settings) = self.settings.get(&holder) else { return Ok(None) };
        let mut scope = Scope::new(level);
        for (field, text) in settings {
            scope
                .set(*field, text)
                .map_err(|cause| format!("{}={text}: {cause}", field.mlir_attribute()))?;
        }
        Ok(Some(scope))
    }
}
