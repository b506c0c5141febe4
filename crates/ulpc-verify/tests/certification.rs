//! Certification catches faults, and the committed catalogue is what the fitter and a sweep give.

use std::rc::Rc;

use indicatif::ProgressBar;
use ulpc_llvm::Target;
use ulpc_math::catalogue::{Catalogue, Evidence, HexRow, SHARING_A_FILE};
use ulpc_math::contract::{Field, Level, Scope, resolve};
use ulpc_math::graph::{Form, Graph, Value};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Build, RECIPES, Recipe, Rung};
use ulpc_math::select::Selector;
use ulpc_math::{Capabilities, Format, Interval, Operation};
use ulpc_verify::certify::{Examination, bound, check, refit};
use ulpc_verify::exact;
use ulpc_verify::grid::Grid;
use ulpc_verify::judge::{MOST_EXCEPTIONS, Promise, Verdict};

fn committed(operation: Operation) -> (&'static Recipe, Catalogue) {
    let recipe = Recipe::of(operation).unwrap();
    (recipe, Catalogue::parse(recipe.catalogue(Format::F32)).unwrap())
}

/// The kernels must be of one format.
fn sample(recipe: &Recipe, kernels: &[Kernel]) -> Vec<Verdict> {
    Examination::new(recipe, kernels[0].format, 8192, &ProgressBar::hidden())
        .examine(kernels)
        .unwrap()
}

#[test]
fn a_changed_coefficient_is_refused_by_selection_and_fails_certification() {
    let (recipe, mut catalogue) = committed(Operation::Exp);
    let only_high = |catalogue: &Catalogue| {
        let mut kernels = Kernel::ladder(recipe, Format::F32, catalogue);
        kernels.retain(|kernel| kernel.name == "exp.f32.high.nofma");
        kernels
    };
    let mut flags = Scope::new(Level::CommandLine);
    flags.set(Field::MaxError, "1").unwrap();
    let contract = resolve(&[&flags], Operation::Exp, Format::F32);
    let outcome = |kernels: &[Kernel]| {
        let selector = Selector { kernels: Some(kernels), ..Selector::new(Capabilities::PORTABLE) };
        let selected = selector.select(Operation::Exp, Format::F32, &contract);
        let certified = check(&kernels[0], &sample(recipe, kernels)[0]);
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
    let sound =
        recipe.rungs(Format::F32).into_iter().find(|rung| rung.name() == "low.nofma").unwrap();
    let Build::Narrow(sound) = sound.build else { panic!("it gives f32") };
    let faulty =
        Rung::new("faulty", 1e9, Interval::within(1.0), move |x| Some(fault(x, sound(x)?)));
    let constants = |request: &_| catalogue.answer(request);
    let kernel =
        Kernel::build(recipe, &faulty.without_fma(), Form::Guarded, &constants, &catalogue);
    sample(recipe, &[kernel.unwrap()])[0].broken.keys().copied().collect()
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
    for (recipe, format) in RECIPES
        .iter()
        .flat_map(|recipe| SHARING_A_FILE[0].iter().map(move |&format| (recipe, format)))
    {
        let mut kernels = Kernel::ladder(recipe, format, &committed(recipe.operation).1);
        kernels.retain(|kernel| target.capabilities().fma || !kernel.graph.uses_fma());
        for (kernel, verdict) in kernels.iter().zip(sample(recipe, &kernels)) {
            let certificate = kernel.certificate.as_ref().unwrap();
            check(kernel, &verdict).expect(&kernel.name);
            assert!(bound(&verdict) <= certificate.bound, "{}", kernel.name);
            if certificate.evidence == Evidence::Sampled {
                continue;
            }
            assert!(Some(verdict.worst_absolute) <= certificate.absolute_bound, "{}", kernel.name);

            let input = &certificate.worst.0[..recipe.operation.arity()];
            let exact = exact::of(recipe.operation, [input[0], input[input.len() - 1]]).to_f64();
            let error = |graph: Graph| {
                let result = graph.evaluate(&Vec::from_iter(input.iter().map(|&x| x as f32)));
                (f64::from(Grid::new(format).nearest(&[result])[0]) - exact).abs()
                    / format.ulp(exact)
            };
            // Next to the subnormals, the worst result may be one of flush-to-zero.
            let recorded = (certificate.worst.0[input.len()] - exact).abs() / format.ulp(exact);
            let flushed = if exact.abs() < 1e-36 && kernel.may_flush() { recorded } else { 0.0 };
            let ulps = kernel.graph.corners().into_iter().map(error).fold(flushed, f64::max);
            // Among few inputs, a correctly rounded result need not come near half an ULP.
            let slack = if certificate.bound == 0.5 { 0.5 } else { 0.0011 };
            assert!((0.0..slack).contains(&(certificate.bound - ulps)), "{}: {ulps}", kernel.name);
        }
    }
}

#[test]
fn a_result_on_the_wrong_side_of_a_float_fails_a_directed_kernel() {
    let (recipe, catalogue) = committed(Operation::Sin);
    let rungs = recipe.rungs(Format::F32);
    let misrounds = |rung: &Rung| {
        let kernel = Kernel::build(
            recipe,
            rung,
            Form::Guarded,
            &|request| catalogue.answer(request),
            &catalogue,
        );
        sample(recipe, &[kernel.unwrap()])[0].misrounded.len()
    };
    let sound = rungs.iter().find(|rung| rung.directed).unwrap();
    assert_eq!(misrounds(sound), 0);

    // This is right to nearest, but sin(x) is below a tiny x.
    let (Build::Wide(build), mut faulty) = (sound.build.clone(), sound.clone()) else {
        panic!("it gives f64")
    };
    faulty.build = Build::Wide(Rc::new(move |x| {
        Some(x.abs().less(1e-20).select(x.graph.wide_argument(0), build(x)?))
    }));
    assert!(misrounds(&faulty) > MOST_EXCEPTIONS);
}

#[test]
fn each_exceptional_input_has_the_result_that_mpfr_gives() {
    let mut count = 0;
    for recipe in RECIPES {
        for (rung, rows) in committed(recipe.operation).1.exceptions {
            let grid = Grid::new(rung.split('.').nth(1).unwrap().parse().unwrap());
            for HexRow(row) in rows {
                let cells = grid
                    .cells(&[row[1], exact::odd_f64(&exact::of(recipe.operation, [row[0], 0.0]))]);
                assert_eq!(cells[0], cells[1], "{rung} of {:e}", row[0]);
                count += 1;
            }
        }
    }
    assert!(count > 100);
}

/// A loose kernel settles overflow in plain f64, which could misjudge a pair that is close enough.
#[test]
fn hypot_overflows_exactly_along_its_whole_frontier() {
    let threshold = Format::F32.largest() + Format::F32.ulp(Format::F32.largest()) / 2.0;
    let larger_sides =
        (((threshold * 0.707) as f32).to_bits()..=f32::MAX.to_bits()).map(f32::from_bits);
    let around = |x: f32| {
        let y = ((threshold - f64::from(x)) * (threshold + f64::from(x))).sqrt() as f32;
        // The other neighbours are half an ULP of `y` away or more, which f64 resolves.
        [x, y].map(f64::from)
    };
    let (frontier, progress) = (Vec::from_iter(larger_sides.map(around)), ProgressBar::hidden());
    let (recipe, kernels) =
        (Recipe::of(Operation::Hypot).unwrap(), Kernel::built_in(Operation::Hypot, Format::F32));
    let mut examination = Examination::new(recipe, Format::F32, 1 << 19, &progress);
    examination.inputs.hard_cases = &frontier;
    for (kernel, verdict) in kernels.iter().zip(examination.examine(kernels).unwrap()) {
        check(kernel, &verdict).expect(&kernel.name);
    }
}

#[test]
fn the_page_of_functions_is_what_the_catalogue_gives() {
    assert!(
        include_str!("../../../docs/functions.md") == ulpc_verify::page::functions(),
        "run `make docs`"
    );
}

#[test]
fn the_fitter_gives_the_committed_constants() {
    for operation in [Operation::Exp, Operation::Sin, Operation::Tanh] {
        let (recipe, catalogue) = committed(operation);
        assert_eq!(
            refit(recipe, SHARING_A_FILE[0], &Catalogue::default()).constants,
            catalogue.constants
        );
    }
}
