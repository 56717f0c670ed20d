// Sorts lines that a group holds in registers: Batcher's odd-even network within a thread, and his bitonic
// merge across threads. The time does not depend on the keys.
//
// Each thread has SORT_DEPTH keys of the unsigned type `sort_key`, and its key number `step` has the place
// `local_id() * SORT_DEPTH + step`.

#define SORT_DEPTH (1u << SORT_DEPTH_BITS)
// Keys that a thread passes through local memory at a time.
#define SORT_BATCH (SORT_DEPTH < 8 ? SORT_DEPTH : 8)
#define SORT_EXCHANGE_LEN (SORT_BATCH * GROUP_SIZE)

FUNCTION void order_pair(sort_key *keys, u32 low, u32 high) {
    const sort_key least = min(keys[low], keys[high]);
    keys[high] = max(keys[low], keys[high]);
    keys[low] = least;
}

FUNCTION void sort_own(sort_key *keys, u32 run) {
    UNROLL for (u32 level = 0; level < SORT_DEPTH_BITS; level++) {
        const u32 sorted = 1u << level;
        if (sorted < run) {
            UNROLL for (u32 stage = 0; stage < SORT_DEPTH_BITS; stage++) {
                const u32 reach = sorted >> stage;
                UNROLL for (u32 low = 0; low < SORT_DEPTH; low++) {
                    if (stage == 0 ? (low & reach) == 0 : (low & reach) != 0 && low % (2 * sorted) + reach < 2 * sorted) {
                        order_pair(keys, low, low + reach);
                    }
                }
            }
        }
    }
}

// Sorts a thread's keys, which rise and then fall, or are a rotation of that.
FUNCTION void merge_own(sort_key *keys) {
    UNROLL for (u32 stage = 1; stage <= SORT_DEPTH_BITS; stage++) {
        UNROLL for (u32 low = 0; low < SORT_DEPTH; low++) {
            if ((low & SORT_DEPTH >> stage) == 0) {
                order_pair(keys, low, low + (SORT_DEPTH >> stage));
            }
        }
    }
}

// Steps in the order first, last, second, second last and so on, which keeps mirror images in one batch.
FUNCTION u32 from_both_ends(u32 turn) {
    return turn % 2 == 0 ? turn / 2 : SORT_DEPTH - 1 - turn / 2;
}

// Pairs each key with one of the thread `local_id() ^ mask`: that of the same step, or its mirror image.
FUNCTION void order_across(sort_key *keys, u32 mask, bool keeps_greater, bool is_mirrored, LOCAL sort_key *exchange) {
#if SORT_LANES > 1
    if (mask < SORT_LANES) {
        UNROLL for (u32 first = 0; first < SORT_DEPTH; first += 2) {
            sort_key others[2];
            UNROLL for (u32 turn = 0; turn < 2; turn++) {
                const sort_key sent = keys[from_both_ends(first + (turn ^ is_mirrored))];
                const u64 upper = sizeof(sort_key) > 4 ? wave_shuffle_xor((u32)((u64)sent >> 32), mask) : 0;
                others[turn] = (sort_key)(upper << 32 | wave_shuffle_xor((u32)sent, mask));
            }
            UNROLL for (u32 turn = 0; turn < 2; turn++) {
                sort_key *own = keys + from_both_ends(first + turn);
                *own = keeps_greater ? max(*own, others[turn]) : min(*own, others[turn]);
            }
        }
        return;
    }
#endif
    UNROLL for (u32 first = 0; first < SORT_DEPTH; first += SORT_BATCH) {
        UNROLL for (u32 turn = 0; turn < SORT_BATCH; turn++) {
            exchange[turn * GROUP_SIZE + local_id()] = keys[from_both_ends(first + turn)];
        }
        group_barrier();
        UNROLL for (u32 turn = 0; turn < SORT_BATCH; turn++) {
            const sort_key other = exchange[(turn ^ is_mirrored) * GROUP_SIZE + (local_id() ^ mask)];
            sort_key *own = keys + from_both_ends(first + turn);
            *own = keeps_greater ? max(*own, other) : min(*own, other);
        }
        group_barrier();
    }
}

// Sorts each aligned stretch of `run` places, a power of two up to the whole group's, in ascending order.
// The whole group must call it, with one `run`. Pad a shorter line with the greatest key.
//
// `exchange` has SORT_EXCHANGE_LEN slots. It is not touched while a run lies within SORT_LANES threads.
FUNCTION void sort_runs(sort_key *keys, u32 run, LOCAL sort_key *exchange) {
    sort_own(keys, run);
    for (u32 sorted = 1; sorted * SORT_DEPTH < run; sorted *= 2) {
        order_across(keys, 2 * sorted - 1, (local_id() & sorted) != 0, true, exchange);
        for (u32 reach = sorted / 2; reach > 0; reach /= 2) {
            order_across(keys, reach, (local_id() & reach) != 0, false, exchange);
        }
        merge_own(keys);
    }
}
