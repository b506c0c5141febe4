//! A graph as Rust. The language neither fuses nor reorders float arithmetic, so it needs no fence.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use ulpc_math::graph::{Graph, Node, NodeId, Op, Table, Type};

/// What a function does at a guard and at a rare path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// It branches.
    Whole,
    /// It takes the core and the usual value, and flags both.
    Common,
    /// It takes the edge form, and flags only a rare path.
    Edges,
}

impl Form {
    /// The inputs that it takes through each step together, as in `ulpc_rs::support::Kernel`.
    fn streams(self) -> Range<usize> {
        0..if self == Form::Common { 4 } else { 1 }
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    /// The kernel's, which starts those of its items.
    name: &'a str,
    /// Of its rare paths.
    parameters: &'a str,
    form: Form,
    /// The table and the index whose row it is given.
    early: Option<(&'a Table, NodeId)>,
    text: String,
    is_known: Vec<bool>,
    /// The conditions of the branches that it left out.
    flags: BTreeSet<NodeId>,
    /// The tables and the rare paths, by name.
    items: &'a mut BTreeMap<String, String>,
}

/// A struct called `name` that implements `ulpc_rs::support::Kernel`.
pub fn kernel(name: &str, graph: &Graph, [float, second]: [&str; 2]) -> String {
    let (parameters, mut items) =
        (&format!("x0: [{float}; 1], x1: [{second}; 1]"), BTreeMap::new());
    let (flag, early) = (float.replace('f', "u"), early_row(graph));
    let [row_type, row] = early.map_or(["()".into(), String::new()], |(table, index)| {
        let index = Writer::new(graph, (name, parameters), Form::Edges, &mut items).block(index);
        [row_of(table), format!("Self::Row::at({{ {index} }})")]
    });
    let [whole, common, edges] = [Form::Whole, Form::Common, Form::Edges].map(|form| {
        let mut writer = Writer::new(graph, (name, parameters), form, &mut items);
        writer.early = early.filter(|_| form == Form::Common);
        writer.value(graph.result());
        let results = form.streams().map(|stream| variable(graph.result(), stream));
        let results = Vec::from_iter(results).join(", ");
        let conditions = writer.flags.iter().flat_map(|&id| form.streams().map(move |stream| variable(id, stream)));
        let flags = String::from_iter(conditions.map(|name| format!("| (0 as {flag}).wrapping_sub({name} as {flag})")));
        let streams = form.streams().len();
        let rows = if form == Form::Common { format!("rows: [Self::Row; {streams}]") } else { String::new() };
        match form {
            Form::Whole => format!("(x: {float}, y: {second}) -> {float} {{ let (x0, x1) = ([x], [y]); {} {results} }}", writer.text),
            _ => format!(
                "(x0: [{float}; {streams}], x1: [{second}; {streams}], {rows}) -> ([{float}; {streams}], {flag}) {{ {} ([{results}], 0 {flags}) }}",
                writer.text
            ),
        }
    });
    format!(
        "{}
         pub struct {name};
         impl ::ulpc_rs::support::Kernel for {name} {{
             type Float = {float}; type Second = {second}; type Flag = {flag}; type Row = {row_type};
             #[inline(always)] fn row({parameters}) -> Self::Row {{ {row} }}
             #[inline] fn whole{whole}
             #[inline(always)] fn common{common}
             #[inline(always)] fn edges{edges}
         }}",
        String::from_iter(items.into_values())
    )
}

/// The first table on the common path and its index, if that is cheap enough to work out twice.
fn early_row(graph: &Graph) -> Option<(&Table, NodeId)> {
    const MOST_NODES: usize = 16;
    let (table, index) = graph.common_path().find_map(|node| match &node.op {
        Op::Column(table, _) => Some((&**table, node.operands[0])),
        _ => None,
    })?;
    let steps = graph.up_to(index);
    let is_slow = |node: &Node| matches!(node.op, Op::Div | Op::Sqrt | Op::Guard | Op::Rare);
    (steps.nodes().len() <= MOST_NODES && !steps.nodes().iter().any(is_slow))
        .then_some((table, index))
}

fn row_of(table: &Table) -> String {
    format!("::ulpc_rs::support::Row::<{}, {}>", table.rows(), table.width)
}

fn variable(id: NodeId, stream: usize) -> String {
    format!("v{id}_{stream}")
}

fn rust(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I32 => "u32",
        Type::I64 => "u64",
        Type::F32 => "f32",
        Type::F64 => "f64",
    }
}

fn literal(ty: Type, bits: u64) -> String {
    match ty {
        Type::Bool => (bits == 1).to_string(),
        Type::I32 | Type::I64 => format!("{bits:#x}_{}", rust(ty)),
        Type::F32 | Type::F64 => format!("{}::from_bits({bits:#x})", rust(ty)),
    }
}

impl<'a> Writer<'a> {
    fn new(
        graph: &'a Graph,
        (name, parameters): (&'a str, &'a str),
        form: Form,
        items: &'a mut BTreeMap<String, String>,
    ) -> Self {
        let is_known = vec![false; graph.nodes().len()];
        Self {
            graph,
            name,
            parameters,
            form,
            early: None,
            text: String::new(),
            is_known,
            flags: BTreeSet::new(),
            items,
        }
    }

    /// Writes a node and what it needs, unless this block has them.
    fn value(&mut self, id: NodeId) {
        let node = &self.graph.nodes()[id];
        if std::mem::replace(&mut self.is_known[id], true) {
            return;
        }
        let is_branch = matches!(node.op, Op::Guard | Op::Rare);
        if !is_branch {
            node.operands.iter().for_each(|&operand| self.value(operand));
        }
        for stream in self.form.streams() {
            let expression =
                if is_branch { self.branch(node, stream) } else { self.step(id, stream) };
            let _ = write!(
                self.text,
                "let {}: {} = {expression};",
                variable(id, stream),
                rust(node.ty)
            );
        }
    }

    fn branch(&mut self, node: &Node, stream: usize) -> String {
        let [condition, taken, usual] = [0, 1, 2].map(|at| node.operands[at]);
        if (self.form, &node.op) == (Form::Edges, &Op::Guard) {
            self.value(taken);
            return variable(taken, stream);
        }
        self.value(condition);
        self.value(usual);
        if self.form != Form::Whole {
            self.flags.insert(condition);
            return variable(usual, stream);
        }
        let taken = if node.op == Op::Rare { self.rare_path(taken) } else { self.block(taken) };
        format!("if {} {{ {taken} }} else {{ {} }}", variable(condition, 0), variable(usual, 0))
    }

    fn block(&mut self, id: NodeId) -> String {
        let (outer, known) = (std::mem::take(&mut self.text), self.is_known.clone());
        self.value(id);
        self.is_known = known;
        std::mem::replace(&mut self.text, outer) + &variable(id, 0)
    }

    fn rare_path(&mut self, id: NodeId) -> String {
        let (name, ty) =
            (format!("{}_rare{id}", self.name.to_lowercase()), rust(self.graph.nodes()[id].ty));
        if !self.items.contains_key(&name) {
            let body =
                Writer::new(self.graph, (self.name, self.parameters), Form::Whole, self.items)
                    .block(id);
            self.items.insert(
                name.clone(),
                format!(
                    "#[cold] #[inline(never)] fn {name}({}) -> {ty} {{ {body} }}",
                    self.parameters
                ),
            );
        }
        format!("{name}(x0, x1)")
    }

    /// Defines the bits of a table of floats once, and gives its name.
    fn table(&mut self, suffix: String, ty: Type, entries: &[u64]) -> String {
        let name = format!("{}_{suffix}", self.name).to_uppercase();
        self.items.entry(name.clone()).or_insert_with(|| {
            let list = String::from_iter(entries.iter().map(|bits| format!("{bits:#x},")));
            format!("static {name}: [u{}; {}] = [{list}];", ty.bits(), entries.len())
        });
        name
    }

    fn step(&mut self, id: NodeId, stream: usize) -> String {
        let (nodes, node) = (self.graph.nodes(), &self.graph.nodes()[id]);
        let operands =
            Vec::from_iter(node.operands.iter().map(|&operand| variable(operand, stream)));
        let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or("", String::as_str));
        let from = node.operands.first().map_or(node.ty, |&first| nodes[first].ty);
        let (ty, signed) = (rust(node.ty), |x: &str| {
            if from.is_float() { x.into() } else { format!("({x} as i{})", from.bits()) }
        });
        let arithmetic = |symbol: char, name: &str| match from.is_float() {
            true => format!("{a} {symbol} {b}"),
            false => format!("{a}.wrapping_{name}({b})"),
        };
        match &node.op {
            Op::Argument(position) => format!("x{position}[{stream}] as {ty}"),
            Op::Constant(bits) => literal(node.ty, *bits),
            Op::Neg => format!("-{a}"),
            Op::Abs => format!("{a}.abs()"),
            Op::Bitcast if from.is_float() => format!("{a}.to_bits()"),
            Op::Bitcast => format!("{ty}::from_bits({a})"),
            Op::Convert if node.ty.is_float() => format!("{} as {ty}", signed(a)),
            Op::Convert if from.is_float() => format!("{a} as i{} as {ty}", node.ty.bits()),
            Op::Convert => format!("{a} as {ty}"),
            Op::Add => arithmetic('+', "add"),
            Op::Sub => arithmetic('-', "sub"),
            Op::Mul => arithmetic('*', "mul"),
            Op::Div => format!("{a} / {b}"),
            Op::Fma => format!("::ulpc_rs::support::Exact::fused({a}, {b}, {c})"),
            Op::Sqrt => format!("::ulpc_rs::support::Exact::root({a})"),
            Op::LeadingZeros => format!("{a}.leading_zeros() as {ty}"),
            Op::AtMost => format!("if {} < {} {{ {b} }} else {{ {a} }}", signed(b), signed(a)),
            Op::AtLeast => format!("if {} < {} {{ {b} }} else {{ {a} }}", signed(a), signed(b)),
            Op::And => format!("{a} & {b}"),
            Op::Or => format!("{a} | {b}"),
            Op::Xor => format!("{a} ^ {b}"),
            Op::ShiftLeft(count) => format!("{a} << {count}"),
            Op::ShiftRight(count) => format!("{a} >> {count}"),
            Op::ShiftRightSigned(count) => format!("({} >> {count}) as {ty}", signed(a)),
            Op::ShiftLeftBy => format!("{a}.wrapping_shl({b} as u32)"),
            Op::ShiftRightBy => format!("{a}.wrapping_shr({b} as u32)"),
            Op::Less => format!("{} < {}", signed(a), signed(b)),
            Op::LessUnsigned => format!("{a} < {b}"),
            Op::Equal => format!("{a} == {b}"),
            Op::Select => format!("::core::hint::select_unpredictable({a}, {b}, {c})"),
            Op::Lookup(entries) => {
                let name = self.table(format!("table{id}"), node.ty, entries);
                format!("{ty}::from_bits({name}[{a} as usize % {}])", entries.len())
            }
            Op::Column(table, column) => {
                let name = self.table(format!("rows{table}"), node.ty, &table.entries);
                match self.early == Some((table, node.operands[0])) {
                    true => format!("rows[{stream}].entry(&{name}, {column})"),
                    false => format!("{}::at({a}).entry(&{name}, {column})", row_of(table)),
                }
            }
            Op::Estimate(_) | Op::Library(_) | Op::Bundle | Op::Guard | Op::Rare => {
                unreachable!("a kernel for a CPU has no such step")
            }
        }
    }
}
