// A team of threads finds both extrema of a stretch of elements. Side 0 is the least, 1 the greatest.
//
// Keeping an index for every element would cost more than the loads do. So a thread notes only the
// packet that holds its best, and the team's winner is found in its packet afterwards.

#define SHALLOW ((DEPTH + 1) / 2)

typedef struct {
    Score score[2];
    u32 index[2];
} Best;

FUNCTION void offer(Best *best, u32 side, Score score, u32 index, Constants constants) {
    if (beats(score, best->score[side], side, constants)) {
        best->score[side] = score;
        best->index[side] = index;
    }
}

FUNCTION void offer_element(Best *best, element value, u32 index, Constants constants) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        offer(best, side, score_of(value, side, constants), index, constants);
    }
}

FUNCTION void offer_packet(Best *best, u32x4 packet, u32 index, Constants constants) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        Score leading = score_of(element_in(packet, 0), side, constants);
        UNROLL for (u32 lane = 1; lane < LANES; lane++) {
            const Score next = score_of(element_in(packet, lane), side, constants);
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
    Best best = {{opening_score(first, 0, constants), opening_score(first, 1, constants)}, {0, 0}};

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
FUNCTION bool displaces(Score score, u32 index, Score held, u32 held_index, u32 side, Constants constants) {
    return index < held_index ? !beats(held, score, side, constants) : beats(score, held, side, constants);
}

FUNCTION Best better(Best own, Best other, Constants constants) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        if (displaces(other.score[side], other.index[side], own.score[side], own.index[side], side, constants)) {
            own.score[side] = other.score[side];
            own.index[side] = other.index[side];
        }
    }
    return own;
}

typedef struct {
    element value;
    u64 column;
} Winner;

// The first element that is as good as `score`, in the packet at `index`.
FUNCTION Winner pinpoint(GLOBAL const element *input, u32 len, u32 index, Score score, u32 side, Constants constants) {
    Winner found = {input[index], index};
    UNROLL for (u32 back = 1; back <= LANES; back++) {
        const u32 place = min(index + LANES - back, len - 1);
        const Winner candidate = {input[place], place};
        if (!is_skipped(score) && !beats(score, score_of(candidate.value, side, constants), side, constants)) {
            found = candidate;
        }
    }
    return found;
}
