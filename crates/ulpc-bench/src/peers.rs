//! The peers: SVML, SLEEF, glibc's libmvec and CORE-MATH, each called from a loop of its own.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ulpc_llvm::llvm_tool;
use ulpc_math::Operation;

use crate::contestant::{Code, Contestant, Loaded, chained_loop, signature};
use crate::element::Element;
use crate::inputs::Function;

/// An instruction set, and each library's name for it.
pub struct InstructionSet {
    pub name: &'static str,
    pub target: &'static str,
    /// Of a vector.
    bytes: usize,
    svml: &'static str,
    sleef: &'static str,
    libmvec: char,
}

pub const INSTRUCTION_SETS: &[InstructionSet] = &[
    InstructionSet {
        name: "AVX2",
        target: "x86-64-v3",
        bytes: 32,
        svml: "l9",
        sleef: "avx2",
        libmvec: 'd',
    },
    InstructionSet {
        name: "AVX-512",
        target: "x86-64-v4",
        bytes: 64,
        svml: "z0",
        sleef: "avx512f",
        libmvec: 'e',
    },
];

/// The prefix, the suffix and the bound. Its fast sine and cosine are left out, as their bound
/// holds only within ±30, and is partly absolute. `u05` is not correct rounding.
const SLEEF_GRADES: [(&str, &str, f64); 5] = [
    ("", "u05", 0.5001),
    ("", "u10", 1.0),
    ("", "u15", 1.5),
    ("", "u35", 3.5),
    ("fast", "u3500", 350.0),
];

pub struct Peers<T> {
    pub array: Vec<Contestant<T>>,
    /// glibc's scalar function, if it has one.
    pub chained: Option<Contestant<T>>,
}

pub fn build<T: Element>(
    function: &Function,
    set: &InstructionSet,
    folder: &Path,
) -> Result<Peers<T>> {
    Loaded::open(&folder.join("libintlc.so.5"), true)?;
    let svml = Loaded::open(&folder.join("libsvml.so"), true)?;
    let sleef = Loaded::open(&folder.join("libsleef.so"), true)?;
    let libmvec = Loaded::open(Path::new("libmvec.so.1"), true)?;

    let (name, lanes, arity) =
        (function.operation, set.bytes / size_of::<T>(), function.operation.arity());
    let [float, _, suffix] = T::IN_C;
    let in_svml = if name == Operation::Rsqrt { "invsqrt".into() } else { name.to_string() };
    // The symbols of one instruction set, so that no dispatcher can disfavour this CPU.
    let of_svml =
        [("_cr", 0.5), ("_ha", 1.0), ("", 4.0), ("_ep", T::BOUNDS[3].1)].map(|(grade, bound)| {
            ("SVML", svml, format!("__svml_{in_svml}{suffix}{lanes}{grade}_{}", set.svml), bound)
        });
    let of_sleef = SLEEF_GRADES.map(|(prefix, grade, bound)| {
        (
            "SLEEF",
            sleef,
            format!("Sleef_{prefix}{name}{}{lanes}_{grade}{}", &float[..1], set.sleef),
            bound,
        )
    });
    let of_libmvec = (
        "libmvec",
        libmvec,
        format!("_ZGV{}N{lanes}{}_{name}{suffix}", set.libmvec, "v".repeat(arity)),
        4.0,
    );
    let all = of_svml.into_iter().chain(of_sleef).chain([of_libmvec]);
    let is_narrow = |symbol: &str| symbol.starts_with("Sleef_fast") && name != Operation::Pow;
    let entries: Vec<_> = all
        .filter(|(_, library, symbol, _)| library.exports(symbol) && !is_narrow(symbol))
        .collect();

    let in_glibc = ![Operation::Sinpi, Operation::Cospi].contains(&name);
    let mut source = format!(
        "#define _GNU_SOURCE\n#include <math.h>
#define rsqrt{suffix} 1 / sqrt{suffix}
typedef {float} V __attribute__((vector_size({})));\n",
        set.bytes
    );
    source.extend(
        in_glibc.then(|| chained_loop::<T>("chained", function, &format!("{name}{suffix}"))),
    );
    for (_, _, symbol, _) in &entries {
        source += &format!(
            "V {};\n{} {{ for (unsigned long i = 0; i < n; i += {lanes}) *(V *)(out + i) = {}; }}\n",
            function.call(symbol, "V", "V"),
            signature::<T>(&format!("loop{symbol}")),
            function.call(symbol, "*(const V *)(in + i)", "*(const V *)(in + n + i)")
        );
    }
    let loops = compile(&source, set.target)?;

    let mut array = vec![Contestant {
        name: "CORE-MATH".into(),
        bound: 0.5,
        arity,
        code: Code::Rust(T::core_math(function)),
    }];
    for (name, _, symbol, bound) in entries {
        array.push(Contestant {
            name: name.into(),
            bound,
            arity,
            code: loops.array_loop(&format!("loop{symbol}"))?,
        });
    }
    let code = in_glibc.then(|| loops.array_loop("chained")).transpose()?;
    Ok(Peers {
        array,
        chained: code.map(|code| Contestant { name: "glibc".into(), bound: 1.0, arity, code }),
    })
}

fn compile(source: &str, target: &str) -> Result<Loaded> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("peers.c"), source)?;
    let mut clang = Command::new(llvm_tool("clang"));
    clang.args([
        "-O3",
        &format!("-march={target}"),
        "-fno-plt",
        "-fPIC",
        "-shared",
        "-fuse-ld=lld",
    ]);
    crate::build(clang.args(["peers.c", "-o", "peers.so", "-lm"]), folder.path())?;
    Loaded::open(&folder.path().join("peers.so"), false)
}
