//! Finding the operations in a module, and the contract of each.

mod attributes;
mod location;
mod names;
mod signature;

use ulpc_math::contract::{Contract, Exceptions, Field, Level, Scope, resolve};
use ulpc_math::{Format, Operation};

pub use attributes::DENORMAL_ATTRIBUTES;
pub use location::Locator;
pub use names::Spelling;

use crate::Error;
use crate::ffi::{Module, Opcode, Type, Value};

/// One operation in the program.
pub struct Site<'m> {
    pub instruction: Value<'m>,
    pub location: String,
    pub operation: Operation,
    pub format: Format,
    pub spelling: Spelling,
    /// Of the instruction's operands, less a constrained intrinsic's metadata.
    pub types: Vec<Type<'m>>,
    pub contract: Contract,
}

/// What one function holds.
pub struct Findings<'m> {
    pub function: Value<'m>,
    pub sites: Vec<Site<'m>>,
    /// The contract that reaches f32 instructions other than operations, such as comparisons.
    pub ambient: Contract,
}

pub struct Finder<'a> {
    pub locator: Locator<'a>,
    pub command_line: &'a Scope,
    pub warnings: Vec<String>,
}

impl Finder<'_> {
    /// Checks every attribute in `module`, and finds every operation.
    pub fn find<'m>(&mut self, module: &'m Module) -> Result<Vec<Findings<'m>>, Error> {
        for variable in module.variables() {
            attributes::refuse_all(&variable.variable_attributes(), "a variable")
                .map_err(|cause| Error::at(self.locator.of_global(variable), cause))?;
        }
        let mut findings = Vec::new();
        for function in module.functions() {
            let place = |cause| Error::at(self.locator.of_global(function), cause);
            let own = names::recognise(function).map_err(place)?;
            let level = own.map_or(Level::Enclosing, |(operation, _)| Level::Operation(operation));
            let scope = attributes::scope_of(function, level).map_err(place)?;
            // A vendor function's body is replaced along with each call of it.
            if !function.is_declaration() && own.is_none() {
                findings.push(self.in_function(function, &scope)?);
            }
        }
        Ok(findings)
    }

    fn in_function<'m>(
        &mut self,
        function: Value<'m>,
        scope: &Scope,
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
                .site(instruction, &location, scope)
                .map_err(|cause| Error::at(place(), cause))?
            {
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
                            "{}: this call is not a math operation that ulpc rewrites, so its \
                             contract has no effect",
                            place()
                        ));
                    }
                }
                None => {}
            }
        }
        let ambient = resolve(&[scope, self.command_line], Operation::Add, Format::F32);
        Ok(Findings { function, sites, ambient })
    }

    fn site<'m>(
        &self,
        instruction: Value<'m>,
        location: &str,
        enclosing: &Scope,
    ) -> Result<Option<Site<'m>>, String> {
        let callee = instruction.callee();
        let recognised = match callee {
            Some(callee) => names::recognise(callee)?,
            None => {
                arithmetic(instruction.opcode()).map(|operation| (operation, Spelling::Instruction))
            }
        };
        let Some((operation, spelling)) = recognised else { return Ok(None) };
        if let Some(callee) = callee
            && spelling.is_library_name()
            && (instruction.has_flag("nobuiltin") || callee.has_flag("nobuiltin"))
        {
            return Ok(None);
        }
        let (arguments, modes): (Vec<_>, Vec<_>) = instruction
            .operands()
            .into_iter()
            .partition(|operand| operand.as_metadata_string().is_none());
        let types: Vec<_> = arguments.into_iter().map(Value::ty).collect();
        let Some(format) = signature::format_of(operation, spelling, instruction.ty(), &types)?
        else {
            return Ok(None);
        };

        let level = Level::Operation(operation);
        let own = callee.into_iter().flat_map(|callee| [instruction, callee]);
        let own =
            own.map(|holder| attributes::scope_of(holder, level)).collect::<Result<Vec<_>, _>>()?;
        let mut fpmath = Scope::new(Level::Metadata);
        if let Some(ulps) =
            instruction.metadata("fpmath").first().and_then(|u| u.as_float_constant())
        {
            fpmath
                .set(Field::MaxError, &ulps.to_string())
                .map_err(|cause| format!("!fpmath: {cause}"))?;
        }
        let scopes: Vec<_> = own.iter().chain([enclosing, self.command_line, &fpmath]).collect();
        let mut contract = resolve(&scopes, operation, format);

        // A constrained intrinsic's rounding asserts the current mode; it does not choose one.
        let mut modes = modes.iter().filter_map(|mode| mode.as_metadata_string());
        let needs_environment = match spelling {
            Spelling::Constrained => {
                modes.any(|mode| mode != "round.tonearest" && mode != "fpexcept.ignore")
            }
            _ => callee.is_some() && instruction.has_flag("strictfp"),
        };
        if needs_environment {
            contract.exceptions = Exceptions::Strict;
        }
        let location = location.to_owned();
        Ok(Some(Site { instruction, location, operation, format, spelling, types, contract }))
    }
}

/// The instructions that round.
fn arithmetic(opcode: Opcode) -> Option<Operation> {
    Some(match opcode {
        Opcode::LLVMFAdd => Operation::Add,
        Opcode::LLVMFSub => Operation::Sub,
        Opcode::LLVMFMul => Operation::Mul,
        Opcode::LLVMFDiv => Operation::Div,
        Opcode::LLVMFRem => Operation::Rem,
        Opcode::LLVMFPTrunc | Opcode::LLVMSIToFP | Opcode::LLVMUIToFP => Operation::Convert,
        _ => return None,
    })
}
