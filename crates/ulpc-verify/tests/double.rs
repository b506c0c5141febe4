//! The f64 certificates hold on a sample, and their budgets and checks catch faults.

use std::path::Path;

use indicatif::ProgressBar;
use ulpc_llvm::Target;
use ulpc_math::catalogue::{Catalogue, Constants};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{RECIPES, Recipe};
use ulpc_math::{Format, Operation};
use ulpc_verify::certify::refit;
use ulpc_verify::double::{Effort, Examination, Finding};
use ulpc_verify::inputs::{Arguments, read_hard_cases};

fn committed(operation: Operation) -> (&'static Recipe, Catalogue) {
    let recipe = Recipe::of(operation).unwrap();
    (recipe, Catalogue::parse(recipe.catalogue(Format::F64)).unwrap())
}

fn examine(
    recipe: &Recipe,
    catalogue: &Catalogue,
    rung: &str,
    hard_cases: &[Arguments],
) -> Finding {
    let suffix = if Target::native().unwrap().capabilities().fma { "" } else { ".nofma" };
    let mut kernels = Kernel::ladder(recipe, Format::F64, catalogue);
    kernels.retain(|kernel| kernel.name.ends_with(&format!("f64.{rung}{suffix}")));
    let (effort, progress) = (Effort { inputs: 50_000, stride: 17 }, &ProgressBar::hidden());
    Examination { recipe, effort, hard_cases, progress }
        .examine(kernels, catalogue)
        .unwrap()
        .remove(0)
}

#[test]
fn certificates_hold_on_a_sample() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/hard-cases");
    if !folder.is_dir() {
        eprintln!("the hard cases were skipped, as {} is not there", folder.display());
    }
    let functions = RECIPES.iter().map(|recipe| recipe.operation).filter(|f| !f.is_activation());
    for (operation, rung) in functions.zip(["correct", "high", "up", "down", "zero"].iter().cycle())
    {
        let (recipe, catalogue) = committed(operation);
        let has_a_list = catalogue.certificates.values().any(|known| known.hard_inputs.is_some());
        let hard_cases = (has_a_list && folder.is_dir())
            .then(|| read_hard_cases(&folder, operation, Format::F64).unwrap());
        let finding = examine(recipe, &catalogue, rung, &hard_cases.unwrap_or_default());
        finding.check().expect(&finding.kernel.name);
        let (found, recorded) = (finding.bound(), finding.kernel.certificate.unwrap().bound);
        assert!((found / recorded - 1.0).abs() < 0.03, "{operation}: {found}, not {recorded}");
    }
}

fn constants<'a>(
    catalogue: &'a mut Catalogue,
    request: &'a str,
) -> impl Iterator<Item = &'a mut Constants> {
    catalogue.constants.iter_mut().filter(move |constants| constants.request.contains(request))
}

#[test]
fn a_budget_is_above_the_errors_seen_and_grows_with_a_changed_coefficient() {
    let (recipe, mut catalogue) = committed(Operation::Exp);
    let sound = examine(recipe, &catalogue, "medium", &[]);
    assert!((1.0..1.2).contains(&(sound.bound() / sound.seen.kernel.worst.ulps)));

    constants(&mut catalogue, "P of 11 terms").for_each(|found| found.rows[0].0[3] *= 1.0 + 1e-12);
    let faulty = examine(recipe, &catalogue, "medium", &[]);
    assert!(faulty.kernel.certificate.is_none());
    assert!(faulty.common_path.approximation > 10.0 && faulty.common_path.rounding < 1.5);
    assert!(faulty.check().unwrap_err().to_string().contains("its budget is"));
}

#[test]
fn a_narrow_rounding_test_and_a_rough_accurate_pass_are_refused() {
    let refusal = |request, change: fn(&mut Constants)| {
        let (recipe, mut catalogue) = committed(Operation::Log);
        constants(&mut catalogue, request).for_each(change);
        examine(recipe, &catalogue, "correct", &[]).check().unwrap_err().to_string()
    };
    assert!(refusal("the error budget", |found| found.rows[0].0[0] /= 2.0).contains("narrower"));
    let drop_last_words =
        |found: &mut Constants| found.rows.iter_mut().for_each(|row| row.0[2] = 0.0);
    assert!(refusal("in 3 words", drop_last_words).contains("too rough"));
}

#[test]
fn the_fitter_gives_the_committed_constants() {
    let (recipe, catalogue) = committed(Operation::Asin);
    assert_eq!(refit(recipe, &[Format::F64], &Catalogue::default()).constants, catalogue.constants);
}
