//! The target of a module, and of each function in it.

use std::collections::HashMap;

use super::{Architecture, Target};
use crate::denormals;
use crate::ffi::{self, Module, Value};

impl Target {
    /// Decides a module's target, and writes it on every function.
    ///
    /// A `requested` target replaces the module's. Features that only some functions have are
    /// theirs by choice, as with C's `target` attribute, and they keep them.
    pub(crate) fn assign(module: &Module, requested: Option<&Self>) -> Result<Self, String> {
        let (triple, functions) = (module.triple(), module.definitions());
        let first_named = |key| functions.iter().find_map(|function| function.attribute(key));
        let is_gpu =
            Architecture::of_triple(&triple).is_some_and(|found| found.baseline().is_none());
        let mut target = match (requested, first_named("target-cpu")) {
            (Some(target), _) => target.clone(),
            // A GPU's back end has one target for the whole module.
            (None, cpu) if is_gpu => {
                return Self::new(
                    &triple,
                    &cpu.unwrap_or_default(),
                    &first_named("target-features").unwrap_or_default(),
                );
            }
            (None, _) if !triple.is_empty() => return Self::new(&triple, "", ""),
            (None, Some(_)) => return Self::new(&ffi::host()[0], "", ""),
            (None, None) => Self::native().map_err(|error| error.0)?,
        };
        let same_architecture = Architecture::of_triple(&triple) == Some(target.architecture);
        if same_architecture && !is_gpu {
            target.triple.clone_from(&triple);
        }

        let own: Vec<String> = functions
            .iter()
            .map(|function| function.attribute("target-features").unwrap_or_default())
            .collect();
        let mut holders: HashMap<&str, usize> = HashMap::new();
        own.iter()
            .flat_map(|list| list.split(','))
            .for_each(|f| *holders.entry(f).or_default() += 1);
        for (function, own) in functions.iter().zip(&own) {
            let is_extra = |feature: &&str| {
                (same_architecture || triple.is_empty())
                    && (requested.is_none() || holders[feature] < functions.len())
            };
            let features = target.features.split(',').chain(own.split(',').filter(is_extra));
            let features: Vec<_> = features.filter(|feature| !feature.is_empty()).collect();
            function.set_attribute("target-cpu", &target.cpu);
            function.remove_attribute("tune-cpu");
            function.remove_attribute("target-features");
            if !features.is_empty() {
                function.set_attribute("target-features", &features.join(","));
            }
        }
        Ok(target)
    }
}

/// The target of each function, which may have a CPU and features of its own.
pub(crate) struct FunctionTargets {
    pub module: Target,
    known: HashMap<(String, String), Target>,
}

impl FunctionTargets {
    pub fn new(module: Target) -> Self {
        Self { module, known: HashMap::new() }
    }

    pub fn of(&mut self, function: Value) -> Result<Target, String> {
        let key = (
            function.attribute("target-cpu").unwrap_or_else(|| self.module.cpu.clone()),
            function.attribute("target-features").unwrap_or_default(),
        );
        if !self.known.contains_key(&key) {
            self.known.insert(key.clone(), Target::new(&self.module.triple, &key.0, &key.1)?);
        }
        Ok(Target { flushes: denormals::flushes(function), ..self.known[&key].clone() })
    }
}
