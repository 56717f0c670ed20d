// The quantiles of rows that a group can sort in its registers. Each row is padded to `1 << run_bits` places.

#define PLACES (GROUP_SIZE * SORT_DEPTH)

// The padding puts the threads' first keys in different banks.
FUNCTION u32 slot_of(u32 place) {
    return place + place / SORT_DEPTH;
}

KERNEL void quantiles_of_short_rows(PARAMETERS) {
    LOCAL_ARRAY(sort_key, exchange, SORT_EXCHANGE_LEN);
    LOCAL_ARRAY(rank, sorted, PLACES + GROUP_SIZE);
    const u32 run = 1u << run_bits, at_once = PLACES >> run_bits, team = max(run / SORT_DEPTH, 1u), member = local_id() & (team - 1);
    for (u32 first_row = group_id() * at_once; first_row < rows; first_row += group_count() * at_once) {
        const u32 here = min(at_once, rows - first_row), first_place = (local_id() - member) * SORT_DEPTH + member;
        GLOBAL const stored *values = input + input_offset + (u64)first_row * len;
        sort_key keys[SORT_DEPTH];
        UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
            const u32 place = first_place + step * team;
            keys[step] = values[min(place >> run_bits, here - 1) * len + min(place & (run - 1), len - 1)];
        }
        UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
            keys[step] = ((first_place + step * team) & (run - 1)) < len ? rank_of(keys[step]) : NO_RANK;
        }
        sort_runs(keys, run, exchange);
        UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
            sorted[slot_of(local_id() * SORT_DEPTH) + step] = keys[step];
        }
        group_barrier();
        for (u32 job = local_id(); job < here * wanted; job += GROUP_SIZE) {
            const u32 start = job / wanted << run_bits;
            // The NaNs have come last.
            u32 count = is_nan(sorted[slot_of(start + len - 1)]) ? 0 : len;
            for (u32 reach = count == 0 ? run / 2 : 0; reach > 0; reach /= 2) {
                count += is_nan(sorted[slot_of(start + count + reach - 1)]) ? 0 : reach;
            }
            const Position position = position_of(count, quantiles[job % wanted]);
            const rank lower = sorted[slot_of(start + (u32)position.lower)], upper = sorted[slot_of(start + (u32)position.upper)];
            output[output_offset + (u64)first_row * wanted + job] = count > 0 ? wide_bits(interpolated(method, position, lower, upper)) : DOUBLE_NAN;
        }
        group_barrier();
    }
}
