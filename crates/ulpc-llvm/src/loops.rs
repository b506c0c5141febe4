//! Finding a function's loops, which LLVM's C API does not offer.

use std::collections::{HashMap, HashSet};

use crate::ffi::{Block, Value};

/// The blocks on the cycles through one back edge.
pub struct Loop<'m> {
    /// The block whose branch closes the loop.
    pub latch: Block<'m>,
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
    let back_edges = blocks.first().map_or_else(Vec::new, |&entry| back_edges(entry));
    let headers: HashSet<Block> = back_edges.iter().map(|&(_, header)| header).collect();

    let close = |&(latch, header): &(_, _)| {
        let (mut blocks, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if blocks.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        let is_innermost = blocks.iter().all(|block| *block == header || !headers.contains(block));
        Loop { latch, blocks, is_innermost }
    };
    back_edges.iter().map(close).collect()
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
