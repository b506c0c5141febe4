//! Functions that ulpc adds to a module. Each is declared at once, so that it can be called, and
//! all are defined together at the end.

use std::collections::{BTreeSet, HashMap};

use crate::emit::Body;
use crate::ffi::{Module, Type, Value};

pub struct Generated<'m> {
    module: &'m Module,
    by_key: HashMap<(String, Vec<Type<'m>>), Value<'m>>,
    names: Vec<String>,
    text: String,
    /// What the definitions refer to: outside functions, rare paths and tables.
    declarations: BTreeSet<String>,
}

impl<'m> Generated<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (by_key, names, text, declarations) = Default::default();
        Self { module, by_key, names, text, declarations }
    }

    /// The function that `key` and `parameters` identify. The first time, `define` gets the name
    /// that LLVM gave it, which starts with `name`, and writes its definition.
    pub fn function(
        &mut self,
        (name, key): (&str, &str),
        result: Type<'m>,
        parameters: &[Type<'m>],
        define: impl FnOnce(&str, &mut BTreeSet<String>) -> String,
    ) -> Value<'m> {
        *self.by_key.entry((format!("{name} {key}"), parameters.to_vec())).or_insert_with(|| {
            let function = self.module.declare(&format!("ulpc.{name}"), result, parameters);
            self.text += &define(&function.name(), &mut self.declarations);
            self.names.push(function.name());
            function
        })
    }

    /// A small function that is inlined wherever it is called.
    pub fn helper(
        &mut self,
        name: &str,
        result: Type<'m>,
        parameters: &[Type<'m>],
        body: impl FnOnce(&mut BTreeSet<String>) -> Body,
    ) -> Value<'m> {
        self.function((name, ""), result, parameters, |name, declarations| {
            body(declarations).define(result, name, parameters, "alwaysinline nounwind")
        })
    }

    /// Adds top-level IR other than a function.
    pub fn add_text(&mut self, text: &str) {
        self.text += text;
    }

    /// Defines the functions. The handles on them are void afterwards.
    pub fn finish(self) -> Result<(), String> {
        if self.names.is_empty() {
            return Ok(());
        }
        self.module
            .link((self.declarations.into_iter().collect::<String>() + &self.text).as_bytes())?;
        self.names
            .iter()
            .filter_map(|name| self.module.function(name))
            .for_each(Value::make_internal);
        Ok(())
    }
}
