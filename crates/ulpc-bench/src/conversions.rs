//! Conversions from f32 to the narrow formats, beside ml_dtypes and PyTorch on one thread.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::InputForm;
use ulpc_math::{Format, Interval};

use crate::inputs::random;
use crate::ours::{Source, array_loop};
use crate::print_table;
use crate::timing::in_turns;

/// With the names that both peers use. PyTorch casts only to the 8-bit ones.
const FORMATS: [(Format, &str); 7] = [
    (Format::E4m3, "float8_e4m3fn"),
    (Format::E5m2, "float8_e5m2"),
    (Format::E4m3Fnuz, "float8_e4m3fnuz"),
    (Format::E5m2Fnuz, "float8_e5m2fnuz"),
    (Format::E2m3, "float6_e2m3fn"),
    (Format::E3m2, "float6_e3m2fn"),
    (Format::E2m1, "float4_e2m1fn"),
];

pub fn run(targets: &[&str], python: &Path) -> Result<()> {
    for (size, length) in [("2^16", 1 << 16), ("2^24", 1 << 24)] {
        let mut rows = Vec::new();
        for (format, name) in FORMATS {
            let inputs = random(&[Interval::within(format.largest())], length);
            let build = |&target| {
                let text = array_loop("i8", &format!("llvm.fpbuiltin.convert.f32.{format}"));
                Source { text, form: InputForm::Ll, target }.load(&[])?.ours("array", 0.5)
            };
            let loops = targets.iter().map(build).collect::<Result<Vec<_>>>()?;
            let ours = in_turns(&Vec::from_iter(loops.iter().map(|code| (code, &inputs[..]))));

            let (folder, mut codes) = (tempfile::tempdir()?, vec![0.0; length]);
            loops[0].run(&inputs, &mut codes);
            std::fs::write(folder.path().join("inputs"), bytemuck::cast_slice(&inputs))?;
            std::fs::write(folder.path().join("codes"), &bytemuck::cast_slice(&codes)[..length])?;
            let time = |peer: &Peer, target| peer.time(python, folder.path(), name, length, target);
            let ml_dtypes = time(&ML_DTYPES, targets[0])?;
            for (target, ours) in targets.iter().zip(ours) {
                let torch = (format.bits() == 8).then(|| time(&TORCH, target)).transpose()?;
                let cell = |peer: f64| format!("{:.1}x ({peer:.3})", peer / ours);
                let own = [format.to_string(), (*target).into(), format!("{ours:.3}")];
                rows.push(
                    [&own[..], &[cell(ml_dtypes), torch.map(cell).unwrap_or_default()]].concat(),
                );
            }
        }
        let header = ["", "target", "ours", "against ml_dtypes", "against PyTorch"];
        let title = format!("f32 to narrow formats, {size} elements (ns per element)");
        print_table(&title, header.map(String::from).into(), rows);
    }
    Ok(())
}

/// Python statements that convert the array `x` into `y` without allocating.
struct Peer {
    setup: &'static str,
    convert: &'static str,
    codes: &'static str,
}

const ML_DTYPES: Peer = Peer {
    setup: "import ml_dtypes; y = numpy.empty(len(x), ml_dtypes.FORMAT)",
    convert: "numpy.copyto(y, x, 'unsafe')",
    codes: "y.view('u1')",
};
const TORCH: Peer = Peer {
    setup: "import torch; torch.set_num_threads(1); x = torch.tensor(x); y = x.to(torch.FORMAT)",
    convert: "y.copy_(x)",
    codes: "y.view(torch.uint8).numpy()",
};

impl Peer {
    /// Nanoseconds per element. It fails unless the peer's codes are ours.
    fn time(
        &self,
        python: &Path,
        folder: &Path,
        format: &str,
        length: usize,
        target: &str,
    ) -> Result<f64> {
        let Self { setup, convert, codes } = self;
        let script = format!(
            "import numpy, timeit; x = numpy.fromfile('inputs', 'f4'); {}; {convert}
assert ({codes} == numpy.fromfile('codes', 'u1')).all(), 'the codes differ'
print(min(timeit.repeat(lambda: {convert}, number=1, repeat={})))",
            setup.replace("FORMAT", format),
            ((1 << 23) / length).max(4)
        );
        let output = Command::new(std::path::absolute(python)?)
            .args(["-c", &script])
            .env("ATEN_CPU_CAPABILITY", if target == "x86-64-v4" { "avx512" } else { "avx2" })
            .current_dir(folder)
            .output()
            .with_context(|| python.display().to_string())?;
        ensure!(output.status.success(), "{format}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * 1e9 / length as f64)
    }
}
