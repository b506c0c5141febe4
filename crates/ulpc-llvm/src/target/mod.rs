//! Targets: their names, and what their vector units can do.

mod functions;

use std::sync::Arc;

pub(crate) use functions::FunctionTargets;

use ulpc_math::Capabilities;
use ulpc_math::graph::Vendor;
use ulpc_math::select::Selector;
use ulpc_math::spelling::suggestion;

use crate::Error;
use crate::ffi::{self, TargetMachine};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Architecture {
    X86,
    Arm,
    Nvidia,
    Amd,
}

impl Architecture {
    fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86),
            "aarch64" | "arm64" => Some(Self::Arm),
            "nvptx64" => Some(Self::Nvidia),
            "amdgcn" => Some(Self::Amd),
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
            Self::Nvidia => "nvptx64-nvidia-cuda".into(),
            Self::Amd => "amdgcn-amd-amdhsa".into(),
        }
    }

    /// GPUs have none, as code for one does not run on another.
    fn baseline(self) -> Option<&'static str> {
        match self {
            Self::X86 => Some("x86-64"),
            Self::Arm => Some("generic"),
            Self::Nvidia | Self::Amd => None,
        }
    }
}

/// The PTX version to write for `sm_…`, and the features that selection knows the GPU by.
fn nvidia_features(cpu: &str) -> (&'static str, Vec<String>) {
    let name = cpu.trim_start_matches("sm_");
    let number: u32 = name.trim_end_matches(['a', 'f']).parse().unwrap_or(0);
    let mut features: Vec<_> = (50..=number).map(|earlier| format!("sm_{earlier}")).collect();
    if number >= 100 && name.ends_with(['a', 'f']) {
        features.push("narrow-floats".into());
    }
    if ["100a", "103a"].contains(&name) {
        features.push("stochastic-rounding".into());
    }
    // The oldest that has the GPU and all its conversions.
    let version = match number {
        88 | 110 => "+ptx90",
        103 | 121 => "+ptx88",
        _ if name.ends_with('f') => "+ptx88",
        100.. => "+ptx87",
        _ => "+ptx81",
    };
    (version, features)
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

/// A CPU or a GPU that code is generated for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) architecture: Architecture,
    pub(crate) triple: String,
    pub(crate) cpu: String,
    /// Changes to the CPU's features, as `+a,-b`.
    pub(crate) features: String,
    pub(crate) vectors: VectorUnit,
    /// Every feature that is on, implied ones too.
    enabled: Arc<[String]>,
    /// Whether this is the target of a function that flushes f32 subnormals.
    pub(crate) flushes: bool,
}

impl Target {
    fn new(triple: &str, cpu: &str, features: &str) -> Result<Self, String> {
        let architecture = Architecture::of_triple(triple).ok_or_else(|| {
            format!("ulpc does not generate code for `{triple}`; choose a target with --target")
        })?;
        let cpu = Some(cpu).filter(|cpu| !cpu.is_empty()).or(architecture.baseline());
        let cpu =
            cpu.ok_or_else(|| format!("no GPU is named for `{triple}`; choose one with --target"))?;
        let known = ffi::cpu_names(triple);
        if !known.iter().any(|name| name == cpu) {
            let hint = suggestion(cpu, known.iter().map(String::as_str));
            return Err(format!("`{cpu}` is not a CPU of {triple}{hint}"));
        }
        let (mut features, mut enabled) =
            (features.to_owned(), ffi::enabled_features(triple, cpu, features));
        if architecture == Architecture::Nvidia {
            let (version, generations) = nvidia_features(cpu);
            let mut listed: Vec<_> =
                features.split(',').filter(|feature| !feature.is_empty()).collect();
            listed.extend((!listed.contains(&version)).then_some(version));
            (features, enabled) = (listed.join(","), generations);
        }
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
        let [triple, cpu] = [triple, cpu].map(str::to_owned);
        Ok(Self {
            architecture,
            triple,
            cpu,
            features,
            vectors,
            enabled: enabled.into(),
            flushes: false,
        })
    }

    pub fn native() -> Result<Self, Error> {
        let [triple, cpu, features] = ffi::host();
        let mut features: Vec<_> = features.split(',').collect();
        // LLVM lists them in hash order, and output must not vary.
        features.sort_unstable();
        let cpu = if cpu == "generic" { "" } else { &cpu };
        Self::new(&triple, cpu, &features.join(",")).map_err(Error)
    }

    /// `native`, `aarch64`, or any name that LLVM knows for an x86-64 or AArch64 CPU or for a GPU.
    pub fn named(name: &str) -> Result<Self, Error> {
        let name = name.trim().to_lowercase();
        let architectures =
            [Architecture::X86, Architecture::Arm, Architecture::Nvidia, Architecture::Amd];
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
             aarch64, LLVM's CPU names for those, and GPUs such as sm_90 and gfx942",
            suggestion(&name, known.iter().map(String::as_str))
        )))
    }

    /// The CPU's or the GPU's name.
    pub fn name(&self) -> &str {
        &self.cpu
    }

    pub fn gpu(&self) -> Option<Vendor> {
        match self.architecture {
            Architecture::Nvidia => Some(Vendor::Nvidia),
            Architecture::Amd => Some(Vendor::Amd),
            Architecture::X86 | Architecture::Arm => None,
        }
    }

    /// Of its widest vectors.
    pub fn vector_bits(&self) -> usize {
        32 * self.vectors.lanes()
    }

    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// What makes a function in IR one for this target.
    pub fn function_attributes(&self) -> String {
        let [cpu, features] = [&self.cpu, &self.features].map(|text| crate::emit::quoted(text));
        format!("\"target-cpu\"={cpu} \"target-features\"={features}")
    }

    /// Its features that an x86-64 CPU may lack, and that code is likely to use.
    pub fn instruction_sets(&self) -> impl Iterator<Item = &'static str> {
        ["sse4.2", "avx", "avx2", "fma", "fma4", "bmi2", "avx512f", "avx512dq"]
            .into_iter()
            .filter(|name| self.has(name))
    }

    /// `feature` is in LLVM's spelling.
    pub fn has(&self, feature: &str) -> bool {
        self.enabled.iter().any(|name| name == feature)
    }

    pub fn capabilities(&self) -> Capabilities {
        let fma =
            self.gpu().is_some() || ["fma", "fma4", "fp-armv8"].iter().any(|name| self.has(name));
        Capabilities { fma, register_table: self.vectors.register_table(), gpu: self.gpu() }
    }

    pub fn selector(&self) -> Selector<'_, 'static> {
        Selector { features: &self.enabled, ..Selector::new(self.capabilities()) }
    }

    /// Whether this machine can run the target's code.
    pub fn runs_here(&self) -> bool {
        Self::native().is_ok_and(|host| {
            host.architecture == self.architecture
                && self.instruction_sets().all(|name| host.has(name))
        })
    }

    pub(crate) fn machine(&self, level: u8) -> Result<TargetMachine, String> {
        TargetMachine::new(&self.triple, &self.cpu, &self.features, level)
    }
}
