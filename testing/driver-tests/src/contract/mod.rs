//! The checks. Each panics on a wrong answer, and returns any error that it did not expect.

mod dialect;
mod graph;
mod memory;
mod queue;

use wavelane_core::{Device, Result};

/// Opens one device anew each time that it is called.
pub type Opener = Box<dyn Fn() -> Result<Box<dyn Device>> + Sync>;

/// One check.
pub type Check = fn(&Opener) -> Result<()>;

macro_rules! named {
    ($($module:ident::$check:ident),* $(,)?) => { &[$((stringify!($check), $module::$check)),*] };
}

/// Every check, with its name.
pub const CHECKS: &[(&str, Check)] = named![
    memory::new_memory_is_zero,
    memory::transfers_keep_their_offsets,
    memory::clearing_stops_at_the_end,
    memory::wrappings_know_their_addresses,
    memory::nothing_is_no_work,
    memory::misuse_is_refused,
    dialect::integers_and_vectors,
    dialect::floats_round_each_operation,
    dialect::the_largest_group_shares_all_local_memory,
    dialect::waves_exchange_values,
    queue::arguments_arrive,
    queue::bad_kernels_are_refused,
    queue::time_grows_with_the_work,
    queue::sixteen_threads_share_a_kernel,
    queue::handles_drop_in_any_order,
    graph::a_graph_runs_at_each_replay_and_not_before,
    graph::a_stream_waits_for_another,
    graph::a_claim_follows_the_earlier_work,
];

/// Opens `hip:index`.
pub fn hip(index: usize) -> Opener {
    Box::new(move || Ok(Box::new(wavelane_hip_sys_wrap::open(index)?)))
}

/// Opens `opencl:index`.
pub fn opencl(index: usize) -> Opener {
    Box::new(move || Ok(Box::new(wavelane_opencl_backend::open(index)?)))
}

/// Runs every check, and panics at the first that fails.
pub fn assert_kept(open: &Opener) {
    for (name, check) in CHECKS {
        println!("{name}");
        check(open).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}
