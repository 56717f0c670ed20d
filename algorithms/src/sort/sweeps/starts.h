// Writes where each key from 0 to `last_code + 1` starts in the order that the last pass has made, from
// that pass's input and statuses. The sorted keys themselves need then never be written.
//
// The input is in order of the lower digits. So a key starts wherever the pass would send one that
// had its top digit, and stood just before the first with its lower digits.

KERNEL void find_starts(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, RADIX);
    const Place place = place_at(digits, pass.number);
    keys += keys_offset;
    for (u32 lower = group_id(); lower < 1u << place.shift; lower += group_count()) {
        clear_local(bins, RADIX);
        group_barrier();
        u64 first = 0;
        for (u64 end = lower > 0 ? pass.len : 0; first < end;) {
            const u64 middle = first + (end - first) / 2;
            if ((merged_ties(keys[middle], digits) & ((1u << place.shift) - 1)) < lower) {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        const u64 tile = min(first / pass.tile_len, (u64)pass.tiles - 1);
        for (u64 index = tile * pass.tile_len + local_id(); index < first; index += GROUP_SIZE) {
            local_atomic_add(bins + digit_of(keys[index], digits, place), 1);
        }
        group_barrier();
        for (u32 digit = local_id(); digit < RADIX; digit += GROUP_SIZE) {
            const u64 key = (u64)digit << place.shift | lower;
            if (key <= digits.coding.last_code + 1) {
                starts[key] = counted(tables[pass.number * RADIX + digit]) + counted_before(statuses, tile, digit, pass.portion_shift) + bins[digit];
            }
        }
    }
}
