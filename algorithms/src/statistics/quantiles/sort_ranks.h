// `sort_runs`, with the result where every thread can read it. `sorted` has room for the whole group's ranks.
FUNCTION void sort_into(LOCAL rank *sorted, rank *ranks, u32 run) {
    sort_runs(ranks, run, sorted);
    UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
        sorted[local_id() * SORT_DEPTH + step] = ranks[step];
    }
    group_barrier();
}
