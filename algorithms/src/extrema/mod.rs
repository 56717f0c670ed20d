//! Minimum and maximum with their indices, of a view or of each of its rows, in one pass.

mod planner;
pub(crate) mod source;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, Checked, DeviceKind, Extrema, ExtremaRequest, Extremum, Kernel, MinMax, Order, Queue, RawValue,
    Result, RowExtremaRequest, Rows, Strategy,
};

use self::planner::{Division, Machine, Stage};
use self::source::Variant;
use crate::DeviceBackend;
use crate::runtime::Runtime;
use crate::scan::{self, Run, counters};

/// `Task` in `kernel.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Task {
    start: u64,
    stride: u64,
    len: u64,
    rows: u64,
    parts: u64,
    part_len: u64,
    first_column: u64,
    value_offsets: [u64; 2],
    index_offsets: [u64; 2],
    team: u32,
    stage: u32,
    wanted: u32,
    nominees: u32,
}

/// The values and the indices of the minima, then of the maxima, where they are wanted.
type Outputs<'a> = [Option<[Run<'a>; 2]>; 2];

/// Rows to search. The run is the first row's searched columns.
#[derive(Clone, Copy)]
struct Table<'a> {
    first_row: Run<'a>,
    stride: u64,
    rows: u64,
    first_column: u64,
    /// The columns that these elements came from, if an earlier launch nominated them.
    origins: Option<Run<'a>>,
}

struct Searcher<'a> {
    runtime: &'a Runtime,
    kernel: Arc<Kernel>,
    machine: Machine,
    constants: [u64; Order::CONSTANTS],
    element_size: usize,
}

impl<'a> Searcher<'a> {
    fn new(runtime: &'a Runtime, request: &ExtremaRequest) -> Result<Self> {
        let variant = Variant::new(request.input.element(), &request.order, request.nan);
        let kernel = runtime.kernel(&variant, source::source)?;
        let machine = Machine {
            group_size: kernel.group_size(),
            per_thread: variant.per_thread(),
            filling: scan::filling(source::GROUP_SIZE, &runtime.capabilities),
            is_cpu: runtime.info().kind == DeviceKind::Cpu,
        };
        let (constants, element_size) = (request.order.device_constants(), request.input.element().size());
        Ok(Self { runtime, kernel, machine, constants, element_size })
    }

    /// Queues the search of a table that is not empty, whose outputs have an element for each row.
    fn search(&self, table: Table<'_>, strategy: Strategy, outputs: Outputs<'_>) -> Result<()> {
        let (runtime, division) =
            (self.runtime, self.machine.divide(table.rows, table.first_row.len, strategy));
        match division.stage {
            Stage::Nominate => {
                let (len, count) = (2 * division.parts, (2 * division.parts * table.rows) as usize);
                let (values, origins) =
                    (runtime.scratch(count * self.element_size)?, runtime.scratch(count * 8)?);
                let nominees @ [first_row, origins] =
                    [&values, &origins].map(|memory| Run::first(len, memory));
                self.launch(table, division, None, [Some(nominees), None])?;
                let strategy = if strategy == Strategy::Atomic { strategy } else { Strategy::SingleGroup };
                self.search(
                    Table { first_row, stride: len, origins: Some(origins), ..table },
                    strategy,
                    outputs,
                )
            }
            Stage::Compete => {
                let holders = counters::cleared(runtime, table.rows as usize)?;
                let holders = Some(Run::first(2 * table.rows, &holders));
                self.launch(table, division, holders, outputs)?;
                self.launch(table, Division::COLLECT, holders, outputs)
            }
            _ => self.launch(table, division, None, outputs),
        }
    }

    fn launch(
        &self,
        table: Table<'_>,
        division: Division,
        holders: Option<Run<'_>>,
        outputs: Outputs<'_>,
    ) -> Result<()> {
        // What a stage does not use, it never touches, so the input can stand in.
        let input = table.first_row;
        let [low, high] = outputs.map(|side| side.unwrap_or([input; 2]));
        let task = Task {
            start: input.start,
            stride: table.stride,
            len: input.len,
            rows: table.rows,
            parts: division.parts,
            part_len: division.part_len,
            first_column: table.first_column,
            value_offsets: [low[0].start, high[0].start],
            index_offsets: [low[1].start, high[1].start],
            team: division.team,
            stage: division.stage as u32,
            wanted: u32::from(outputs[0].is_some()) | u32::from(outputs[1].is_some()) << 1,
            nominees: table.origins.is_some().into(),
        };
        let runs = [
            input,
            table.origins.unwrap_or(input),
            holders.unwrap_or(input),
            low[0],
            low[1],
            high[0],
            high[1],
        ];
        let mut arguments = vec![Argument::value(&task), Argument::value(&self.constants)];
        arguments.extend(runs.map(|run| Argument::Memory(run.memory)));
        let teams = self.kernel.group_size() / division.team;
        let groups =
            self.runtime.groups_for(&self.kernel, (table.rows * division.parts).div_ceil(teams.into()));
        // SAFETY: the arguments are those of `kernel.h`. The table lies inside its memory, its parts
        // cover each row, and `search` gives each stage the arrays that it writes.
        unsafe { self.runtime.launch(&self.kernel, groups, &arguments) }
    }
}

/// Finds both extrema of a checked request, and waits for them.
pub(crate) fn min_max(runtime: &Runtime, request: &ExtremaRequest) -> Result<Option<MinMax<RawValue>>> {
    if request.input.is_empty() {
        return Ok(None);
    }
    // The two indices, then 16 bytes for each value.
    let (searcher, results) = (Searcher::new(runtime, request)?, runtime.scratch(48)?);
    let at = |start: u64| Run { memory: &results, start, len: 1 };
    let outputs = [0, 1].map(|side| Some([at((side + 1) * 16 / searcher.element_size as u64), at(side)]));
    let table =
        Table { first_row: (&request.input).into(), stride: 0, rows: 1, first_column: 0, origins: None };
    searcher.search(table, request.strategy, outputs)?;
    let words: Vec<[u64; 2]> = runtime.download(&results, 0, 3)?;
    let [min, max] = [0, 1].map(|side| {
        let value = RawValue::from_bytes(&bytemuck::bytes_of(&words[1 + side])[..searcher.element_size]);
        Extremum::new(words[0][side], value)
    });
    Ok((min.index != Rows::NO_INDEX).then(|| MinMax::new(min, max)))
}

impl Extrema for DeviceBackend {
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        min_max(&self.runtime, request)
    }

    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()> {
        let (search, Rows { len, columns, .. }) = (&request.search, &request.rows);
        if search.input.is_empty() {
            return Ok(());
        }
        let first_row = search.input.slice(columns.clone())?;
        let (stride, rows, first_column) =
            (*len as u64, (search.input.len() / len) as u64, columns.start as u64);
        let table = Table { first_row: (&first_row).into(), stride, rows, first_column, origins: None };
        let outputs = [&request.min, &request.max]
            .map(|side| side.as_ref().map(|to| [(&to.values).into(), (&to.indices).into()]));
        Searcher::new(&self.runtime, search)?.search(table, search.strategy, outputs)
    }
}
