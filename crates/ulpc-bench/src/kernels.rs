//! The tables of kernel speed for one instruction set.

use std::path::Path;

use anyhow::Result;

use crate::chart::{self, Point};
use crate::contestant::Contestant;
use crate::element::Element;
use crate::inputs::{Function, random};
use crate::ours::{self, Ours};
use crate::peers::{self, InstructionSet, Peers};
use crate::timing::in_turns;
use crate::{geometric_mean, print_table};

/// Too many for a branch predictor to learn.
const UNPREDICTABLE: usize = 1 << 19;

/// Everyone who competes on one function.
struct Race<T> {
    function: &'static Function,
    /// One for each of [`Element::BOUNDS`].
    ours: Vec<Ours<T>>,
    peers: Peers<T>,
}

pub struct Field<T> {
    set: &'static InstructionSet,
    races: Vec<Race<T>>,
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

type Pick<T> = fn(&Ours<T>) -> &Contestant<T>;

impl<T: Element> Race<T> {
    /// A cell for each bound, against the fastest of `rivals` that meets it.
    fn against(&self, rivals: &[Contestant<T>], pick: Pick<T>, inputs: &[T]) -> Vec<Cell> {
        let contestants: Vec<_> = self.ours.iter().map(pick).chain(rivals).collect();
        contestants.iter().for_each(|contestant| self.check(contestant, inputs));
        let times = in_turns(&contestants.iter().map(|&c| (c, inputs)).collect::<Vec<_>>());
        let (our_times, rival_times) = times.split_at(T::BOUNDS.len());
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
        our_times.iter().zip(T::BOUNDS).map(cell).collect()
    }

    /// Makes sure that what is timed computes the function. A peer may miss its bound by a little.
    fn check(&self, contestant: &Contestant<T>, inputs: &[T]) {
        #[repr(align(64))]
        struct Aligned<T>([T; 32]);
        let each = inputs.len() / contestant.arity;
        let inputs = Aligned(std::array::from_fn(|index| {
            inputs[(index / 16 * each + index % 16) % inputs.len()]
        }));
        let (inputs, mut results, mut right) =
            (&inputs.0[..16 * contestant.arity], Aligned([T::zeroed(); 32]), [T::zeroed(); 16]);
        contestant.run(inputs, &mut results.0[..16]);
        T::core_math(self.function)(inputs, &mut right);
        for (result, right) in results.0.map(T::into).into_iter().zip(right.map(T::into)) {
            let ulps = f64::abs(result - right) / T::FORMAT.ulp(right);
            assert!(
                ulps <= 2.0 * contestant.bound,
                "{} gives {result} for {right}",
                contestant.name
            );
        }
    }
}

impl<T: Element> Field<T> {
    pub fn new(
        set: &'static InstructionSet,
        functions: &[&'static Function],
        peers: &Path,
    ) -> Result<Self> {
        let race = |&function| {
            let ours = T::BOUNDS.iter().map(|&(_, bound)| ours::build(function, bound, set.target));
            Ok(Race {
                function,
                ours: ours.collect::<Result<_>>()?,
                peers: peers::build(function, set, peers)?,
            })
        };
        Ok(Self { set, races: functions.iter().map(race).collect::<Result<_>>()? })
    }

    fn name(&self) -> String {
        format!("{} with {}", T::FORMAT, self.set.name)
    }

    pub fn main(&self) {
        self.against_peers("1,024 elements, every input", |ours| &ours.every_input, 1024);
        self.against_peers("1,024 elements, with a domain", |ours| &ours.with_domain, 1024);
    }

    /// Draws each contestant's time on 1,024 elements against its stated bound.
    pub fn chart(&self, path: &Path) -> Result<()> {
        let panel = |race: &Race<T>| {
            let inputs = random(&race.function.ranges(), 1024);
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
        chart::draw(
            path,
            &self.name(),
            T::BOUNDS.map(|(_, bound)| bound),
            &Vec::from_iter(self.races.iter().map(panel)),
        )
    }

    pub fn sizes(&self) {
        for (title, length) in
            [("16 elements", 16), ("2^16 elements", 1 << 16), ("2^24 elements", 1 << 24)]
        {
            self.against_peers(title, |ours| &ours.every_input, length);
        }
    }

    pub fn rare(&self) {
        let row = |race: &Race<T>| {
            let (name, range) = race.function.rare(T::FORMAT)?;
            let cells =
                race.against(&race.peers.array, |ours| &ours.every_input, &random(&[range], 1024));
            Some((format!("{}, {name}", race.function.operation), cells))
        };
        self.print_speedups("the rare path", self.races.iter().filter_map(row).collect());
    }

    pub fn latency(&self) {
        let row = |race: &Race<T>| {
            let (glibc, inputs) = (
                std::slice::from_ref(race.peers.chained.as_ref()?),
                random(&race.function.ranges(), 1024),
            );
            Some((
                race.function.operation.to_string(),
                race.against(glibc, |ours| &ours.chained, &inputs),
            ))
        };
        self.print_speedups("scalar latency", self.races.iter().filter_map(row).collect());
    }

    pub fn edges(&self) {
        let row = |race: &Race<T>| {
            let (clean, mixed) = (
                random(&race.function.ranges(), UNPREDICTABLE),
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
            self.name()
        );
        print_table(&title, header::<T>(), self.races.iter().map(row).collect());
    }

    fn against_peers(&self, title: &str, pick: Pick<T>, length: usize) {
        let row = |race: &Race<T>| {
            let cells =
                race.against(&race.peers.array, pick, &random(&race.function.ranges(), length));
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
                .chain((0..T::BOUNDS.len()).map(column_mean))
                .collect(),
        );

        let all = || rows.iter().flat_map(|row| &row.1).map(Cell::speedup);
        let (mean, least) = (geometric_mean(all()), all().fold(f64::INFINITY, f64::min));
        let title = format!(
            "{}, {title}: {mean:.2}x over all cells, and at least {least:.2}x (ns per element: ours, the rival's)",
            self.name()
        );
        print_table(&title, header::<T>(), lines);
    }
}

fn header<T: Element>() -> Vec<String> {
    [""].into_iter().chain(T::BOUNDS.map(|(name, _)| name)).map(String::from).collect()
}
