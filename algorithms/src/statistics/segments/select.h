// One group of threads finds the values on both sides of TARGETS quantiles of a segment.
//
// Each read counts the values in a target's range of ranks by bins, and keeps the bin that holds it.
// Once the range has a single value or a single rank, a last read picks out that and the next above it.
// As soon as the ranges' values fit in local memory, they are copied there for the remaining reads.

// The copies take the upper half of the bins.
#define MOST_COPIES ((TARGETS << MOST_BITS) / 2 * 4 / sizeof(rank))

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
    before -= group_prefix_sum(own, exchange);
    for (u32 bin = first; bin < end && before < own; bin++) {
        const Place here = {bin, before, bins[bin]};
        if (before < here.among) {
            *place = here;
        }
        before -= here.among;
    }
    group_barrier();
}

DEFINE_GROUP_MIN(group_least, rank)

typedef struct {
    rank least[WAVES];
    u32 exchange[WAVES];
    Place places[TARGETS];
    u32 copied[1];
} Room;

// How many of the values are numbers, and the ranks of their extrema.
typedef struct {
    u32 count;
    rank low;
    rank high;
} Survey;

// Each target's range is the `1 << unknown` ranks from its `low`, as far as the `greatest`.
typedef struct {
    rank low[TARGETS];
    Place found[TARGETS];
    bool is_whole[TARGETS];
    rank greatest;
    u32 unknown;
} Ranges;

FUNCTION Ranges first_ranges(Survey numbers, const u64 *points) {
    Ranges ranges;
    ranges.greatest = numbers.count > 0 ? numbers.high : 0;
    const rank least = min(numbers.low, ranges.greatest);
    ranges.unknown = bit_length(ranges.greatest - least);
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        const Position position = position_of(numbers.count, points[target]);
        const Place uncounted = {0, (u32)position.lower, ~0u};
        ranges.low[target] = least;
        ranges.found[target] = uncounted;
        ranges.is_whole[target] = position.lower == position.upper;
    }
    return ranges;
}

// Whether the value after the target's is in its range too.
FUNCTION bool is_followed(Place place) {
    return place.before + 1 < place.among;
}

FUNCTION bool is_crowded(const Place *found) {
    bool crowded = false;
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        crowded |= found[target].among > 1;
    }
    return crowded;
}

FUNCTION bool may_be_copied(const Place *found) {
    u32 among = 0;
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        // The next value must be among the copies too.
        among += min(is_followed(found[target]) ? found[target].among : ~0u, (u32)MOST_COPIES + 1);
    }
    return among <= MOST_COPIES;
}

// Writes the neighbours of the first `wanted` targets, among `len` values. The whole group must call it.
FUNCTION void select_in(GLOBAL const stored *input, u32 len, Ranges *ranges, u32 wanted, GLOBAL u64 *neighbours, LOCAL u32 *bins,
                        LOCAL Room *room) {
    Values values = {input, (LOCAL rank *)(bins + (TARGETS << MOST_BITS) / 2), len, false};
    rank *low = ranges->low;
    Place *found = ranges->found;
    u32 unknown = ranges->unknown;
    while (unknown > 0 && is_crowded(found)) {
        const bool fits = !values.are_copied && may_be_copied(found);
        rank width[TARGETS];
        bool coincide = true;
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            width[target] = min((rank)(NO_RANK >> (8 * sizeof(rank) - unknown)), (rank)(ranges->greatest - low[target]));
            coincide &= low[target] == low[0];
        }
        if (fits) {
            copy_values(values, low, width, room->copied);
        }
        group_barrier();
        values.len = fits ? *room->copied : values.len;
        values.are_copied |= fits;

        // A lone range has the others' bins too.
        const u32 most = MOST_BITS + (TARGETS > 1 && coincide) - values.are_copied, bits = min(unknown, min(bit_length(values.len) + 1, most));
        unknown -= bits;
        clear_local(bins, (coincide ? 1 : TARGETS) << bits);
        group_barrier();
        if (coincide) {
            count_values(values, low, width, 1, bins, bits, unknown);
        } else {
            count_values(values, low, width, TARGETS, bins, bits, unknown);
        }
        clear_local(room->copied, 1);
        group_barrier();
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            u32 owner = target;
            UNROLL for (u32 back = 1; back <= target; back++) {
                owner = low[target - back] == low[target] ? target - back : owner;
            }
            place_target(bins + (owner << bits), bits, found[target].before, room->exchange, room->places + target);
        }
        UNROLL for (u32 target = 0; target < TARGETS; target++) {
            found[target] = room->places[target];
            low[target] += (rank)found[target].bin << unknown;
        }
    }

    // Among ties, the counts have mostly told both neighbours already.
    bool repeats[TARGETS], is_known = unknown == 0;
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        repeats[target] = ranges->is_whole[target] || is_followed(found[target]);
        is_known &= repeats[target];
    }
    // Distances from the range's start and from its end. A rank below either wraps round.
    rank inside[TARGETS], after[TARGETS];
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        inside[target] = after[target] = is_known ? 0 : NO_RANK;
    }
    for (u32 first = local_id(); first < (is_known ? 0 : values.len); first += DEPTH * GROUP_SIZE) {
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
        const rank value = low[target] + group_least(inside[target], room->least);
        const rank next = low[target] + ((rank)1 << unknown) + group_least(after[target], room->least);
        if (local_id() == 0 && target < wanted) {
            neighbours[2 * target] = value;
            neighbours[2 * target + 1] = repeats[target] ? value : next;
        }
    }
}
