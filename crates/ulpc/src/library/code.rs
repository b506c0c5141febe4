//! A library as IR, in which every function is a plain call of an operation.

use std::collections::BTreeSet;
use std::fmt::Write;

use ulpc_llvm::Target;
use ulpc_math::Operation;

use super::export::{Export, Variant};
use super::level;

/// One symbol. Its parameters are `%p0`, `%p1` and so on.
struct Symbol<'a> {
    name: &'a str,
    result: String,
    parameters: Vec<String>,
    /// What the callers of a vector variant have, which decides how its vectors are passed.
    feature: Option<&'static str>,
}

struct Module<'a> {
    targets: &'a [Target],
    text: String,
    declarations: BTreeSet<String>,
}

pub fn module(exports: &[Export], targets: &[Target]) -> String {
    let mut text = format!("target triple = \"{}\"\n", targets[0].triple());
    if targets.len() > 1 {
        text += include_str!("level.ll");
    }
    let mut module = Module { targets, text, declarations: BTreeSet::new() };
    exports.iter().for_each(|export| module.add(export));
    module.text + "!0 = distinct !{}\n" + &String::from_iter(module.declarations)
}

/// The name of a symbol's code for one of several targets.
pub fn own_name(symbol: &str, target: &Target, targets: &[Target]) -> String {
    if targets.len() > 1 { format!("{symbol}.{}", target.name()) } else { symbol.into() }
}

fn typed(types: &[String], prefix: &str) -> String {
    Vec::from_iter(types.iter().zip(0..).map(|(ty, at)| format!("{ty} %{prefix}{at}"))).join(", ")
}

/// `result` is the type of `call`.
fn returning(result: &str, call: &str) -> String {
    match result {
        "void" => format!("{call}\nret void\n"),
        _ => format!("%y = {call}\nret {result} %y\n"),
    }
}

impl Module<'_> {
    fn add(&mut self, export: &Export) {
        let [element, _] = export.element();
        let mut parameters =
            Vec::from_iter(export.parameters().iter().map(|[ty, _]| (*ty).to_owned()));
        let is_pair = export.operation == Operation::Sincos;
        parameters.extend(vec!["ptr".to_owned(); 2 * usize::from(is_pair)]);
        let result = String::from(if is_pair { "void" } else { element });
        let scalar = Symbol { name: &export.scalar, result, parameters, feature: None };
        let body = returning(&scalar.result, &self.call(export, &scalar, "p"));
        self.define(&scalar, |_| (None, body.clone()));
        if self.targets[0].gpu().is_some() {
            return;
        }

        let arrays = scalar.parameters.len() + usize::from(!is_pair);
        let parameters = [vec!["ptr".to_owned(); arrays], vec!["i64".into()]].concat();
        let body = self.array_loop(export, &scalar, arrays);
        self.define(
            &Symbol { name: &export.array, result: "void".into(), parameters, feature: None },
            |_| (None, body.clone()),
        );
        export
            .variants(&self.targets[0])
            .iter()
            .for_each(|variant| self.add_variant(export, variant));
    }

    /// A call of the operation with `symbol`'s types, on the values with this `prefix`.
    fn call(&mut self, export: &Export, symbol: &Symbol, prefix: &str) -> String {
        let suffix = symbol.parameters[0].replace([' ', '<', '>'], "");
        let callee = format!("{} @llvm.fpbuiltin.{}.{suffix}", symbol.result, export.operation);
        self.declarations.insert(format!("declare {callee}({})\n", symbol.parameters.join(", ")));
        format!("call {callee}({})", typed(&symbol.parameters, prefix))
    }

    /// Its accesses are marked as independent, so that it vectorises also where it works in place.
    fn array_loop(&mut self, export: &Export, scalar: &Symbol, arrays: usize) -> String {
        let ([element, _], arity) = (export.element(), export.operation.arity());
        let mut steps = String::new();
        for at in 0..arrays {
            let ty = if at < arity { &*scalar.parameters[at] } else { element };
            let _ = writeln!(steps, "%at{at} = getelementptr inbounds {ty}, ptr %p{at}, i64 %i");
            let _ = match at < arity {
                true => writeln!(steps, "%x{at} = load {ty}, ptr %at{at}, !llvm.access.group !0"),
                false => Ok(()),
            };
        }
        let each = Symbol {
            result: element.into(),
            parameters: scalar.parameters[..arity].to_vec(),
            ..*scalar
        };
        let parts = match export.operation {
            Operation::Sincos => vec![Operation::Sin, Operation::Cos],
            operation => vec![operation],
        };
        for (operation, at) in parts.into_iter().zip(arity..) {
            let call = self.call(&Export::new(operation, export.format, "", false), &each, "x");
            let _ = writeln!(
                steps,
                "%y{at} = {call}\nstore {element} %y{at}, ptr %at{at}, !llvm.access.group !0"
            );
        }
        let number = self.declarations.len() + 1;
        self.declarations.insert(format!(
            "!{number} = distinct !{{!{number}, !{{!\"llvm.loop.parallel_accesses\", !0}}}}\n"
        ));
        format!(
            "entry:
               %none = icmp eq i64 %p{arrays}, 0
               br i1 %none, label %done, label %loop
             loop:
               %i = phi i64 [ 0, %entry ], [ %next, %loop ]
               {steps}
               %next = add nuw i64 %i, 1
               %more = icmp ult i64 %next, %p{arrays}
               br i1 %more, label %loop, label %done, !llvm.loop !{number}
             done:
               ret void\n"
        )
    }

    fn add_variant(&mut self, export: &Export, Variant { symbol: name, lanes, feature }: &Variant) {
        let (vector, arity) =
            (format!("<{lanes} x {}>", export.element()[0]), export.operation.arity());
        let symbol = Symbol {
            name,
            result: vector.clone(),
            parameters: vec![vector.clone(); arity],
            feature: Some(feature),
        };
        let (direct, targets) =
            (returning(&vector, &self.call(export, &symbol, "p")), self.targets);
        // More features could select another kernel, so a wider vector goes through the array form.
        let through_memory = |target: &Target| {
            let slot = |at: usize| {
                format!("%slot{at} = alloca {vector}\nstore {vector} %p{at}, ptr %slot{at}\n")
            };
            let (slots, array) =
                (String::from_iter((0..arity).map(slot)), own_name(&export.array, target, targets));
            let arrays = typed(&vec!["ptr".into(); arity], "slot");
            format!("{slots}call void @\"{array}\"({arrays}, ptr %slot0, i64 {lanes})\n")
                + &returning(&vector, &format!("load {vector}, ptr %slot0"))
        };
        self.define(&symbol, |target| match target.has(feature) {
            true => (None, direct.clone()),
            false => (Some(feature), through_memory(target)),
        });
    }

    /// `body` gives the code for a target, and the feature that it has instead of that target's.
    fn define(
        &mut self,
        symbol: &Symbol,
        body: impl Fn(&Target) -> (Option<&'static str>, String),
    ) {
        let Symbol { name, result, feature, .. } = symbol;
        let (arguments, targets) = (typed(&symbol.parameters, "p"), self.targets);
        let convention = if *feature == Some("neon") { "aarch64_vector_pcs" } else { "" };
        let only = |feature: &str| format!("\"target-features\"=\"+{feature}\"");
        let linkage = if targets.len() > 1 { "internal" } else { "dso_local" };
        for target in targets {
            let (own, (feature, body)) = (own_name(name, target, targets), body(target));
            let attributes = feature.map_or(target.function_attributes(), only);
            // Another target's caller must not inline it, and one in another module may.
            let kept = if targets.len() > 1 || name.ends_with("_array") { "noinline" } else { "" };
            let _ = writeln!(
                self.text,
                "define {linkage} {convention} {result} @\"{own}\"({arguments}) {kept} nounwind uwtable {attributes} {{\n{body}}}"
            );
        }
        if targets.len() == 1 {
            return;
        }
        let mut choice = String::new();
        for (at, target) in targets.iter().enumerate().rev() {
            let call =
                format!("tail call {result} @\"{}\"({arguments})", own_name(name, target, targets));
            let (call, least) = (
                returning(result, &call).replace("%y", &format!("%y{at}")),
                level(target).unwrap_or(0),
            );
            let _ = match at {
                0 => write!(choice, "{call}"),
                _ => write!(
                    choice,
                    "%fits{at} = icmp sge i32 %level, {least}\nbr i1 %fits{at}, label %take{at}, label %skip{at}\ntake{at}:\n{call}skip{at}:\n"
                ),
            };
        }
        let _ = writeln!(
            self.text,
            "define dso_local {result} @\"{name}\"({arguments}) nounwind uwtable {} {{
             entry:
               %known = load atomic i32, ptr @level monotonic, align 4
               %is_first = icmp slt i32 %known, 0
               br i1 %is_first, label %find, label %choose
             find:
               %found = call i32 @find_level()
               br label %choose
             choose:
               %level = phi i32 [ %known, %entry ], [ %found, %find ]
               {choice}}}",
            feature.map(only).unwrap_or_default()
        );
    }
}
