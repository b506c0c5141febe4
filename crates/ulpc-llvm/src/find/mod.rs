//! Finding the operations in a module, and the contract of each.

mod attributes;
mod location;
mod names;
pub mod nvvm;
mod signature;
mod site;

use std::collections::HashMap;

use ulpc_math::contract::{Contract, Denormals, Exceptions, Field, Level, Scope, resolve};
use ulpc_math::graph::Vendor;
use ulpc_math::{Format, Operation};

pub use location::Locator;
pub use names::Spelling;
pub use site::{Site, Source};

use crate::ffi::{Module, Value};
use crate::{Error, denormals};

/// What one function holds.
pub struct Findings<'m> {
    pub function: Value<'m>,
    pub sites: Vec<Site<'m>>,
    /// The contract that reaches f32 instructions other than operations, such as comparisons.
    pub ambient: Contract,
}

pub struct Finder<'a> {
    pub locator: Locator<'a>,
    /// By function name: settings that another front end read, innermost first.
    pub carried: &'a HashMap<String, Vec<Scope>>,
    pub command_line: &'a Scope,
    pub gpu: Option<Vendor>,
    pub warnings: Vec<String>,
}

impl Finder<'_> {
    /// Checks every attribute in `module`, settles each function's denormal mode, and finds every
    /// operation.
    pub fn find<'m>(&mut self, module: &'m Module) -> Result<Vec<Findings<'m>>, Error> {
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
            // A vendor's function is replaced at each call, or else left as its vendor wrote it.
            if !function.is_declaration() && !names::is_vendors(&function.name()) {
                scopes.push(self.command_line.clone());
                own_functions.push((function, scopes));
            }
        }
        self.settle_denormals(&mut own_functions)?;
        own_functions.iter().map(|(function, scopes)| self.in_function(*function, scopes)).collect()
    }

    /// The settings on a function or a call, innermost first.
    fn scopes_on(&self, holder: Value, level: Level) -> Result<Vec<Scope>, String> {
        let carried = self.carried.get(&holder.name()).filter(|_| holder.is_function());
        Ok([attributes::scope_of(holder, level)?]
            .into_iter()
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

    fn in_function<'m>(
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
                    if !ignored.map_err(|cause| Error::at(place(), cause))?.is_empty() {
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

fn ambient(scopes: &[Scope]) -> Contract {
    resolve(&Vec::from_iter(scopes), Operation::Add, Format::F32)
}
