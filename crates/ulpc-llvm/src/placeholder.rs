//! Opaque calls that stand for kernels, routines and library functions while LLVM optimises.
//!
//! A kernel has branches and fences, either of which stops the vectoriser. A call of a pure
//! function with known vector variants does not.

use std::collections::HashMap;
use std::rc::Rc;

use crate::Target;
use crate::emit::Code;
use crate::ffi::{Module, Shape, Type, Value};

/// The attribute with which a call lists its vector variants.
pub const VARIANTS: &str = "vector-function-abi-variant";

/// Code, under a name that no other code has.
#[derive(Debug)]
pub struct Named {
    pub name: String,
    pub code: Code,
}

impl Named {
    /// The name, with the number of lanes if it works on vectors.
    pub fn label(&self, shape: Shape) -> String {
        match shape {
            Shape::Vector(lanes) => format!("{}.v{lanes}", self.name),
            _ => self.name.clone(),
        }
    }

    /// The vector lengths to offer the vectoriser. Short ones serve loops that also hold f64,
    /// and the remainders of long ones.
    pub fn widths(&self, target: &Target) -> impl Iterator<Item = usize> + use<> {
        let widest = match &self.code {
            Code::Graph(_) => target.vectors.lanes(),
            Code::Symbols(symbols) => symbols.iter().map(|symbol| symbol.lanes).max().unwrap_or(1),
            Code::SineAndCosine(_) => 1,
        };
        [2, 4, 8, 16].into_iter().filter(move |&lanes| lanes <= widest)
    }
}

/// Placeholders are known by name, because passes may delete those that fall out of use.
pub struct Placeholders<'m> {
    module: &'m Module,
    names: HashMap<(String, Type<'m>, Vec<Type<'m>>), String>,
    codes: HashMap<String, Rc<Named>>,
}

impl<'m> Placeholders<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, names: HashMap::new(), codes: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The declaration that stands for `named` on these types.
    pub fn get(
        &mut self,
        named: &Rc<Named>,
        result: Type<'m>,
        parameters: &[Type<'m>],
    ) -> Value<'m> {
        let key = (named.name.clone(), result, parameters.to_vec());
        if let Some(known) = self.names.get(&key).and_then(|name| self.module.function(name)) {
            return known;
        }
        // The count keeps the name of a deleted placeholder from going to another one.
        let function = self.module.declare(
            &format!("ulpc.placeholder.{}", self.codes.len()),
            result,
            parameters,
        );
        // The code accepts any input, so the vectoriser may run it on a condition's idle lanes.
        for flag in ["memory", "nounwind", "willreturn", "nosync", "nofree", "speculatable"] {
            function.set_flag(flag);
        }
        self.names.insert(key, function.name());
        self.codes.insert(function.name(), named.clone());
        function
    }

    /// What `instruction` calls, if it calls a placeholder.
    pub fn called_by(&self, instruction: Value) -> Option<Rc<Named>> {
        self.codes.get(&instruction.callee()?.name()).cloned()
    }

    /// Deletes the declarations, once nothing calls them.
    pub fn delete(self) {
        self.codes
            .keys()
            .filter_map(|name| self.module.function(name))
            .for_each(Value::delete_declaration);
    }
}

/// The types of a call's result and arguments, with `lanes` lanes.
pub fn widened(call: Value, lanes: usize) -> (Type, Vec<Type>) {
    (
        call.ty().vector(lanes),
        call.operands().into_iter().map(|operand| operand.ty().vector(lanes)).collect(),
    )
}

/// Tells the vectoriser of functions that do the work of the scalar `call` on vectors.
pub fn list_variants(call: Value, variants: impl IntoIterator<Item = (usize, String)>) {
    let (scalar, kinds) =
        (call.callee().map(Value::name).unwrap_or_default(), "v".repeat(call.operands().len()));
    let mangled = |(lanes, vector)| format!("_ZGV_LLVM_N{lanes}{kinds}_{scalar}({vector})");
    let list: Vec<_> = variants.into_iter().map(mangled).collect();
    if !list.is_empty() {
        call.set_attribute(VARIANTS, &list.join(","));
    }
}
