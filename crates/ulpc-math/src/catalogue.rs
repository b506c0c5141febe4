//! The committed data of one function: its fitted constants and its kernels' certificates.

use std::collections::BTreeMap;
use std::fmt;

use hexfloat2::HexFloat;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::Format;
use crate::hex;
use crate::request::{Request, Rows};

/// The formats of each of a function's two catalogues. That of f64 is in the folder `f64`.
pub const SHARING_A_FILE: [&[Format]; 2] =
    [&[Format::F32, Format::F16, Format::Bf16], &[Format::F64]];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalogue {
    pub constants: Vec<Constants>,
    /// By rung: the arguments that its accurate pass misrounds, each row ending in an f64 that
    /// rounds as the exact result does.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub exceptions: BTreeMap<String, Vec<HexRow>>,
    /// By kernel name.
    pub certificates: BTreeMap<String, Certificate>,
}

/// The answer to one [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constants {
    pub request: String,
    /// The error that the constants leave before any rounding in the kernel, in the request's
    /// units, or else relative to the exact value's binade.
    pub error: String,
    pub rows: Vec<HexRow>,
}

/// The record that a graph keeps its bound and the five promises, with and without
/// flush-to-zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// Of the graph and its domain.
    pub hash: String,
    pub evidence: Evidence,
    pub inputs: u64,
    /// How many more came from lists of the inputs that are hardest to round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hard_inputs: Option<u64>,
    /// In ULP. 0.5 means correctly rounded. Where the inputs were sampled, it is the recipe's
    /// error budget.
    pub bound: f64,
    /// Only a sweep of every input shows one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absolute_bound: Option<f64>,
    /// The worst arguments, the kernel's result for them, and the exact value rounded to f64.
    pub worst: HexRow,
    /// For f64: the error budget of the common path, as its graph gives it, and the most seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub common_path: Option<String>,
    /// For f64: the same for the accurate pass, which was run alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accurate_pass: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Evidence {
    /// Every input was run against the oracle.
    Exhaustive,
    /// The bound follows from IEEE 754 or from an instruction's definition.
    Proved,
    /// An argument shows the bound, and stated random and hard inputs confirm it.
    Sampled,
    /// The vendor documents the bound, or that of the instructions it rests on.
    Vendor,
}

/// Numbers that are stored as one string of hex floats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HexRow(pub Vec<f64>);

impl From<HexRow> for String {
    fn from(row: HexRow) -> Self {
        row.0.into_iter().map(hex).collect::<Vec<_>>().join(" ")
    }
}

impl TryFrom<String> for HexRow {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = |word: &str| match word.parse::<HexFloat<f64>>() {
            Ok(number) => Ok(*number),
            Err(_) => Err(format!("`{word}` is not a hex float")),
        };
        text.split_whitespace().map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Catalogue {
    pub fn parse(text: &str) -> Result<Self, toml::de::Error> {
        toml::from_str(text)
    }

    pub fn constants_for(&self, request: &Request) -> Option<&Constants> {
        let key = request.to_string();
        self.constants.iter().find(|constants| constants.request == key)
    }

    pub fn answer(&self, request: &Request) -> Option<Rows> {
        Some(self.constants_for(request)?.rows.iter().map(|row| row.0.clone()).collect())
    }
}

impl fmt::Display for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = toml::to_string_pretty(self).map_err(|_| fmt::Error)?;
        write!(f, "# Written by `make certify`. An edited constant voids its kernels.\n\n{body}")
    }
}
