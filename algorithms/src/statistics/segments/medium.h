KERNEL void select_in_segments(PARAMETERS) {
    LOCAL_POOL(u32, bins);
    LOCAL_ARRAY(Room, room, 1);
    const u32 jobs_each = (wanted + TARGETS - 1) / TARGETS, jobs = census->medium_segments * jobs_each;
    for (u32 job = group_id(); job < jobs; job += group_count()) {
        const u32 segment = list[job / jobs_each], first = job % jobs_each * TARGETS;
        const u64 start = bounds[segment];
        u64 points[TARGETS];
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            points[target] = quantiles[min(first + target, wanted - 1)];
        }
        GLOBAL const Partial *moments = partials + first_span(segment, start);
        const Survey numbers = {(u32)moments->count, (rank)moments->low, (rank)moments->high};
        Ranges ranges = first_ranges(numbers, points);
        select_in(input + input_offset + start, (u32)(bounds[segment + 1] - start), &ranges, wanted - first,
                  (GLOBAL u64 *)(neighbours + (segment * wanted + first)), bins, room);
    }
}
