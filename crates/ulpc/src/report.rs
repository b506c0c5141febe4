//! The report, as a table.

use ulpc_llvm::Row;

use crate::table;

pub fn table(rows: &[Row]) -> String {
    if rows.is_empty() {
        return "no math operations were found\n".into();
    }
    let cells = |row: &Row| {
        let bounds = [
            row.bound.map(|ulps| format!("{ulps} ULP")),
            row.absolute_bound.map(|bound| format!("{bound:e} absolute")),
        ];
        let bounds: Vec<_> = bounds.into_iter().flatten().collect();
        let reason = row.reason.as_ref().map_or_else(String::new, |reason| format!(" ({reason})"));
        [
            row.location.clone(),
            row.function.clone(),
            row.operation.clone(),
            if row.lanes > 1 {
                format!("{} x {}", row.lanes, row.format)
            } else {
                row.format.clone()
            },
            row.contract.clone(),
            row.implementation.clone() + &reason,
            if bounds.is_empty() { "none".into() } else { bounds.join(", ") },
            row.evidence.map_or_else(|| "none".into(), |evidence| evidence.to_string()),
        ]
    };
    let header = [
        "location",
        "function",
        "operation",
        "type",
        "contract",
        "implementation",
        "bound",
        "evidence",
    ];
    table::render(header, rows.iter().map(cells))
}
