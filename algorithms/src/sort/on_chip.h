// The whole sort of a short row, by one group. The codes stay put in local memory, and each pass moves their indices.

// The places at which these codes differ from the first, as bits. The whole group must call it.
FUNCTION u32 varying_places(rank differences, Digits digits, LOCAL u32 *varies) {
    for (u32 number = 0; number < digits.places; number++) {
        const Place place = place_at(digits, number);
        if (((u32)(differences >> place.shift) & place.mask) != 0) {
            local_atomic_add(varies + number, 1);
        }
    }
    group_barrier();
    u32 varying = 0;
    for (u32 number = 0; number < digits.places; number++) {
        varying |= (u32)(varies[number] != 0) << number;
    }
    return varying;
}

KERNEL void sort_on_chip(PARAMETERS) {
    LOCAL_POOL(u32x4, pool);
    LOCAL_ARRAY(u32, slot_pairs, WAVES * RADIX / 2);
    LOCAL_ARRAY(u16, first_slots, RADIX + 1);
    LOCAL_ARRAY(u32, exchange, WAVES);
    LOCAL_ARRAY(u32, varies, MOST_PLACES);
    LOCAL u16 *order = (LOCAL u16 *)pool, *slots = (LOCAL u16 *)slot_pairs;
    LOCAL stored *codes = (LOCAL stored *)(order + DEPTH * GROUP_SIZE);

    const u32 thread = local_id(), lane = thread % LANES, steps = (len + GROUP_SIZE - 1) / GROUP_SIZE;
    const u32 first = (thread - lane) * steps + lane;
    const u64 row_start = (first_row + group_id()) * len;
    LOCAL u16 *wave_slots = slots + thread / LANES * RADIX;

    keys += keys_offset + row_start;
    const rank leader = merged_ties(encoded(*keys, digits.coding), digits);
    rank loaded[DEPTH], differences = 0;
    load_column(loaded, keys, thread, GROUP_SIZE, len, decoded(PADDING, digits.coding));
    clear_local(varies, MOST_PLACES);
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 index = step * GROUP_SIZE + thread;
        const rank code = encoded((stored)loaded[step], digits.coding);
        codes[index] = (stored)code;
        order[index] = (u16)index;
        differences |= index < len ? merged_ties(code, digits) ^ leader : 0;
    }
    group_barrier();

    for (u32 left = varying_places(differences, digits, varies); left != 0; left &= left - 1) {
        const Place place = place_at(digits, count_ones_u32(~left & (left - 1)));
        clear_local(slot_pairs, WAVES * RADIX / 2);
        u32 sources[DEPTH], own_digits[DEPTH], ranks[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH && step < steps; step++) {
            sources[step] = order[first + step * LANES];
            own_digits[step] = digit_of(codes[sources[step]], digits, place);
        }
        group_barrier();
        // Ranking from zero counts too.
        UNROLL for (u32 step = 0; step < DEPTH && step < steps; step++) {
            ranks[step] = wave_rank(wave_slots + own_digits[step], own_digits[step], DIGIT_BITS, lane);
        }
        group_barrier();
        assign_slots(slots, slots, first_slots, exchange);
        group_barrier();
        UNROLL for (u32 step = 0; step < DEPTH && step < steps; step++) {
            order[wave_slots[own_digits[step]] + ranks[step]] = (u16)sources[step];
        }
        group_barrier();
    }

    for (u32 index = thread; writes_keys && index < len; index += GROUP_SIZE) {
        sorted[sorted_offset + row_start + index] = (stored)decoded(codes[order[index]], digits.coding);
    }
#if PAYLOAD_BYTES > 0
    // In place, all of the payload must be read before any is written.
    payload carried[DEPTH];
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 source = order[min(step * GROUP_SIZE + thread, len - 1)];
        carried[step] = numbers_payload ? PAYLOAD_OF_INDEX(source) : values[values_offset + row_start + source];
    }
    group_barrier();
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        if (step * GROUP_SIZE + thread < len) {
            store_payload(moved, moved_offset + row_start + step * GROUP_SIZE + thread, carried[step], widens);
        }
    }
#endif
}
