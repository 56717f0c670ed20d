// How a group learns the sums of the tiles before its own, in the same launch, without relying on any other group.
//
// A row has a tree of nodes in global memory: at level 0 each tile's sum, and at each level above, that of WAVE_LANES
// nodes. A group publishes its own sum, and each of its waves reads the earlier siblings at one level. If one has not
// come after so many polls, the group computes what is missing itself, as in Smith, Levien and Owens's "Decoupled
// Fallback". Whoever publishes a node gives it the same bits.
//
// Each word of a node has 31 bits of the sum and a mark, so no order among the words is needed.

#define NODE_WORDS ((u32)(8 * sizeof(Sum) + 30) / 31)

typedef struct {
    GLOBAL u32 *words;
    u64 tiles;
} Nodes;

FUNCTION GLOBAL u32 *node_at(Nodes nodes, u32 level, u64 index) {
    return nodes.words + (2 * nodes.tiles - (2 * nodes.tiles >> level) + index) * NODE_WORDS;
}

FUNCTION void publish(GLOBAL u32 *node, Sum sum) {
    UNROLL for (u32 word = 0; word < NODE_WORDS; word++) {
        global_atomic_compare_swap(node + word, 0, (u32)((u64)sum_bits(sum) >> 31 * word) << 1 | 1);
    }
}

// Whether the node has been published. A stale read would only cost time, and atomics would queue for the same words.
FUNCTION bool fetch(GLOBAL const volatile u32 *node, Sum *sum) {
    u64 bits = 0;
    u32 marks = 1;
    UNROLL for (u32 word = 0; word < NODE_WORDS; word++) {
        const u32 read = node[word];
        bits |= (u64)(read >> 1) << 31 * word;
        marks &= read;
    }
    *sum = sum_from_bits(bits);
    return marks != 0;
}

// Sets `lefts[bit]`, for each set bit of `tile`, to the sum of the tiles that the bit stands for; or else adds to
// `missing`. The last tile under a node publishes it, and waits for no other level first, which would form a chain.
FUNCTION void look_back(Nodes nodes, u64 tile, u32 polls, LOCAL Sum *lefts, LOCAL u32 *missing) {
    const u32 level = local_id() / WAVE_LANES, lane = local_id() % WAVE_LANES, shift = min(level * LANE_BITS, 48u);
    const u32 digit = (u32)(tile >> shift) % WAVE_LANES;
    const bool is_last = ((tile + 1) & (((u64)WAVE_LANES << shift) - 1)) == 0;
    Sum sum = ZERO;
    bool has_sum = lane >= digit && !is_last;
    for (u32 poll = 0; poll < polls && !has_sum; poll++) {
        has_sum = fetch(node_at(nodes, level, (tile >> shift) - digit + lane), &sum);
    }
    const bool is_whole = wave_min(has_sum, sizeof(u32)) != 0;
    UNROLL for (u32 bit = 0; bit < LANE_BITS; bit++) {
        const Sum sibling = shuffled(sum, 1u << bit);
        if (lane == digit) {
            lefts[level * LANE_BITS + bit] = sibling;
        }
        sum += sibling;
    }
    if (lane == 0 && !is_whole) {
        local_atomic_add(missing, 1);
    } else if (lane == 0 && is_last) {
        publish(node_at(nodes, level + 1, tile >> shift >> LANE_BITS), sum);
    }
}

// Counts in the sum of 2 to the power `bit` tiles from `first`, and publishes the nodes that this completes.
FUNCTION void count_in(Nodes nodes, LOCAL Sum *lefts, u64 first, u32 bit, Sum sum) {
    while (first >> bit & 1) {
        sum = lefts[bit++] + sum;
        if (bit % LANE_BITS == 0) {
            publish(node_at(nodes, bit / LANE_BITS, first >> bit), sum);
        }
    }
    lefts[bit] = sum;
}

// Counts in the largest published nodes from `next` on, and returns the first tile that none covers, or `end`.
FUNCTION u64 count_published(Nodes nodes, LOCAL Sum *lefts, u64 next, u64 end) {
    for (u32 level = WAVES; level > 0 && next < end;) {
        const u32 bit = min(--level * LANE_BITS, 48u);
        Sum sum;
        if ((next & (((u64)1 << bit) - 1)) == 0 && (end - next) >> bit > 0 && fetch(node_at(nodes, level, next >> bit), &sum)) {
            count_in(nodes, lefts, next, bit, sum);
            next += (u64)1 << bit;
            level = WAVES;
        }
    }
    return next;
}

// Sets `lefts` as `look_back` would, summing each tile that has not been published. The whole group must call it.
FUNCTION void fall_back(Nodes nodes, GLOBAL const stored *row, u64 tile, Sum own, LOCAL Sum *lefts, LOCAL Sum *exchange,
                        LOCAL u64 *reached) {
    for (u64 next = 0;; next++) {
        if (local_id() == 0) {
            *reached = count_published(nodes, lefts, next, tile);
        }
        group_barrier();
        next = *reached;
        if (next == tile) {
            break;
        }
        Sum values[DEPTH], tree[DEPTH], siblings[GROUP_BITS];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            values[step] = widened((row + next * TILE + local_id() * DEPTH)[step]);
        }
        const Sum total = group_sweep_up(sweep_up(values, tree), siblings, exchange);
        if (local_id() == 0) {
            publish(node_at(nodes, 0, next), total);
            count_in(nodes, lefts, next, 0, total);
        }
    }
    if (local_id() == 0) {
        count_in(nodes, lefts, tile, 0, own);
    }
    group_barrier();
}
