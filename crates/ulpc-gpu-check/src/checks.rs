//! Running one check.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use ulpc_math::hex;
use ulpc_math::reference::in_f64;
use ulpc_math::{Format, Operation};

use crate::driver::{CAPACITY, Gpu, Kernel};
use crate::manifest::{Check, REPEATS, RUN, canonical, digest_share};

pub enum Inputs {
    Sample,
    /// The sample, and every f32 where the check is of a function.
    Every,
    Given(Vec<u64>),
}

pub struct Outcome {
    pub passed: bool,
    pub cells: [String; 6],
}

pub fn read_values(path: &Path) -> Result<Vec<u64>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut words = Vec::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        for word in line.split('#').next().unwrap_or_default().split_whitespace() {
            let value = ulpc_math::parse_for(ulpc_math::Format::F32, word)
                .map_err(|cause| anyhow!("{}:{number}: {cause}", path.display()))?;
            words.push((value as f32).to_bits().into());
        }
    }
    ensure!(
        (1..=CAPACITY).contains(&words.len()),
        "{} must hold from 1 to {CAPACITY} values",
        path.display()
    );
    Ok(words)
}

/// What has been seen of one check.
#[derive(Default)]
struct Tally {
    inputs: u64,
    /// The largest error in ULP, and its input.
    worst: (f64, f32),
    compared: bool,
    difference: Option<String>,
}

pub fn run(gpu: &Gpu, folder: &Path, check: &Check, inputs: &Inputs) -> Result<Outcome> {
    let read = |name: &str| {
        std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"))
    };
    let words = |name: &str| {
        anyhow::Ok(Vec::from_iter(
            read(name)?.as_chunks().0.iter().copied().map(u64::from_le_bytes),
        ))
    };
    let [apply, repeat] = gpu.load(read(&format!("{}.ptx", check.name))?, [c"apply", c"repeat"])?;
    let function =
        check.accuracy.as_ref().map(|(name, _)| name.parse::<Operation>()).transpose()?;
    let (format, mut tally) = (check.format.parse::<Format>()?, Tally::default());

    let sample = check.samples.iter().map(|name| words(name)).collect::<Result<Vec<_>>>()?;
    if let (Inputs::Given(values), Some(_)) = (inputs, function) {
        let second = |&bits: &u64| match function {
            Some(Operation::Powi) => (f32::from_bits(bits as u32) as i32 as u32).into(),
            _ => bits,
        };
        tally.run(
            gpu,
            &apply,
            &[values.clone(), values.iter().map(second).collect()][..sample.len()],
            function,
        )?;
    } else {
        let results = tally.run(gpu, &apply, &sample, function)?;
        if check.has_results {
            let expected = words(&format!("{}.results", check.name))?;
            ensure!(expected.len() == results.len(), "its results and its sample differ in length");
            let differs =
                |&at: &usize| canonical(results[at], format) != canonical(expected[at], format);
            let describe = |at: usize| {
                let arguments = Vec::from_iter(sample.iter().map(|words| words[at]));
                format!("bits {arguments:x?} give {:x}, not {:x}", results[at], expected[at])
            };
            tally.compare((0..results.len()).find(differs).map(describe));
        }
    }
    for run in
        (0..(1 << 32) / RUN).filter(|_| matches!(inputs, Inputs::Every) && function.is_some())
    {
        // A second argument is scattered over the f32 too.
        let column = |factor: &u32| {
            Vec::from_iter(
                (run * RUN..(run + 1) * RUN).map(|x| (x as u32).wrapping_mul(*factor).into()),
            )
        };
        let arguments: Vec<Vec<u64>> =
            [1, 0x9E37_79B9][..sample.len()].iter().map(column).collect();
        let results = tally.run(gpu, &apply, &arguments, function)?;
        if let Some(&expected) = check.digests.get(run) {
            let shares = arguments[0]
                .par_iter()
                .zip(&results)
                .map(|(&input, &result)| digest_share(input, result));
            let differs = shares.reduce(|| 0, u64::wrapping_add) != expected;
            tally.compare(
                differs.then(|| format!("differs among the inputs from bits {:08x}", run * RUN)),
            );
        }
    }

    let stated = check.accuracy.as_ref().map(|(_, ulps)| *ulps);
    // The f64 reference cannot tell a tie from a result that is just beyond one.
    let passed =
        tally.difference.is_none() && stated.is_none_or(|ulps| tally.worst.0 <= ulps + 1e-6);
    let cells = [
        tally.inputs.to_string(),
        stated.map(|ulps| ulps.to_string()).unwrap_or_default(),
        stated
            .map(|_| format!("{:.3} at {}", tally.worst.0, hex(tally.worst.1.into())))
            .unwrap_or_default(),
        tally.difference.unwrap_or(if tally.compared { "same bits" } else { "" }.into()),
        format!("{:.2}", picoseconds(gpu, &repeat, &sample, check.is_function.then_some(format))?),
        if passed { "ok" } else { "FAILED" }.into(),
    ];
    Ok(Outcome { passed, cells })
}

impl Tally {
    fn run(
        &mut self,
        gpu: &Gpu,
        kernel: &Kernel,
        arguments: &[Vec<u64>],
        function: Option<Operation>,
    ) -> Result<Vec<u64>> {
        let (results, _) = gpu.run(kernel, arguments)?;
        self.inputs += results.len() as u64;
        if let Some(function) = function {
            let float = |word: u64| f32::from_bits(word as u32);
            let judged = results.par_iter().enumerate().map(|(index, &result)| {
                let [x, y] = [0, arguments.len() - 1].map(|column| arguments[column][index]);
                let y =
                    if function == Operation::Powi { (y as i32).into() } else { float(y).into() };
                (error(float(result), in_f64(function)(float(x).into(), y)), float(x))
            });
            self.worst = judged.reduce(|| self.worst, |a, b| if b.0 > a.0 { b } else { a });
        }
        Ok(results)
    }

    fn compare(&mut self, difference: Option<String>) {
        self.compared = true;
        self.difference = self.difference.take().or(difference);
    }
}

/// In ULP. A wrong NaN or infinity is infinitely far off.
fn error(result: f32, exact: f64) -> f64 {
    match (result.is_finite(), (exact as f32).is_finite()) {
        (true, true) => (f64::from(result) - exact).abs() / Format::F32.ulp(exact),
        _ if result == exact as f32 || (result.is_nan() && exact.is_nan()) => 0.0,
        _ => f64::INFINITY,
    }
}

/// The least of several launches that fill the GPU. A function gets everyday arguments.
fn picoseconds(
    gpu: &Gpu,
    repeat: &Kernel,
    sample: &[Vec<u64>],
    of_function: Option<Format>,
) -> Result<f64> {
    let threads = 64 * sample[0].len().min(CAPACITY / 64);
    let everyday = |index: usize| {
        let x = 0.1 + (index * 7919 % 4096) as f32 / 1400.0;
        if of_function == Some(Format::F64) { f64::from(x).to_bits() } else { x.to_bits().into() }
    };
    let arguments: Vec<Vec<u64>> = match of_function.is_some() {
        true => vec![(0..threads).map(everyday).collect(); sample.len()],
        false => sample
            .iter()
            .map(|words| words.iter().copied().cycle().take(threads).collect())
            .collect(),
    };
    let times = (0..5).map(|_| Ok(gpu.run(repeat, &arguments)?.1)).collect::<Result<Vec<_>>>()?;
    Ok(times.into_iter().min().unwrap_or_default().as_secs_f64() * 1e12
        / (threads * REPEATS) as f64)
}
