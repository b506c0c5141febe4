//! The tables of kernel speed for one instruction set.

use std::path::Path;

use anyhow::Result;
use ulpc_math::Format;

use crate::chart::{self, Point};
use crate::contestant::Contestant;
use crate::inputs::{Function, random};
use crate::ours::{self, BOUNDS, Ours};
use crate::peers::{self, InstructionSet, Peers};
use crate::timing::in_turns;
use crate::{geometric_mean, print_table};

/// Too many for a branch predictor to learn.
const UNPREDICTABLE: usize = 1 << 19;

/// Everyone who competes on one function.
struct Race {
    function: &'static Function,
    /// One for each of [`BOUNDS`].
    ours: Vec<Ours>,
    peers: Peers,
}

pub struct Field {
    set: &'static InstructionSet,
    races: Vec<Race>,
}

/// Our time, and that of what it is compared with.
struct Cell {
    ours: f64,
    other: f64,
    other_name: String,
}

impl Cell {
    fn speedup(&self) -> f64 {
        self.other / self.ours
    }
}

type Pick = fn(&Ours) -> &Contestant;

impl Race {
    /// A cell for each bound, against the fastest of `rivals` that meets it.
    fn against(&self, rivals: &[Contestant], pick: Pick, inputs: &[f32]) -> Vec<Cell> {
        let contestants: Vec<_> = self.ours.iter().map(pick).chain(rivals).collect();
        contestants.iter().for_each(|contestant| self.check(contestant, inputs));
        let times = in_turns(&contestants.iter().map(|&c| (c, inputs)).collect::<Vec<_>>());
        let (our_times, rival_times) = times.split_at(BOUNDS.len());
        let cell = |(&ours, (_, bound)): (&f64, (_, f64))| {
            // A lone rival stands for every bound.
            let eligible = rivals
                .iter()
                .zip(rival_times)
                .filter(|(r, _)| r.bound <= bound || rivals.len() == 1);
            let (rival, &other) =
                eligible.min_by(|a, b| a.1.total_cmp(b.1)).expect("CORE-MATH meets every bound");
            Cell { ours, other, other_name: rival.name.clone() }
        };
        our_times.iter().zip(BOUNDS).map(cell).collect()
    }

    /// Makes sure that what is timed computes the function. A peer may miss its bound by a little.
    fn check(&self, contestant: &Contestant, inputs: &[f32]) {
        #[repr(align(64))]
        struct Aligned([f32; 32]);
        let each = inputs.len() / contestant.arity;
        let inputs = Aligned(std::array::from_fn(|index| {
            inputs[(index / 16 * each + index % 16) % inputs.len()]
        }));
        let (inputs, mut results, mut right) =
            (&inputs.0[..16 * contestant.arity], Aligned([0.0; 32]), [0.0; 16]);
        contestant.run(inputs, &mut results.0[..16]);
        (self.function.core_math)(inputs, &mut right);
        for (result, right) in results.0.into_iter().zip(right) {
            let ulps = f64::from(result - right).abs() / Format::F32.ulp(right.into());
            assert!(
                ulps <= 2.0 * contestant.bound,
                "{} gives {result} for {right}",
                contestant.name
            );
        }
    }
}

impl Field {
    pub fn new(
        set: &'static InstructionSet,
        functions: &[&'static Function],
        peers: &Path,
    ) -> Result<Self> {
        let race = |&function| {
            let ours = BOUNDS.iter().map(|&(_, bound)| ours::build(function, bound, set.target));
            Ok(Race {
                function,
                ours: ours.collect::<Result<_>>()?,
                peers: peers::build(function, set, peers)?,
            })
        };
        Ok(Self { set, races: functions.iter().map(race).collect::<Result<_>>()? })
    }

    pub fn main(&self) {
        self.against_peers("1,024 elements, every input", |ours| &ours.every_input, 1024);
        self.against_peers("1,024 elements, with a domain", |ours| &ours.with_domain, 1024);
    }

    /// Draws each contestant's time on 1,024 elements against its stated bound.
    pub fn chart(&self, path: &Path) -> Result<()> {
        let panel = |race: &Race| {
            let inputs = random(race.function.ranges, 1024);
            let all = race.ours.iter().map(|ours| &ours.every_input).chain(&race.peers.array);
            let times =
                in_turns(&Vec::from_iter(all.clone().map(|contestant| (contestant, &inputs[..]))));
            let points = all.zip(times).map(|(c, time)| Point {
                library: c.name.clone(),
                bound: c.bound,
                time,
            });
            (race.function.operation.to_string(), points.collect())
        };
        chart::draw(path, self.set.name, &Vec::from_iter(self.races.iter().map(panel)))
    }

    pub fn sizes(&self) {
        for (title, length) in
            [("16 elements", 16), ("2^16 elements", 1 << 16), ("2^24 elements", 1 << 24)]
        {
            self.against_peers(title, |ours| &ours.every_input, length);
        }
    }

    pub fn rare(&self) {
        let row = |race: &Race| {
            let (name, range) = race.function.rare?;
            let cells =
                race.against(&race.peers.array, |ours| &ours.every_input, &random(&[range], 1024));
            Some((format!("{}, {name}", race.function.operation), cells))
        };
        self.print_speedups("the rare path", self.races.iter().filter_map(row).collect());
    }

    pub fn latency(&self) {
        let row = |race: &Race| {
            let (glibc, inputs) =
                (std::slice::from_ref(&race.peers.chained), random(race.function.ranges, 1024));
            (
                race.function.operation.to_string(),
                race.against(glibc, |ours| &ours.chained, &inputs),
            )
        };
        self.print_speedups("scalar latency", self.races.iter().map(row).collect());
    }

    pub fn edges(&self) {
        let row = |race: &Race| {
            let (clean, mixed) = (
                random(race.function.ranges, UNPREDICTABLE),
                race.function.with_edges(UNPREDICTABLE),
            );
            let slowdowns = race.ours.iter().map(|ours| {
                let times = in_turns(&[(&ours.every_input, &clean), (&ours.every_input, &mixed)]);
                format!("{:.2}x ({:.3})", times[1] / times[0], times[1])
            });
            [race.function.operation.to_string()].into_iter().chain(slowdowns).collect()
        };
        let title = format!(
            "{}, 10% edge values: time against that without them (ns per element)",
            self.set.name
        );
        print_table(&title, header(), self.races.iter().map(row).collect());
    }

    fn against_peers(&self, title: &str, pick: Pick, length: usize) {
        let row = |race: &Race| {
            let cells =
                race.against(&race.peers.array, pick, &random(race.function.ranges, length));
            (race.function.operation.to_string(), cells)
        };
        self.print_speedups(title, self.races.iter().map(row).collect());
    }

    fn print_speedups(&self, title: &str, rows: Vec<(String, Vec<Cell>)>) {
        if rows.is_empty() {
            return;
        }
        let text = |cell: &Cell| {
            format!(
                "{:.2}x ({:.3}, {} {:.3})",
                cell.speedup(),
                cell.ours,
                cell.other_name,
                cell.other
            )
        };
        let mut lines: Vec<Vec<String>> = rows
            .iter()
            .map(|(name, cells)| [name.clone()].into_iter().chain(cells.iter().map(text)).collect())
            .collect();
        let column_mean = |column: usize| {
            format!("{:.2}x", geometric_mean(rows.iter().map(|row| row.1[column].speedup())))
        };
        lines.push(
            ["geometric mean".into()]
                .into_iter()
                .chain((0..BOUNDS.len()).map(column_mean))
                .collect(),
        );

        let all = || rows.iter().flat_map(|row| &row.1).map(Cell::speedup);
        let (mean, least) = (geometric_mean(all()), all().fold(f64::INFINITY, f64::min));
        let title = format!(
            "{}, {title}: {mean:.2}x over all cells, and at least {least:.2}x (ns per element: ours, the rival's)",
            self.set.name
        );
        print_table(&title, header(), lines);
    }
}

fn header() -> Vec<String> {
    [""].into_iter().chain(BOUNDS.map(|(name, _)| name)).map(String::from).collect()
}
