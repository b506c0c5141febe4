//! Math libraries as data: which symbols compute what, and how well. docs/libraries.md has the
//! format. A GPU's approximate instructions are described the same way.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{Display, VariantNames};

use crate::contract::{CORRECTLY_ROUNDED, Contract, Denormals, Rounding};
use crate::graph::Vendor;
use crate::interval::parse_domain;
use crate::recipes::FORMATS;
use crate::spelling::parse_name;
use crate::{Format, Interval, Operation, domain_text};

/// The tables that ulpc ships, by name.
pub const SHIPPED: [(&str, &str); 6] = [
    ("libdevice", include_str!("../libraries/libdevice.toml")),
    ("ocml", include_str!("../libraries/ocml.toml")),
    ("libm", include_str!("../libraries/libm.toml")),
    ("libmvec", include_str!("../libraries/libmvec.toml")),
    ("sleef", include_str!("../libraries/sleef.toml")),
    ("svml", include_str!("../libraries/svml.toml")),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Library {
    pub name: String,
    #[serde(default, deserialize_with = "named")]
    pub target: Family,
    /// The shared library or the bitcode that holds the symbols.
    pub file: Option<String>,
    /// What the library calls a function, where ulpc's name differs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: BTreeMap<String, String>,
    #[serde(rename = "entry")]
    pub entries: Vec<Entry>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, strum::EnumString, VariantNames, Serialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Family {
    #[default]
    Cpu,
    Nvidia,
    Amd,
}

impl From<Option<Vendor>> for Family {
    fn from(gpu: Option<Vendor>) -> Self {
        match gpu {
            None => Self::Cpu,
            Some(Vendor::Nvidia) => Self::Nvidia,
            Some(Vendor::Amd) => Self::Amd,
        }
    }
}

/// Functions of one type that share their stated accuracy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    #[serde(deserialize_with = "all_named")]
    pub functions: Vec<Operation>,
    #[serde(rename = "type", deserialize_with = "named")]
    pub format: Format,
    /// In ULP. `None` if the library states none.
    #[serde(default, deserialize_with = "bound")]
    pub bound: Option<f64>,
    /// If both bounds are given, each result meets at least one of them.
    #[serde(default, deserialize_with = "bound")]
    pub absolute_bound: Option<f64>,
    #[serde(
        default,
        deserialize_with = "domain",
        serialize_with = "exact_domain",
        skip_serializing_if = "is_default"
    )]
    pub domain: Option<Vec<Interval>>,
    #[serde(default, deserialize_with = "named", skip_serializing_if = "is_default")]
    pub rounding: Rounding,
    #[serde(default, deserialize_with = "named", skip_serializing_if = "is_default")]
    pub denormals: Denormals,
    /// Where the figures come from.
    pub source: String,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Symbol {
    /// `{function}` stands for the function's name.
    pub name: String,
    #[serde(default = "one")]
    pub lanes: usize,
    /// In LLVM's spelling. `sm_75` means that GPU or a later one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub features: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signature: Signature,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signature {
    /// As in C. `sincos` stores through two pointers.
    #[default]
    Plain,
    /// A `sincos` that returns the sine and stores the cosine.
    ReturnsSine,
    /// A division that takes only the divisor.
    Reciprocal,
    /// The name is a PTX instruction, for which LLVM has no intrinsic.
    Ptx,
    /// An addition that serves as a subtraction.
    #[serde(skip)]
    NegatesSecond,
    /// An NVVM conversion of two lanes, with narrow codes in slots of this many bits.
    #[serde(skip)]
    PackedPair(u32),
    /// An NVVM conversion that gives a tf32 code in the high bits of an i32.
    #[serde(skip)]
    HighBits,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn exact_domain<S: Serializer>(
    domain: &Option<Vec<Interval>>,
    output: S,
) -> Result<S::Ok, S::Error> {
    Vec::from_iter(domain.iter().flatten().copied().map(String::from)).join(",").serialize(output)
}

fn one() -> usize {
    1
}

fn named<'de, D: Deserializer<'de>, T: FromStr + VariantNames>(input: D) -> Result<T, D::Error> {
    parse_name(&String::deserialize(input)?, "value").map_err(D::Error::custom)
}

fn all_named<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Operation>, D::Error> {
    let names = Vec::<String>::deserialize(input)?;
    names.iter().map(|name| parse_name(name, "function").map_err(D::Error::custom)).collect()
}

fn bound<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    let bound = f64::deserialize(input)?;
    let sound = bound > 0.0 && bound.is_finite();
    sound
        .then_some(Some(bound))
        .ok_or_else(|| D::Error::custom("a bound must be finite and above 0"))
}

fn domain<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<Interval>>, D::Error> {
    parse_domain(&String::deserialize(input)?).map(Some).map_err(D::Error::custom)
}

impl Library {
    /// The error names the line or the entry.
    pub fn parse(text: &str) -> Result<Self, String> {
        let library: Self =
            toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())?;
        library
            .names
            .keys()
            .try_for_each(|name| parse_name::<Operation>(name, "function").map(drop))?;
        for (entry, number) in library.entries.iter().zip(1..) {
            entry.check(library.target).map_err(|cause| format!("entry {number}: {cause}"))?;
        }
        Ok(library)
    }

    /// What [`Library::parse`] reads.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a table holds only what TOML has")
    }

    pub fn shipped(name: &str) -> Option<Self> {
        let (_, text) =
            SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))?;
        Some(Self::parse(text).expect("the tests parse it"))
    }

    /// A GPU's approximate instructions, the cheapest first.
    pub fn instructions(vendor: Vendor) -> &'static Self {
        use std::sync::LazyLock;
        static TABLES: LazyLock<[Library; 2]> = LazyLock::new(|| {
            [include_str!("../libraries/ptx.toml"), include_str!("../libraries/amdgcn.toml")]
                .map(|text| Library::parse(text).expect("the tests parse it"))
        });
        &TABLES[usize::from(vendor == Vendor::Amd)]
    }

    /// Those of the entry's symbols that a target with `features` can call, named for `operation`.
    pub fn symbols(&self, entry: &Entry, operation: Operation, features: &[String]) -> Vec<Symbol> {
        let callable = entry
            .symbols
            .iter()
            .filter(|symbol| symbol.features.iter().all(|f| features.contains(f)));
        callable.map(|symbol| self.named_for(operation, symbol)).collect()
    }

    pub fn named_for(&self, operation: Operation, symbol: &Symbol) -> Symbol {
        let own = operation.to_string();
        let function = self.names.get(&own).unwrap_or(&own);
        Symbol { name: symbol.name.replace("{function}", function), ..symbol.clone() }
    }
}

impl Symbol {
    pub fn plain(name: &str, lanes: usize, features: Vec<String>) -> Self {
        Self { name: name.into(), lanes, features, signature: Signature::Plain }
    }
}

impl Entry {
    fn check(&self, target: Family) -> Result<(), String> {
        const MOST_LANES: usize = 64;
        let is_sincos = self.functions.contains(&Operation::Sincos);
        let fits_domain =
            |f: &Operation| self.domain.as_ref().is_none_or(|domain| domain.len() == f.arity());
        let fits_signature = |symbol: &Symbol| match symbol.signature {
            Signature::ReturnsSine => self.functions == [Operation::Sincos],
            Signature::Reciprocal => self.functions == [Operation::Div],
            Signature::Ptx => target == Family::Nvidia,
            _ => true,
        };
        let any_symbol = |wrong: &dyn Fn(&Symbol) -> bool| self.symbols.iter().any(wrong);
        let faults = [
            (
                self.symbols.is_empty()
                    || any_symbol(&|s| s.name.is_empty() || s.name.contains('\0')),
                "it needs a symbol with a name",
            ),
            (!FORMATS.contains(&self.format), "the type must be f16, bf16, f32 or f64"),
            (
                self.bound.is_some_and(|ulps| ulps < CORRECTLY_ROUNDED),
                "no bound is below 0.5 ULP, which means correctly rounded",
            ),
            (
                !self.functions.iter().all(fits_domain),
                "the domain needs one interval for each argument",
            ),
            (
                any_symbol(&|s| !s.lanes.is_power_of_two() || s.lanes > MOST_LANES),
                "lanes must be a power of two up to 64",
            ),
            (
                is_sincos && any_symbol(&|s| s.lanes > 1),
                "a vector sincos is served by entries for sin and cos",
            ),
            (
                any_symbol(&|s| !fits_signature(s)),
                "that signature is not one of this function's, on this target",
            ),
            (
                self.functions.len() > 1 && any_symbol(&|s| !s.name.contains("{function}")),
                "with several functions, each name needs `{function}`",
            ),
        ];
        faults
            .iter()
            .find(|(found, _)| *found)
            .map_or(Ok(()), |(_, cause)| Err((*cause).to_owned()))
    }

    /// Why the entry cannot serve `contract`, whatever its bound.
    pub fn shortfall(&self, contract: &Contract) -> Option<String> {
        if self.rounding != contract.rounding {
            return Some(format!("it rounds {}", self.rounding));
        }
        if self.format == Format::F32
            && self.denormals == Denormals::Flush
            && contract.denormals == Denormals::Ieee
        {
            return Some("it flushes subnormals".into());
        }
        let valid = self.stated_domain()?;
        let covers = |wanted: &Vec<Interval>| {
            valid.iter().zip(wanted).all(|(valid, &wanted)| valid.covers(wanted))
        };
        (!contract.domain.as_ref().is_some_and(covers))
            .then(|| format!("it is stated only for the domain {}", domain_text(&valid)))
    }

    /// The ends are decimal, so they round as a contract's do. A 16-bit one would move too far.
    pub fn stated_domain(&self) -> Option<Vec<Interval>> {
        let format = if self.format == Format::F64 { Format::F64 } else { Format::F32 };
        Some(
            self.domain.as_ref()?.iter().map(|interval| interval.rounded_outward(format)).collect(),
        )
    }

    pub fn is_within(&self, contract: &Contract) -> bool {
        let ulps = self.bound.map(|bound| bound <= contract.max_error);
        let absolute = self
            .absolute_bound
            .map(|bound| contract.max_abs_error.is_some_and(|most| bound <= most));
        (ulps.is_some() || absolute.is_some()) && ulps.unwrap_or(true) && absolute.unwrap_or(true)
    }
}
