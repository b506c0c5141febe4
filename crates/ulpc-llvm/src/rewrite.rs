//! Replacing one operation with the calls that its plan says.

use std::collections::HashMap;
use std::rc::Rc;

use ulpc_math::contract::{Exceptions, Level, Rounding};
use ulpc_math::routines::{Conversion, Routine};
use ulpc_math::select::{Choice, Implementation};
use ulpc_math::{Format, Operation};

use crate::choose::Plan;
use crate::emit::{Body, Code, helpers, packing};
use crate::ffi::{Element, Module, Opcode, Shape, Type, Value};
use crate::find::nvvm::Packing;
use crate::find::{Site, Source, Spelling};
use crate::generated::Generated;
use crate::placeholder::{Named, Placeholders};
use crate::{Target, reproducible};

pub struct Rewriter<'m> {
    pub generated: Generated<'m>,
    placeholders: Placeholders<'m>,
    codes: HashMap<String, Rc<Named>>,
}

/// Where new calls go, and for which target.
#[derive(Clone, Copy)]
struct Place<'m, 'a> {
    before: Value<'m>,
    target: &'a Target,
}

impl<'m> Rewriter<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            generated: Generated::new(module),
            placeholders: Placeholders::new(module),
            codes: HashMap::new(),
        }
    }

    pub fn finish(self) -> Result<Placeholders<'m>, String> {
        self.generated.finish().map(|()| self.placeholders)
    }

    pub fn check_domain(&mut self, site: &Site<'m>) {
        let operands = site.instruction.operands();
        for (argument, &domain) in operands.into_iter().zip(site.contract.domain.iter().flatten()) {
            let ty = argument.ty();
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

    pub fn rewrite(
        &mut self,
        mut site: Site<'m>,
        plan: &Plan,
        target: &Target,
        function_flushes: bool,
    ) {
        let stays = stays(&site, plan, target);
        if !stays && site.instruction.opcode() == Opcode::LLVMInvoke {
            site.instruction = site.instruction.invoke_to_call();
        }
        let (instruction, contract) = (site.instruction, &site.contract);
        if contract.must_flush() || (function_flushes && contract.reproducible) {
            reproducible::flush_around(instruction, &mut self.generated);
        }
        if !stays {
            let arguments = instruction.operands()[..site.types.len()].to_vec();
            let result =
                self.compute(&site, plan, Place { before: instruction, target }, arguments);
            instruction.replace_with(result);
        } else if contract.reproducible {
            reproducible::pin(instruction, &mut self.generated);
        } else if contract.asked_at.is_some_and(|level| level != Level::Metadata) {
            // Fast-math flags would let LLVM swap in an estimate, which the bound must rule out.
            instruction.drop_fast_math_flags();
            instruction.remove_metadata("fpmath");
        }
    }

    fn compute(
        &mut self,
        site: &Site<'m>,
        plan: &Plan,
        at: Place<'m, '_>,
        arguments: Vec<Value<'m>>,
    ) -> Value<'m> {
        match (plan, site.source) {
            (Plan::FromInteger([sum, narrowing]), Some(Source::Integer { signed })) => {
                let (ty, wide) = (site.types[0], site.types[0].with_format(Format::F64));
                let name = if signed { "signed_halves" } else { "unsigned_halves" };
                let halves = self.helper(at, name, wide.tuple(2), &arguments, |_| {
                    helpers::integer_halves(ty, signed)
                });
                let halves = [0, 1].map(|half| at.before.insert_extract(halves, half));
                // Two roundings in one direction give what one would.
                let whole = self.apply(at, Operation::Add, sum, wide, &halves);
                let result = site.instruction.ty();
                if result == wide {
                    whole
                } else {
                    self.apply(at, Operation::Convert, narrowing, result, &[whole])
                }
            }
            (Plan::One(choice), Some(Source::Float(from))) => {
                self.convert(site, (from, choice), at, arguments)
            }
            _ if site.operation == Operation::Sincos => self.sincos(site, plan, at, &arguments),
            _ => self.calculate(
                (site.operation, site.contract.rounding),
                site.instruction.ty(),
                &plan.choices()[0],
                at,
                match site.packing {
                    Some(Packing::Reciprocal) => vec![site.types[0].constant(1.0), arguments[0]],
                    _ => arguments,
                },
            ),
        }
    }

    /// Widens the arguments to the choice's format, applies it, and rounds to `result`.
    fn calculate(
        &mut self,
        (operation, rounding): (Operation, Rounding),
        result: Type<'m>,
        choice: &Choice,
        at: Place<'m, '_>,
        arguments: Vec<Value<'m>>,
    ) -> Value<'m> {
        let in_c_library = matches!(choice.implementation, Implementation::CLibrary);
        let wide = result.with_format(if in_c_library && choice.format.bits() == 16 {
            Format::F32
        } else {
            choice.format
        });
        let prepare = |argument: Value<'m>| match argument.ty() {
            ty if ty.format().is_some() => self.cast(at, argument, wide),
            // The C library's stand-in for powi takes any exponent whole.
            ty if ty == wide.with_integers(32) || (in_c_library && ty.shape() == wide.shape()) => {
                argument
            }
            ty => self.helper(
                at,
                &format!("exponent{}", wide.shape().lanes()),
                wide.with_integers(32),
                &[argument],
                |_| helpers::exponent(ty, wide.shape()),
            ),
        };
        let arguments: Vec<_> = arguments.into_iter().map(prepare).collect();
        let (own, rounding) = match choice.implementation {
            Implementation::Kernel(kernel) => (wide.with_format(kernel.result_format()), rounding),
            _ => (wide, Rounding::Nearest),
        };
        let computed = self.apply(at, operation, choice, own, &arguments);
        self.round(at, computed, result, rounding)
    }

    fn sincos(
        &mut self,
        site: &Site<'m>,
        plan: &Plan,
        at: Place<'m, '_>,
        arguments: &[Value<'m>],
    ) -> Value<'m> {
        let (angle, ty) = (arguments[0], site.types[0]);
        let pair = match plan.choices() {
            [both] => {
                let wide = self.cast(at, angle, ty.with_format(both.format));
                let pair = self.apply(at, Operation::Sincos, both, wide.ty().tuple(2), &[wide]);
                [0, 1].map(|part| self.cast(at, at.before.insert_extract(pair, part), ty))
            }
            choices => [(Operation::Sin, 0), (Operation::Cos, 1)].map(|(part, index)| {
                self.calculate((part, site.contract.rounding), ty, &choices[index], at, vec![angle])
            }),
        };
        let pair = pair.map(|value| match site.contract.must_flush() {
            true => self.helper(at, "flush", ty, &[value], |_| helpers::flush(ty)),
            false => value,
        });
        self.helper(
            at,
            "deliver",
            site.instruction.ty(),
            &[&pair, &arguments[1..]].concat(),
            helpers::deliver_pair,
        )
    }

    fn convert(
        &mut self,
        site: &Site<'m>,
        (from, choice): (Format, &Choice),
        at: Place<'m, '_>,
        arguments: Vec<Value<'m>>,
    ) -> Value<'m> {
        let result = site.instruction.ty();
        let Some(packed) = site.packing else {
            return self.apply(at, Operation::Convert, choice, result, &arguments);
        };
        let shape = if packed == Packing::Pair { Shape::Vector(2) } else { Shape::Scalar };
        let lanes_of = |format| result.with_shape(shape).with_format(format);
        let is_random = arguments.len() == 3;
        let (values, random) = arguments.split_at(arguments.len() - usize::from(is_random));
        let mut lanes = vec![match values {
            [value] if value.ty() == lanes_of(from) => *value,
            _ => self.helper(at, &format!("unpack.{from}"), lanes_of(from), values, |types| {
                packing::unpack(types, from)
            }),
        }];
        if is_random {
            lanes.push(self.helper(
                at,
                "unpack.random",
                lanes_of(from).with_integers(32),
                random,
                |_| packing::random_halves(),
            ));
        }
        let converted = self.apply(at, Operation::Convert, choice, lanes_of(site.format), &lanes);
        match converted.ty() == result && packed != Packing::HighBits {
            true => converted,
            false => {
                self.helper(at, &format!("pack.{}", site.format), result, &[converted], |_| {
                    packing::pack(packed, site.format)
                })
            }
        }
    }

    /// `value` in another of LLVM's float types, rounded to nearest.
    fn cast(&mut self, at: Place<'m, '_>, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        self.round(at, value, to, Rounding::Nearest)
    }

    fn round(
        &mut self,
        at: Place<'m, '_>,
        value: Value<'m>,
        to: Type<'m>,
        rounding: Rounding,
    ) -> Value<'m> {
        match (value.ty().element(), to.element()) {
            (Element::Float(from), Element::Float(format)) if from != format => {
                let conversion = Conversion { rounding, ..Conversion::nearest(from, format) };
                // An instruction could flush a subnormal bf16 with the f32 that holds it.
                let choice = match at.target.flushes && [from, format].contains(&Format::Bf16) {
                    true => Choice::exact(
                        Implementation::Routine(Routine::Conversion(conversion)),
                        format,
                    ),
                    false => at.target.selector().conversion(&conversion, false),
                };
                self.apply(at, Operation::Convert, &choice, to, &[value])
            }
            _ => value,
        }
    }

    /// Calls the choice on arguments that are as it wants them.
    fn apply(
        &mut self,
        at: Place<'m, '_>,
        operation: Operation,
        choice: &Choice,
        result: Type<'m>,
        arguments: &[Value<'m>],
    ) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let code = || match &choice.implementation {
            Implementation::Kernel(kernel) => Code::Graph(kernel.graph.clone()),
            Implementation::Routine(routine) => Code::Graph(routine.graph()),
            Implementation::Symbols(symbols) if operation == Operation::Sincos => {
                Code::SineAndCosine(symbols[0].clone())
            }
            Implementation::Symbols(symbols) => Code::Symbols(symbols.clone()),
            Implementation::Ieee | Implementation::CLibrary => unreachable!("these are helpers"),
        };
        let function = match &choice.implementation {
            Implementation::Ieee if operation == Operation::Convert => {
                return at.before.insert_float_cast(arguments[0], result);
            }
            Implementation::Ieee => {
                self.generated.helper(&operation.to_string(), result, &types, |_| {
                    helpers::ieee(operation, &types)
                })
            }
            Implementation::CLibrary => {
                self.generated.helper(&format!("c.{operation}"), result, &types, |declarations| {
                    helpers::c_library(operation, &types, declarations)
                })
            }
            other => {
                // One symbol may serve two operations, as an addition does a subtraction.
                let name = if matches!(other, Implementation::Symbols(_)) {
                    format!("{operation}.{other}")
                } else {
                    other.to_string()
                };
                let named = self
                    .codes
                    .entry(name.clone())
                    .or_insert_with(|| Rc::new(Named { name, code: code() }));
                self.placeholders.get(named, result, &types)
            }
        };
        at.before.insert_call(function, arguments)
    }

    fn helper(
        &mut self,
        at: Place<'m, '_>,
        name: &str,
        result: Type<'m>,
        arguments: &[Value<'m>],
        body: impl FnOnce(&[Type]) -> Body,
    ) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        at.before
            .insert_call(self.generated.helper(name, result, &types, |_| body(&types)), arguments)
    }
}

/// Whether the instruction as it stands is already what the plan says.
fn stays(site: &Site, plan: &Plan, target: &Target) -> bool {
    let calls = |name: &str| site.instruction.callee().is_some_and(|callee| callee.name() == name);
    let is_done_by = |choice: &Choice| match (&choice.implementation, site.spelling) {
        (Implementation::Symbols(symbols), _) => symbols.iter().any(|symbol| calls(&symbol.name)),
        (_, Spelling::FpBuiltin | Spelling::Device | Spelling::Nvvm | Spelling::Directed) => false,
        // The C library's `sqrtf` sets errno, which keeps its loop from vectorising.
        (Implementation::Ieee, Spelling::CLibrary) => {
            site.contract.exceptions == Exceptions::Strict
        }
        (Implementation::Ieee, Spelling::Constrained) => target.gpu().is_none(),
        (implementation, _) => {
            matches!(implementation, Implementation::Ieee | Implementation::CLibrary)
        }
    };
    matches!(plan, Plan::Native(_))
        || (!matches!(plan, Plan::FromInteger(_)) && plan.choices().iter().all(is_done_by))
}
