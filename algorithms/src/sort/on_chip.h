// The whole sort of a short row, by one group. The codes stay put in local memory, and each pass moves their indices.
// The loops are rolled, since each instruction is fetched for so little work.

KERNEL void sort_on_chip(PARAMETERS) {
    LOCAL_POOL(u32x4, pool);
    LOCAL_ARRAY(u16, next_slots, WAVES * RADIX);
    LOCAL_ARRAY(u16, first_slots, RADIX + 1);
    LOCAL_ARRAY(u32, exchange, WAVES);
    LOCAL stored *codes = (LOCAL stored *)(pool + 2 * ORDER_PACKETS);

    const u32 thread = local_id(), lane = thread % LANES, steps = (len + GROUP_SIZE - 1) / GROUP_SIZE;
    const u32 first = (thread - lane) * steps + lane, end = first + steps * LANES, wave_start = thread / LANES * RADIX;
    const u64 row_start = (u64)(first_row + group_id()) * len;
    LOCAL u16 *order = (LOCAL u16 *)pool, *next_order = (LOCAL u16 *)(pool + ORDER_PACKETS);

    keys += keys_offset + row_start;
    for (u32 start = thread; start < steps * GROUP_SIZE; start += DEPTH * GROUP_SIZE) {
        rank loaded[DEPTH];
        load_column(loaded, keys, start, GROUP_SIZE, len, decoded(PADDING, digits.coding));
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 index = start + step * GROUP_SIZE;
            if (index < steps * GROUP_SIZE) {
                codes[index] = (stored)encoded((stored)loaded[step], digits.coding);
                order[index] = (u16)index;
            }
        }
    }

    for (u32 number = 0; number < digits.places; number++) {
        const Place place = place_at(digits, number);
        // The counts are done with before the next order is written.
        LOCAL u32 *counts = (LOCAL u32 *)next_order;
        clear_local(counts, WAVES * RADIX);
        group_barrier();
        for (u32 index = first; index < end; index += LANES) {
            local_atomic_add(counts + wave_start + digit_of(codes[order[index]], digits, place), 1);
        }
        group_barrier();
        assign_slots(counts, next_slots, first_slots, exchange);
        group_barrier();

        const u32 leader = digit_of(codes[0], digits, place);
        if (first_slots[leader] > 0 || first_slots[leader + 1] < len) {
            u32 source = order[first], digit = digit_of(codes[source], digits, place);
            for (u32 index = first + LANES; index <= end; index += LANES) {
                // The next key is on its way while this one is ranked.
                const u32 next_source = order[index < end ? index : first], next_digit = digit_of(codes[next_source], digits, place);
                next_order[wave_rank(next_slots + wave_start + digit, digit, DIGIT_BITS, lane)] = (u16)source;
                source = next_source;
                digit = next_digit;
            }
            next_order = order;
            order = (LOCAL u16 *)counts;
        }
        group_barrier();
    }

    for (u32 index = thread; writes_keys && index < len; index += GROUP_SIZE) {
        sorted[sorted_offset + row_start + index] = (stored)decoded(codes[order[index]], digits.coding);
    }
#if PAYLOAD_BYTES > 0
    // In place, all of the payload must be read before any is written.
    LOCAL payload *staged = (LOCAL payload *)codes;
    group_barrier();
    for (u32 index = thread; index < len; index += GROUP_SIZE) {
        staged[index] = numbers_payload ? PAYLOAD_OF_INDEX(index) : values[values_offset + row_start + index];
    }
    group_barrier();
    for (u32 index = thread; index < len; index += GROUP_SIZE) {
        store_payload(moved, moved_offset + row_start + index, staged[order[index]], widens);
    }
#endif
}
