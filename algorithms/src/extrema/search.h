// A team of threads finds both extrema of a stretch of elements. Side 0 is the least, 1 the greatest.
//
// Keeping an index for every element would cost more than the loads do. So a thread notes only the
// packet that holds its best, and the team's winner is found in its packet afterwards.

#define SHALLOW ((DEPTH + 1) / 2)

typedef struct {
    Merit merit[2];
    u32 index[2];
} Best;

FUNCTION void offer(Best *best, u32 side, Merit merit, u32 index, Constants constants) {
    if (beats(merit, best->merit[side], side, constants)) {
        best->merit[side] = merit;
        best->index[side] = index;
    }
}

FUNCTION void offer_element(Best *best, element value, u32 index, Constants constants) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        offer(best, side, merit_of(value, side, constants), index, constants);
    }
}

FUNCTION void offer_packet(Best *best, u32x4 packet, u32 index, Constants constants) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        Merit leading = merit_of(element_in(packet, 0), side, constants);
        UNROLL for (u32 lane = 1; lane < LANES; lane++) {
            const Merit next = merit_of(element_in(packet, lane), side, constants);
            if (beats(next, leading, side, constants)) {
                leading = next;
            }
        }
        offer(best, side, leading, index, constants);
    }
}

// One member's share of `len` elements from `input[start]`, which it sees in ascending order.
// To see one twice does no harm, so every member starts from the first and none idles at the end.
FUNCTION Best search_share(GLOBAL const element *input, u64 start, u32 len, u32 member, u32 team, Constants constants) {
    input += start;
    const element first = input[0];
    Best best = {{opening_merit(first, 0, constants), opening_merit(first, 1, constants)}, {0, 0}};

    const u32 head = min((u32)((0 - start) % LANES), len), packets = (len - head) / LANES;
    for (u32 index = member; index < head; index += team) {
        offer_element(&best, input[index], index, constants);
    }
    GLOBAL const u32x4 *wide = (GLOBAL const u32x4 *)(input + head);
    u32 next = member;
    // Constant strides leave the registers to the loads.
    for (; team == GROUP_SIZE && next + (DEPTH - 1) * GROUP_SIZE < packets; next += DEPTH * GROUP_SIZE) {
        u32x4 loaded[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            loaded[step] = (wide + next)[step * GROUP_SIZE];
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            offer_packet(&best, loaded[step], head + (next + step * GROUP_SIZE) * LANES, constants);
        }
    }
    for (; next < packets; next += SHALLOW * team) {
        u32x4 loaded[SHALLOW];
        UNROLL for (u32 step = 0; step < SHALLOW; step++) {
            loaded[step] = wide[min(next + step * team, packets - 1)];
        }
        UNROLL for (u32 step = 0; step < SHALLOW; step++) {
            offer_packet(&best, loaded[step], head + min(next + step * team, packets - 1) * LANES, constants);
        }
    }
    for (u32 index = head + packets * LANES + member; index < len; index += team) {
        offer_element(&best, input[index], index, constants);
    }
    return best;
}

// Whether the element at `index` should replace the one at `held_index`.
FUNCTION bool displaces(Merit merit, u32 index, Merit held, u32 held_index, u32 side, Constants constants) {
    return index < held_index ? !beats(held, merit, side, constants) : beats(merit, held, side, constants);
}

// Only member 0 gets its team's result. The whole group must call it.
FUNCTION Best team_best(Best own, u32 member, u32 team, LOCAL Best *exchange, Constants constants) {
    const u32 slot = (local_id() - member) / 2;
    for (u32 reach = team / 2; reach > 0; reach /= 2) {
        if (member >= reach && member < 2 * reach) {
            exchange[slot + member - reach] = own;
        }
        group_barrier();
        if (member < reach) {
            const Best other = exchange[slot + member];
            UNROLL for (u32 side = 0; side < 2; side++) {
                if (displaces(other.merit[side], other.index[side], own.merit[side], own.index[side], side, constants)) {
                    own.merit[side] = other.merit[side];
                    own.index[side] = other.index[side];
                }
            }
        }
        group_barrier();
    }
    return own;
}

typedef struct {
    element value;
    u64 column;
} Winner;

// The first element that is as good as `merit`, in the packet at `index`.
FUNCTION Winner pinpoint(GLOBAL const element *input, u32 len, u32 index, Merit merit, u32 side, Constants constants) {
    Winner found = {input[index], index};
    UNROLL for (u32 back = 1; back <= LANES; back++) {
        const u32 place = min(index + LANES - back, len - 1);
        const Winner candidate = {input[place], place};
        if (!is_skipped(merit) && !beats(merit, merit_of(candidate.value, side, constants), side, constants)) {
            found = candidate;
        }
    }
    return found;
}
