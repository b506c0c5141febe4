//! Finding the operations in a module, and the contract of each.

mod annotations;
mod attributes;
mod location;
mod names;
pub mod nvvm;
mod signature;
mod site;

use std::collections::{HashMap, HashSet};

use ulpc_math::contract::{Contract, Denormals, Exceptions, Field, Level, Scope, ambient, resolve};
use ulpc_math::graph::Vendor;
use ulpc_math::{Format, Operation};

use annotations::{Annotations, NO_OPERATION};
pub use location::Locator;
pub use names::Spelling;
pub use site::{Site, Source};

use crate::ffi::{Module, Value};
use crate::{Error, Target, denormals};

/// What one function holds.
pub struct Findings<'m> {
    pub function: Value<'m>,
    pub sites: Vec<Site<'m>>,
    /// The contract that reaches f32 instructions other than operations, such as comparisons.
    pub ambient: Contract,
}

pub struct Finder<'a, 'm> {
    locator: Locator<'a>,
    /// By function name: settings that another front end read, innermost first.
    carried: &'a HashMap<String, Vec<Scope>>,
    command_line: &'a Scope,
    gpu: Option<Vendor>,
    annotations: Annotations<'m>,
    pub warnings: Vec<String>,
}

/// Whether the module may call a math function, or had annotations, which this removes.
pub fn has_operations(module: &Module) -> bool {
    let is_one = |found: names::Recognised| {
        !found.operation.is_arithmetic() || found.spelling == Spelling::FpBuiltin
    };
    module
        .functions()
        .into_iter()
        .any(|function| names::recognise(function).map_or(true, |found| found.is_some_and(is_one)))
        || !module.take_annotations().is_empty()
}

impl<'a, 'm> Finder<'a, 'm> {
    pub fn new(
        locator: Locator<'a>,
        carried: &'a HashMap<String, Vec<Scope>>,
        command_line: &'a Scope,
        target: &Target,
    ) -> Self {
        let (annotations, warnings) = Default::default();
        Self { locator, carried, command_line, gpu: target.gpu(), annotations, warnings }
    }

    /// Checks every attribute in `module`, settles each function's denormal mode, and finds every
    /// operation.
    pub fn find(&mut self, module: &'m Module) -> Result<Vec<Findings<'m>>, Error> {
        module
            .definitions()
            .into_iter()
            .filter(|&function| names::is_wrapper(function))
            .for_each(Value::inline_everywhere);
        self.annotations = Annotations::take(module)
            .map_err(|(global, cause)| Error::at(self.locator.of_global(global), cause))?;
        for variable in module.variables() {
            attributes::refuse_all(&variable.variable_attributes(), "a variable")
                .map_err(|cause| Error::at(self.locator.of_global(variable), cause))?;
        }
        let mut own_functions = Vec::new();
        for function in module.functions() {
            let place = |cause| Error::at(self.locator.of_global(function), cause);
            let recognised = names::recognise(function).map_err(place)?;
            let level = recognised
                .as_ref()
                .map_or(Level::Enclosing, |found| Level::Operation(found.operation));
            let mut scopes = self.scopes_on(function, level).map_err(place)?;
            if function.is_declaration() && recognised.is_none() && self.annotations.has(function) {
                let place = self.locator.of_global(function);
                self.warnings.push(format!("{place}: this function is defined elsewhere, so its contract has no effect here"));
            }
            // A vendor's function is replaced at each call, or else left as its vendor wrote it.
            if !function.is_declaration() && !names::is_vendors(&function.name()) {
                scopes.push(self.command_line.clone());
                own_functions.push((function, scopes));
            }
        }
        self.settle_denormals(&mut own_functions)?;
        let findings =
            own_functions.iter().map(|(function, scopes)| self.in_function(*function, scopes));
        let findings = findings.collect::<Result<Vec<_>, _>>()?;
        let found: HashSet<_> =
            findings.iter().flat_map(|found| &found.sites).map(|site| site.instruction).collect();
        match self.annotations.operations.iter().find(|(_, operation)| !found.contains(operation)) {
            Some(&(function, _)) => Err(Error::at(self.locator.of_global(function), NO_OPERATION)),
            None => Ok(findings),
        }
    }

    /// The settings on a function or a call, innermost first.
    fn scopes_on(&self, holder: Value<'m>, level: Level) -> Result<Vec<Scope>, String> {
        let carried = self.carried.get(&holder.name()).filter(|_| holder.is_function());
        Ok(self
            .annotations
            .scopes(holder, level)?
            .into_iter()
            .chain([attributes::scope_of(holder, level)?])
            .chain(carried.into_iter().flatten().cloned())
            .collect())
    }

    fn settle_denormals(&self, functions: &mut [(Value, Vec<Scope>)]) -> Result<(), Error> {
        let stated = |(function, scopes): &(_, Vec<Scope>)| {
            // Its bits must not depend on who calls it.
            let pinned = ambient(scopes).reproducible.then_some(Denormals::Ieee);
            (*function, scopes.iter().find_map(Scope::denormals).or(pinned))
        };
        let stated: Vec<_> = functions.iter().map(stated).collect();
        let modes = match self.gpu.is_some() {
            false => stated.iter().map(|&(function, mode)| (function, Some(mode.unwrap_or_default()))).collect(),
            true => denormals::inherit(&stated).map_err(|denormals::Conflict { root, callee }| {
                let cause = format!(
                    "its denormal mode is `{}`, but it is reached from `{}`, whose mode is `{}`; a GPU has one \
                     mode for a whole call tree, so give both the same",
                    callee.1,
                    root.0.name(),
                    root.1
                );
                Error::at(self.locator.of_global(callee.0), cause)
            })?,
        };
        for (function, scopes) in functions {
            denormals::write(*function, modes[function]);
            if let Some(mode) = modes[function] {
                scopes.push(Scope::new(Level::Enclosing).with(Field::Denormals, &mode.to_string()));
            }
        }
        Ok(())
    }

    fn keeps_approximation(&self, call: Value, contract: &Contract) -> bool {
        let is_named = || call.callee().is_some_and(|f| nvvm::is_approximation(&f.name()));
        self.gpu == Some(Vendor::Nvidia) && !contract.reproducible && call.is_call() && is_named()
    }

    fn in_function(
        &mut self,
        function: Value<'m>,
        scopes: &[Scope],
    ) -> Result<Findings<'m>, Error> {
        let instructions = function.instructions();
        let observes_environment = instructions
            .iter()
            .any(|call| call.callee().is_some_and(|f| names::observes_environment(&f.name())));
        let mut sites = Vec::new();
        for instruction in instructions {
            let location = self.locator.of_instruction(function, instruction);
            let place = || format!("{location}: in `{}`", function.name());
            match self
                .site(instruction, &location, scopes)
                .map_err(|cause| Error::at(place(), cause))?
            {
                Some(site) if self.keeps_approximation(instruction, &site.contract) => {}
                Some(mut site) => {
                    if observes_environment {
                        site.contract.exceptions = Exceptions::Strict;
                    }
                    sites.push(site);
                }
                None if instruction.is_call() => {
                    let ignored =
                        attributes::scope_of(instruction, Level::Operation(Operation::Sin));
                    if !ignored.map_err(|cause| Error::at(place(), cause))?.is_empty()
                        || is_out_of_reach(instruction, scopes)
                    {
                        self.warnings.push(format!(
                            "{}: this call is not a math operation that ulpc rewrites, so its contract has no effect",
                            place()
                        ));
                    }
                }
                None => {}
            }
        }
        Ok(Findings { function, sites, ambient: ambient(scopes) })
    }
}

/// Whether a call that stays as it is, being `nobuiltin` or of `long double`, would have had a contract
/// that its library may not meet.
fn is_out_of_reach(call: Value, scopes: &[Scope]) -> bool {
    let name =
        call.callee().filter(|callee| callee.is_declaration()).map(Value::name).unwrap_or_default();
    let contract = |name: &str| {
        let function = names::c_function(name).filter(|function| !function.is_arithmetic())?;
        Some(resolve(&Vec::from_iter(scopes), function, Format::F64))
    };
    contract(&name).is_some_and(|own| own.asked_at.is_some() || own.reproducible)
        || name.strip_suffix('l').and_then(contract).is_some_and(|own| own.is_correctly_rounded())
}
