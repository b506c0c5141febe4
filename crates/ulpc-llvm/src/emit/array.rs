//! A loop over arrays, for code that runs in this process.

use super::{Body, Ports, shaped};
use crate::ffi::Shape;

/// Defines the [`crate::ArrayFunction`] `name`, which calls `callee` once a step, on `count` vectors.
pub fn array_loop(
    name: &str,
    (callee, ports, shape, count): (&str, &Ports, Shape, usize),
) -> String {
    let (mut body, elements) =
        (Body::new(), Vec::from_iter(ports.parameters.iter().chain([&ports.result])));
    let base = |index: usize| {
        let entry = body.value(format_args!("getelementptr ptr, ptr %x0, i64 {index}"));
        body.value(format_args!("load ptr, ptr {entry}"))
    };
    let arrays: Vec<_> = (0..elements.len()).map(base).collect();
    let place = |body: &mut Body, array: usize, part: usize| {
        let index = body.value(format_args!("add i64 %at, {}", part * shape.lanes()));
        let address = body.value(format_args!(
            "getelementptr {}, ptr {}, i64 {index}",
            elements[array], arrays[array]
        ));
        format!("ptr {address}, align 1")
    };

    body.counted_loop(count * shape.lanes(), "%x1", |body| {
        let (mut types, mut arguments) = (Vec::new(), Vec::new());
        for (part, array) in
            (0..count).flat_map(|part| (0..ports.parameters.len()).map(move |array| (part, array)))
        {
            let (ty, source) = (shaped(elements[array], shape), place(body, array, part));
            arguments.push(body.value(format_args!("load {ty}, {source}")));
            types.push(ty);
        }
        let each = shaped(&ports.result, shape);
        let all = if count > 1 {
            format!("{{ {} }}", vec![&*each; count].join(", "))
        } else {
            each.clone()
        };
        let results = body.call(&all, callee, &types, &arguments);
        for part in 0..count {
            let result = if count > 1 {
                body.value(format_args!("extractvalue {all} {results}, {part}"))
            } else {
                results.clone()
            };
            let destination = place(body, ports.parameters.len(), part);
            body.statement(format_args!("store {each} {result}, {destination}"));
        }
    });
    body.statement("ret void");
    body.define("void", name, &["ptr", "i64"], "nounwind")
}
