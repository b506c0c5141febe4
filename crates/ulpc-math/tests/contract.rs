//! Parsing settings, and the rules that combine them.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use strum::VariantArray;
use ulpc_math::Operation::{Add, Cos, Div, Erfc, Sin};
use ulpc_math::contract::{Contract, Denormals, Field, Level, Scope, resolve};
use ulpc_math::{Format, Interval, Operation};

fn scope(level: Level, settings: &[(Field, &str)]) -> Scope {
    let mut scope = Scope::new(level);
    settings.iter().for_each(|(field, text)| scope.set(*field, text).unwrap());
    scope
}

fn from_flags(settings: &[(Field, &str)], operation: Operation, format: Format) -> Contract {
    resolve(&[&scope(Level::CommandLine, settings)], operation, format)
}

#[test]
fn a_named_setting_beats_a_general_one_in_any_order() {
    let flags = [(Field::MaxError, "sin,div=2"), (Field::MaxError, "8")];
    let bound = |operation| from_flags(&flags, operation, Format::F32).max_error;
    assert_eq!([Sin, Cos, Div, Add].map(bound), [2.0, 8.0, 2.0, 0.5]);
}

#[test]
fn presets_depend_on_the_function_and_the_type() {
    let bound = |preset, operation, format| {
        from_flags(&[(Field::MaxError, preset)], operation, format).max_error
    };
    assert_eq!(
        [Format::Bf16, Format::F32, Format::F64].map(|f| bound("low", Sin, f)),
        [4.0, 4096.0, 67108864.0]
    );
    assert_eq!(bound("SYCL", Erfc, Format::F32), 16.0);
    assert_eq!(bound("cuda", Erfc, Format::F64), 5.5);
}

#[test]
fn a_direction_implies_correct_rounding_which_cancels_the_absolute_bound() {
    let flags = [(Field::MaxError, "4"), (Field::MaxAbsError, "1e-6"), (Field::Rounding, "up")];
    for operation in [Sin, Add] {
        let contract = from_flags(&flags, operation, Format::F32);
        assert_eq!(contract.to_string(), "correctly rounded, rounding up");
    }
}

#[test]
fn the_error_fields_are_inherited_as_a_pair_and_the_others_singly() {
    let outer = scope(Level::CommandLine, &[(Field::MaxError, "4"), (Field::Denormals, "flush")]);
    let inner = scope(Level::Enclosing, &[(Field::MaxAbsError, "1e-6")]);
    assert_eq!(
        resolve(&[&inner, &outer], Sin, Format::F32).to_string(),
        "1 ULP or 1e-6 absolute, flush"
    );
    assert_eq!(resolve(&[&inner, &outer], Sin, Format::F64).denormals, Denormals::Ieee);
}

#[test]
fn a_domain_rounds_outward() {
    let domain =
        |text, format| from_flags(&[(Field::Domain, text)], Sin, format).domain.unwrap()[0];
    let single = |low: f32, high: f32| Interval::new(low.into(), high.into());
    assert_eq!(domain("sin=0.1:0.7", Format::F32), single(0.1f32.next_down(), 0.7f32.next_up()));
    assert_eq!(
        domain("sin=-1e-60:1.00000000000000000001", Format::F32),
        single(-1e-45, 1f32.next_up())
    );
    assert_eq!(domain("sin=1e39:1e40", Format::F32), single(f32::MAX, f32::INFINITY));
    assert_eq!(domain("sin = -INF : 0x1.8p1", Format::F64), Interval::new(f64::NEG_INFINITY, 3.0));
    assert_eq!(domain("sin=-7e4:65500", Format::F16), Interval::new(f64::NEG_INFINITY, 65504.0));
}

#[test]
fn any_text_is_refused_or_gives_a_sane_contract() {
    let words = [
        "sin",
        "pow",
        "=",
        ",",
        ":",
        ";",
        "-",
        "+",
        ".",
        "e",
        "p",
        "f",
        "0x",
        "1",
        "0",
        "99999999999",
        " ",
        "inf",
        "nan",
        "low",
        "true",
        "é",
    ];
    let (mut random, mut accepted) = (SmallRng::seed_from_u64(1), 0);
    for _ in 0..200_000 {
        let text: String =
            (0..random.random_range(0..7)).map(|_| *words.choose(&mut random).unwrap()).collect();
        let mut scope = Scope::new(Level::Operation(Sin));
        if scope.set(*Field::VARIANTS.choose(&mut random).unwrap(), &text).is_ok() {
            accepted += 1;
            let contract = resolve(&[&scope], Sin, Format::F32);
            assert!(contract.max_error >= 0.5 && contract.max_error.is_finite(), "{text}");
            assert!(
                contract.domain.iter().flatten().all(|interval| interval.low <= interval.high),
                "{text}"
            );
        }
    }
    assert!(accepted > 1000);
}
