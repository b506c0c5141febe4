//! Compiling loops with the `ulpc` program, and running them: AArch64 under qemu.

use std::collections::BTreeSet;
use std::fmt::{LowerExp, Write};
use std::marker::PhantomData;
use std::path::Path;
use std::process::Command;

use bytemuck::Pod;
use ulpc_llvm::{Target, llvm_tool};

/// What the arrays hold.
pub trait Element: Pod + Default + Into<f64> + LowerExp {
    /// In C and in IR.
    const NAME: &str;
}

impl Element for f32 {
    const NAME: &str = "float";
}

impl Element for f64 {
    const NAME: &str = "double";
}

/// The targets of each vector unit that this machine can run.
pub fn targets() -> Vec<&'static str> {
    let x86 = ["x86-64", "x86-64-v2", "sandybridge", "x86-64-v3", "x86-64-v4"];
    let runs = |name: &&str| Target::named(name).unwrap().runs_here();
    x86.into_iter().filter(runs).chain(["aarch64"]).collect()
}

/// A module of loops over arrays.
#[derive(Default)]
pub struct Program<T> {
    element: PhantomData<T>,
    declarations: BTreeSet<String>,
    text: String,
    loops: usize,
}

impl<T: Element> Program<T> {
    /// Adds a loop whose `body` computes `%y` from `%x` and the input after it, `%other`. In it,
    /// `TYPE` is `LANES` floats, and `INTEGERS`, `HALVES` and `BFLOATS` are as many of those.
    pub fn add(&mut self, lanes: usize, body: &str) {
        let element = T::NAME;
        let ty = if lanes == 1 { element.to_owned() } else { format!("<{lanes} x {element}>") };
        let words =
            [("TYPE", element), ("INTEGERS", "i32"), ("HALVES", "half"), ("BFLOATS", "bfloat")];
        let body =
            words.iter().fold(body.replace("LANES", &lanes.to_string()), |body, (word, own)| {
                body.replace(word, &ty.replace(element, own))
            });
        for (head, rest) in body.lines().filter_map(|line| line.split_once(" @llvm.fpbuiltin.")) {
            let (name, arguments) = rest.split_once('(').unwrap();
            let types = arguments
                .split(')')
                .next()
                .unwrap()
                .split(", ")
                .map(|typed| typed.rsplit_once(' ').unwrap().0);
            let (result, types) =
                (head.split_once("call ").unwrap().1, Vec::from_iter(types).join(", "));
            self.declarations.insert(format!("declare {result} @llvm.fpbuiltin.{name}({types})\n"));
        }
        let _ = write!(
            self.text,
            "define void @loop{}(ptr noalias %in, ptr noalias %out, i64 %n) {{
             entry:
               br label %loop
             loop:
               %i = phi i64 [ 0, %entry ], [ %next, %last ]
               %from = getelementptr {element}, ptr %in, i64 %i
               %x = load {ty}, ptr %from, align 4
               %after = getelementptr {element}, ptr %from, i64 1
               %other = load {ty}, ptr %after, align 4
               {}
               br label %last
             last:
               %to = getelementptr {element}, ptr %out, i64 %i
               store {ty} %y, ptr %to, align 4
               %next = add nuw i64 %i, {lanes}
               %more = icmp ult i64 %next, %n
               br i1 %more, label %loop, label %done
             done:
               ret void
             }}\n",
            self.loops, body
        );
        self.loops += 1;
    }

    fn compile(&self, output: &Path, target: &str, flags: &[&str]) {
        let table: String = (0..self.loops).map(|index| format!("ptr @loop{index}, ")).collect();
        let module = format!(
            "{}@loops = constant [{} x ptr] [{table}ptr null]\n",
            self.text,
            self.loops + 1
        );
        let source = output.with_file_name("loops.ll");
        std::fs::write(&source, module + &String::from_iter(self.declarations.clone())).unwrap();
        let mut ulpc = Command::new(env!("CARGO_BIN_EXE_ulpc"));
        output_of(
            ulpc.arg("compile")
                .arg(source)
                .arg("-o")
                .arg(output)
                .args(["--target", target])
                .args(flags),
        );
    }

    /// Has a GPU's assembler make machine code of it, which must call nothing.
    pub fn assemble(&self, gpu: &str, flags: &[&str]) {
        let folder = tempfile::tempdir().unwrap();
        let [text, object] = ["loops.s", "loops.o"].map(|name| folder.path().join(name));
        self.compile(&text, gpu, flags);
        let (assembler, options) = match gpu.starts_with("sm_") {
            true => (ulpc_llvm::find_file("ptxas", &[]).unwrap(), ["-c", "-O1", "--gpu-name"]),
            false => {
                (llvm_tool("llvm-mc"), ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu"])
            }
        };
        output_of(Command::new(assembler).args(options).arg(gpu).arg(text).arg("-o").arg(&object));
        let undefined =
            output_of(Command::new(llvm_tool("llvm-nm")).args(["-u", "-j"]).arg(object));
        assert!(
            String::from_utf8_lossy(&undefined).lines().all(|name| [".nv.", "__UDT", "__UFT"]
                .iter()
                .any(|of_ptxas| name.starts_with(of_ptxas))),
            "{}",
            undefined.escape_ascii()
        );
    }

    /// Each loop's results.
    pub fn run(&self, target: &str, flags: &[&str], inputs: &[T]) -> Vec<Vec<T>> {
        self.run_through(target, flags, &[], inputs)
    }

    /// With `clang_flags`, ulpc writes IR and clang compiles that with those flags.
    pub fn run_through(
        &self,
        target: &str,
        flags: &[&str],
        clang_flags: &[&str],
        inputs: &[T],
    ) -> Vec<Vec<T>> {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        std::fs::write(file("inputs"), bytemuck::cast_slice(inputs)).unwrap();

        let compiled = file(if clang_flags.is_empty() { "loops.o" } else { "compiled.ll" });
        self.compile(&compiled, target, flags);

        let (mut clang, mut program) =
            (Command::new(llvm_tool("clang")), Command::new(file("program")));
        if target == "aarch64" {
            clang.args(["--target=aarch64-linux-gnu", "-static"]);
            program = Command::new("qemu-aarch64");
            program.arg(file("program"));
        }
        let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/driver.c");
        output_of(
            clang
                .args(clang_flags)
                .arg(format!("-DELEMENT={}", T::NAME))
                .arg("-fuse-ld=lld")
                .args([driver, compiled])
                .arg("-o")
                .arg(file("program")),
        );

        let bytes = output_of(program.stdin(std::fs::File::open(file("inputs")).unwrap()));
        let floats: Vec<T> = bytemuck::pod_collect_to_vec(&bytes);
        assert_eq!(floats.len(), self.loops * inputs.len());
        floats.chunks(inputs.len()).map(<[T]>::to_vec).collect()
    }
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
