//! Rewriting each operation into what its contract selects.

use std::collections::{HashMap, HashSet};

use ulpc_math::contract::{Exceptions, Level};
use ulpc_math::select::{Choice, LibraryReason, select};
use ulpc_math::{Capabilities, Format, Operation};

use crate::emit::helpers;
use crate::ffi::{Module, Opcode, Shape, Type, Value};
use crate::find::{Findings, Site, Spelling};
use crate::generated::Generated;
use crate::placeholder::Placeholders;
use crate::target::FunctionTargets;
use crate::{Error, Row, reproducible};

pub struct Lowered<'m> {
    pub placeholders: Placeholders<'m>,
    pub report: Vec<Row>,
    pub warnings: Vec<String>,
}

pub fn lower<'m>(
    module: &'m Module,
    file: &str,
    findings: Vec<Findings<'m>>,
    targets: &mut FunctionTargets,
    check_domains: bool,
) -> Result<Lowered<'m>, Error> {
    let (placeholders, report, warnings) = (Placeholders::new(module), Vec::new(), Vec::new());
    let mut lowering = Lowering {
        lowered: Lowered { placeholders, report, warnings },
        generated: Generated::new(module),
        chosen: HashMap::new(),
        check_domains,
    };
    for in_function in findings {
        let target = targets.of(in_function.function).map_err(|cause| {
            Error::at(format_args!("{file}: on `{}`", in_function.function.name()), cause)
        })?;
        lowering.function(in_function, target.capabilities())?;
    }
    lowering.generated.finish().map_err(|cause| Error::at(file, cause))?;

    // A leftover would silently become a call of an undefined symbol.
    for function in module.functions() {
        if function.name().starts_with("llvm.fpbuiltin.") {
            if !function.users().is_empty() {
                let cause = format!("`{}` is used other than by a direct call", function.name());
                return Err(Error::at(file, cause));
            }
            function.delete_declaration();
        }
    }
    Ok(lowering.lowered)
}

struct Lowering<'m> {
    lowered: Lowered<'m>,
    generated: Generated<'m>,
    /// A large program has many operations and few distinct contracts.
    chosen: HashMap<(Operation, Format, String, Capabilities), Choice<'static>>,
    check_domains: bool,
}

impl<'m> Lowering<'m> {
    fn function(&mut self, findings: Findings<'m>, target: Capabilities) -> Result<(), Error> {
        let Findings { function, sites, ambient } = findings;
        if ambient.reproducible {
            reproducible::pin_function(function);
            let operations: HashSet<Value> = sites.iter().map(|site| site.instruction).collect();
            for other in function.instructions().into_iter().filter(|i| !operations.contains(i)) {
                if ambient.must_flush() && reproducible::computes_on_floats(other) {
                    reproducible::flush_around(other, &mut self.generated);
                }
                reproducible::pin(other, &mut self.generated);
            }
        }
        let name = function.name();
        for site in sites {
            let place = || format!("{}: in `{name}`", site.location);
            let choice = self.choose(&site, target).map_err(|cause| Error::at(place(), cause))?;
            if matches!(choice, Choice::CLibrary(LibraryReason::StrictExceptions))
                && site.contract.asked_at == Some(Level::CommandLine)
            {
                self.lowered.warnings.push(format!(
                    "{}: {} stays with the C library, which states no bound, because errno or the \
                     floating-point environment is in use",
                    place(),
                    site.operation
                ));
            }
            self.record(&name, &site, choice);
            self.rewrite(&site, choice, ambient.must_flush());
        }
        Ok(())
    }

    fn choose(&mut self, site: &Site, target: Capabilities) -> Result<Choice<'static>, String> {
        let key = (site.operation, site.format, format!("{:?}", site.contract), target);
        if let Some(known) = self.chosen.get(&key) {
            return Ok(*known);
        }
        let choice = select(site.operation, site.format, &site.contract, target);
        Ok(*self.chosen.entry(key).or_insert(choice.map_err(|unmet| unmet.to_string())?))
    }

    /// The user's plain arithmetic gets a row only if a bound was put on it.
    fn record(&mut self, function: &str, site: &Site, choice: Choice) {
        let is_plain = matches!(site.spelling, Spelling::Instruction | Spelling::Contractible)
            || (site.spelling == Spelling::Constrained && site.operation.is_arithmetic());
        if is_plain && site.contract.asked_at.is_none_or(|level| level == Level::Metadata) {
            return;
        }
        self.lowered.report.push(Row {
            function: function.to_owned(),
            location: site.location.clone(),
            operation: site.operation.to_string(),
            format: site.format.to_string(),
            lanes: if let Shape::Vector(lanes) = site.types[0].shape() { lanes } else { 1 },
            contract: site.contract.to_string(),
            implementation: choice.to_string(),
            bound: choice.bound(),
            absolute_bound: match choice {
                Choice::Kernel(_, certificate) => {
                    site.contract.max_abs_error.map(|_| certificate.absolute_bound)
                }
                _ => None,
            },
            evidence: choice.evidence(),
        });
    }

    fn rewrite(&mut self, site: &Site<'m>, choice: Choice<'static>, function_flushes: bool) {
        let Site { instruction, operation, spelling, ref contract, .. } = *site;
        if self.check_domains {
            self.check_domain(site);
        }
        // A conversion from f32 to a narrower format has f32 only on its operand.
        if contract.must_flush() || (function_flushes && contract.reproducible) {
            reproducible::flush_around(instruction, &mut self.generated);
        }
        let (result, types) = (instruction.ty(), &site.types);
        let strict = contract.exceptions == Exceptions::Strict;
        let unknown_to_llvm = matches!(spelling, Spelling::FpBuiltin | Spelling::Device);
        let name = operation.to_string();
        let replacement = match choice {
            Choice::Kernel(kernel, _) => Some(self.lowered.placeholders.get(kernel, result)),
            // The C library's `sqrtf` sets errno, which keeps its loop from vectorising.
            Choice::Ieee if unknown_to_llvm || (spelling == Spelling::CLibrary && !strict) => Some(
                self.generated.helper(&name, result, types, |_| helpers::ieee(operation, types)),
            ),
            Choice::CLibrary(_) if unknown_to_llvm => {
                Some(self.generated.helper(&name, result, types, |declarations| {
                    helpers::c_library(operation, types, declarations)
                }))
            }
            _ => None,
        };
        match replacement {
            Some(function) => redirect(instruction, function, types.len()),
            None if contract.reproducible => reproducible::pin(instruction, &mut self.generated),
            // Fast-math flags would let LLVM swap in an estimate, which the bound must rule out.
            None if contract.asked_at.is_some_and(|level| level != Level::Metadata) => {
                instruction.drop_fast_math_flags();
            }
            None => {}
        }
    }

    fn check_domain(&mut self, site: &Site<'m>) {
        let operands = site.instruction.operands();
        for (argument, &domain) in operands.into_iter().zip(site.contract.domain.iter().flatten()) {
            let ty: Type = argument.ty();
            if ty.format() == Some(site.format) && ty.shape() != Shape::Scalable {
                let key = ("check_domain", &*format!("{domain:?}"));
                let check = self.generated.function(key, ty.void(), &[ty], |name, _| {
                    let attributes = if ty.shape() == Shape::Scalar { "" } else { "alwaysinline" };
                    helpers::check_domain(ty, domain).define("void", name, &[ty], attributes)
                });
                site.instruction.insert_call(check, &[argument]);
            }
        }
    }
}

/// Makes `call` call `function` with its first `count` arguments. A new call sheds the old one's
/// flags and attributes, but an `invoke` also ends its block, so it is changed in place.
fn redirect<'m>(call: Value<'m>, function: Value<'m>, count: usize) {
    if call.opcode() == Opcode::LLVMInvoke {
        call.drop_fast_math_flags();
        call.set_callee(function);
    } else {
        call.replace_with(call.insert_call(function, &call.operands()[..count]));
    }
}
