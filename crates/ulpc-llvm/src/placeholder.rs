//! Opaque calls that stand for kernels while LLVM optimises.
//!
//! A kernel has branches and fences, either of which stops the vectoriser. A call of a pure
//! function with known vector variants does not.

use std::collections::HashMap;

use ulpc_math::kernel::Kernel;

use crate::ffi::{Module, Shape, Type, Value};

/// The attribute with which a call lists its vector variants.
pub const VARIANTS: &str = "vector-function-abi-variant";

/// Placeholders are known by name, because passes may delete those that fall out of use.
pub struct Placeholders<'m> {
    module: &'m Module,
    names: HashMap<(&'static str, Shape), String>,
    kernels: HashMap<String, &'static Kernel>,
}

impl<'m> Placeholders<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, names: HashMap::new(), kernels: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }

    /// The declaration that stands for `kernel` on values of `ty`.
    pub fn get(&mut self, kernel: &'static Kernel, ty: Type<'m>) -> Value<'m> {
        let key = (kernel.name.as_str(), ty.shape());
        if let Some(known) = self.names.get(&key).and_then(|name| self.module.function(name)) {
            return known;
        }
        let name = format!("ulpc.placeholder.{}", label(kernel, ty.shape()));
        let function = self.module.declare(&name, ty, &[ty]);
        // A kernel accepts any input, so the vectoriser may run it on a condition's idle lanes.
        for flag in ["memory", "nounwind", "willreturn", "nosync", "nofree", "speculatable"] {
            function.set_flag(flag);
        }
        self.names.insert(key, function.name());
        self.kernels.insert(function.name(), kernel);
        function
    }

    /// The kernel that `instruction` calls, if it calls a placeholder.
    pub fn called_by(&self, instruction: Value) -> Option<&'static Kernel> {
        self.kernels.get(&instruction.callee()?.name()).copied()
    }

    /// Deletes the declarations, once nothing calls them.
    pub fn delete(self) {
        self.kernels
            .keys()
            .filter_map(|name| self.module.function(name))
            .for_each(Value::delete_declaration);
    }
}

/// A kernel's name, with the number of lanes if it works on vectors.
pub fn label(kernel: &Kernel, shape: Shape) -> String {
    match shape {
        Shape::Vector(lanes) => format!("{}.v{lanes}", kernel.name),
        _ => kernel.name.clone(),
    }
}

/// Tells the vectoriser of functions that do the work of the scalar `call` on vectors.
pub fn list_variants(call: Value, variants: impl IntoIterator<Item = (usize, String)>) {
    let scalar = call.callee().map(Value::name).unwrap_or_default();
    let mangled = |(lanes, vector)| format!("_ZGV_LLVM_N{lanes}v_{scalar}({vector})");
    let list: Vec<_> = variants.into_iter().map(mangled).collect();
    if !list.is_empty() {
        call.set_attribute(VARIANTS, &list.join(","));
    }
}
