//! Replacing placeholders with their code.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::emit::{Code, Definition, Ports, helpers, quoted, wide};
use crate::ffi::{Block, Module, Opcode, Shape, Type, Value};
use crate::generated::Generated;
use crate::loops::loops_of;
use crate::placeholder::{Named, Placeholders, VARIANTS, list_variants, widened};
use crate::target::{Architecture, FunctionTargets, Target};

/// The most vectors that share a guard.
const LARGEST_GROUP: usize = 8;
/// Beyond this many copies in one function, or of one kernel outside loops, inlining costs more in
/// compile time and instruction cache than it saves.
const MOST_INLINED: usize = 32;

/// What happens to the module next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    /// Code that is marked `alwaysinline` is inlined.
    Inline,
    /// The user's own pipeline runs, and may vectorise scalar calls.
    UserPipeline,
}

/// Adjacent, independent calls of one placeholder, as interleaving leaves them.
struct Group<'m> {
    named: Rc<Named>,
    calls: Vec<Value<'m>>,
    in_loop: bool,
}

impl<'m> Group<'m> {
    fn argument(&self) -> Value<'m> {
        self.calls[0].operands()[0]
    }

    fn is_scalar(&self) -> bool {
        self.argument().ty().shape() == Shape::Scalar
    }
}

pub fn materialise<'m>(
    module: &'m Module,
    placeholders: Placeholders<'m>,
    targets: &mut FunctionTargets,
    afterwards: Afterwards,
) -> Result<(), String> {
    let mut generated = Generated::new(module);
    let (mut variants, mut lone_copies) = (BTreeSet::new(), HashMap::new());
    for function in module.definitions() {
        let target = targets.of(function)?;
        let groups = groups_in(function, &placeholders, &target);
        if groups.is_empty() {
            continue;
        }
        // Without it every width that the CPU has is legal, as it is in the kernels. The two
        // must agree on how vectors are passed.
        function.remove_attribute("min-legal-vector-width");
        let inlined = match afterwards {
            _ if target.gpu().is_some() => (0..groups.len()).collect(),
            Afterwards::Inline if !function.has_flag("strictfp") => {
                worth_inlining(&groups, &mut lone_copies)
            }
            _ => HashSet::new(),
        };
        let mut takers: HashMap<Value, usize> = HashMap::new();
        groups.iter().for_each(|group| *takers.entry(group.argument()).or_default() += 1);
        let sharing = Vec::from_iter(groups.iter().map(|group| takers[&group.argument()] > 1));
        for (index, (group, shares_steps)) in groups.iter().zip(sharing).enumerate() {
            let attributes = match afterwards {
                _ if inlined.contains(&index) => "alwaysinline",
                Afterwards::Inline => "noinline",
                // Only here, as code generation takes quadratic time over speculatable calls.
                Afterwards::UserPipeline => "noinline speculatable",
            };
            let mut define = |types, count| {
                define(
                    &mut generated,
                    &group.named,
                    types,
                    (count, shares_steps),
                    &target,
                    attributes,
                )
            };
            let types = (
                group.calls[0].ty(),
                Vec::from_iter(group.calls[0].operands().into_iter().map(Value::ty)),
            );
            if group.calls.len() > 1 && inlined.contains(&index) {
                // Else x86 spills vectors across cache lines, in some runs and not in others.
                if target.architecture == Architecture::X86 {
                    function.set_attribute("stackrealign", "");
                }
                let function = define(types, group.calls.len());
                prefetch(&mut generated, group, &target);
                call_once(&group.calls, function);
                continue;
            }
            let offers_variant = afterwards == Afterwards::UserPipeline
                && target.gpu().is_none()
                && group.is_scalar();
            for &call in &group.calls {
                call.set_callee(define(types.clone(), 1));
                call.remove_attribute(VARIANTS);
                if let Some(lanes) = group.named.widths(&target).last().filter(|_| offers_variant) {
                    let variant = define(widened(call, lanes), 1).name();
                    list_variants(call, [(lanes, variant.clone())]);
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

fn groups_in<'m>(
    function: Value<'m>,
    placeholders: &Placeholders,
    target: &Target,
) -> Vec<Group<'m>> {
    let mut found: Vec<(Block, Group)> = Vec::new();
    for block in function.blocks() {
        for call in block.instructions() {
            let Some(named) = placeholders.called_by(call) else { continue };
            match found.last_mut() {
                Some((_, group)) if target.gpu().is_none() && can_join(group, call) => {
                    group.calls.push(call)
                }
                _ => found.push((block, Group { named, calls: vec![call], in_loop: false })),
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

fn can_join<'m>(group: &Group<'m>, call: Value<'m>) -> bool {
    let last = group.calls[group.calls.len() - 1];
    group.calls.len() < LARGEST_GROUP
        && matches!(group.named.code, Code::Graph(_))
        && !group.is_scalar()
        && group.argument().ty().shape().lanes() <= wide::MOST_LANES
        && last.next() == Some(call)
        && last.callee() == call.callee()
        && !call.operands().iter().any(|operand| group.calls.contains(operand))
}

/// The positions of the groups to inline: those in loops, the widest first, less the scalar
/// remainders of vectorised ones. A function's only group is inlined too, and so is any mere call
/// of a library. `lone_copies` counts such only groups by kernel.
fn worth_inlining(groups: &[Group], lone_copies: &mut HashMap<String, usize>) -> HashSet<usize> {
    let is_lone = matches!(groups, [only] if !only.in_loop) && {
        let copies = lone_copies.entry(groups[0].named.name.clone()).or_default();
        *copies += 1;
        *copies <= MOST_INLINED
    };
    let mut vectorised: HashMap<&str, bool> = HashMap::new();
    for group in groups {
        *vectorised.entry(&group.named.name).or_default() |= !group.is_scalar();
    }
    let is_hot = |group: &Group| {
        group.in_loop && !(group.is_scalar() && vectorised[group.named.name.as_str()])
    };
    let (graphs, calls): (Vec<usize>, Vec<usize>) =
        (0..groups.len()).partition(|&index| matches!(groups[index].named.code, Code::Graph(_)));
    let mut hot: Vec<usize> =
        graphs.into_iter().filter(|&index| is_lone || is_hot(&groups[index])).collect();
    hot.sort_by_key(|&index| std::cmp::Reverse(groups[index].calls.len()));
    hot.into_iter().take(MOST_INLINED).chain(calls).collect()
}

fn define<'m>(
    generated: &mut Generated<'m>,
    named: &Named,
    (result, parameters): (Type<'m>, Vec<Type<'m>>),
    (count, shares_steps): (usize, bool),
    target: &Target,
    attributes: &str,
) -> Value<'m> {
    let (ports, shape) = (&Ports::of(result, &parameters), parameters[0].shape());
    let key = format!(
        "{attributes} {} {} {} {} {shares_steps}",
        ports.result, target.cpu, target.features, target.flushes
    );
    let result = if count > 1 { result.tuple(count) } else { result };
    generated.function(
        (&named.label(shape), &key),
        result,
        &parameters.repeat(count),
        |name, declarations| {
            Definition { name, ports, shape, count, shares_steps, target, attributes }
                .of(&named.code, declarations)
        },
    )
}

/// A short kernel takes an array faster than the CPU's own prefetching brings it from memory.
fn prefetch<'m>(generated: &mut Generated<'m>, group: &Group<'m>, target: &Target) {
    const MOST_CYCLES: f64 = 6.0;
    let Code::Graph(graph) = &group.named.code else { return };
    let is_short = target.capabilities().cost(graph).is_some_and(|cycles| cycles <= MOST_CYCLES);
    let loads = group.calls[0].operands().into_iter().filter(|argument| {
        is_short
            && group.in_loop
            && argument.is_instruction()
            && argument.opcode() == Opcode::LLVMLoad
    });
    for load in loads {
        let (address, ty) = (load.operands()[0], load.ty());
        let bytes = group.calls.len()
            * ty.shape().lanes()
            * ty.format().map_or(0, |f| f.bits() as usize / 8);
        let helper =
            generated.helper(&format!("prefetch{bytes}"), ty.void(), &[address.ty()], |_| {
                helpers::prefetch(address.ty(), bytes)
            });
        group.calls[0].insert_call(helper, &[address]);
    }
}

/// Replaces `calls` with one call of `function`, which takes all their arguments.
fn call_once<'m>(calls: &[Value<'m>], function: Value<'m>) {
    let arguments: Vec<_> = calls.iter().flat_map(|call| call.operands()).collect();
    let results = calls[0].insert_call(function, &arguments);
    for (index, call) in calls.iter().enumerate() {
        call.replace_with(call.insert_extract(results, index));
    }
}
