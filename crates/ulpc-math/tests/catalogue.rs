//! The committed catalogue, and selection from it.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use strum::VariantNames;
use ulpc_math::catalogue::{Catalogue, Evidence, SHARING_A_FILE};
use ulpc_math::contract::{Field, Level, Scope, resolve};
use ulpc_math::graph::{Type, Vendor};
use ulpc_math::kernel::Kernel;
use ulpc_math::library::{Library, SHIPPED};
use ulpc_math::recipes::RECIPES;
use ulpc_math::select::{Implementation, Selector};
use ulpc_math::{Capabilities, Format, Interval, Operation};

/// The number of values of `format` in `domain`, which does not end at zero.
fn values_in(domain: Interval, format: Format) -> u64 {
    if format != Format::F32 {
        return (0..1 << 16).filter(|&code| domain.contains(format.value(code))).count() as u64;
    }
    let [low, high] = [domain.low, domain.high].map(|end| u64::from((end.abs() as f32).to_bits()));
    if domain.low < 0.0 { low + high + 2 } else { high - low + 1 }
}

#[test]
fn every_kernel_has_a_certificate_within_its_goal() {
    for (recipe, formats) in RECIPES.iter().flat_map(|recipe| SHARING_A_FILE.map(|f| (recipe, f))) {
        let kernels = formats.iter().flat_map(|&format| Kernel::built_in(recipe.operation, format));
        let rungs = formats.iter().flat_map(|&format| recipe.rungs(format));
        let forms: usize = rungs.map(|rung| rung.forms.len()).sum();
        let (text, built) = (recipe.catalogue(formats[0]), kernels.clone().count());
        let catalogue = Catalogue::parse(text).unwrap();
        assert_eq!([built, catalogue.certificates.len()], [forms; 2], "run `make certify`");
        assert_eq!(built == 0, recipe.operation.is_activation() && formats == [Format::F64]);
        assert!(built == 0 || catalogue.to_string() == text);
        for kernel in kernels {
            let certificate = kernel.certificate.as_ref().expect(&kernel.name);
            let (arity, bits) = (kernel.operation.arity() as u32, kernel.format.bits());
            if kernel.format == Format::F64 {
                assert_eq!(certificate.evidence, Evidence::Sampled);
                assert!(certificate.inputs >= 100_000_000 && certificate.bound <= kernel.goal);
                let has_a_list = !matches!(kernel.operation, Operation::Sinpi | Operation::Cospi);
                assert!(
                    certificate.hard_inputs.is_some() == has_a_list
                        && certificate.common_path.is_some()
                );
                continue;
            }
            if kernel.operation == Operation::Powi || arity * bits > 32 {
                assert_eq!(certificate.evidence, Evidence::Sampled);
                assert!(certificate.inputs >= 1_000_000_000 && certificate.bound == kernel.goal);
                let has_a_list = bits == 32 && kernel.operation != Operation::Powi;
                assert_eq!(certificate.hard_inputs.is_some(), has_a_list, "{}", kernel.name);
                continue;
            }
            let is_exact = kernel.graph.estimates().next().is_none();
            assert_eq!(
                certificate.evidence,
                if is_exact { Evidence::Exhaustive } else { Evidence::Vendor }
            );
            let inputs = kernel
                .domain
                .map_or(1 << (arity * bits), |domain| values_in(domain, kernel.format));
            assert_eq!(certificate.inputs, inputs, "{}", kernel.name);
            assert!(certificate.bound <= kernel.goal, "{}", kernel.name);
        }
    }
}

#[test]
fn a_gpu_meets_one_ulp_and_looser_bounds_without_f64() {
    for (recipe, vendor) in RECIPES.iter().flat_map(|recipe| Vendor::ALL.map(|gpu| (recipe, gpu))) {
        let target = Capabilities { fma: true, register_table: 0, gpu: Some(vendor) };
        for (format, preset) in
            SHARING_A_FILE[0].iter().flat_map(|&f| ["high", "medium", "low"].map(|p| (f, p)))
        {
            let flags = Scope::new(Level::CommandLine).with(Field::MaxError, preset);
            let contract = resolve(&[&flags], recipe.operation, format);
            let choice = Selector::new(target).select(recipe.operation, format, &contract).unwrap();
            if let Implementation::Kernel(kernel) = choice.implementation {
                assert!(
                    kernel.graph.common_path().all(|node| node.ty != Type::F64),
                    "{}",
                    kernel.name
                );
            }
        }
    }
}

#[test]
fn selection_meets_the_contract_and_a_looser_one_never_costs_more() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..2000 {
        let operation = RECIPES.choose(&mut random).unwrap().operation;
        let is_wide = random.random() && !operation.is_activation();
        let format = if is_wide { Format::F64 } else { Format::F32 };
        let target = Capabilities {
            fma: random.random(),
            gpu: *[None, None, Some(Vendor::Nvidia), Some(Vendor::Amd)]
                .choose(&mut random)
                .unwrap(),
            register_table: *[0, 8, 32].choose(&mut random).unwrap(),
        };
        let mut flags = Scope::new(Level::CommandLine);
        let (bound, low) =
            (2f64.powf(random.random_range(-1.5..13.0)), random.random_range(-300.0..3.0));
        let interval = format!("{low}:{}", low + random.random_range(0.0..400.0));
        let loosenings = [
            (Field::MaxError, bound.to_string()),
            (Field::Domain, format!("{operation}={}", vec![interval; operation.arity()].join(","))),
            (Field::MaxError, (4.0 * bound).to_string()),
        ];
        let mut last_cost = f64::INFINITY;
        for (field, text) in loosenings {
            flags.set(field, &text).unwrap();
            let contract = resolve(&[&flags], operation, format);
            let choice = Selector::new(target).select(operation, format, &contract);
            let Implementation::Kernel(kernel) = choice.unwrap().implementation else {
                assert!(target.gpu.is_some(), "no kernel for {operation} at {contract}");
                continue;
            };
            assert!(kernel.certificate.as_ref().unwrap().bound <= contract.max_error);
            assert!(kernel.domain.is_none_or(|valid| valid.covers(contract.domain.unwrap()[0])));
            let cost = target.cost(&kernel.graph).expect("the target can run it");
            assert!(cost <= last_cost);
            last_cost = cost;
        }
    }
}

#[test]
fn shipped_tables_cover_all_functions_but_a_known_few() {
    use ulpc_math::Operation::{Cospi, Powi, Rsqrt, Sincos, Sinpi};
    let functions = Operation::VARIANTS
        .iter()
        .map(|name| name.parse::<Operation>().unwrap())
        .filter(|f| !f.is_arithmetic() && !f.is_activation());
    for (name, _) in SHIPPED {
        let library = Library::shipped(name).unwrap();
        // A vector sincos is served by the entries for sin and cos.
        let absent: &[Operation] = match name {
            "libm" => &[Rsqrt, Powi, Sinpi, Cospi],
            "libmvec" | "sleef" => &[Rsqrt, Sincos, Powi, Sinpi, Cospi],
            "svml" => &[Sincos, Sinpi, Cospi],
            _ => &[],
        };
        for format in [Format::F32, Format::F64] {
            let has = |function: &Operation| {
                library.entries.iter().any(|e| e.format == format && e.functions.contains(function))
            };
            assert_eq!(
                Vec::from_iter(functions.clone().filter(|function| !has(function))),
                absent,
                "{name}"
            );
        }
    }
}
