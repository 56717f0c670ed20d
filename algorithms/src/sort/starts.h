// Writes where each key from 0 to `last_code + 1` starts in the order that the last pass makes, from
// that pass's input and tables. The sorted keys themselves need then never be written.
//
// The input is in order of the lower digits. So a key starts wherever the pass would send one that
// had its top digit, and stood just before the first with its lower digits.

FUNCTION rank lower_digits(rank code, Pass pass) {
    return (code > (rank)pass.coding.last_code ? NO_RANK : code) & (((rank)1 << pass.shift) - 1);
}

KERNEL void find_starts(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, RADIX);
    GLOBAL const u64 *before_digit = before_batch + pass.batches * RADIX;
    keys += keys_offset;
    for (u32 lower = group_id(); lower < 1u << pass.shift; lower += group_count()) {
        clear_local(bins, RADIX);
        group_barrier();
        u64 first = 0;
        for (u64 end = lower > 0 ? pass.len : 0; first < end;) {
            const u64 middle = first + (end - first) / 2;
            if (lower_digits(keys[middle], pass) < lower) {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        const u64 tile = min(first / pass.tile_len, pass.tiles - 1), batch = tile >> pass.batch_shift;
        for (u64 index = tile * pass.tile_len + local_id(); index < first; index += GROUP_SIZE) {
            local_atomic_add(bins + digit_of(keys[index], pass), 1);
        }
        group_barrier();
        for (u32 digit = local_id(); digit < RADIX; digit += GROUP_SIZE) {
            const u64 key = (u64)digit << pass.shift | lower;
            if (key <= pass.coding.last_code + 1) {
                starts[key] = before_digit[digit] + before_batch[batch * RADIX + digit] + before_tile[tile * RADIX + digit] + bins[digit];
            }
        }
    }
}
