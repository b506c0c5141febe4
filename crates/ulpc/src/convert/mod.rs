//! `ulpc convert`. It runs the routines that the compiler emits.

mod converter;
mod mx;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};
use ulpc_math::contract::{Modifier, Rounding};
use ulpc_math::routines::Conversion;
use ulpc_math::spelling::parse_name;
use ulpc_math::{Format, parse_for};

use crate::npy::{Array, size_of_code};
use crate::output::{check_outputs, write_files};
use crate::{table, usage_error};
use converter::Converter;

#[derive(clap::Args)]
pub struct Arguments {
    /// Decimal or hex floats, or one .npy file. Put -- before one such as -inf or -0x1p-3
    #[arg(required = true, value_name = "VALUE|FILE", allow_negative_numbers = true)]
    inputs: Vec<String>,
    /// f64, f32, f16, bf16, tf32, e4m3, e5m2, e4m3fnuz, e5m2fnuz, e2m3, e3m2, e2m1 or e8m0
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    to: Format,
    /// The format whose codes an array of integers holds, or that typed values are first rounded to
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    from: Option<Format>,
    /// nearest, up, down, zero, or away for nearest with ties away from zero
    #[arg(long, default_value = "nearest", value_parser = |name: &str| parse_name::<Rounding>(name, "direction"))]
    rounding: Rounding,
    /// Round stochastically, by one integer for all elements or by a uint32 .npy with one for each
    #[arg(long, value_name = "BITS|FILE", conflicts_with = "rounding")]
    random: Option<String>,
    /// Give the largest finite value for anything beyond it
    #[arg(long)]
    saturate: bool,
    /// Give +0 for anything negative
    #[arg(long)]
    relu: bool,
    /// Scale each block of 32 along the last axis by this rule, and saturate
    #[arg(long, value_name = "RULE", ignore_case = true)]
    mx: Option<mx::ScaleRule>,
    /// Write the codes to this .npy file
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write the blocks' e8m0 scales to this .npy file
    #[arg(long, value_name = "FILE", requires = "mx")]
    scales: Option<PathBuf>,
    /// Write the values that the codes and scales stand for to this .npy file, as f64
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
}

fn format(name: &str) -> Result<Format, String> {
    parse_name(name, "format")
}

fn is_array(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let paths = [&arguments.output, &arguments.scales, &arguments.values];
    let is_printed = paths.iter().all(|path| path.is_none());
    if is_printed && arguments.inputs.iter().any(|word| is_array(word)) {
        return Err(usage_error(
            "name a file for the result, with -o for its codes or --values for its values",
        ));
    }
    if arguments.mx.is_some() && arguments.output.is_some() && arguments.scales.is_none() {
        return Err(usage_error(
            "codes mean nothing without their scales; name a file for those with --scales",
        ));
    }
    let read = arguments.inputs.iter().chain(&arguments.random).map(Path::new);
    check_outputs(read, paths.into_iter().flatten())?;

    let (source, from) = arguments.source()?;
    let Converted { codes, scales, values } =
        arguments.convert(&source, from, is_printed || arguments.values.is_some())?;
    let codes = Array::of(arguments.to, &source.shape, codes);
    if is_printed {
        return table::print(&arguments.table(&codes, &scales, &pod_collect_to_vec(&values)));
    }

    let arrays = [
        codes,
        Array::of(Format::E8m0, &mx::shape_of_scales(&source.shape), scales),
        Array::of(Format::F64, &source.shape, values),
    ];
    let files = Vec::from_iter(
        paths
            .into_iter()
            .zip(arrays)
            .filter_map(|(path, array)| Some((path.as_ref()?, array.into_file()))),
    );
    write_files(files.iter().map(|(path, bytes)| (*path, &bytes[..])))
}

#[derive(Default)]
struct Converted {
    codes: Vec<u8>,
    /// The e8m0 code of each block.
    scales: Vec<u8>,
    /// The bytes of f64.
    values: Vec<u8>,
}

impl Arguments {
    fn source(&self) -> Result<(Array, Format)> {
        if let [path] = &self.inputs[..]
            && is_array(path)
        {
            let array = Array::read(Path::new(path))?;
            let Some(format) = self.from.or(array.format) else {
                bail!(
                    "{path}: it holds integers or raw bytes; say with --from which format they are codes of"
                );
            };
            ensure!(
                array.size == size_of_code(format) && array.format.is_none_or(|own| own == format),
                "{path}: its elements are not {format}, nor {}-byte integers that could be its codes",
                size_of_code(format)
            );
            return Ok((array, format));
        }
        let first = self.from.unwrap_or(self.to);
        let parse = |word: &String| parse_for(first, word).map_err(anyhow::Error::msg);
        let values = self.inputs.iter().map(parse).collect::<Result<Vec<_>>>()?;
        let from = self.from.unwrap_or(Format::F64);
        let codes = Converter::nearest(Format::F64, from)?.of(cast_slice(&values), None);
        Ok((Array::of(from, &[values.len()], codes), from))
    }

    fn conversion(&self, from: Format) -> Conversion {
        let switches =
            [(Modifier::Saturate, self.saturate || self.mx.is_some()), (Modifier::Relu, self.relu)];
        let modifiers =
            switches.into_iter().filter(|(_, on)| *on).map(|(modifier, _)| modifier).collect();
        let mut conversion =
            Conversion { rounding: self.rounding, modifiers, ..Conversion::nearest(from, self.to) };
        conversion.random_bits = self.random.as_ref().map(|_| conversion.most_random_bits());
        conversion
    }

    fn convert(&self, source: &Array, from: Format, wants_values: bool) -> Result<Converted> {
        let random = self.random.as_deref().map(|word| random_bits(word, source)).transpose()?;
        let widen = self.mx.map(|_| Converter::nearest(from, Format::F64)).transpose()?;
        let encode = Converter::new(self.conversion(self.mx.map_or(from, |_| Format::F64)))?;
        let decode = wants_values.then(|| Converter::nearest(self.to, Format::F64)).transpose()?;

        let mut all = Converted::default();
        for Range { start, end } in mx::pieces(&source.shape) {
            let (mut piece, mut scaled, mut scales) =
                (&source.bytes[start * source.size..end * source.size], Vec::new(), Vec::new());
            if let Some((rule, widen)) = self.mx.zip(widen.as_ref()) {
                scaled.extend(pod_collect_to_vec::<_, f64>(&widen.of(piece, None)));
                let blocks = mx::blocks(&mut scaled, &source.shape);
                scales.extend(blocks.map(|block| mx::scale(block, rule, self.to)));
                piece = cast_slice(&scaled);
            }
            let codes = encode.of(piece, random.as_ref().map(|bits| &bits[4 * start..4 * end]));
            if let Some(decode) = &decode {
                let mut values = pod_collect_to_vec(&decode.of(&codes, None));
                for (block, &scale) in mx::blocks(&mut values, &source.shape).zip(&scales) {
                    let factor = Format::E8m0.value(scale.into());
                    block.iter_mut().for_each(|value| *value *= factor);
                }
                all.values.extend(cast_slice(&values));
            }
            all.codes.extend(codes);
            all.scales.extend(scales);
        }
        Ok(all)
    }

    fn table(&self, codes: &Array, scales: &[u8], values: &[f64]) -> String {
        let digits = 2 + self.to.bits().div_ceil(4) as usize;
        let rows = codes.words().zip(values).enumerate().map(|(at, (code, value))| {
            let scale = scales.get(at / mx::BLOCK).map(|&scale| Format::E8m0.value(scale.into()));
            let scale = scale.map(|scale| format!("{scale:?}")).unwrap_or_default();
            [self.inputs[at].clone(), format!("{code:#0digits$x}"), format!("{value:?}"), scale]
        });
        table::render(
            [
                "input",
                &format!("{} code", self.to),
                "value",
                if scales.is_empty() { "" } else { "scale" },
            ],
            rows,
        )
    }
}

fn random_bits(word: &str, source: &Array) -> Result<Vec<u8>> {
    if is_array(word) {
        let bits = Array::read(Path::new(word))?;
        ensure!(
            bits.format.is_none() && bits.size == 4 && bits.shape == source.shape,
            "{word}: it must be uint32, of shape {:?}",
            source.shape
        );
        return Ok(bits.bytes);
    }
    let bits = word.strip_prefix("0x").map_or(word.parse(), |hex| u32::from_str_radix(hex, 16));
    Ok(bits
        .with_context(|| format!("--random: `{word}` is neither a 32-bit integer nor a .npy file"))?
        .to_le_bytes()
        .repeat(source.count()))
}
