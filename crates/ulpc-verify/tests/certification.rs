//! Certification catches faults, and the committed catalogue is what the fitter and a sweep give.

use indicatif::ProgressBar;
use ulpc_llvm::Target;
use ulpc_math::catalogue::Catalogue;
use ulpc_math::contract::{Field, Level, Scope, resolve};
use ulpc_math::graph::{Form, Graph, Value};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{RECIPES, Recipe, Rung};
use ulpc_math::select::Selector;
use ulpc_math::{Capabilities, Format, Interval, Operation};
use ulpc_verify::certify::{bound, check, examine, refit};
use ulpc_verify::judge::{Promise, Verdict};
use ulpc_verify::sweep::Extent;

fn committed(operation: Operation) -> (&'static Recipe, Catalogue) {
    let recipe = RECIPES.iter().find(|recipe| recipe.operation == operation).unwrap();
    (recipe, Catalogue::parse(recipe.catalogue).unwrap())
}

fn sample(recipe: &Recipe, kernels: &[Kernel], target: &Target) -> Vec<Verdict> {
    examine(recipe, kernels, target, Extent::OneIn(2048), &ProgressBar::hidden()).unwrap()
}

#[test]
fn a_changed_coefficient_is_refused_by_selection_and_fails_certification() {
    let (recipe, mut catalogue) = committed(Operation::Exp);
    let only_high = |catalogue: &Catalogue| {
        let mut kernels = Kernel::ladder(recipe, catalogue);
        kernels.retain(|kernel| kernel.name == "exp.f32.high.nofma");
        kernels
    };
    let mut flags = Scope::new(Level::CommandLine);
    flags.set(Field::MaxError, "1").unwrap();
    let contract = resolve(&[&flags], Operation::Exp, Format::F32);
    let outcome = |kernels: &[Kernel]| {
        let selector = Selector { kernels: Some(kernels), ..Selector::new(Capabilities::PORTABLE) };
        let selected = selector.select(Operation::Exp, Format::F32, &contract);
        let certified = check(&kernels[0], &sample(recipe, kernels, &Target::native().unwrap())[0]);
        (selected.map(drop).map_err(|e| e.to_string()), certified.map_err(|e| e.to_string()))
    };
    assert_eq!(outcome(&only_high(&catalogue)), (Ok(()), Ok(())));

    let is_its_polynomial = |request: &str| request.contains("7 terms") && request.ends_with("f64");
    let constants = catalogue.constants.iter_mut().find(|c| is_its_polynomial(&c.request)).unwrap();
    constants.rows[0].0[2] *= 1.000001;
    let (selected, certified) = outcome(&only_high(&catalogue));
    assert!(selected.unwrap_err().contains("has a certificate"));
    assert!(certified.unwrap_err().contains("misses its goal of 1 ULP"));
}

/// The promises that `function`'s low kernel breaks once `fault` has changed its result.
fn broken_by(
    function: Operation,
    fault: for<'g> fn(Value<'g, f32>, Value<'g, f32>) -> Value<'g, f32>,
) -> Vec<Promise> {
    let (recipe, catalogue) = committed(function);
    let sound = (recipe.rungs)().into_iter().find(|rung| rung.name() == "low.nofma").unwrap();
    let faulty =
        Rung::new("faulty", 1e9, Interval::within(1.0), move |x| Some(fault(x, (sound.build)(x)?)));
    let constants = |request: &_| catalogue.answer(request);
    let kernel =
        Kernel::build(recipe, &faulty.without_fma(), Form::Guarded, &constants, &catalogue);
    sample(recipe, &[kernel.unwrap()], &Target::native().unwrap())[0]
        .broken
        .keys()
        .copied()
        .collect()
}

#[test]
fn each_promise_is_checked() {
    use Operation::{Cos, Exp, Log, Tanh};
    assert_eq!(broken_by(Log, |_, y| y), []);
    assert_eq!(broken_by(Log, |x, y| x.less(0.0).select(x, y)), [Promise::SpecialValues]);
    assert_eq!(
        broken_by(Exp, |x, y| x.less(100.0).select(y.at_most(3e38), y)),
        [Promise::Overflow]
    );
    assert_eq!(broken_by(Log, |x, y| x.equals(1.0).select(x * 1e-45, y)), [Promise::ExactPoints]);
    assert_eq!(broken_by(Cos, |_, y| y.abs()), [Promise::Sign]);
    assert_eq!(broken_by(Cos, |x, y| x.abs().greater(1.0).select(y * 1.001, y)), [Promise::Range]);
    assert_eq!(
        broken_by(Tanh, |x, y| x.abs().less(1.0).select(y.at_most(0.7), y)),
        [Promise::Symmetry]
    );
    assert_eq!(
        broken_by(Log, |x, y| x.graph.guard(x.bits().greater(f32::MAX.to_bits()), y * 1.001, y)),
        [Promise::OneAnswer]
    );
}

#[test]
fn certificates_hold_on_a_sample_and_their_witnesses_are_real() {
    let target = Target::native().unwrap();
    for recipe in RECIPES {
        let mut kernels = Kernel::ladder(recipe, &committed(recipe.operation).1);
        kernels.retain(|kernel| target.capabilities().fma || !kernel.graph.uses_fma());
        for (kernel, verdict) in kernels.iter().zip(sample(recipe, &kernels, &target)) {
            let certificate = kernel.certificate.as_ref().unwrap();
            check(kernel, &verdict).expect(&kernel.name);
            assert!(bound(&verdict) <= certificate.bound, "{}", kernel.name);
            assert!(verdict.worst_absolute <= certificate.absolute_bound, "{}", kernel.name);

            let input = certificate.worst.0[0] as f32;
            let exact = ulpc_verify::exact::of_f32(recipe.operation, input).to_f64();
            let error = |graph: Graph| {
                (f64::from(graph.evaluate(input)) - exact).abs() / Format::F32.ulp(exact)
            };
            let ulps = kernel.graph.corners().into_iter().map(error).fold(0.0, f64::max);
            assert!((0.0..0.0011).contains(&(certificate.bound - ulps)), "{}: {ulps}", kernel.name);
        }
    }
}

#[test]
fn the_fitter_gives_the_committed_constants() {
    for operation in [Operation::Exp, Operation::Sin, Operation::Tanh] {
        let (recipe, catalogue) = committed(operation);
        assert_eq!(refit(recipe, &Catalogue::default()).constants, catalogue.constants);
    }
}
