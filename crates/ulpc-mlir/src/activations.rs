//! ulpc's own operations, such as `"ulpc.gelu"`, which MLIR's `math` dialect lacks.

use strum::VariantNames;
use ulpc_math::Operation;

use crate::ffi::Op;

/// The function of an operation in the `ulpc` dialect. MLIR does not check these, so this does.
pub fn of(op: Op) -> Result<Option<Operation>, String> {
    let name = op.name();
    let Some(function) = name.strip_prefix("ulpc.") else { return Ok(None) };
    let activation =
        |name: &str| name.parse().ok().filter(|found: &Operation| found.is_activation());
    let Some(operation) = activation(function) else {
        let known = Operation::VARIANTS.iter().copied().filter(|name| activation(name).is_some());
        return Err(format!("there is no `{name}`; ulpc has {}", Vec::from_iter(known).join(", ")));
    };
    match (&op.operands()[..], &op.results()[..]) {
        ([x], [y]) if x.ty() == y.ty() && !op.has_region() => Ok(Some(operation)),
        _ => Err(format!("`{name}` takes one operand, and gives one result of the same type")),
    }
}
