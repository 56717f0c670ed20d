// Sorting by enumeration: a key's place is the number of keys that come before it. A group counts for OWNED keys, and
// its threads share the others out.

FUNCTION bool precedes(rank code, u32 index, rank other_code, u32 other_index) {
#if ELEMENT_BYTES == 8
    return (code < other_code) | ((code == other_code) & (index < other_index));
#else
    return ((u64)code << 32 | index) < ((u64)other_code << 32 | other_index);
#endif
}

KERNEL void sort_by_enumeration(PARAMETERS) {
    LOCAL_ARRAY(u32, places, OWNED);
    keys += keys_offset;
    for (u32 first = group_id() * OWNED; first < len; first += group_count() * OWNED) {
        clear_local(places, OWNED);
        rank own[OWNED];
        u32 before[OWNED];
        UNROLL for (u32 place = 0; place < OWNED; place++) {
            own[place] = tied_code(keys[min(first + place, len - 1)], digits.coding);
            before[place] = 0;
        }
        for (u32 start = local_id(); start < len && !only_copies; start += DEPTH * GROUP_SIZE) {
            rank others[DEPTH];
            // The padding ties for last, and comes later than any key.
            load_column(others, keys, start, GROUP_SIZE, len, decoded(NO_RANK, digits.coding));
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                const rank code = tied_code((stored)others[step], digits.coding);
                UNROLL for (u32 place = 0; place < OWNED; place++) {
                    before[place] += precedes(code, start + step * GROUP_SIZE, own[place], first + place);
                }
            }
        }
        group_barrier();
        UNROLL for (u32 place = 0; place < OWNED; place++) {
            u32 total;
            wave_prefix_sum(before[place], &total);
            if (local_id() % WAVE_LANES == 0) {
                local_atomic_add(places + place, total);
            }
        }
        group_barrier();
        for (u32 index = first + local_id(); index < min(first + OWNED, len); index += GROUP_SIZE) {
            const u32 place = only_copies ? index : places[index - first];
            if (writes_keys) {
                sorted[sorted_offset + place] = keys[index];
            }
#if PAYLOAD_BYTES > 0
            store_payload(moved, moved_offset + place, numbers_payload ? PAYLOAD_OF_INDEX(index) : values[values_offset + index], widens);
#endif
        }
        group_barrier();
    }
}
