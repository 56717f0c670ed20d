// The first group sums the block. Each of the others seeks one quantile at the same time, and so finds the count and
// the extrema for itself.

#define TOP_BITS (8 * ELEMENT_BYTES < MOST_BITS ? 8 * ELEMENT_BYTES : MOST_BITS)
#define OTHER_BITS (8 * ELEMENT_BYTES - TOP_BITS)

// It also counts the numbers by the top bits of their ranks, which spares a read unless they are all close.
// The whole group must call it, and then meet at a barrier.
FUNCTION void survey(LOCAL Survey *all, GLOBAL const stored *input, u32 len, LOCAL u32 *bins, LOCAL Room *room) {
    clear_local(bins, 1 << TOP_BITS);
    clear_local(room->copied, 1);
    group_barrier();
    Survey own = {0, NO_RANK, 0};
    for (u32 first = local_id(); first < len; first += DEPTH * GROUP_SIZE) {
        rank bits[DEPTH];
        load_column(bits, input, first, GROUP_SIZE, len, 0);
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const rank position = rank_of(bits[step]);
            if (first + step * GROUP_SIZE < len && !is_nan(position)) {
                own.count++;
                own.low = min(own.low, position);
                own.high = max(own.high, position);
                local_atomic_add(bins + (u32)(position >> OTHER_BITS), 1);
            }
        }
    }
    const u32 earlier = group_prefix_sum(own.count, room->exchange);
    const rank low = group_least(own.low, room->least), high = ~group_least(~own.high, room->least);
    if (local_id() == GROUP_SIZE - 1) {
        all->count = earlier + own.count;
    }
    if (local_id() == 0) {
        all->low = low;
        all->high = high;
    }
}

KERNEL void describe_block(PARAMETERS) {
    LOCAL_POOL(u32, pool);
    LOCAL_ARRAY(Room, room, 1);
    LOCAL_ARRAY(Survey, all, 1);
    Watcher none = 0;
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        sum_block(task, block, input + input_offset, spans, partials, results, (LOCAL Sums *)pool, &none);
    }
    for (u32 quantile = group_count() - 1 - group_id(); quantile < wanted; quantile += group_count()) {
        u64 point = 0;
        UNROLL for (u32 place = 0; place < POINTS; place++) {
            point = place == quantile ? points.bits[place] : point;
        }
        survey(all, input + input_offset, (u32)task.len, pool, room);
        group_barrier();
        Ranges ranges = first_ranges(*all, &point);
        place_target(pool, TOP_BITS, ranges.found[0].before, room->exchange, room->places);
        if (ranges.unknown > OTHER_BITS) {
            ranges.found[0] = room->places[0];
            ranges.low[0] = (rank)ranges.found[0].bin << OTHER_BITS;
            ranges.unknown = OTHER_BITS;
        }
        select_in(input + input_offset, (u32)task.len, &ranges, 1, neighbours + neighbours_offset + 2 * quantile, pool, room);
    }
}
