// A group sorts a tile by one digit in local memory, so that each digit's keys leave in one run.
//
// The tile is dealt to waves in order, and within a wave to lanes in turn. A device without wave
// operations has waves of one thread.

#define LANES WAVE_LANES
#define TILE (GROUP_SIZE * DEPTH)
#define OWNED_COUNTS (RADIX / LANES)

// Turns each wave's count of each digit into its first slot, and takes each digit's first slot from
// its `origins`. The whole group must call it.
FUNCTION void assign_slots(LOCAL const u32 *counts, LOCAL u16 *next_slots, LOCAL u64 *origins, LOCAL u32 *exchange) {
    // The order is by digit and then by wave, but a wave's counts lie together, in separate banks.
    const u32 first = local_id() * OWNED_COUNTS;
    u32 own = 0;
    UNROLL for (u32 step = 0; step < OWNED_COUNTS; step++) {
        own += counts[(first + step) % WAVES * RADIX + (first + step) / WAVES];
    }
    u32 slot = group_prefix_sum(own, exchange);
    UNROLL for (u32 step = 0; step < OWNED_COUNTS; step++) {
        const u32 wave = (first + step) % WAVES, digit = (first + step) / WAVES, count = counts[wave * RADIX + digit];
        if (wave == 0) {
            origins[digit] -= slot;
        }
        next_slots[wave * RADIX + digit] = (u16)slot;
        slot += count;
    }
}

// Sends the staged tile to its places. Callers pass constant flags where they can, to shed the tests.
FUNCTION void deliver(Pass pass, LOCAL const u64 *origins, LOCAL const stored *codes, GLOBAL stored *sorted,
                      GLOBAL delivered *moved, u32 end, bool writes_keys, bool decodes) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 slot = step * GROUP_SIZE + local_id();
        const rank code = codes[slot];
        const u64 origin = origins[digit_of(code, pass)];
        if (slot < end || end == TILE) {
            if (writes_keys) {
                (sorted + local_id() + origin)[step * GROUP_SIZE] = (stored)(decodes ? decoded(code, pass.coding) : code);
            }
#if HAS_PAYLOAD
            (moved + local_id() + origin)[step * GROUP_SIZE] = ((LOCAL const payload *)(codes + TILE))[slot];
#endif
        }
    }
}

#if HAS_PAYLOAD
#define STAGE(slot, step) (staged_codes[slot] = (stored)codes[step], ((LOCAL payload *)(staged_codes + TILE))[slot] = carried[step])
#else
#define STAGE(slot, step) (staged_codes[slot] = (stored)codes[step])
#endif

// A group has one tile. In a loop over tiles, NVIDIA's OpenCL would keep every step's offsets in registers.
KERNEL void scatter(PARAMETERS) {
    LOCAL_POOL(u32x4, pool);
    LOCAL_ARRAY(u16, next_slots, WAVES * RADIX);
    LOCAL_ARRAY(u32, mixed_waves, 1);
    // Where slot 0 would go in the output, if it had each digit.
    LOCAL_ARRAY(u64, origins, RADIX);
    LOCAL_ARRAY(u32, exchange, WAVES);
    // The counts are done with before the tile is staged, so it takes their room.
    LOCAL u32 *counts = (LOCAL u32 *)pool;
    LOCAL stored *staged_codes = (LOCAL stored *)pool;

    const u32 thread = local_id(), lane = thread % LANES, first = (thread - lane) * DEPTH + lane;
    LOCAL u32 *wave_counts = counts + thread / LANES * RADIX;
    LOCAL u16 *wave_slots = next_slots + thread / LANES * RADIX;

    sorted += sorted_offset;
    moved += moved_offset;

    // No memory holds 2^32 tiles, and a 64-bit division here costs the whole sort 2%.
    const u64 piece = first_tile + group_id(), row = (u32)piece / (u32)pass.tiles, tile = piece - row * pass.tiles;
    const u64 batch = tile >> pass.batch_shift, start = row * pass.len + tile * TILE;
    const u32 end = (u32)min((u64)TILE, pass.len - tile * TILE);
    before_batch += row * pass.table_len;
    GLOBAL const u64 *before_digit = before_batch + pass.batches * RADIX;
    for (u32 digit = thread; digit < RADIX; digit += GROUP_SIZE) {
        origins[digit] = row * pass.len + before_digit[digit] + before_batch[batch * RADIX + digit] + before_tile[piece * RADIX + digit];
    }
    rank codes[DEPTH];
    load_codes(codes, keys + keys_offset + start, first, LANES, end, pass);
#if HAS_PAYLOAD
    payload carried[DEPTH];
    if (pass.numbers_payload) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = PAYLOAD_OF_INDEX(tile * TILE + first + step * LANES);
        }
    } else if (end == TILE) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = (values + values_offset + start + first)[step * LANES];
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            carried[step] = values[values_offset + start + min(first + step * LANES, end - 1)];
        }
    }
#endif
    clear_local(counts, WAVES * RADIX);
    clear_local(mixed_waves, 1);
    group_barrier();

    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        local_atomic_add(wave_counts + digit_of(codes[step], pass), 1);
    }
    group_barrier();
    if (lane == 0 && wave_counts[digit_of(codes[0], pass)] != LANES * DEPTH) {
        local_atomic_add(mixed_waves, 1);
    }
    assign_slots(counts, next_slots, origins, exchange);
    group_barrier();

    // A wave of one digit keeps its order, as is common where keys repeat or are sorted already. The
    // whole group takes one branch, since NVIDIA's assembler fails on a vote in any other.
    if (*mixed_waves == 0) {
        const u32 first_slot = wave_slots[digit_of(codes[0], pass)] + lane;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            STAGE(first_slot + step * LANES, step);
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 digit = digit_of(codes[step], pass);
            const u32 slot = wave_rank(wave_slots + digit, digit, DIGIT_BITS, lane);
            STAGE(slot, step);
        }
    }
    group_barrier();

    if (end == TILE && !pass.is_last) {
        deliver(pass, origins, staged_codes, sorted, moved, TILE, true, false);
    } else if (end == TILE && pass.writes_keys) {
        deliver(pass, origins, staged_codes, sorted, moved, TILE, true, true);
    } else {
        deliver(pass, origins, staged_codes, sorted, moved, end, pass.writes_keys, pass.is_last);
    }
}
