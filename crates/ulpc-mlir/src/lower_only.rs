//! `--lower-only` to MLIR: the module keeps its structure, and gains the kernels as functions.
//!
//! Each distinct operation is copied into a function of its own. Those go through the engine, come
//! back in the llvm dialect, and are called where the operations were.

use std::collections::HashMap;

use ulpc_llvm::{Compiled, Error, Options, OutputForm, Row, Translated, compile_translated};
use ulpc_math::contract::{Denormals, ambient};

use crate::calls::{insert_call, signature, symbol_table};
use crate::contracts::is_function;
use crate::ffi::{Context, Op};
use crate::lowering::export;
use crate::rewrite::Scopes;

pub fn splice<'c>(
    context: &'c Context,
    module: Op<'c>,
    file: &str,
    scopes: Scopes,
    options: &Options,
) -> Result<Compiled, Error> {
    let is_builtin = |name: Option<String>| {
        name.is_some_and(|name| name.trim_start_matches('@').starts_with("llvm.fpbuiltin."))
    };
    let operations = module
        .walk()
        .into_iter()
        .filter(|op| is_builtin(op.attribute("callee")) || op.name().starts_with("nvvm.convert."));
    let operations: Vec<_> = operations.collect();
    // The custom syntax of a named linalg operation does not print its body.
    let in_named_linalg = operations.iter().flat_map(|op| op.ancestry().nth(1)).any(|parent| {
        parent
            .name()
            .strip_prefix("linalg.")
            .is_some_and(|name| !["generic", "map", "reduce"].contains(&name))
    });

    let (mut report, mut warnings) = (Vec::new(), Vec::new());
    for table in
        module.walk().into_iter().filter(|op| op.name().ends_with(".module")).collect::<Vec<_>>()
    {
        let own: Vec<_> =
            operations.iter().copied().filter(|&op| symbol_table(op) == table).collect();
        if own.is_empty() {
            continue;
        }
        let outlined = context.parse(b"module {}").map_err(Error)?;
        table
            .children()
            .into_iter()
            .filter(|op| is_builtin(op.attribute("sym_name")))
            .for_each(|op| outlined.adopt(op));
        let mut carried = scopes.clone();
        let calls = outline(context, &own, outlined, &mut carried).map_err(Error)?;
        let bitcode = vec![export(context, outlined).map_err(Error)?];
        let engine_options =
            Options { output: OutputForm::Bc, debug_info: false, ..options.clone() };
        let compiled = compile_translated(
            &Translated { name: file, bitcode, scopes: carried },
            &engine_options,
        )?;
        adopt_functions(context.import(&compiled.output).map_err(Error)?, table);

        for (callee, function, location) in calls {
            let rows = compiled.report.iter().filter(|row| row.function == callee);
            report.extend(rows.map(|row| Row {
                function: function.clone(),
                location: location.clone().unwrap_or(file.into()),
                ..row.clone()
            }));
        }
        warnings.extend(compiled.warnings);
    }
    mark_flushing(module, &scopes, options);
    if in_named_linalg {
        context.run_passes(module, "linalg-generalize-named-ops").map_err(Error)?;
    }
    context.verify(module).map_err(Error)?;
    Ok(Compiled { output: module.to_text().into_bytes(), report, warnings })
}

/// Replaces each operation with a call of a function in `outlined`. Gives each call's callee, its
/// caller and its place.
fn outline<'c>(
    context: &'c Context,
    operations: &[Op<'c>],
    outlined: Op<'c>,
    scopes: &mut Scopes,
) -> Result<Vec<(String, String, Option<String>)>, String> {
    let (mut known, mut calls) = (HashMap::new(), Vec::new());
    let taken: Vec<_> = symbol_table(operations[0])
        .children()
        .into_iter()
        .filter_map(|op| op.attribute("sym_name"))
        .collect();
    let mut free_names =
        (0..).map(|number| format!("ulpc.operation{number}")).filter(|name| !taken.contains(name));
    for &op in operations {
        let (operands, result) = (op.operands(), op.results()[0].ty());
        let caller = op
            .ancestry()
            .find(|&outer| is_function(outer))
            .and_then(|f| f.attribute("sym_name"))
            .unwrap_or_default();
        let settings = scopes.get(&caller).cloned().unwrap_or_default();
        let key = format!(
            "{}{:?}{}{settings:?}",
            op.name(),
            op.attributes(),
            signature(&operands, &result)
        );
        if !known.contains_key(&key) {
            let name = free_names.next().unwrap_or_default();
            let parameters = Vec::from_iter(
                operands
                    .iter()
                    .enumerate()
                    .map(|(index, value)| format!("%x{index}: {}", value.ty())),
            );
            let text = format!(
                "llvm.func @{name}({}) -> {result} attributes {{always_inline}} {{ %y = llvm.mlir.poison : {result} llvm.return %y : {result} }}",
                parameters.join(", ")
            );
            let function = context.parse(text.as_bytes())?.children()[0];
            function.walk().into_iter().for_each(|part| part.copy_location(op));
            function.start_with_copy(op);
            outlined.adopt(function);
            scopes.insert(name.clone(), settings);
            known.insert(key.clone(), name);
        }
        calls.push((known[&key].clone(), caller, op.place()));
        op.replace_with(&[insert_call(op, &known[&key], &operands, &result)]);
    }
    Ok(calls)
}

/// Moves what was imported into `table`, except what the table already declares.
fn adopt_functions<'c>(imported: Op<'c>, table: Op<'c>) {
    let present: Vec<_> =
        table.children().into_iter().filter_map(|op| op.attribute("sym_name")).collect();
    for op in imported.children() {
        let Some(name) = op
            .attribute("sym_name")
            .filter(|name| !present.contains(name) && !name.starts_with("llvm."))
        else {
            continue;
        };
        if name.starts_with("ulpc.operation") {
            op.set_attribute("linkage", "#llvm.linkage<internal>");
        }
        table.adopt(op);
    }
}

/// The engine never sees the user's functions, so their denormal mode is written here.
fn mark_flushing(module: Op, scopes: &Scopes, options: &Options) {
    for function in module.walk().into_iter().filter(|&op| is_function(op) && op.has_body()) {
        let Some(own) = function.attribute("sym_name").and_then(|name| scopes.get(&name)) else {
            continue;
        };
        let contract = ambient(own.iter().chain([&options.contract]));
        if contract.denormals == Denormals::Flush && !contract.reproducible {
            let earlier = function.attribute("passthrough").filter(|list| list != "[]");
            let start = earlier.map_or("[".into(), |list| format!("{}, ", &list[..list.len() - 1]));
            function
                .set_attribute("passthrough", &format!("{start}{:?}]", ulpc_llvm::FLUSH_ATTRIBUTE));
        }
    }
}
