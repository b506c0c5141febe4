//! What was chosen for each operation.

use std::fmt;

use serde::Serialize;
use ulpc_math::catalogue::Evidence;

#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// Given where it may be the bound that meets the contract.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absolute_bound: Option<f64>,
    pub evidence: Option<Evidence>,
    /// Why the preferred library, or a kernel, does not serve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// As a remark, which has its place already.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, operation, contract, implementation, .. } = self;
        write!(f, "{format} {operation} ({contract}): {implementation}")?;
        if let Some((ulps, evidence)) = self.bound.zip(self.evidence) {
            write!(f, ", {ulps} ULP, {evidence}")?;
        }
        self.absolute_bound.iter().try_for_each(|bound| write!(f, ", {bound:e} absolute"))?;
        self.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))
    }
}
