// Keeps the values inside any bracket, in no order, and counts those below each.
//
// What is kept collects in local memory and leaves in batches, each of which takes its place with one
// atomic addition.

#define TILE (DEPTH * GROUP_SIZE)
#define BATCH (4 * GROUP_SIZE)

// The whole group must call it. `state` holds the number staged, and then where they go.
FUNCTION void flush(LOCAL u32 *state, LOCAL const stored *staged, u32 count, u64 capacity, GLOBAL Search *search, GLOBAL stored *kept) {
    if (local_id() == 0) {
        state[0] = 0;
        state[1] = global_atomic_add(&search->kept, count);
    }
    group_barrier();
    const u64 first = state[1];
    if (first + count <= capacity) {
        for (u32 slot = local_id(); slot < count; slot += GROUP_SIZE) {
            kept[first + slot] = staged[slot];
        }
    } else if (local_id() == 0) {
        global_atomic_compare_swap(&search->overflows, 0, 1);
    }
    group_barrier();
}

KERNEL void sieve(u64 len, u64 capacity, GLOBAL Search *search, GLOBAL stored *kept, GLOBAL const stored *RESTRICT input, u64 offset) {
    LOCAL_POOL(stored, staged);
    LOCAL_ARRAY(u32, state, 2 + BRACKETS);
    clear_local(state, 2 + BRACKETS);
    group_barrier();

    rank low[BRACKETS], width[BRACKETS];
    u32 below[BRACKETS];
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        low[bracket] = (rank)search->brackets[bracket].low;
        width[bracket] = (rank)search->brackets[bracket].width;
        below[bracket] = 0;
    }
    len = search->is_crowded ? 0 : len;
    const u64 stride = (u64)group_count() * TILE;
    for (u64 start = (u64)group_id() * TILE; start < len; start += stride) {
        const u32 end = (u32)min((u64)TILE, len - start);
        rank bits[DEPTH];
        // The padding is a NaN or the greatest integer, and so below no bracket.
        load_column(bits, input + offset + start, local_id(), GROUP_SIZE, end, IS_SIGNED ? SIGN_BIT - 1 : LAST_RANK);
        u32 inside = 0;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const rank position = rank_of(bits[step]);
            bool is_inside = false;
            UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
#if ELEMENT_BYTES == 8
                const u64 gap = position - low[bracket];
                below[bracket] += position < low[bracket];
#else
                // The borrow counts it for nothing.
                const u64 gap = (u64)position - low[bracket];
                below[bracket] -= (u32)(gap >> 32);
#endif
                is_inside |= (rank)gap <= width[bracket];
            }
            inside |= is_inside ? 1u << step : 0;
        }
        inside &= (u32)(((u64)1 << (end + GROUP_SIZE - 1 - local_id()) / GROUP_SIZE) - 1);
        if (inside != 0) {
            u32 slot = local_atomic_add(state, count_ones_u32(inside));
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                if (inside & 1u << step) {
                    staged[slot++] = (stored)bits[step];
                }
            }
        }
        group_barrier();
        const u32 count = state[0];
        group_barrier();
        if (count >= BATCH || start + stride >= len) {
            flush(state, staged, count, capacity, search, kept);
        }
    }

    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        local_atomic_add(state + 2 + bracket, below[bracket]);
    }
    group_barrier();
    for (u32 bracket = local_id(); bracket < BRACKETS; bracket += GROUP_SIZE) {
        add_to_counter(search->below + bracket, state[2 + bracket]);
    }
}
