//! The committed catalogue, and selection from it.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use ulpc_math::catalogue::{Catalogue, Evidence};
use ulpc_math::contract::{Field, Level, Scope, resolve};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::RECIPES;
use ulpc_math::select::{Choice, select};
use ulpc_math::{Capabilities, Format, Interval};

/// The number of f32 values in `domain`, which does not end at zero.
fn values_in(domain: Interval) -> u64 {
    let [low, high] = [domain.low, domain.high].map(|end| u64::from((end.abs() as f32).to_bits()));
    if domain.low < 0.0 { low + high + 2 } else { high - low + 1 }
}

#[test]
fn every_kernel_has_an_exhaustive_certificate_within_its_goal() {
    for recipe in RECIPES {
        let kernels = Kernel::built_in(recipe.operation);
        let forms: usize = (recipe.rungs)().iter().map(|rung| rung.forms.len()).sum();
        let catalogue = Catalogue::parse(recipe.catalogue).unwrap();
        assert_eq!([kernels.len(), catalogue.certificates.len()], [forms; 2], "run `make certify`");
        assert_eq!(catalogue.to_string(), recipe.catalogue);
        for kernel in kernels {
            let certificate = kernel.certificate.as_ref().expect(&kernel.name);
            assert_eq!(certificate.evidence, Evidence::Exhaustive);
            assert_eq!(
                certificate.inputs,
                kernel.domain.map_or(1 << 32, values_in),
                "{}",
                kernel.name
            );
            assert!(certificate.bound <= kernel.goal, "{}", kernel.name);
        }
    }
}

#[test]
fn selection_meets_the_contract_and_a_looser_one_never_costs_more() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..2000 {
        let operation = RECIPES.choose(&mut random).unwrap().operation;
        let target = Capabilities {
            fma: random.random(),
            register_table: *[0, 8, 32].choose(&mut random).unwrap(),
        };
        let mut flags = Scope::new(Level::CommandLine);
        let (bound, low) =
            (2f64.powf(random.random_range(-1.5..13.0)), random.random_range(-300.0..3.0));
        let loosenings = [
            (Field::MaxError, bound.to_string()),
            (Field::Domain, format!("{operation}={low}:{}", low + random.random_range(0.0..400.0))),
            (Field::MaxError, (4.0 * bound).to_string()),
        ];
        let mut last_cost = f64::INFINITY;
        for (field, text) in loosenings {
            flags.set(field, &text).unwrap();
            let contract = resolve(&[&flags], operation, Format::F32);
            let Ok(Choice::Kernel(kernel, certificate)) =
                select(operation, Format::F32, &contract, target)
            else {
                panic!("no kernel for {operation} at {contract}");
            };
            assert!(certificate.bound <= contract.max_error);
            assert!(kernel.domain.is_none_or(|valid| valid.covers(contract.domain.unwrap()[0])));
            let cost = target.cost(&kernel.graph).expect("the target can run it");
            assert!(cost <= last_cost);
            last_cost = cost;
        }
    }
}
