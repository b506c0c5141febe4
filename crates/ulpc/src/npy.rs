//! NumPy's .npy files, as raw elements.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use ulpc_math::Format;

const MOST_ELEMENTS: usize = 1 << 34;
/// NumPy has these two limits as well.
const MOST_AXES: usize = 64;
const LONGEST_HEADER: u32 = 10_000;

/// Elements in C order and this machine's byte order.
pub struct Array {
    pub shape: Vec<usize>,
    /// `None` for integers and opaque bytes, which hold codes.
    pub format: Option<Format>,
    /// Of one element.
    pub size: usize,
    pub bytes: Vec<u8>,
}

/// The bytes that hold one code of `format`.
pub fn size_of_code(format: Format) -> usize {
    format.bits().next_power_of_two().div_ceil(8) as usize
}

const FLOATS: [Format; 3] = [Format::F16, Format::F32, Format::F64];

/// The library trusts a header's length and the product of its shape, and its time doubles with each bracket.
fn read_header(source: &mut impl Read) -> Result<NpyHeader> {
    const NOT_NPY: &str = "this is not a .npy file";
    let (mut start, mut length) = ([0; 8], [0; 4]);
    source
        .read_exact(&mut start)
        .ok()
        .filter(|()| start.starts_with(b"\x93NUMPY"))
        .context(NOT_NPY)?;
    let width = if start[6] == 1 { 2 } else { 4 };
    source.read_exact(&mut length[..width]).context(NOT_NPY)?;
    ensure!(
        u32::from_le_bytes(length) <= LONGEST_HEADER,
        "a header may have at most {LONGEST_HEADER} bytes"
    );
    let mut text = vec![0; u32::from_le_bytes(length) as usize];
    source.read_exact(&mut text).context(NOT_NPY)?;
    ensure!(
        text.iter().filter(|byte| b"([{".contains(byte)).count() <= 3,
        "its elements are records, not numbers"
    );
    let words = text
        .split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .filter(|word| word.first().is_some_and(u8::is_ascii_digit));
    let lengths =
        words.map(|word| String::from_utf8_lossy(word).parse().unwrap_or(u64::MAX).max(1));
    ensure!(
        lengths.fold(1, u64::saturating_mul) < 1 << 62,
        "its shape is not a plain one that memory could hold"
    );
    NpyHeader::from_reader(&[&start[..], &length[..width], &text].concat()[..]).context(NOT_NPY)
}

impl Array {
    /// Codes of `format`, which NumPy will see as floats if it has the format.
    pub fn of(format: Format, shape: &[usize], bytes: Vec<u8>) -> Self {
        Self {
            shape: shape.to_vec(),
            format: FLOATS.contains(&format).then_some(format),
            size: size_of_code(format),
            bytes,
        }
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.size
    }

    pub fn words(&self) -> impl Iterator<Item = u64> {
        self.bytes
            .chunks(self.size)
            .map(|element| element.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(file).with_context(|| path.display().to_string())
    }

    pub fn parse(mut source: impl Read) -> Result<Self> {
        let header = read_header(&mut source)?;
        let DType::Plain(ty) = header.dtype() else {
            bail!("its elements are records, not numbers")
        };
        let size = ty.size_field() as usize;
        let format = match ty.type_char() {
            TypeChar::Float => FLOATS.into_iter().find(|&format| size_of_code(format) == size),
            TypeChar::Uint | TypeChar::Int | TypeChar::RawData => None,
            _ => bail!(
                "its elements are `{ty}`; only floats, and codes in integers, can be converted"
            ),
        };
        ensure!([1, 2, 4, 8].contains(&size), "its elements are `{ty}`, of an unsupported size");
        let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
        let needed = shape.iter().try_fold(size, |bytes, &length| bytes.checked_mul(length));
        let within = |&bytes: &usize| bytes / size <= MOST_ELEMENTS && shape.len() <= MOST_AXES;
        let needed = needed.filter(within).with_context(|| {
            format!("an array may have at most {MOST_ELEMENTS} elements and {MOST_AXES} axes")
        })?;
        let mut bytes = Vec::new();
        source.take(needed as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() == needed,
            "its shape {shape:?} does not match its data, which should be {needed} bytes"
        );

        if ty.endianness() == Endianness::Big {
            bytes.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        if header.order() == Order::Fortran {
            // The last index of C's position is the one that Fortran weighs most.
            let source = |at: usize| {
                shape
                    .iter()
                    .rev()
                    .fold((at, 0), |(rest, source), length| {
                        (rest / length, source * length + rest % length)
                    })
                    .1
            };
            bytes = (0..bytes.len() / size)
                .flat_map(|at| &bytes[source(at) * size..][..size])
                .copied()
                .collect();
        }
        Ok(Self { shape, format, size, bytes })
    }

    pub fn into_file(mut self) -> Vec<u8> {
        const PREFIX: usize = 10;
        let (kind, lengths) = (
            if self.format.is_some() { 'f' } else { 'u' },
            String::from_iter(self.shape.iter().map(|n| format!("{n},"))),
        );
        let header = format!(
            "{{'descr': '<{kind}{}', 'fortran_order': False, 'shape': ({lengths})}}",
            self.size
        );
        let length = (PREFIX + header.len() + 1).next_multiple_of(64) - PREFIX;
        let start = [
            b"\x93NUMPY\x01\x00",
            &(length as u16).to_le_bytes()[..],
            format!("{header:0$}\n", length - 1).as_bytes(),
        ]
        .concat();
        self.bytes.splice(..0, start);
        self.bytes
    }
}
