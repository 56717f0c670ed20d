//! Minimum and maximum with their indices, of a view or of each of its rows, in one pass.

mod division;
pub(crate) mod kernel;
mod render;

use wavelane_core::{
    Checked, Extrema, ExtremaRequest, Extremum, MinMax, RawValue, Result, RowExtremaRequest, RowOutput, Rows,
    Strategy,
};

use self::division::{Divider, Division, Stage};
use self::kernel::{Constants, FindExtrema, Task, Variant};
use crate::executor::Executor;
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, SliceMut};
use crate::program::Program;

/// The values and the indices of the minima, then of the maxima, where they are wanted.
type Outputs = [Option<(SliceMut<Any>, SliceMut<u64>)>; 2];

/// Rows to search.
#[derive(Clone, Copy)]
struct Table {
    /// The first row's searched columns.
    first_row: Slice<Any>,
    stride: u64,
    rows: u64,
    first_column: u64,
    /// The columns that these elements came from, if they are an earlier launch's winners.
    origins: Option<Ptr<u64>>,
}

struct Searcher {
    kernel: Compiled<FindExtrema>,
    divider: Divider,
    constants: Constants,
    element_size: usize,
}

impl Searcher {
    fn new(kernels: &Kernels, request: &ExtremaRequest) -> Result<Self> {
        let (variant, machine) =
            (Variant { order: request.order.clone(), nan: request.nan }, &kernels.machine);
        let kernel = kernels.get(&variant)?;
        let divider = Divider {
            group_size: kernel.group_size(),
            per_thread: variant.per_thread(),
            filling: machine.filling(machine.tuning.streaming.group_size),
            tuning: machine.tuning.extrema,
        };
        Ok(Self {
            kernel,
            divider,
            constants: variant.constants(),
            element_size: request.input.element().size(),
        })
    }

    /// Plans the search of a table that is not empty, whose outputs have an element for each row.
    fn search(&self, program: &mut Program, table: Table, strategy: Strategy, outputs: Outputs) {
        let division = self.divider.divide(table.rows, table.first_row.len, strategy);
        match division.stage {
            Stage::Partial => {
                let len = 2 * division.parts;
                let values = program.scratch_elements(self.element_size, len * table.rows);
                let origins = program.scratch(len * table.rows);
                self.launch(
                    program,
                    table,
                    division,
                    PtrMut::default(),
                    [Some((values, origins.slice(0, values.len))), None],
                );
                let (first_row, origins) = (values.base.read_only().slice(0, len), Some(origins.read_only()));
                let strategy = if strategy == Strategy::Atomic { strategy } else { Strategy::SingleGroup };
                self.search(program, Table { first_row, stride: len, origins, ..table }, strategy, outputs);
            }
            Stage::Atomic => {
                let holders = program.zeros(2 * table.rows);
                self.launch(program, table, division, holders, outputs);
                self.launch(program, table, Division::COLLECT, holders, outputs);
            }
            _ => self.launch(program, table, division, PtrMut::default(), outputs),
        }
    }

    fn launch(
        &self,
        program: &mut Program,
        table: Table,
        division: Division,
        holders: PtrMut<u32>,
        outputs: Outputs,
    ) {
        let (Table { first_row: input, stride, rows, first_column, origins }, constants) =
            (table, self.constants);
        let Division { stage, team, parts, part_len } = division;
        let wanted = u32::from(outputs[0].is_some()) | u32::from(outputs[1].is_some()) << 1;
        let is_merging = origins.is_some().into();
        let task = Task {
            stride,
            len: input.len,
            rows,
            parts,
            part_len,
            first_column,
            team,
            stage,
            wanted,
            is_merging,
        };
        let [(low_values, low_indices), (high_values, high_indices)] = outputs.map(Option::unwrap_or_default);
        let origins = origins.unwrap_or_default();
        let arguments = FindExtrema {
            task,
            constants,
            input,
            origins,
            holders,
            low_values,
            low_indices,
            high_values,
            high_indices,
        };
        let groups = (rows * parts).div_ceil((self.kernel.group_size() / team).into());
        // SAFETY: the table lies inside its memory, its parts cover each row, and `search` gives each stage
        // the arrays that it writes.
        unsafe { program.launch(&self.kernel, groups, arguments) };
    }
}

/// Finds both extrema of a checked request, and waits for them.
pub(crate) fn min_max(executor: &Executor, request: &ExtremaRequest) -> Result<Option<MinMax<RawValue>>> {
    if request.input.is_empty() {
        return Ok(None);
    }
    let (searcher, mut program) = (Searcher::new(&executor.kernels, request)?, Program::default());
    // The two indices, then 16 bytes for each value.
    let (results, size) = (program.scratch::<[u64; 2]>(3), searcher.element_size);
    let outputs = [0, 1].map(|side| {
        Some((results.cast().slice((side + 1) * 16 / size as u64, 1), results.cast().slice(side, 1)))
    });
    let table = Table {
        first_row: program.input(&request.input),
        stride: 0,
        rows: 1,
        first_column: 0,
        origins: None,
    };
    searcher.search(&mut program, table, request.strategy, outputs);

    let words = executor.fetch(&mut program, results.read_only().slice(0, 3))?;
    let value = |side: usize| RawValue::from_bytes(&bytemuck::bytes_of(&words[1 + side])[..size]);
    let [min, max] = [0, 1].map(|side| Extremum::new(words[0][side], value(side)));
    Ok((min.index != Rows::NO_INDEX).then(|| MinMax::new(min, max)))
}

fn plan_rows(
    kernels: &Kernels,
    RowExtremaRequest { search, rows, min, max }: &RowExtremaRequest,
) -> Result<Program> {
    let (Rows { len, columns, .. }, mut program) = (rows, Program::default());
    if search.input.is_empty() {
        return Ok(program);
    }
    let table = Table {
        first_row: program.input(&search.input.slice(columns.clone())?),
        stride: *len as u64,
        rows: (search.input.len() / len) as u64,
        first_column: columns.start as u64,
        origins: None,
    };
    let mut bind =
        |RowOutput { values, indices }: &RowOutput| (program.output(values), program.output(indices));
    let outputs = [min, max].map(|side| side.as_ref().map(&mut bind));
    Searcher::new(kernels, search)?.search(&mut program, table, search.strategy, outputs);
    Ok(program)
}

impl Extrema for Executor {
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        min_max(self, request)
    }

    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()> {
        self.submit(plan_rows(&self.kernels, request)?)
    }
}
