//! The page of the docs that gives each function's bounds and evidence.

use comfy_table::{Table, presets};
use ulpc_math::catalogue::Evidence;
use ulpc_math::contract::{Field, Level, Scope, resolve};
use ulpc_math::graph::Vendor;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{RECIPES, Recipe};
use ulpc_math::select::{Choice, Implementation, Selector};
use ulpc_math::{Capabilities, Format, Interval};

const AVX2: Capabilities = Capabilities { fma: true, register_table: 8, gpu: None };
const PRESETS: [&str; 3] = ["high", "medium", "low"];

const INTRODUCTION: &str = "\
# Functions

`make docs` writes this page from the catalogue. `ulpc list` shows every kernel with its worst input.

Every function here is correctly rounded on request, in all four directions, on every target, in f32,
f16 and bf16, and but for the activations in f64. The tables give the bound in ULP of the kernel that a looser contract selects. A figure marked
\\* rests on an approximate GPU instruction, and its evidence is `vendor`.

A domain inside the last column drops the guard at 1 ULP. Where that is empty, a domain changes nothing.
";

pub fn functions() -> String {
    let gpu = |vendor| Capabilities { register_table: 0, gpu: Some(vendor), ..AVX2 };
    let (sse2, gpus) = (Capabilities::PORTABLE, Vendor::ALL.map(gpu));
    let of_cpus = |recipe: &Recipe, format| {
        let core = core_of(recipe, format).map(shortened).unwrap_or_default();
        vec![
            ladder(recipe, format, AVX2),
            ladder(recipe, format, sse2),
            evidence(recipe, format),
            core,
        ]
    };
    let of_gpus = |recipe: &Recipe| gpus.map(|gpu| ladder(recipe, Format::F32, gpu)).into();
    let of_narrow = |recipe: &Recipe| {
        let bounds = [Format::F16, Format::Bf16]
            .map(|format| [AVX2, sse2].map(|target| bound(recipe, format, "high", target)));
        [bounds.as_flattened(), &[evidence(recipe, Format::F16)]].concat()
    };
    let sections = [
        section(
            "f32 on CPUs, at `high`, `medium` and `low`",
            &["AVX2 or NEON", "Without FMA", "Evidence", "Core"],
            |recipe| of_cpus(recipe, Format::F32),
        ),
        section("f32 on GPUs, at `high`, `medium` and `low`", &["NVIDIA", "AMD"], of_gpus),
        section(
            "f16 and bf16, at 1 ULP",
            &["f16", "without FMA", "bf16", "without FMA", "Evidence"],
            of_narrow,
        ),
        section(
            "f64, at `high`, `medium` and `low`",
            &["With FMA, on CPUs and GPUs", "Without FMA", "Evidence", "Core"],
            |recipe| {
                if recipe.operation.is_activation() {
                    Vec::new()
                } else {
                    of_cpus(recipe, Format::F64)
                }
            },
        ),
    ];
    INTRODUCTION.to_owned() + &sections.concat()
}

fn section(title: &str, header: &[&str], cells: impl Fn(&Recipe) -> Vec<String>) -> String {
    let row = |recipe: &&Recipe| [vec![recipe.operation.to_string()], cells(recipe)].concat();
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header([&[""], header].concat());
    format!(
        "\n## {title}\n\n{}\n",
        table.add_rows(RECIPES.iter().map(row).filter(|row| row.len() > 1))
    )
}

fn choose(
    recipe: &Recipe,
    format: Format,
    preset: &str,
    target: Capabilities,
) -> Option<Choice<'static>> {
    let flags = Scope::new(Level::CommandLine).with(Field::MaxError, preset);
    Selector::new(target)
        .select(recipe.operation, format, &resolve(&[&flags], recipe.operation, format))
        .ok()
}

fn bound(recipe: &Recipe, format: Format, preset: &str, target: Capabilities) -> String {
    let spell = |choice: Choice| {
        let mark = if choice.evidence == Some(Evidence::Vendor) { "\\*" } else { "" };
        Some(format!("{}{mark}", choice.bound?))
    };
    choose(recipe, format, preset, target).and_then(spell).unwrap_or("none".into())
}

fn ladder(recipe: &Recipe, format: Format, target: Capabilities) -> String {
    PRESETS.map(|preset| bound(recipe, format, preset, target)).join(", ")
}

fn evidence(recipe: &Recipe, format: Format) -> String {
    let evidence = choose(recipe, format, "correct", AVX2).and_then(|choice| choice.evidence);
    evidence.map(|evidence| format!("`{evidence}`")).unwrap_or_default()
}

/// With an end that is a far power of two written as one.
fn shortened(Interval { low, high }: Interval) -> String {
    let end = |value: f64| match value.abs().log2() {
        exponent if exponent.abs() > 200.0 && exponent.is_finite() && value.abs() < f64::MAX => {
            format!("{}0x1p{exponent}", if value < 0.0 { "-" } else { "" })
        }
        _ => Interval::new(value, value).to_string().split(':').take(1).collect(),
    };
    format!("{}:{}", end(low), end(high))
}

fn core_of(recipe: &Recipe, format: Format) -> Option<Interval> {
    let Implementation::Kernel(guarded) = choose(recipe, format, "high", AVX2)?.implementation
    else {
        return None;
    };
    let kernels = Kernel::built_in(recipe.operation, format);
    kernels.iter().filter(|kernel| kernel.rung == guarded.rung).find_map(|kernel| kernel.domain)
}
