// Where each key goes when a group sorts its keys by one digit.
//
// They are dealt to waves in order, and within a wave to lanes in turn. A device without wave operations has waves of one thread.
// The including kernel defines `tally`, the type of a count.

#define LANES WAVE_LANES
#define OWNED_COUNTS (RADIX / LANES)

// Turns each wave's count of each digit into its first slot, and notes each digit's first slot and the end of the last.
// The slots may take the counts' place, if those are `u16` too. The whole group must call it.
FUNCTION void assign_slots(LOCAL const tally *counts, LOCAL u16 *next_slots, LOCAL u16 *first_slots, LOCAL u32 *exchange) {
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
            first_slots[digit] = (u16)slot;
        }
        next_slots[wave * RADIX + digit] = (u16)slot;
        slot += count;
    }
    if (local_id() == GROUP_SIZE - 1) {
        first_slots[RADIX] = (u16)slot;
    }
}
