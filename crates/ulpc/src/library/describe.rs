//! A library's header, its table and its report.

use std::fmt::Write;
use std::path::Path;

use ulpc_llvm::{Row, Target};
use ulpc_math::Operation;
use ulpc_math::contract::{Contract, Scope, bounds_text, resolve};
use ulpc_math::library::{self, Entry, Symbol};

use super::code::own_name;
use super::export::Export;

const MARK: &str = "Written by `ulpc lib`.";

/// Whether a file may be replaced without loss.
pub fn is_generated(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).lines().next().is_some_and(|line| line.contains(MARK))
}

pub struct Library<'a> {
    pub path: &'a Path,
    pub exports: &'a [Export],
    pub targets: &'a [Target],
    pub contract: &'a Scope,
    /// Of every function in its module.
    pub rows: &'a [Row],
}

impl Library<'_> {
    /// Those of the scalar function on each target. Its other forms have the same kernels.
    fn rows_of(&self, export: &Export) -> impl Iterator<Item = Row> {
        self.targets.iter().flat_map(move |target| {
            let name = own_name(&export.scalar, target, self.targets);
            let located = |row: &Row| Row {
                location: target.name().into(),
                function: export.scalar.clone(),
                ..row.clone()
            };
            Vec::from_iter(self.rows.iter().filter(|row| row.function == name).map(located))
        })
    }

    pub fn report(&self) -> Vec<Row> {
        self.exports.iter().flat_map(|export| self.rows_of(export)).collect()
    }

    /// The greatest on any target.
    fn bound(&self, export: &Export, of: fn(Row) -> Option<f64>) -> Option<f64> {
        self.rows_of(export).filter_map(of).reduce(f64::max)
    }

    fn contract(&self, export: &Export) -> Contract {
        resolve(&[self.contract], export.operation, export.format)
    }

    pub fn header(&self) -> String {
        let targets = Vec::from_iter(self.targets.iter().map(Target::name)).join(", ");
        let has_libm_names = self.exports.iter().any(|export| export.has_libm_name);
        let mut text = format!(
            "/* {MARK} The code is for {targets}.\n   An array that is written may be one that is read, but must not overlap it otherwise. */\n\n\
             #pragma once\n\n{}#include <stddef.h>\n\n\
             /* GCC then vectorises a loop by the function's vector variants. */\n\
             #undef ULPC_SIMD_\n#if defined(__GNUC__) && !defined(__clang__)\n#define ULPC_SIMD_ __attribute__((simd(\"notinbranch\")))\n\
             #else\n#define ULPC_SIMD_\n#endif\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n",
            if has_libm_names { "#include <math.h>\n" } else { "" }
        );
        for export in self.exports {
            let bounds = bounds_text(
                self.bound(export, |row| row.bound),
                self.bound(export, |row| row.absolute_bound),
                " and ",
            );
            let _ = write!(
                text,
                "\n/* Asked for: {}. Achieved: {}. */\n{}",
                self.contract(export),
                bounds.unwrap_or_default(),
                self.declarations(export)
            );
        }
        text + "\n#ifdef __cplusplus\n}\n#endif\n"
    }

    fn declarations(&self, export: &Export) -> String {
        let (ty, parameters) = (export.element()[1], export.parameters());
        let list = |spell: fn(&str, &str) -> String| {
            Vec::from_iter(parameters.iter().zip(["x", "y"]).map(|([_, ty], name)| spell(ty, name)))
                .join(", ")
        };
        let (values, arrays) = (
            list(|ty, name| format!("{ty} {name}")),
            list(|ty, name| format!("const {ty} *{name}")),
        );
        let simd = if export.variants(&self.targets[0]).is_empty() { "" } else { "ULPC_SIMD_ " };
        let (scalar, results) = match export.operation {
            Operation::Sincos => {
                let results = format!("{ty} *sine, {ty} *cosine");
                (format!("void {}({values}, {results});\n", export.scalar), results)
            }
            _ => (
                format!(
                    "{simd}__attribute__((const, nothrow)) {ty} {}({values});\n",
                    export.scalar
                ),
                format!("{ty} *result"),
            ),
        };
        let scalar = if export.has_libm_name && self.targets[0].gpu().is_none() {
            String::new()
        } else {
            scalar
        };
        match self.targets[0].gpu() {
            Some(_) => format!("__attribute__((device)) {scalar}"),
            None => format!("{scalar}void {}({arrays}, {results}, size_t count);\n", export.array),
        }
    }

    /// For `--math-lib`.
    pub fn table(&self) -> String {
        let text_of = |name: Option<&std::ffi::OsStr>| {
            name.unwrap_or_default().to_string_lossy().into_owned()
        };
        let is_linkable = self
            .path
            .extension()
            .is_some_and(|end| end == "so" || end == "bc" && self.targets[0].gpu().is_some());
        let table = library::Library {
            name: text_of(self.path.file_stem()),
            target: self.targets[0].gpu().into(),
            file: is_linkable.then(|| text_of(self.path.file_name())),
            entries: self.exports.iter().flat_map(|export| self.entries(export)).collect(),
            ..Default::default()
        };
        format!("# {MARK}\n\n{}", table.to_toml())
    }

    /// Its two bounds each hold by themselves, so each has an entry.
    fn entries(&self, export: &Export) -> Vec<Entry> {
        let symbol = |name: &str, lanes: usize, more: Option<&'static str>| {
            Symbol::plain(
                name,
                lanes,
                self.targets[0].instruction_sets().chain(more).map(String::from).collect(),
            )
        };
        // Those for AVX have as many lanes as those for AVX2, and NEON's have their own convention.
        let variants = export
            .variants(&self.targets[0])
            .into_iter()
            .filter(|v| !["avx", "neon"].contains(&v.feature));
        let variants =
            variants.map(|variant| symbol(&variant.symbol, variant.lanes, Some(variant.feature)));
        let Contract { domain, rounding, denormals, .. } = self.contract(export);
        let evidence =
            self.rows_of(export).find_map(|row| row.evidence).map(|evidence| evidence.to_string());
        let entry = Entry {
            functions: vec![export.operation],
            format: export.format,
            bound: None,
            absolute_bound: None,
            domain,
            rounding,
            denormals,
            source: format!("ulpc's certificates: {}", evidence.unwrap_or_default()),
            symbols: [symbol(&export.scalar, 1, None)].into_iter().chain(variants).collect(),
        };
        let relative = self
            .bound(export, |row| row.bound)
            .map(|ulps| Entry { bound: Some(ulps), ..entry.clone() });
        let absolute = self
            .bound(export, |row| row.absolute_bound)
            .map(|bound| Entry { absolute_bound: Some(bound), ..entry });
        relative.into_iter().chain(absolute).collect()
    }
}
