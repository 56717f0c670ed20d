KERNEL void moments(Task task, GLOBAL const stored *RESTRICT input, GLOBAL const u64x2 *spans, GLOBAL const Partial *partials,
                    GLOBAL Partial *results) {
    LOCAL_ARRAY(Partial, lanes, LANES / 2);
    Watcher none = 0;
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        sum_block(task, block, input, spans, partials, results, lanes, &none);
    }
}
