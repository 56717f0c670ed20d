// One group of threads finds the values on both sides of TARGETS quantiles of a group of values.
//
// Each read counts the values in a target's range of ranks by bins, and keeps the bin that holds it.
// Once the range has a single value or a single rank, a last read picks out that and the next above it.
// As soon as the ranges' values fit in local memory, they are copied there for the remaining reads.

// The copies take the upper half of the bins.
#define MOST_COPIES ((TARGETS << MOST_BITS) / 2 * 4 / sizeof(rank))

typedef struct {
    u64 groups;
    u64 quantiles;
    u64 longest; // longer groups are left alone
} Task;

// The start of `Partial` in the moments' kernel.
typedef struct {
    u64 count;
    u64 low;
    u64 high;
    u64 sums[6];
} Partial;

typedef struct {
    u64 count;
    rank low; // the ranks of the group's extrema
    rank high;
} Survey;

FUNCTION Survey survey(GLOBAL const Partial *blocks, u64 len) {
    Survey all = {0, NO_RANK, 0};
    for (u64 block = 0; block * BLOCK < len; block++) {
        if (blocks[block].count != 0) {
            all.count += blocks[block].count;
            all.low = min(all.low, (rank)blocks[block].low);
            all.high = max(all.high, (rank)blocks[block].high);
        }
    }
    return all;
}

// The host's `QuantilePosition`.
typedef struct {
    u32 lower;
    bool is_whole; // the upper position is the same
} Position;

FUNCTION Position position_of(u64 count, u64 quantile_bits) {
    const u64 point = wide_bits(wide_mul(wide_of_count(count - 1), wide_from_bits(quantile_bits)));
    const u32 exponent = (u32)(point >> 52) & 0x7ff;
    Position position = {0, quantile_bits << 1 == 0};
    if (exponent >= 1023) {
        position.lower = (u32)((point << 11 | (u64)1 << 63) >> ((1023 + 63 - exponent) & 63));
        position.is_whole = point << ((12 + exponent - 1023) & 63) == 0;
    }
    return position;
}

// What a read found of a target: its bin, and how many values in that sort before it and in all.
typedef struct {
    u32 bin;
    u32 before;
    u32 among;
} Place;

FUNCTION u32 bit_length(u64 value) {
    return 64 - leading_zeros_u64(value);
}

// Finds the target among `1 << bits` bins. The whole group must call it.
FUNCTION void place_target(LOCAL u32 *bins, u32 bits, u32 before, LOCAL u32 *exchange, LOCAL Place *place) {
    const u32 share = max((1u << bits) / GROUP_SIZE, 1u), first = local_id() * share, end = min(first + share, 1u << bits);
    u32 own = 0;
    for (u32 bin = first; bin < end; bin++) {
        // Threads start at different bins of their shares, and so in different banks.
        own += bins[bin ^ (local_id() * share / 32 & (share - 1))];
    }
    // The subtraction wraps for the bins after the target's.
    before -= group_prefix(own, exchange);
    for (u32 bin = first; bin < end && before < own; bin++) {
        const Place here = {bin, before, bins[bin]};
        if (before < here.among) {
            *place = here;
        }
        before -= here.among;
    }
    group_barrier();
}

// Thread 0 gets the least of `own` over the group. The whole group must call it.
FUNCTION rank group_least(rank own, LOCAL rank *exchange) {
#if PREFIX_LANES > 1
    UNROLL for (u32 mask = 1; mask < PREFIX_LANES; mask *= 2) {
        const rank low = wave_shuffle_xor((u32)own, mask);
        own = min(own, ELEMENT_BYTES == 8 ? (rank)((u64)wave_shuffle_xor((u32)((u64)own >> 32), mask) << 32) | low : low);
    }
#endif
    if (local_id() % PREFIX_LANES == 0) {
        exchange[local_id() / PREFIX_LANES] = own;
    }
    group_barrier();
    for (u32 slot = 0; slot < PREFIX_SLOTS && local_id() == 0; slot++) {
        own = min(own, exchange[slot]);
    }
    group_barrier();
    return own;
}

KERNEL void select_in_groups(Task task, GLOBAL const u64 *RESTRICT quantiles, GLOBAL const u64 *RESTRICT bounds,
                             GLOBAL const Partial *RESTRICT partials, GLOBAL const stored *RESTRICT input, GLOBAL u64x2 *results) {
    LOCAL_POOL(u32, bins);
    LOCAL_ARRAY(u32, exchange, PREFIX_SLOTS);
    LOCAL_ARRAY(rank, least, PREFIX_SLOTS);
    LOCAL_ARRAY(Place, places, TARGETS);
    LOCAL_ARRAY(u32, copied, 1);

    const u32 jobs_each = (u32)(task.quantiles + TARGETS - 1) / TARGETS;
    for (u32 job = group_id(); job < task.groups * jobs_each; job += group_count()) {
        const u32 group = job / jobs_each, first_quantile = job % jobs_each * TARGETS;
        const u64 start = bounds[group], whole_len = bounds[group + 1] - start;
        const Survey all = survey(partials + first_span(group, start), whole_len > task.longest ? 0 : whole_len);
        const u32 len = all.low < all.high ? (u32)whole_len : 0;
        Values values = {input + start, (LOCAL rank *)(bins + (TARGETS << MOST_BITS) / 2), len, false};
        rank low[TARGETS];
        Place found[TARGETS];
        bool is_whole[TARGETS];
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            const Position position = position_of(all.count, quantiles[min(first_quantile + target, (u32)task.quantiles - 1)]);
            const Place unknown = {0, position.lower, len};
            is_whole[target] = position.is_whole;
            low[target] = all.low;
            found[target] = unknown;
        }

        // Each target's range is the `1 << unknown` ranks from its `low`, as far as the group has them.
        u32 unknown = len > 0 ? bit_length(all.high - all.low) : 0;
        for (bool crowded = true, fits = false; crowded && unknown > 0;) {
            rank width[TARGETS];
            bool coincide = true;
            UNROLL for (u32 target = 0; target < TARGETS; target++) {
                width[target] = min((rank)(NO_RANK >> (8 * sizeof(rank) - unknown)), (rank)(all.high - low[target]));
                coincide &= low[target] == low[0];
            }
            if (fits) {
                copy_values(values, low, width, copied);
            }
            group_barrier();
            values.len = fits ? *copied : values.len;
            values.are_copied |= fits;

            // A lone range has the others' bins too.
            const u32 room = MOST_BITS + coincide - values.are_copied, bits = min(unknown, min(bit_length(values.len) + 1, room));
            unknown -= bits;
            clear_local(bins, (coincide ? 1 : TARGETS) << bits);
            group_barrier();
            if (coincide) {
                count_values(values, low, width, 1, bins, bits, unknown);
            } else {
                count_values(values, low, width, TARGETS, bins, bits, unknown);
            }
            clear_local(copied, 1);
            group_barrier();
            UNROLL for (u32 target = 0; target < TARGETS; target++) {
                u32 owner = target;
                UNROLL for (u32 back = 1; back <= target; back++) {
                    owner = low[target - back] == low[target] ? target - back : owner;
                }
                place_target(bins + (owner << bits), bits, found[target].before, exchange, places + target);
            }
            u32 among = 0;
            crowded = false;
            fits = !values.are_copied;
            UNROLL for (u32 target = 0; target < TARGETS; target++) {
                found[target] = places[target];
                low[target] += (rank)found[target].bin << unknown;
                crowded |= found[target].among > 1;
                // The next value must be among the copies too.
                fits &= found[target].before + 1 < found[target].among;
                among += min(found[target].among, (u32)MOST_COPIES + 1);
            }
            fits &= among <= MOST_COPIES;
        }

        // Distances from the range's start and from its end. A rank below either wraps round.
        rank inside[TARGETS], after[TARGETS];
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            inside[target] = after[target] = NO_RANK;
        }
        for (u32 first = local_id(); first < values.len; first += DEPTH * GROUP_SIZE) {
            rank ranks[DEPTH];
            load_ranks(ranks, values, first);
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                UNROLL for (u32 target = 0; target < TARGETS; target++) {
                    const rank distance = ranks[step] - low[target];
                    inside[target] = min(inside[target], distance);
                    after[target] = min(after[target], (rank)(distance - ((rank)1 << unknown)));
                }
            }
        }
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            const rank value = low[target] + group_least(inside[target], least);
            const rank next = low[target] + ((rank)1 << unknown) + group_least(after[target], least);
            if (local_id() == 0 && first_quantile + target < task.quantiles) {
                const bool repeats = is_whole[target] || found[target].before + 1 < found[target].among;
                results[group * task.quantiles + first_quantile + target] =
                    len > 0 ? make_u64x2(value, repeats ? value : next) : make_u64x2(all.high, all.high);
            }
        }
    }
}
