//! Every number that depends on the card. They change speed and nothing else, but for a transform's last bits.
//!
//! Group sizes are powers of two, and are lowered to what the device allows.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tuning {
    pub(crate) streaming: StreamingTuning,
    pub(crate) extrema: ExtremaTuning,
    pub(crate) sort: SortTuning,
    pub(crate) lines: LinesTuning,
    pub(crate) statistics: StatisticsTuning,
    pub(crate) fft: FftTuning,
}

/// For the kernels that read their input once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StreamingTuning {
    /// Threads that must fit a compute unit together, to keep enough loads in flight.
    pub(crate) resident_threads: u32,
    pub(crate) group_size: u32,
    /// For counting in local bins. It is large, because each group adds all its bins to the global ones.
    pub(crate) binning_group_size: u32,
    /// Sixteen-byte loads that a thread has in flight.
    pub(crate) packets: usize,
    /// `resident_threads`, and `packets` of each side, for a comparison that measures errors or reads halves.
    pub(crate) measuring_threads: u32,
    pub(crate) measuring_packets: usize,
    /// Single numbers that a thread has in flight, where it fills or evaluates.
    pub(crate) numbers: u32,
    /// An expression is repeated in a kernel's loop until it takes about this many.
    pub(crate) unrolled_instructions: usize,
    /// The most that a tile of a transposing copy takes in local memory. A thread has an element for each KiB.
    pub(crate) transposed_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExtremaTuning {
    /// Tiles of a row that one group searches sooner than a second launch could start.
    pub(crate) single_group_tiles: u64,
    /// Each thread does best with a contiguous chunk, as on a CPU.
    pub(crate) prefers_chunks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SortTuning {
    pub(crate) group_size: u32,
    /// A longer tile writes longer runs, which pays where a compute unit has this much local memory.
    pub(crate) roomy_local_bytes: u32,
    /// A thread's share of a tile: on such a unit, and elsewhere for keys alone and with a payload.
    pub(crate) roomy_thread_bytes: u32,
    pub(crate) thread_bytes: [u32; 2],
    /// With a share up to this, three groups leave a thread enough registers. With more, two do.
    pub(crate) three_groups_thread_bytes: usize,
    /// How many times over the counting groups fill the device.
    pub(crate) counting_fillings: u64,
    /// A thread's keys, where long tiles would leave compute units idle.
    pub(crate) short_depth: u32,
    /// The most pairs of keys that a compute unit compares in less time than a radix sort takes for a byte of them.
    pub(crate) enumerated_pairs: u64,
    /// In place that takes a launch to copy the keys. Up to this size, one group sorts them sooner.
    pub(crate) least_copied_bytes: u64,
    /// For a row that one group sorts whole.
    pub(crate) on_chip_group_size: u32,
    /// How often a group asks for an earlier tile's counts before it makes them itself.
    pub(crate) polls: u32,
}

/// For sorting, top-k and cumulative sums along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LinesTuning {
    /// A thread's share of a tile, in which no element counts as under 4 bytes. It is also a block in top-k.
    pub(crate) thread_bytes: u32,
    /// The least and the most for a sort on the chip, whose tile has under 2¹⁵ slots. Longer rows take the radix sort.
    pub(crate) sorting_group_sizes: [u32; 2],
    pub(crate) sorting_resident_threads: u32,
    /// Up to this `k` and this length, top-k gives each row to one thread.
    pub(crate) largest_insertion: [u64; 2],
    /// Top-k holds a tournament in a row that is no longer, and whose length times `k` is at most this.
    pub(crate) longest_tournament: u64,
    pub(crate) most_tournament_work: u64,
    pub(crate) scanning_group_size: u32,
    /// How often a group asks for an earlier tile's sum before it computes that itself.
    pub(crate) polls: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StatisticsTuning {
    /// Bytes that a thread has in flight while it sums.
    pub(crate) summing_bytes: u32,
    /// The most loads that it has in flight along an axis. A multiple of 4.
    pub(crate) line_depth: u32,
    /// How much of a row of memory a group takes, where lines are columns.
    pub(crate) column_bytes: usize,
    /// Keys that a thread holds while a row is sorted on chip.
    pub(crate) sorting_bytes: u32,
    /// Past this many quantiles, sorting a copy takes less time than selecting them.
    pub(crate) most_selected: usize,
    /// From this many values for each compute unit, a sample saves more in reads than it adds in launches.
    pub(crate) sampled_per_unit: u64,
    /// With more local memory for the filter, too few groups would share a compute unit.
    pub(crate) filter_local_bytes: u32,
    pub(crate) histogram_local_bytes: u32,
    /// Up to this many values, comparing each with every other is quicker than selecting.
    pub(crate) longest_short_segment: u32,
    /// A segment of fewer values is never worth the whole device.
    pub(crate) shortest_long_segment: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FftTuning {
    /// What one compute unit can hold: 32-bit registers, threads and groups.
    pub(crate) unit_registers: usize,
    pub(crate) unit_threads: usize,
    pub(crate) unit_groups: usize,
    /// Registers come in banks that hold whole waves, so a unit's threads are counted in these steps.
    pub(crate) thread_step: usize,
    /// The most that a thread should be estimated to need.
    pub(crate) thread_registers: usize,
    /// The compiler has the table's entries for all of a thread's values in registers at once: a filter's, a chirp's, or
    /// the roots that pair bins.
    pub(crate) loads_tables_early: bool,
    /// Registers that a thread can give to its data.
    pub(crate) thread_bytes: usize,
    /// The longest line that a group holds in a unit's registers, with enough left for working.
    pub(crate) line_bytes: usize,
    /// Local memory that a driver may set aside for each resident group.
    pub(crate) reserved_local_bytes: usize,
    /// The least that memory moves at once, and what one prefetch brings in.
    pub(crate) sector_bytes: usize,
    pub(crate) cache_line_bytes: usize,
    /// Below the first a tile is too little work for a group. Past the second, only a pass that needs
    /// many lines side by side takes more than one.
    pub(crate) tile_bytes: [usize; 2],
    /// A pass that has between these for each compute unit is over when its slowest group is, so it takes small tiles.
    /// Below the first, the launch is all the cost.
    pub(crate) sparse_unit_bytes: [usize; 2],
    /// The values that a thread should hold in such a pass.
    pub(crate) sparse_values: usize,
    /// One group transforms an image of this size sooner than a second launch could start.
    pub(crate) lone_tile_bytes: usize,
    /// Pieces of a batch this large already fill the device, so more scratch would buy nothing.
    pub(crate) ample_scratch_bytes: usize,
    /// How far ahead a group prefetches, in eighths of the groups in flight. From a half on, tiles leave the
    /// cache before their turn. The second is for one that has a unit to itself, or is scattered in memory.
    pub(crate) lookahead_eighths: [usize; 2],
    /// With more groups to a line, reading it so often costs more than the pass that is spared.
    pub(crate) most_decimation: usize,
    /// A larger tile has no registers to spare for decimating.
    pub(crate) decimated_tile_bytes: usize,
    /// Decimated tiles are large, so with fewer the units would idle at the end for longer than a pass takes.
    pub(crate) decimated_groups_per_unit: usize,
    /// One group reads this much in less time than a launch takes; 0 where launches are quick.
    pub(crate) launch_bytes: usize,
    /// The least and the most groups to a line that spare such a launch. With fewer each has too much to
    /// transform, and with more it waits too often for the cache.
    pub(crate) latency_decimation: [usize; 2],
    /// The results of a direct sum that one thread computes.
    pub(crate) direct_results: usize,
    pub(crate) costs: FftCosts,
}

/// The weights of the model that ranks tiles, in units of one read and one write of the data at the copy rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FftCosts {
    pub(crate) per_operation: f64,
    pub(crate) per_exchange: f64,
    pub(crate) per_table_load: f64,
    /// These two are integer and memory instructions, which weigh half as much beside f64 data.
    pub(crate) per_butterfly: f64,
    pub(crate) per_second_part: f64,
    /// With this many threads on a compute unit, waiting doubles the time spent computing.
    pub(crate) stalling_threads: f64,
    /// The run of neighbouring elements that takes twice its bytes' time, when the next run is far
    /// away and when it is near.
    pub(crate) far_run_bytes: f64,
    pub(crate) near_run_bytes: f64,
    /// Bank conflicts in each exchange of a tile that leaves no room for padding.
    pub(crate) per_unpadded_exchange: f64,
    /// Local memory is carved out of the cache that holds loads in flight. This is the cost of taking it all.
    pub(crate) crowding: f64,
    pub(crate) per_register_overrun: f64,
    /// Each further read of a decimated line, from the cache.
    pub(crate) per_reread: f64,
    /// Each further group that stores into a sector.
    pub(crate) per_shared_store: f64,
    /// Each tap of a direct sum, besides its one trip.
    pub(crate) per_tap: f64,
    /// No decimated pass is predicted to cost less.
    pub(crate) least_decimated: f64,
}
