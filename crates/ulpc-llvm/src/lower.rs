//! Replacing each operation that was found with what is chosen for it, and reporting that.

use std::collections::HashSet;

use ulpc_math::contract::{Exceptions, Level};
use ulpc_math::select::{Choice, Implementation};

use crate::choose::{Chooser, Plan};
use crate::ffi::{Module, Value};
use crate::find::{Findings, Site, Source, Spelling};
use crate::partners::partners;
use crate::placeholder::Placeholders;
use crate::rewrite::Rewriter;
use crate::target::FunctionTargets;
use crate::{Error, Options, Row, reproducible};

pub struct Lowered<'m> {
    pub placeholders: Placeholders<'m>,
    pub report: Vec<Row>,
    pub warnings: Vec<String>,
    /// Whether anything in the module is reproducible.
    pub is_pinned: bool,
}

pub fn lower<'m>(
    module: &'m Module,
    file: &str,
    findings: Vec<Findings<'m>>,
    targets: &mut FunctionTargets,
    options: &Options,
) -> Result<Lowered<'m>, Error> {
    let (mut chooser, mut rewriter) =
        (Chooser::new(options.library.as_ref()), Rewriter::new(module));
    let (mut report, mut warnings) = (Vec::new(), Vec::new());
    let is_pinned = findings.iter().any(|found| {
        found.ambient.reproducible || found.sites.iter().any(|site| site.contract.reproducible)
    });
    for Findings { function, sites, ambient } in findings {
        let name = function.name();
        let target = targets
            .of(function)
            .map_err(|cause| Error::at(format_args!("{file}: on `{name}`"), cause))?;
        if ambient.reproducible {
            let operations: HashSet<Value> = sites.iter().map(|site| site.instruction).collect();
            reproducible::pin_all_but(
                function,
                &operations,
                ambient.must_flush(),
                &mut rewriter.generated,
            );
        }
        for (partner, site) in partners(&sites).into_iter().zip(sites) {
            let place = format!("{}: in `{name}`", site.location);
            let plan = chooser
                .plan(&site, partner.as_ref(), &target)
                .map_err(|cause| Error::at(&place, cause))?;
            let left_strict =
                site.contract.exceptions == Exceptions::Strict && !site.operation.is_arithmetic();
            if left_strict && site.contract.asked_at == Some(Level::CommandLine) {
                warnings.push(format!(
                    "{place}: {} stays with the C library, which states no bound, because errno or the \
                     floating-point environment is in use",
                    site.operation
                ));
            }
            if is_reported(&site) {
                let rows = rows(&name, &site, &plan);
                rows.iter().for_each(|row| site.instruction.remark(&row.to_string()));
                report.extend(rows);
            }
            if options.check_domains {
                rewriter.check_domain(&site);
            }
            rewriter.rewrite(site, &plan, &target, ambient.must_flush());
        }
        // On a GPU there is no environment to keep, and the back ends lack most constrained operations.
        if target.gpu().is_some() && function.has_flag("strictfp") {
            function.remove_flag("strictfp");
            function
                .instructions()
                .into_iter()
                .filter(|call| call.is_call())
                .for_each(|call| call.remove_flag("strictfp"));
        }
    }
    let placeholders = rewriter.finish().map_err(|cause| Error::at(file, cause))?;

    // A leftover would silently become a call of an undefined symbol.
    for function in
        module.functions().into_iter().filter(|f| f.name().starts_with("llvm.fpbuiltin."))
    {
        if !function.users().is_empty() {
            return Err(Error::at(
                file,
                format!("`{}` is used other than by a direct call", function.name()),
            ));
        }
        function.delete_declaration();
    }
    Ok(Lowered { placeholders, report, warnings, is_pinned })
}

/// The user's plain arithmetic gets a row only if something was asked of it.
fn is_reported(site: &Site) -> bool {
    let is_plain = matches!(site.spelling, Spelling::Instruction | Spelling::Contractible)
        || (site.spelling == Spelling::Constrained && site.operation.is_arithmetic());
    !is_plain || site.contract.asked_at.is_some()
}

fn rows(function: &str, site: &Site, plan: &Plan) -> Vec<Row> {
    let row = |choice: &Choice| Row {
        function: function.to_owned(),
        location: site.location.clone(),
        operation: site.operation.to_string(),
        format: match site.source {
            Some(Source::Float(from)) => format!("{from}->{}", site.format),
            Some(Source::Integer { .. }) => format!("{}->{}", site.types[0].scalar(), site.format),
            None => site.format.to_string(),
        },
        lanes: site.types[0].shape().lanes(),
        contract: site.contract.to_string(),
        implementation: match (&choice.implementation, site.instruction.callee()) {
            (Implementation::Ieee, Some(intrinsic)) if matches!(plan, Plan::Native(_)) => {
                intrinsic.name()
            }
            (implementation, _) => implementation.to_string(),
        },
        bound: choice.bound,
        absolute_bound: choice.absolute_bound,
        evidence: choice.evidence,
        reason: choice.reason.clone(),
    };
    plan.choices().iter().map(row).collect()
}
