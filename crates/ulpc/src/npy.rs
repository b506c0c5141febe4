//! NumPy's .npy files, as raw elements.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use ulpc_math::Format;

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
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(bytes).with_context(|| path.display().to_string())
    }

    fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        let mut rest = &bytes[..];
        let header = NpyHeader::from_reader(&mut rest).context("this is not a .npy file")?;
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
        ensure!(
            needed == Some(rest.len()),
            "its shape {shape:?} does not match its {} bytes of data",
            rest.len()
        );

        bytes.drain(..bytes.len() - rest.len());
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

    pub fn to_file(&self) -> Vec<u8> {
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
        [
            b"\x93NUMPY\x01\x00",
            &(length as u16).to_le_bytes()[..],
            format!("{header:0$}\n", length - 1).as_bytes(),
            &self.bytes,
        ]
        .concat()
    }
}
