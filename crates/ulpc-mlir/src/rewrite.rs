//! Turning float operations into calls of `llvm.fpbuiltin`, and collecting their contracts.

use std::collections::{HashMap, HashSet};

use ulpc_llvm::{Options, OutputForm};
use ulpc_math::contract::{Field, Level, Scope, ambient, resolve};
use ulpc_math::{Format, Operation};

use crate::calls::{cast, insert_call, signature, symbol_table};
use crate::contracts::{self, is_function};
use crate::device::is_device_code;
use crate::ffi::{Context, Op, Value};
use crate::types::Type;
use crate::{activations, directed, exact, nvvm};

/// By function name: its settings, innermost first.
pub type Scopes = HashMap<String, Vec<Scope>>;

/// Rewrites the part of `module` that is for the target.
pub fn rewrite(
    context: &Context,
    module: Op,
    file: &str,
    options: &Options,
) -> Result<Scopes, String> {
    let on_gpu = options.target.as_ref().is_some_and(|target| target.gpu().is_some());
    let wants_device_code = on_gpu && module.walk().into_iter().any(is_device_code);
    let mut rewriter = Rewriter {
        context,
        options,
        scopes: Scopes::new(),
        defined: HashSet::new(),
        declared: HashMap::new(),
    };
    let mut enclosing: HashMap<Op, Vec<Scope>> = HashMap::new();
    for op in module.walk() {
        // The body of a named linalg operation has no location of its own.
        if let Some(parent) = op.ancestry().nth(1).filter(|_| op.place().is_none()) {
            op.copy_location(parent);
        }
        let at = |cause: String| format!("{}: {cause}", op.place().unwrap_or_else(|| file.into()));
        let operation = activations::of(op).map_err(at)?.or_else(|| operation_of(&op.name()));
        let is_for_target = op.ancestry().any(is_device_code) == wants_device_code;
        // The other part keeps its attributes, for a later run with its own target.
        if operation.is_some() && !is_for_target {
            continue;
        }
        let level = operation.map(Level::Operation).or(op.has_region().then_some(Level::Enclosing));
        let own = contracts::take(op, level).map_err(at)?;
        let outer = op.ancestry().nth(1).map_or(&[][..], |parent| &enclosing[&parent]);
        let scopes: Vec<Scope> =
            [own].iter().chain(outer).filter(|scope| !scope.is_empty()).cloned().collect();

        if let Some(operation) = operation {
            let place = op.place();
            rewriter
                .operation(op, operation, scopes)
                .map_err(|cause| format!("{}: {cause}", place.unwrap_or_else(|| file.into())))?;
            continue;
        }
        if is_for_target
            && exact::lower(op, on_gpu && options.output != OutputForm::Mlir).map_err(at)?
        {
            continue;
        }
        let contract = rewriter.ambient(&scopes);
        if is_for_target && directed::rounds(op) {
            // The engine, which rewrites it, knows only the function's settings.
            let function =
                op.ancestry().find(|&outer| is_function(outer) || outer.name() == "gpu.launch");
            let known =
                rewriter.ambient(function.map_or(&scopes, |function| &enclosing[&function]));
            if (known.rounding, known.reproducible) != (contract.rounding, contract.reproducible) {
                return Err(at(format!(
                    "`{}` takes a direction and `reproducible` only from its function or module",
                    op.name()
                )));
            }
            let is_directed = scopes.iter().chain([&options.contract]).any(Scope::is_directed);
            if is_directed
                && directed::prepare(op, options.output == OutputForm::Mlir).map_err(at)?
            {
                continue;
            }
        }
        if op.attribute("fastmath").is_some() && is_for_target && contract.reproducible {
            op.set_attribute("fastmath", "#arith.fastmath<none>");
        }
        if is_for_target && (is_function(op) || op.name() == "gpu.launch") {
            rewriter.carry(op, &scopes).map_err(at)?;
        }
        enclosing.insert(op, scopes);
    }
    Ok(rewriter.scopes)
}

/// The operation that a contract on `name` binds. MLIR lowers the others exactly by itself.
fn operation_of(name: &str) -> Option<Operation> {
    let (dialect, name) = name.split_once('.')?;
    match (dialect, name) {
        ("math", "powf") => Some(Operation::Pow),
        ("math", "fpowi") => Some(Operation::Powi),
        ("math", _) => name.parse().ok(),
        ("arith", "addf" | "subf" | "mulf" | "divf" | "remf") => name[..3].parse().ok(),
        ("arith", "truncf" | "extf" | "scaling_truncf" | "scaling_extf") => {
            Some(Operation::Convert)
        }
        ("nvvm", "fadd" | "addf") => Some(Operation::Add),
        ("nvvm", "fsub" | "subf") => Some(Operation::Sub),
        _ => None,
    }
}

struct Rewriter<'c> {
    context: &'c Context,
    options: &'c Options,
    scopes: Scopes,
    defined: HashSet<String>,
    /// A declaration serves all calls in one symbol table that have its signature and settings.
    declared: HashMap<(Op<'c>, String), String>,
}

impl<'c> Rewriter<'c> {
    fn contract(
        &self,
        scopes: &[Scope],
        operation: Operation,
        format: Format,
    ) -> ulpc_math::contract::Contract {
        resolve(&Vec::from_iter(scopes.iter().chain([&self.options.contract])), operation, format)
    }

    fn ambient(&self, scopes: &[Scope]) -> ulpc_math::contract::Contract {
        ambient(scopes.iter().chain([&self.options.contract]))
    }

    /// Records the settings of a function, or of the kernel that a `gpu.launch` will become.
    fn carry(&mut self, op: Op, scopes: &[Scope]) -> Result<(), String> {
        let name = op.attribute("sym_name").unwrap_or_else(|| self.kernel_name(op));
        if !op.has_body() {
            self.scopes.entry(name).or_insert_with(|| scopes.to_vec());
            return Ok(());
        }
        let is_repeated = !self.defined.insert(name.clone());
        match self.scopes.insert(name.clone(), scopes.to_vec()).filter(|_| is_repeated) {
            // The modules are linked into one, where only one of the two keeps its name.
            Some(other) if !(other.is_empty() && scopes.is_empty()) => Err(format!(
                "two modules define `{name}`, and a contract reaches it; give one of them another name"
            )),
            _ => Ok(()),
        }
    }

    /// Outlining would call each kernel of a function by one name.
    fn kernel_name(&self, launch: Op) -> String {
        if let Some(own) = launch.attribute("function") {
            return own.trim_start_matches('@').trim_matches('"').into();
        }
        let function =
            launch.ancestry().find_map(|outer| outer.attribute("sym_name")).unwrap_or_default();
        let mut name = format!("{function}_kernel");
        for number in 1.. {
            if !self.scopes.contains_key(&name) {
                break;
            }
            name = format!("{function}_kernel_{number}");
        }
        launch.set_attribute("function", &format!("@{name:?}"));
        name
    }

    fn operation(
        &mut self,
        op: Op<'c>,
        operation: Operation,
        mut scopes: Vec<Scope>,
    ) -> Result<(), String> {
        let (name, operands) = (op.name(), op.operands());
        if name.starts_with("nvvm.") {
            scopes.insert(0, nvvm::settings(op, operation)?);
        }
        if let Some(mode) = op.attribute("roundingmode") {
            scopes.insert(
                0,
                Scope::new(Level::Operation(operation)).with(Field::Rounding, direction(&mode)),
            );
        }
        let result_text = op.results()[0].ty();
        // Arithmetic of which nothing is asked stays as it is, with its own fast-math flags.
        let contract = self.contract(&scopes, operation, Format::F32);
        let is_asked = contract.asked_at.is_some()
            || contract.reproducible
            || contract.domain.is_some()
            || !contract.modifiers.is_empty();
        let on_llvm_floats = |text: &String| {
            Type::parse(text).map_or(true, |ty| ty.is_llvm_float() || ty.format().is_none())
        };
        let is_plain = operation != Operation::Rem
            && name.starts_with("arith.")
            && !name.contains("scaling")
            && op.attribute("roundingmode").is_none();
        if is_plain
            && !is_asked
            && [operands[0].ty(), result_text.clone()].iter().all(on_llvm_floats)
        {
            return Ok(());
        }

        let (source, result) = (Type::parse(&operands[0].ty())?, Type::parse(&result_text)?);
        for ty in [&source, &result]
            .into_iter()
            .filter(|ty| operation != Operation::Convert || ty.format().is_none())
        {
            ty.require_llvm_float(&name)?;
        }
        let values = match name.as_str() {
            "arith.scaling_truncf" => vec![self.scaled(op, "arith.divf", &result, &scopes)?],
            "arith.scaling_extf" => vec![self.scaled(op, "arith.mulf", &result, &scopes)?],
            _ if operation == Operation::Convert => {
                vec![self.convert(op, operands[0], &result, &scopes)?]
            }
            _ => self.call(
                op,
                &operation.to_string(),
                &operands,
                &vec![result; op.results().len()],
                &scopes,
            )?,
        };
        op.replace_with(&values);
        Ok(())
    }

    fn convert(
        &mut self,
        at: Op<'c>,
        value: Value<'c>,
        to: &Type,
        scopes: &[Scope],
    ) -> Result<Value<'c>, String> {
        let from = Type::parse(&value.ty())?;
        let formats = from
            .format()
            .zip(to.format())
            .ok_or_else(|| format!("cannot convert {from} to {to}"))?;
        if formats.0 == formats.1 && scopes.is_empty() {
            return Ok(value);
        }
        Ok(self.call(
            at,
            &format!("convert.{}.{}", formats.0, formats.1),
            &[value],
            std::slice::from_ref(to),
            scopes,
        )?[0])
    }

    /// Applies a power-of-two scale in f64, where that is exact, so that the result rounds once.
    fn scaled(
        &mut self,
        op: Op<'c>,
        arithmetic: &str,
        result: &Type,
        scopes: &[Scope],
    ) -> Result<Value<'c>, String> {
        let (operands, wide) = (op.operands(), result.with_format(Format::F64));
        let mut scale = operands[1];
        if Type::parse(&scale.ty())?.format() != Some(Format::E8m0) {
            let exponent_only =
                [Scope::new(Level::Operation(Operation::Convert)).with(Field::Rounding, "zero")];
            scale = self.convert(op, scale, &result.with_format(Format::E8m0), &exponent_only)?;
        }
        let exact =
            [self.convert(op, operands[0], &wide, &[])?, self.convert(op, scale, &wide, &[])?];
        let scaled = op.insert(arithmetic, &exact, &wide.to_string(), &[]);
        self.convert(op, scaled, result, scopes)
    }

    /// Calls `llvm.fpbuiltin.{what}` on one-dimensional vectors of LLVM's types.
    fn call(
        &mut self,
        at: Op<'c>,
        what: &str,
        operands: &[Value<'c>],
        results: &[Type],
        scopes: &[Scope],
    ) -> Result<Vec<Value<'c>>, String> {
        let mut arguments = Vec::new();
        for &operand in operands {
            let flat = Type::parse(&operand.ty())?.flat();
            arguments.push(cast(
                at,
                "arith.bitcast",
                cast(at, "vector.shape_cast", operand, &flat),
                &flat.coded(),
            ));
        }
        let each = results[0].flat().coded().to_string();
        let returned = if results.len() > 1 {
            format!("!llvm.struct<({each}, {each})>")
        } else {
            each.clone()
        };
        let callee = self.declare(at, what, &signature(&arguments, &returned), scopes)?;
        let result = insert_call(at, &callee, &arguments, &returned);
        let restore = |(index, ty): (usize, &Type)| {
            let position = format!("array<i64: {index}>");
            let value = if results.len() > 1 {
                at.insert("llvm.extractvalue", &[result], &each, &[("position", &position)])
            } else {
                result
            };
            cast(at, "vector.shape_cast", cast(at, "arith.bitcast", value, &ty.flat()), ty)
        };
        Ok(results.iter().enumerate().map(restore).collect())
    }

    fn declare(
        &mut self,
        user: Op<'c>,
        what: &str,
        signature: &str,
        scopes: &[Scope],
    ) -> Result<String, String> {
        let key = (symbol_table(user), format!("{what}{signature}{scopes:?}"));
        if !self.declared.contains_key(&key) {
            let name = format!("llvm.fpbuiltin.{what}.{}", self.declared.len());
            let declaration =
                self.context.parse(format!("llvm.func @{name}{signature}").as_bytes())?.children()
                    [0];
            declaration.copy_location(user);
            key.0.adopt(declaration);
            self.scopes.insert(name.clone(), scopes.to_vec());
            self.declared.insert(key.clone(), name);
        }
        Ok(self.declared[&key].clone())
    }
}

/// Arith prints a rounding mode as its number.
fn direction(mode: &str) -> &'static str {
    match mode.split(' ').next() {
        Some("1") => "down",
        Some("2") => "up",
        Some("3") => "zero",
        Some("4") => "away",
        _ => "nearest",
    }
}
