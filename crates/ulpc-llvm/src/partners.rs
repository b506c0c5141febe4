//! Finding a sine and a cosine of the same value, which can share their reduction.

use std::collections::HashMap;

use ulpc_math::Operation;
use ulpc_math::contract::Contract;

use crate::ffi::{Opcode, Value};
use crate::find::Site;

/// How deep two arguments are compared. That reaches through `angles[i] * scale` before any pass
/// has run.
const DEPTH: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum Token<'m> {
    Step(u32),
    Leaf(Value<'m>),
}

/// For each sine or cosine, the contract of the other function of what looks like the same value.
/// A wrong guess costs only a little speed, as either kernel meets its contract alone.
pub fn partners<'m>(sites: &[Site<'m>]) -> Vec<Option<Contract>> {
    let key = |site: &Site<'m>, operation: Operation| {
        let mut tokens = Vec::new();
        spell(site.instruction.operands()[0], DEPTH, &mut tokens);
        (operation, tokens)
    };
    let other = |site: &Site| match site.operation {
        Operation::Sin => Some(Operation::Cos),
        Operation::Cos => Some(Operation::Sin),
        _ => None,
    };
    let sinusoids = sites.iter().filter(|site| other(site).is_some());
    let contracts: HashMap<_, _> =
        sinusoids.map(|site| (key(site, site.operation), &site.contract)).collect();
    sites.iter().map(|site| contracts.get(&key(site, other(site)?)).copied().cloned()).collect()
}

/// The loads and arithmetic that give `value`.
fn spell<'m>(value: Value<'m>, depth: usize, tokens: &mut Vec<Token<'m>>) {
    use Opcode::*;
    match value.is_instruction().then(|| value.opcode()).filter(|_| depth > 0) {
        Some(
            step @ (LLVMLoad | LLVMGetElementPtr | LLVMSExt | LLVMZExt | LLVMSIToFP | LLVMFPTrunc
            | LLVMFPExt | LLVMAdd | LLVMMul | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv),
        ) => {
            tokens.push(Token::Step(step as u32));
            value.operands().into_iter().for_each(|operand| spell(operand, depth - 1, tokens));
        }
        _ => tokens.push(Token::Leaf(value)),
    }
}
