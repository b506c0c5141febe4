//! The contracts that `ulpc.h` puts on a function, or on the value of a local variable.

use std::collections::HashMap;

use ulpc_math::contract::{Field, Level, Scope};

use super::names;
use super::site::arithmetic;
use crate::ffi::{Module, Opcode, Value};

/// By function or instruction.
#[derive(Default)]
pub struct Annotations<'m> {
    settings: HashMap<Value<'m>, Vec<(Field, String)>>,
    /// For a lambda or the body of an OpenMP region, the function that the source has it in.
    enclosing: HashMap<Value<'m>, Value<'m>>,
    /// The instructions that must be operations, each with its function.
    pub operations: Vec<(Value<'m>, Value<'m>)>,
}

pub const NO_OPERATION: &str = "a contract sits on a member, or on a variable whose first value is not one math operation; \
    a constant that clang has folded is none";

/// `ulpc.max_error=4`, with the names that MLIR has.
fn setting(text: &str) -> Result<(Field, String), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    Ok((Field::named(name, "annotation")?, value.to_owned()))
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
            // A modifier means something else on arithmetic, so it stays with a narrowing.
            let is_for_narrowing = || {
                matches!(setting.0, Field::Saturate | Field::Relu)
                    && subject.opcode() == Opcode::LLVMFPTrunc
            };
            if is_cast && is_operation(subject.operands()[0]) && !is_for_narrowing() {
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
        if !annotations.settings.is_empty() {
            module
                .definitions()
                .into_iter()
                .for_each(|function| annotations.note_nesting(module, function));
        }
        Ok(annotations)
    }

    fn note_nesting(&mut self, module: &'m Module, function: Value<'m>) {
        let used = function.instructions().into_iter().flat_map(Value::operands);
        for region in used.filter(|used| used.is_function() && used.name().contains(".omp_")) {
            self.enclosing.entry(region).or_insert(function);
        }
        // C++ mangles what is local to `_Z1fv` as `_ZZ1fvE…`, and to a C function as `_ZZ1fE…`.
        let name = function.name();
        let Some(rest) = name.strip_prefix("_ZZ").filter(|_| !name.contains(".omp_")) else {
            return;
        };
        let outer = rest.match_indices('E').flat_map(|(end, _)| {
            [format!("_Z{}", &rest[..end]), rest[..end].trim_start_matches(char::is_numeric).into()]
        });
        self.enclosing.extend(
            outer.filter_map(|name| module.function(&name)).next().map(|outer| (function, outer)),
        );
    }

    pub fn has(&self, holder: Value<'m>) -> bool {
        self.settings.contains_key(&holder)
    }

    /// Innermost first.
    pub fn scopes(&self, holder: Value<'m>, level: Level) -> Result<Vec<Scope>, String> {
        let holders =
            std::iter::successors(Some(holder), |inner| self.enclosing.get(inner).copied());
        let scope = |settings: &Vec<(Field, String)>| {
            let mut scope = Scope::new(level);
            for (field, text) in settings {
                scope
                    .set(*field, text)
                    .map_err(|cause| format!("{}={text}: {cause}", field.mlir_attribute()))?;
            }
            Ok(scope)
        };
        // Only IR that no compiler wrote has a cycle.
        holders
            .take(self.enclosing.len() + 1)
            .filter_map(|holder| self.settings.get(&holder))
            .map(scope)
            .collect()
    }
}

fn is_operation(value: Value) -> bool {
    match value.callee() {
        Some(callee) => !matches!(names::recognise(callee), Ok(None)),
        None => value.is_instruction() && arithmetic(value.opcode()).is_some(),
    }
}
