// The moments and the quantiles, from the count of each value. In a first launch each group sums a span of values, one
// for each thread. In a second, each merges the spans, and finds a neighbour's span and then its value.

FUNCTION Sums repeated(u64 position, u64 count) {
    const u64 square = position * position;
    const Sums sums = {count, position, position, {position * count, mul_high_u64(position, count)},
                       {square * count, mul_high_u64(square, count), 0}, 0};
    return count == 0 ? no_values() : sums;
}

KERNEL void sum_counts(PARAMETERS) {
    LOCAL_ARRAY(Sums, halves, (GROUP_SIZE + 1) / 2);
    LOCAL_ARRAY(u64, exchange, WAVES);
    // A neighbour's span, and how many values of that sort before it.
    LOCAL_ARRAY(u64, found, 2);
    const u32 thread = local_id();
    Sums own = no_values();
    if (merged_spans == 0) {
        own = repeated(group_id() * GROUP_SIZE + thread, counted(counts[group_id() * GROUP_SIZE + thread]));
    } else if (thread < merged_spans) {
        own = unpacked(spans[thread]);
    }
    const u64 in_span = own.count, before_span = group_prefix_sum(in_span, exchange);
    TEAM_REDUCE(Sums, own, thread, GROUP_SIZE, halves, merged(own, other))
    if (thread == 0 && (merged_spans == 0 || group_id() == 0)) {
        results[group_id()] = packed(own);
    }

    for (u32 target = group_id(); target < 2 * wanted; target += group_count()) {
        const Position position = position_of(len, quantiles[target / 2]);
        // The subtractions wrap for the later threads.
        const u64 before = (target % 2 == 0 ? position.lower : position.upper) - before_span;
        if (before < in_span) {
            found[0] = thread;
            found[1] = before;
        }
        group_barrier();
        const u64 value = found[0] * GROUP_SIZE + thread, count = counted(counts[value]), left = found[1];
        if (left - group_prefix_sum(count, exchange) < count) {
            neighbours[target] = value;
        }
        group_barrier();
    }
}
