//! Targets: their names, and what their vector units can do.

use std::collections::HashMap;

use ulpc_math::Capabilities;
use ulpc_math::spelling::suggestion;

use crate::Error;
use crate::ffi::{self, Module, TargetMachine, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Architecture {
    X86,
    Arm,
}

impl Architecture {
    fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86),
            "aarch64" | "arm64" => Some(Self::Arm),
            _ => None,
        }
    }

    /// The host's triple if the host is of this architecture, else Linux's.
    fn triple(self) -> String {
        let [host, ..] = ffi::host();
        match self {
            _ if Self::of_triple(&host) == Some(self) => host,
            Self::X86 => "x86_64-unknown-linux-gnu".into(),
            Self::Arm => "aarch64-unknown-linux-gnu".into(),
        }
    }

    fn baseline(self) -> &'static str {
        match self {
            Self::X86 => "x86-64",
            Self::Arm => "generic",
        }
    }
}

/// The vector instructions that kernels are emitted for, from fewest to most on x86.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum VectorUnit {
    Sse2,
    Sse4,
    Avx,
    Avx2,
    Avx512,
    Neon,
    None,
}

impl VectorUnit {
    /// f32 lanes in a register.
    pub fn lanes(self) -> usize {
        match self {
            Self::None => 1,
            Self::Sse2 | Self::Sse4 | Self::Neon => 4,
            Self::Avx | Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    pub fn register_table(self) -> usize {
        match self {
            Self::Avx512 => 32,
            Self::Avx2 | Self::Neon => 8,
            _ => 0,
        }
    }
}

/// A CPU that code is generated for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) architecture: Architecture,
    pub(crate) triple: String,
    pub(crate) cpu: String,
    /// Changes to the CPU's features, as `+a,-b`.
    pub(crate) features: String,
    pub(crate) vectors: VectorUnit,
    fma: bool,
}

impl Target {
    fn new(triple: &str, cpu: &str, features: &str) -> Result<Self, String> {
        let architecture = Architecture::of_triple(triple).ok_or_else(|| {
            format!("ulpc does not generate code for `{triple}`; choose a target with --target")
        })?;
        let cpu = if cpu.is_empty() { architecture.baseline() } else { cpu };
        let known = ffi::cpu_names(triple);
        if !known.iter().any(|name| name == cpu) {
            let hint = suggestion(cpu, known.iter().map(String::as_str));
            return Err(format!("`{cpu}` is not a CPU of {triple}{hint}"));
        }
        let enabled = ffi::enabled_features(triple, cpu, features);
        let has = |feature: &str| enabled.iter().any(|name| name == feature);
        if architecture == Architecture::X86 && !has("64bit") {
            return Err(format!("`{cpu}` is a 32-bit CPU; the oldest x86 target is `x86-64`"));
        }
        let units = [
            ("avx512f", VectorUnit::Avx512),
            ("avx2", VectorUnit::Avx2),
            ("avx", VectorUnit::Avx),
            ("sse4.1", VectorUnit::Sse4),
            ("sse2", VectorUnit::Sse2),
            ("neon", VectorUnit::Neon),
        ];
        let vectors = units.iter().find(|(name, _)| has(name)).map_or(VectorUnit::None, |u| u.1);
        let fma = has("fma") || has("fma4") || has("fp-armv8");
        let [triple, cpu, features] = [triple, cpu, features].map(str::to_owned);
        Ok(Self { architecture, triple, cpu, features, vectors, fma })
    }

    pub fn native() -> Result<Self, Error> {
        let [triple, cpu, features] = ffi::host();
        let mut features: Vec<_> = features.split(',').collect();
        // LLVM lists them in hash order, and output must not vary.
        features.sort_unstable();
        let cpu = if cpu == "generic" { "" } else { &cpu };
        Self::new(&triple, cpu, &features.join(",")).map_err(Error)
    }

    /// `native`, `aarch64`, or any x86-64 or AArch64 CPU name that LLVM knows.
    pub fn named(name: &str) -> Result<Self, Error> {
        let name = name.trim().to_lowercase();
        let architectures = [Architecture::X86, Architecture::Arm];
        if name == "native" {
            return Self::native();
        }
        if let Some(architecture) = Architecture::of_triple(&name) {
            let triple = if name.contains('-') { name } else { architecture.triple() };
            return Self::new(&triple, "", "").map_err(Error);
        }
        let mut known = vec!["native".to_owned(), "aarch64".to_owned()];
        for triple in architectures.map(Architecture::triple) {
            let cpus = ffi::cpu_names(&triple);
            if cpus.contains(&name) {
                return Self::new(&triple, &name, "").map_err(Error);
            }
            known.extend(cpus);
        }
        Err(Error(format!(
            "unknown target `{name}`{}\ntargets are native, x86-64, x86-64-v2 to x86-64-v4, \
             aarch64, and LLVM's CPU names for those",
            suggestion(&name, known.iter().map(String::as_str))
        )))
    }

    pub fn capabilities(&self) -> Capabilities {
        Capabilities { fma: self.fma, register_table: self.vectors.register_table() }
    }

    /// Whether this machine can run the target's code.
    pub fn runs_here(&self) -> bool {
        let instruction_sets =
            ["sse4.2", "avx", "avx2", "fma", "fma4", "bmi2", "avx512f", "avx512dq"];
        let enabled = |t: &Self| ffi::enabled_features(&t.triple, &t.cpu, &t.features);
        Self::native().is_ok_and(|host| {
            let (needed, present) = (enabled(self), enabled(&host));
            let mut needed = needed.iter().filter(|name| instruction_sets.contains(&name.as_str()));
            host.architecture == self.architecture && needed.all(|name| present.contains(name))
        })
    }

    pub(crate) fn machine(&self, level: u8) -> Result<TargetMachine, String> {
        TargetMachine::new(&self.triple, &self.cpu, &self.features, level)
    }

    /// Decides a module's target, and writes it on every function.
    ///
    /// A `requested` target replaces the module's. Features that only some functions have are
    /// theirs by choice, as with C's `target` attribute, and they keep them.
    pub(crate) fn assign(module: &Module, requested: Option<&Self>) -> Result<Self, String> {
        let (triple, functions) = (module.triple(), module.definitions());
        let names_cpu = || functions.iter().any(|f| f.attribute("target-cpu").is_some());
        let mut target = match requested {
            Some(target) => target.clone(),
            None if !triple.is_empty() => return Self::new(&triple, "", ""),
            None if names_cpu() => return Self::new(&ffi::host()[0], "", ""),
            None => Self::native().map_err(|error| error.0)?,
        };
        let same_architecture = Architecture::of_triple(&triple) == Some(target.architecture);
        if same_architecture {
            target.triple.clone_from(&triple);
        }

        let own: Vec<String> = functions
            .iter()
            .map(|function| function.attribute("target-features").unwrap_or_default())
            .collect();
        let mut holders: HashMap<&str, usize> = HashMap::new();
        own.iter()
            .flat_map(|list| list.split(','))
            .for_each(|f| *holders.entry(f).or_default() += 1);
        for (function, own) in functions.iter().zip(&own) {
            let is_extra = |feature: &&str| {
                (same_architecture || triple.is_empty())
                    && (requested.is_none() || holders[feature] < functions.len())
            };
            let features = target.features.split(',').chain(own.split(',').filter(is_extra));
            let features: Vec<_> = features.filter(|feature| !feature.is_empty()).collect();
            function.set_attribute("target-cpu", &target.cpu);
            function.remove_attribute("tune-cpu");
            function.remove_attribute("target-features");
            if !features.is_empty() {
                function.set_attribute("target-features", &features.join(","));
            }
        }
        Ok(target)
    }
}

/// The target of each function, which may have a CPU and features of its own.
pub(crate) struct FunctionTargets {
    module: Target,
    known: HashMap<(String, String), Target>,
}

impl FunctionTargets {
    pub fn new(module: Target) -> Self {
        Self { module, known: HashMap::new() }
    }

    pub fn of(&mut self, function: Value) -> Result<Target, String> {
        let key = (
            function.attribute("target-cpu").unwrap_or_else(|| self.module.cpu.clone()),
            function.attribute("target-features").unwrap_or_default(),
        );
        if !self.known.contains_key(&key) {
            self.known.insert(key.clone(), Target::new(&self.module.triple, &key.0, &key.1)?);
        }
        Ok(self.known[&key].clone())
    }
}
