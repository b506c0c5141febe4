//! What was chosen for each operation.

use serde::Serialize;
use ulpc_math::catalogue::Evidence;

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The function that holds the operation.
    pub function: String,
    /// `file:line:column`, or as much of that as is known.
    pub location: String,
    pub operation: String,
    #[serde(rename = "type")]
    pub format: String,
    /// 1 for a scalar.
    pub lanes: usize,
    pub contract: String,
    pub implementation: String,
    /// In ULP. `None` if the implementation states no bound.
    pub bound: Option<f64>,
    /// Given where the contract has an absolute bound, which may be the one that is met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absolute_bound: Option<f64>,
    pub evidence: Option<Evidence>,
}
