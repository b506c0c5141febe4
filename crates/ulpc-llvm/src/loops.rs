//! Finding a function's loops, which LLVM's C API does not offer.

use std::collections::{HashMap, HashSet};

use crate::ffi::{Block, Value};

/// The blocks on the cycles through one header.
pub struct Loop<'m> {
    /// The blocks whose branches close the loop.
    pub latches: Vec<Block<'m>>,
    pub blocks: HashSet<Block<'m>>,
    pub is_innermost: bool,
}

pub fn loops_of(function: Value) -> Vec<Loop> {
    let blocks = function.blocks();
    let mut predecessors: HashMap<Block, Vec<Block>> = HashMap::new();
    for &block in &blocks {
        block
            .successors()
            .into_iter()
            .for_each(|next| predecessors.entry(next).or_default().push(block));
    }
    let mut latches_of: HashMap<Block, Vec<Block>> = HashMap::new();
    for (latch, header) in blocks.first().map_or_else(Vec::new, |&entry| back_edges(entry)) {
        latches_of.entry(header).or_default().push(latch);
    }
    let close = |&header: &_| {
        let latches = latches_of.get(&header)?.clone();
        let (mut blocks, mut pending) = (HashSet::from([header]), latches.clone());
        while let Some(block) = pending.pop() {
            if blocks.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        let is_innermost =
            blocks.iter().all(|block| *block == header || !latches_of.contains_key(block));
        Some(Loop { latches, blocks, is_innermost })
    };
    blocks.iter().filter_map(close).collect()
}

/// The edges that lead back to a block on the current path of a depth-first search.
fn back_edges(entry: Block) -> Vec<(Block, Block)> {
    let (mut edges, mut on_path) = (Vec::new(), HashMap::from([(entry, true)]));
    let mut path = vec![(entry, entry.successors())];
    while let Some((block, unvisited)) = path.last_mut() {
        let block = *block;
        let Some(next) = unvisited.pop() else {
            on_path.insert(block, false);
            path.pop();
            continue;
        };
        match on_path.get(&next) {
            Some(true) => edges.push((block, next)),
            Some(false) => {}
            None => {
                on_path.insert(next, true);
                path.push((next, next.successors()));
            }
        }
    }
    edges
}
