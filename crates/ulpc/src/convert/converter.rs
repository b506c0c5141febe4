//! One conversion, as machine code.

use anyhow::Result;
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::Format;
use ulpc_math::routines::{Conversion, Routine};

use crate::npy::size_of_code;

pub struct Converter {
    code: HostKernel,
    /// Of a code before and after, in bytes.
    sizes: [usize; 2],
}

impl Converter {
    pub fn new(conversion: Conversion) -> Result<Self> {
        let [from, to] = [conversion.from, conversion.to].map(size_of_code);
        let random = conversion.random_bits.map(|_| size_of::<u32>());
        let ports = Vec::from_iter([from].into_iter().chain(random).chain([to]));
        let graph = Routine::Conversion(conversion).graph();
        Ok(Self {
            code: HostKernel::compile_on_codes(&graph, &ports, &Target::native()?)?,
            sizes: [from, to],
        })
    }

    pub fn nearest(from: Format, to: Format) -> Result<Self> {
        Self::new(Conversion::nearest(from, to))
    }

    /// `random` has a u32 for each code, if the conversion is stochastic.
    pub fn of(&self, codes: &[u8], random: Option<&[u8]>) -> Vec<u8> {
        let count = codes.len() / self.sizes[0];
        let mut results = vec![0; count * self.sizes[1]];
        self.code.run_on_bytes(
            &Vec::from_iter([codes].into_iter().chain(random)),
            &mut results,
            count,
        );
        results
    }
}
