KERNEL void moments(PARAMETERS) {
    LOCAL_ARRAY(Sums, lanes, LANES / 2);
    Watcher none = 0;
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        sum_block(task, block, input + input_offset, spans, partials, results, lanes, &none);
    }
}
