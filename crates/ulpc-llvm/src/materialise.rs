//! Replacing placeholders with the kernels' code.

use std::collections::{BTreeSet, HashMap, HashSet};

use ulpc_math::kernel::Kernel;

use crate::emit::{self, quoted};
use crate::ffi::{Block, Module, Opcode, Shape, Type, Value};
use crate::generated::Generated;
use crate::loops::loops_of;
use crate::placeholder::{Placeholders, VARIANTS, label, list_variants};
use crate::target::{FunctionTargets, Target};

/// The most vectors that share a guard.
const LARGEST_GROUP: usize = 8;
/// Beyond this many copies in one function, inlining costs more in compile time and instruction
/// cache than it saves.
const MOST_INLINED: usize = 32;

/// What happens to the module next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    /// Kernels marked `alwaysinline` are inlined, and code is generated.
    Inline,
    /// The user's own pipeline runs, and may vectorise scalar calls.
    UserPipeline,
}

/// Adjacent, independent calls of one placeholder, as interleaving leaves them.
struct Group<'m> {
    kernel: &'static Kernel,
    calls: Vec<Value<'m>>,
    in_loop: bool,
}

impl Group<'_> {
    fn shape(&self) -> Shape {
        self.calls[0].ty().shape()
    }
}

pub fn materialise<'m>(
    module: &'m Module,
    placeholders: Placeholders<'m>,
    targets: &mut FunctionTargets,
    afterwards: Afterwards,
) -> Result<(), String> {
    let mut generated = Generated::new(module);
    let mut variants = BTreeSet::new();
    for function in module.definitions() {
        let groups = groups_in(function, &placeholders);
        if groups.is_empty() {
            continue;
        }
        let target = targets.of(function)?;
        // Without it every width that the CPU has is legal, as it is in the kernels. The two
        // must agree on how vectors are passed.
        function.remove_attribute("min-legal-vector-width");
        let inlined = match afterwards {
            Afterwards::Inline if !function.has_flag("strictfp") => worth_inlining(&groups),
            _ => HashSet::new(),
        };
        for (index, group) in groups.iter().enumerate() {
            let ty = group.calls[0].ty();
            let attributes = match afterwards {
                _ if inlined.contains(&index) => "alwaysinline",
                Afterwards::Inline => "noinline",
                // Only here, as code generation takes quadratic time over speculatable calls.
                Afterwards::UserPipeline => "noinline speculatable",
            };
            let mut define =
                |ty, count| define(&mut generated, group.kernel, ty, count, &target, attributes);
            if group.calls.len() > 1 && inlined.contains(&index) {
                call_once(&group.calls, define(ty, group.calls.len()));
                continue;
            }
            for call in &group.calls {
                call.set_callee(define(ty, 1));
                call.remove_attribute(VARIANTS);
                let lanes = target.vectors.lanes();
                if afterwards == Afterwards::UserPipeline
                    && group.shape() == Shape::Scalar
                    && lanes > 1
                {
                    let variant = define(ty.vector(lanes), 1).name();
                    list_variants(*call, [(lanes, variant.clone())]);
                    variants.insert(format!("ptr @{}", quoted(&variant)));
                }
            }
        }
    }
    if !variants.is_empty() {
        // Nothing calls a variant yet, and a deleted one silently keeps its loop scalar.
        generated.add_text(&format!(
            "@llvm.compiler.used = appending global [{} x ptr] [{}], section \"llvm.metadata\"\n",
            variants.len(),
            Vec::from_iter(variants).join(", ")
        ));
    }
    placeholders.delete();
    generated.finish()
}

fn groups_in<'m>(function: Value<'m>, placeholders: &Placeholders) -> Vec<Group<'m>> {
    let mut found: Vec<(Block, Group)> = Vec::new();
    for block in function.blocks() {
        for call in block.instructions() {
            let Some(kernel) = placeholders.called_by(call) else { continue };
            match found.last_mut() {
                Some((_, group)) if can_join(&group.calls, call) => group.calls.push(call),
                _ => found.push((block, Group { kernel, calls: vec![call], in_loop: false })),
            }
        }
    }
    if found.is_empty() {
        return Vec::new();
    }
    let in_loops: HashSet<Block> = loops_of(function).into_iter().flat_map(|l| l.blocks).collect();
    found
        .into_iter()
        .map(|(block, group)| Group { in_loop: in_loops.contains(&block), ..group })
        .collect()
}

fn can_join<'m>(calls: &[Value<'m>], call: Value<'m>) -> bool {
    let last = calls[calls.len() - 1];
    calls.len() < LARGEST_GROUP
        && call.ty().shape() != Shape::Scalar
        && call.opcode() == Opcode::LLVMCall
        && last.next() == Some(call)
        && last.callee() == call.callee()
        && !calls.contains(&call.operands()[0])
}

/// The positions of the groups to inline: those in loops, the widest first, less the scalar
/// remainders of vectorised ones. A function's only group is inlined too.
fn worth_inlining(groups: &[Group]) -> HashSet<usize> {
    let mut vectorised: HashMap<&str, bool> = HashMap::new();
    for group in groups {
        *vectorised.entry(&group.kernel.name).or_default() |= group.shape() != Shape::Scalar;
    }
    let is_remainder =
        |group: &Group| group.shape() == Shape::Scalar && vectorised[group.kernel.name.as_str()];
    let mut hot: Vec<usize> = (0..groups.len())
        .filter(|&index| {
            groups.len() == 1 || (groups[index].in_loop && !is_remainder(&groups[index]))
        })
        .collect();
    hot.sort_by_key(|&index| std::cmp::Reverse(groups[index].calls.len()));
    hot.into_iter().take(MOST_INLINED).collect()
}

fn define<'m>(
    generated: &mut Generated<'m>,
    kernel: &Kernel,
    ty: Type<'m>,
    count: usize,
    target: &Target,
    attributes: &str,
) -> Value<'m> {
    let result = if count > 1 { ty.tuple(count) } else { ty };
    let key = format!("{attributes} {} {}", target.cpu, target.features);
    generated.function((&label(kernel, ty.shape()), &key), result, &vec![ty; count], |name, _| {
        emit::kernel(&kernel.graph, name, (ty.shape(), count), target, attributes)
    })
}

/// Replaces `calls` with one call of `function`, which takes all their arguments.
fn call_once<'m>(calls: &[Value<'m>], function: Value<'m>) {
    let arguments: Vec<_> = calls.iter().map(|call| call.operands()[0]).collect();
    let results = calls[0].insert_call(function, &arguments);
    for (index, call) in calls.iter().enumerate() {
        call.replace_with(call.insert_extract(results, index));
    }
}
