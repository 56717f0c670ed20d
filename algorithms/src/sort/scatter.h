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

// Sends the staged tile to its places. Callers pass constant flags where they can, to shed the tests.
FUNCTION void deliver(Digits digits, Place place, LOCAL const u64 *origins, LOCAL const stored *codes, GLOBAL stored *sorted,
                      GLOBAL payload *moved, u32 end, bool writes_keys, bool decodes, bool widens) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 slot = step * GROUP_SIZE + local_id();
        const rank code = codes[slot];
        const u64 origin = origins[digit_of(code, digits, place)];
        if (slot < end || end == TILE) {
            if (writes_keys) {
                (sorted + local_id() + origin)[step * GROUP_SIZE] = (stored)(decodes ? decoded(code, digits.coding) : code);
            }
#if PAYLOAD_BYTES > 0
            store_payload(moved, local_id() + origin + step * GROUP_SIZE, ((LOCAL const payload *)(codes + TILE))[slot], widens);
#endif
        }
    }
}

#if PAYLOAD_BYTES > 0
#define STAGE(slot, step) (staged_codes[slot] = (stored)codes[step], ((LOCAL payload *)(staged_codes + TILE))[slot] = carried[step])
#else
#define STAGE(slot, step) (staged_codes[slot] = (stored)codes[step])
#endif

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
#if PAYLOAD_BYTES > 0
    moved += (moved_offset + row_start) << pass.widens;
    spare_values += row_start;
    values = is_first ? values + values_offset + row_start : writes_spare ? moved : spare_values;
    moved = writes_spare ? spare_values : moved;
    payload carried[DEPTH];
    if (is_first && pass.numbers_payload) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = PAYLOAD_OF_INDEX(start + first + step * LANES);
        }
    } else if (end == TILE) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = (values + start + first)[step * LANES];
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = values[start + min(first + step * LANES, end - 1)];
        }
    }
#endif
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
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        local_atomic_add(wave_counts + digit_of(codes[step], digits, place), 1);
    }
    group_barrier();
    if (lane == 0 && wave_counts[digit_of(codes[0], digits, place)] != LANES * DEPTH) {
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
        const u32 first_slot = wave_slots[digit_of(codes[0], digits, place)] + lane;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            STAGE(first_slot + step * LANES, step);
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 digit = digit_of(codes[step], digits, place);
            const u32 slot = wave_rank(wave_slots + digit, digit, DIGIT_BITS, lane);
            STAGE(slot, step);
        }
    }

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
        deliver(digits, place, origins, staged_codes, sorted, moved, TILE, true, false, false);
    } else if (end == TILE && pass.writes_keys && !pass.widens) {
        deliver(digits, place, origins, staged_codes, sorted, moved, TILE, true, true, false);
    } else {
        deliver(digits, place, origins, staged_codes, sorted, moved, end, !is_last || pass.writes_keys, is_last, is_last && pass.widens);
    }
}
