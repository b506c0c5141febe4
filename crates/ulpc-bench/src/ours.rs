//! ulpc's contestants: plain scalar C loops that went through the compiler.

use anyhow::Result;
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Target, compile};
use ulpc_math::Operation;
use ulpc_math::contract::Field;

use crate::contestant::{Contestant, Loaded, chained_loop, signature};
use crate::element::Element;
use crate::inputs::Function;

/// One function's code at one bound.
pub struct Ours<T> {
    pub every_input: Contestant<T>,
    pub with_domain: Contestant<T>,
    pub chained: Contestant<T>,
}

/// Loops for the compiler.
pub struct Source<'a> {
    pub text: String,
    pub form: InputForm,
    pub target: &'a str,
}

impl Source<'_> {
    pub fn load(&self, contract: &[(Field, &str)]) -> Result<Loaded> {
        let bytes = self.text.clone().into();
        let input = Input { name: "loops".into(), form: self.form, bytes, path: None };
        let mut options =
            Options { target: Some(Target::named(self.target)?), ..Options::new(OutputForm::So) };
        for &(field, value) in contract {
            options.contract.set(field, value)?;
        }
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, compile(&input, &options)?.output)?;
        Loaded::open(file.path(), false)
    }
}

/// The IR of a loop that stores a function of each float.
pub fn array_loop(result: &str, function: &str) -> String {
    let callee = format!("{result} @{function}(float %x)");
    format!(
        "declare {callee}
         define void @array(ptr noalias %in, ptr noalias %out, i64 %n) {{
         entry:
           br label %loop
         loop:
           %i = phi i64 [ 0, %entry ], [ %next, %loop ]
           %from = getelementptr float, ptr %in, i64 %i
           %x = load float, ptr %from
           %y = call {callee}
           %to = getelementptr {result}, ptr %out, i64 %i
           store {result} %y, ptr %to
           %next = add nuw i64 %i, 1
           %more = icmp ult i64 %next, %n
           br i1 %more, label %loop, label %done
         done:
           ret void
         }}"
    )
}

impl Loaded {
    pub fn ours<T>(self, symbol: &str, bound: f64) -> Result<Contestant<T>> {
        Ok(Contestant { name: "ulpc".into(), bound, arity: 1, code: self.array_loop(symbol)? })
    }
}

pub fn build<T: Element>(function: &Function, bound: f64, target: &str) -> Result<Ours<T>> {
    let [float, _, suffix] = T::IN_C;
    // The C library has no rsqrt, but OpenCL's name for it is known.
    let (name, arity) = match function.operation {
        Operation::Rsqrt => ("__spirv_ocl_rsqrt".into(), 1),
        operation => (format!("{operation}{suffix}"), operation.arity()),
    };
    let text = format!(
        "{float} {};\n{} {{ for (unsigned long i = 0; i < n; i++) out[i] = {}; }}\n{}",
        function.call(&name, float, float),
        signature::<T>("array"),
        function.call(&name, "in[i]", "in[n + i]"),
        chained_loop::<T>("chained", function, &name)
    );
    let source = Source { text, form: InputForm::C, target };
    let (error, domain) = (bound.to_string(), function.domain());
    let contract = [(Field::MaxError, &*error), (Field::Domain, &domain)];
    let unrestricted = source.load(&contract[..1])?;
    let ours =
        |loaded: Loaded, symbol| anyhow::Ok(Contestant { arity, ..loaded.ours(symbol, bound)? });
    Ok(Ours {
        every_input: ours(unrestricted, "array")?,
        with_domain: ours(source.load(&contract)?, "array")?,
        chained: ours(unrestricted, "chained")?,
    })
}
