//! Directed addition and multiplication, against the plain operations.

use anyhow::Result;
use ulpc_llvm::InputForm;
use ulpc_math::Interval;
use ulpc_math::contract::Field;

use crate::contestant::signature;
use crate::inputs::random;
use crate::ours::Source;
use crate::print_table;
use crate::timing::in_turns;

const ELEMENTS: usize = 1024;
const DIRECTIONS: [&str; 4] = ["nearest", "up", "down", "zero"];

pub fn run(target: &str) -> Result<()> {
    let mut rows = Vec::new();
    for (ty, floats) in [("float", 1), ("double", 2)] {
        // Two of these floats side by side are an ordinary double.
        let operands = random::<f32>(&[Interval::within(100.0)], 2 * floats * ELEMENTS);
        for operator in ["+", "*"] {
            let text = format!(
                "{} {{ const {ty} *a = (const {ty} *)in; {ty} *restrict y = ({ty} *)out;
                   n /= 2 * {floats};
                   for (unsigned long i = 0; i < n; i++) y[i] = a[i] {operator} a[n + i]; }}",
                signature::<f32>("array")
            );
            let source = Source { text, form: InputForm::C, target };
            let build =
                |direction| source.load(&[(Field::Rounding, direction)])?.ours("array", 0.5);
            let loops = DIRECTIONS.into_iter().map(build).collect::<Result<Vec<_>>>()?;
            let times = in_turns(&Vec::from_iter(loops.iter().map(|code| (code, &operands[..]))));
            let cell =
                |time: &f64| format!("{:.2}x ({:.3})", time / times[0], time * 2.0 * floats as f64);
            let name = [format!("{ty} {operator} {ty}")].into_iter();
            rows.push(name.chain(times.iter().map(cell)).collect());
        }
    }
    let title = format!("{target}, directed arithmetic: time against nearest (ns per element)");
    print_table(&title, [""].iter().chain(&DIRECTIONS).map(|&name| name.into()).collect(), rows);
    Ok(())
}
