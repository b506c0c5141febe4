//! Machine instructions on a GPU's common path, beside those of the vendor's library.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Target, compile, find_file};
use ulpc_math::contract::Field;
use ulpc_math::library::Library;

use crate::inputs::Function;
use crate::{geometric_mean, print_table};

struct Gpu {
    target: &'static str,
    library: &'static str,
    /// The preset that equals the library's stated bounds.
    stated: &'static str,
    convention: &'static str,
    thread: &'static str,
    output: OutputForm,
}

const GPUS: [Gpu; 2] = [
    Gpu {
        target: "sm_90",
        library: "libdevice",
        stated: "cuda",
        convention: "ptx_kernel",
        thread: "nvvm.read.ptx.sreg.tid.x",
        output: OutputForm::Cubin,
    },
    Gpu {
        target: "gfx942",
        library: "ocml",
        stated: "opencl",
        convention: "amdgpu_kernel",
        thread: "amdgcn.workitem.id.x",
        output: OutputForm::S,
    },
];

pub fn run(functions: &[&Function]) -> Result<()> {
    GPUS.iter().try_for_each(|gpu| gpu.print(functions))
}

impl Gpu {
    fn print(&self, functions: &[&Function]) -> Result<()> {
        let (baseline, _) = self.count("bitcast float %x to float", "", self.options()?)?;
        let (mut rows, mut ratios) = (Vec::new(), [Vec::new(), Vec::new()]);
        for function in functions {
            let callee = function.call(
                &format!("float @llvm.fpbuiltin.{}", function.operation),
                "float %x",
                "float %second",
            );
            let measure = |bound: &str, with_domain: bool, library: Option<Library>| {
                let mut options = Options { library, ..self.options()? };
                options.contract.set(Field::MaxError, bound)?;
                if with_domain {
                    options.contract.set(Field::Domain, &function.domain())?;
                }
                let (count, name) =
                    self.count(&format!("call {callee}"), &format!("declare {callee}"), options)?;
                anyhow::Ok((count - baseline, name))
            };
            let mut cells = vec![measure(self.stated, false, Library::shipped(self.library))?];
            ensure!(cells[0].1.starts_with("__"), "{} was not used", self.library);
            for (with_domain, ratios) in [false, true].into_iter().zip(&mut ratios) {
                cells.push(measure(self.stated, with_domain, None)?);
                ratios.push(cells[cells.len() - 1].0 as f64 / cells[0].0 as f64);
            }
            for bound in ["correct", "high", "medium", "low"] {
                cells.push(measure(bound, false, None)?);
            }
            let prefix = format!("{}.f32.", function.operation);
            let text = |(count, name): &(usize, String)| {
                format!("{count} {}", name.trim_start_matches(&prefix))
            };
            let name = [function.operation.to_string()].into_iter();
            rows.push(name.chain(cells.iter().map(text)).collect());
        }
        let [every, domain] = ratios.map(|ratios| geometric_mean(ratios.into_iter()));
        let title = format!(
            "{}, instructions on the common path: {every:.2} of {}'s at its own bounds, and {domain:.2} with a domain",
            self.target, self.library
        );
        let header =
            ["", self.library, "its bound", "with a domain", "correct", "1 ULP", "4 ULP", "low"];
        print_table(&title, header.map(String::from).into(), rows);
        Ok(())
    }

    fn options(&self) -> Result<Options> {
        Ok(Options { target: Some(Target::named(self.target)?), ..Options::new(self.output) })
    }

    /// The length of a kernel that stores `expression` of each element, and the implementation.
    fn count(&self, expression: &str, declared: &str, options: Options) -> Result<(usize, String)> {
        let Self { convention, thread, .. } = self;
        let text = format!(
            "{declared}
             define {convention} void @kernel(ptr addrspace(1) %array) {{
               %thread = call i32 @llvm.{thread}()
               %at = getelementptr float, ptr addrspace(1) %array, i32 %thread
               %x = load volatile float, ptr addrspace(1) %at
               %second = load volatile float, ptr addrspace(1) %at
               %y = {expression}
               store volatile float %y, ptr addrspace(1) %at
               ret void
             }}"
        );
        let input =
            Input { name: "kernel.ll".into(), form: InputForm::Ll, bytes: text.into(), path: None };
        let mut compiled = compile(&input, &options)?;
        if self.output == OutputForm::Cubin {
            let file = tempfile::NamedTempFile::new()?;
            std::fs::write(&file, compiled.output)?;
            let nvdisasm = find_file("nvdisasm", &[]).map_err(anyhow::Error::msg)?;
            compiled.output = Command::new(nvdisasm).arg("-c").arg(file.path()).output()?.stdout;
        }
        let count = shortest_path(&String::from_utf8(compiled.output)?);
        let name = compiled.report.pop().map(|row| row.implementation).unwrap_or_default();
        Ok((count.context("the listing has no path through the kernel")?, name))
    }
}

/// The fewest instructions from `kernel:` to its end, in SASS or AMD assembly. Waits and no-ops are
/// free. AMD branches past each arm of an `if` that no lane takes, but one of the two must run.
fn shortest_path(listing: &str) -> Option<usize> {
    let code = listing.lines().map(|line| line.rsplit("*/").next()?.split(';').next());
    let lines: Vec<Vec<&str>> = code
        .map(|line| Vec::from_iter(line.unwrap_or_default().split([' ', '\t', '`', '(', ')'])))
        .map(|words| words.into_iter().filter(|word| !word.is_empty()).collect())
        .collect();
    let place = |label: &str| {
        lines.iter().position(|words| words.len() == 1 && words[0].strip_suffix(':') == Some(label))
    };
    let mut queue = BinaryHeap::from([Reverse((0, place("kernel")?, false))]);
    let mut seen = HashSet::new();
    while let Some(Reverse((length, at, skipped_an_arm))) = queue.pop() {
        let Some(words) = lines.get(at).filter(|_| seen.insert((at, skipped_an_arm))) else {
            continue;
        };
        let is_predicated = words.first().is_some_and(|word| word.starts_with('@'));
        let name = words.get(usize::from(is_predicated)).copied().unwrap_or(".");
        let is_free = name.starts_with(['.', '/'])
            || name.ends_with(':')
            || ["NOP", "s_nop", "s_waitcnt"].contains(&name);
        let (next, target) = (Some(at + 1), words.last().and_then(|label| place(label)));
        let mut go = |to: Option<usize>, skipped| {
            queue.extend(to.map(|to| Reverse((length + usize::from(!is_free), to, skipped))));
        };
        match name {
            "EXIT" | "s_endpgm" if !is_predicated => return Some(length),
            "s_cbranch_execz" | "s_cbranch_execnz" => {
                let (runs, skips) =
                    if name.ends_with("nz") { (target, next) } else { (next, target) };
                go(runs, false);
                go(skips.filter(|_| !skipped_an_arm), true);
            }
            "BRA" | "s_branch" if !is_predicated => go(target, skipped_an_arm),
            _ if name.starts_with("BRA") || name.starts_with("s_cbranch") => {
                go(target, skipped_an_arm);
                go(next, skipped_an_arm);
            }
            _ => go(next, skipped_an_arm && !words.starts_with(&["s_or_b64", "exec,"])),
        }
    }
    None
}

#[test]
fn the_path_takes_the_shorter_arm_and_not_neither() {
    let amd = "kernel:\n s_cbranch_execz .A\n a\n b\n c\n.A:\n s_cbranch_execz .B\n d\n s_nop 0\n\
               .B:\n s_or_b64 exec, exec, s[0:1]\n s_endpgm";
    assert_eq!(shortest_path(amd), Some(4));
    let sass =
        "kernel:\n /*0*/ @P0 BRA `(.L) ;\n /*1*/ FADD R0 ;\n.L:\n /*2*/ FMUL R0 ;\n /*3*/ EXIT ;";
    assert_eq!(shortest_path(sass), Some(2));
}
