// One pass, in one sweep. A group sorts a tile by one digit in local memory, so that each digit's keys leave in one run.
// Between passes a key is kept as its code.

// Where this pass stands among those that a row needs.
typedef struct {
    u32 is_needed, earlier, later;
} Turn;

// A place at which all the keys agree needs no pass. But one pass must move them, and in place an even number.
FUNCTION Turn turn_of(Pass pass, u32 varying) {
    u32 needed = max(varying | pass.forced, 1u);
    needed |= pass.is_in_place && count_ones_u32(needed) % 2 == 1 ? needed + 1 : 0;
    const Turn turn = {needed >> pass.number & 1, count_ones_u32(needed & ((1u << pass.number) - 1)), count_ones_u32(needed >> pass.number >> 1)};
    return turn;
}

// What a thread notes of each step, packed to spare registers: the digit of the key that it brings, then that key's slot, and
// then the digit of the key that it delivers. With those a payload follows its keys through the same local memory.
typedef struct {
    u32 slots[(DEPTH + 1) / 2];
    u32 digits[(DEPTH + 3) / 4];
} Trail;

FUNCTION void note_digit(Trail *trail, u32 step, u32 digit) {
    trail->digits[step / 4] = step % 4 == 0 ? digit : trail->digits[step / 4] + (digit << step % 4 * 8);
}

FUNCTION u32 noted_digit(const Trail *trail, u32 step) {
    return trail->digits[step / 4] >> step % 4 * 8 & 0xff;
}

FUNCTION void stage(LOCAL stored *staged, Trail *trail, u32 step, u32 slot, rank code) {
    staged[slot] = (stored)code;
    trail->slots[step / 2] = step % 2 == 0 ? slot : trail->slots[step / 2] + (slot << 16);
}

// Sends the staged keys to their places. Callers pass constant flags where they can, to shed the tests.
FUNCTION void deliver_keys(Digits digits, Place place, LOCAL const u64 *origins, LOCAL const stored *staged, GLOBAL stored *sorted,
                           Trail *trail, u32 end, bool writes, bool decodes) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 slot = step * GROUP_SIZE + local_id();
        const rank code = staged[slot];
        const u32 digit = digit_of(code, digits, place);
        const u64 origin = origins[digit];
        note_digit(trail, step, digit);
        if (writes && (slot < end || end == TILE)) {
            (sorted + local_id() + origin)[step * GROUP_SIZE] = (stored)(decodes ? decoded(code, digits.coding) : code);
        }
    }
}

FUNCTION void deliver_payload(LOCAL const u64 *origins, LOCAL const payload *staged, GLOBAL payload *moved, const Trail *trail,
                              u32 end, bool widens) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 slot = step * GROUP_SIZE + local_id();
        const payload value = staged[slot];
        const u64 origin = origins[noted_digit(trail, step)];
        if (slot < end || end == TILE) {
            store_payload(moved + (widens ? 2 : 1) * (local_id() + origin), step * GROUP_SIZE, value, widens);
        }
    }
}

// A thread's share of the payload of a tile that has `end` keys.
FUNCTION void load_payload(payload *carried, GLOBAL const payload *values, u32 first, u32 end) {
    if (end == TILE) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = (values + first)[step * LANES];
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = values[min(first + step * LANES, end - 1)];
        }
    }
}

// Asks for each cache line of a whole tile.
FUNCTION void prefetch_tile(GLOBAL const stored *keys) {
    const u32 line = 128 / ELEMENT_BYTES;
    for (u32 index = local_id() * line; index < TILE; index += GROUP_SIZE * line) {
        prefetch_global(keys + index);
    }
}

// A group has one tile. In a loop over tiles, NVIDIA's OpenCL would keep every step's offsets in registers.
KERNEL void scatter(PARAMETERS) {
    LOCAL_POOL(u32x4, pool);
    // The slots are done with before a fallback needs its bins.
    LOCAL_ARRAY(u32, bins, (WAVES + 1) / 2 * RADIX);
    LOCAL_ARRAY(u16, first_slots, RADIX + 1);
    LOCAL_ARRAY(u32, mixed_waves, 1);
    // Where slot 0 would go in the output, if it had each digit.
    LOCAL_ARRAY(u64, origins, RADIX);
    LOCAL_ARRAY(u32, exchange, WAVES);
    LOCAL_ARRAY(Stall, stall, 1);
    // The counts are done with before the tile is staged, so it takes their room.
    LOCAL u32 *counts = (LOCAL u32 *)pool;
    LOCAL stored *staged_codes = (LOCAL stored *)pool;

    const u32 thread = local_id(), lane = thread % LANES, first = (thread - lane) * DEPTH + lane;
    LOCAL u32 *wave_counts = counts + thread / LANES * RADIX;
    LOCAL u16 *wave_slots = (LOCAL u16 *)bins + thread / LANES * RADIX;

    // No memory holds 2^32 tiles, and a 64-bit division here costs the whole sort 2%.
    const u32 piece = first_tile + group_id(), row = piece / pass.tiles, tile = piece - row * pass.tiles;
    tables += (u64)row * (digits.places * RADIX + 1);
    const Turn turn = turn_of(pass, tables[digits.places * RADIX].low);
    if (!turn.is_needed) {
        return;
    }
    const Place place = place_at(digits, pass.number);
    const bool is_first = turn.earlier == 0, is_last = turn.later == 0, writes_spare = turn.later % 2 == 1;
    const u64 row_start = row * pass.len, start = (u64)tile * TILE;
    const u32 end = (u32)min((u64)TILE, pass.len - start);

    sorted += sorted_offset;
    keys = (is_first ? keys + keys_offset : writes_spare ? sorted : spare_keys) + row_start;
    sorted = (writes_spare ? spare_keys : sorted) + row_start;
    rank codes[DEPTH];
    load_column(codes, keys + start, first, LANES, end, is_first ? decoded(PADDING, digits.coding) : PADDING);
    if (start + (pass.lookahead + 1) * TILE <= pass.len) {
        prefetch_tile(keys + start + pass.lookahead * TILE);
    }
    clear_local(counts, WAVES * RADIX);
    if (thread == 0) {
        *mixed_waves = stall->waiting = 0;
    }
    group_barrier();

    if (is_first) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            codes[step] = encoded((stored)codes[step], digits.coding);
        }
    }
    Trail trail;
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 digit = digit_of(codes[step], digits, place);
        note_digit(&trail, step, digit);
        local_atomic_add(wave_counts + digit, 1);
    }
    group_barrier();
    if (lane == 0 && wave_counts[noted_digit(&trail, 0)] != LANES * DEPTH) {
        local_atomic_add(mixed_waves, 1);
    }
    assign_slots(counts, (LOCAL u16 *)bins, first_slots, exchange);
    group_barrier();

    const u32 portion = tile >> pass.portion_shift << pass.portion_shift, mark = turn.earlier % 2 == 0 ? MARK : 0;
    statuses += (u64)row * pass.tiles * RADIX;
    EACH_OWNED_DIGIT {
        global_atomic_store(statuses + (u64)tile * RADIX + digit, mark | (u32)(first_slots[digit + 1] - first_slots[digit]));
    }

    // A wave of one digit keeps its order, as is common where keys repeat or are sorted already. The
    // whole group takes one branch, since NVIDIA's assembler fails on a vote in any other.
    if (*mixed_waves == 0) {
        const u32 first_slot = wave_slots[noted_digit(&trail, 0)] + lane;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            stage(staged_codes, &trail, step, first_slot + step * LANES, codes[step]);
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 digit = noted_digit(&trail, step);
            stage(staged_codes, &trail, step, wave_rank(wave_slots + digit, digit, DIGIT_BITS, lane), codes[step]);
        }
    }

#if PAYLOAD_BYTES > 0
    // It takes the keys' registers, and arrives while the group looks back.
    moved += (moved_offset + row_start) << pass.widens;
    spare_values += row_start;
    payload carried[DEPTH];
    if (is_first && pass.numbers_payload) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = PAYLOAD_OF_INDEX(start + first + step * LANES);
        }
    } else {
        load_payload(carried, (is_first ? values + values_offset + row_start : writes_spare ? moved : spare_values) + start, first, end);
    }
    moved = writes_spare ? spare_values : moved;
#endif

    Walk walks[OWNED_DIGITS];
    EACH_OWNED_DIGIT {
        walks[own].tiles_left = tile - portion;
        walks[own].sum = 0;
    }
    for (u32 polls = pass.polls;; polls = 1) {
        EACH_OWNED_DIGIT {
            const u64 before = counted(tables[pass.number * RADIX + digit]) + counted_before(statuses, portion, digit, pass.portion_shift);
            walk_back(walks + own, statuses + (u64)portion * RADIX + digit, mark, polls, stall);
            if (walks[own].tiles_left == 0) {
                const u32 sum = walks[own].sum - first_slots[digit];
                global_atomic_store(statuses + (u64)tile * RADIX + digit, mark | INCLUSIVE | (sum + first_slots[digit + 1]));
                origins[digit] = before + walks[own].sum - first_slots[digit];
            }
        }
        group_barrier();
        if (stall->waiting == 0) {
            break;
        }
        fall_back(keys + (u64)portion * TILE, !is_first, statuses + (u64)portion * RADIX, mark, digits, place, stall, bins);
    }

    if (end == TILE && !is_last) {
        deliver_keys(digits, place, origins, staged_codes, sorted, &trail, TILE, true, false);
    } else if (end == TILE && pass.writes_keys) {
        deliver_keys(digits, place, origins, staged_codes, sorted, &trail, TILE, true, true);
    } else {
        deliver_keys(digits, place, origins, staged_codes, sorted, &trail, end, !is_last || pass.writes_keys, is_last);
    }

#if PAYLOAD_BYTES > 0
    LOCAL payload *staged_payload = (LOCAL payload *)pool;
    group_barrier();
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        staged_payload[trail.slots[step / 2] >> step % 2 * 16 & 0xffff] = carried[step];
    }
    group_barrier();
    if (end == TILE && !(is_last && pass.widens)) {
        deliver_payload(origins, staged_payload, moved, &trail, TILE, false);
    } else {
        deliver_payload(origins, staged_payload, moved, &trail, end, is_last && pass.widens);
    }
#endif
#if LANES == 1
    // Without it, PoCL 5 has every thread take the first one's branches in the last tile.
    group_barrier();
#endif
}
