// One group turns the samples' estimates into the filter's brackets. At least half of the estimates from below are
// likely not to be above the true value, whatever the data, so one that comes well before their middle is a safe end.

#define RUN (GROUP_SIZE * SORT_DEPTH / 16)

// The first of some multipliers with which `ties.h` keeps the ends apart, or else 0.
FUNCTION u32 multiplier_for(const rank *ends) {
    rank patterns[TARGETS + 1] = {SIGN_BIT};
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        patterns[place + 1] = bits_of_rank(ends[place]);
    }
    for (u32 attempt = 0, multiplier = 0x9e3779b1u; attempt < 64; attempt++, multiplier *= 0x85ebca6bu) {
        bool are_apart = true;
        UNROLL for (u32 pair = 0; pair < (TARGETS + 1) * TARGETS; pair++) {
            const rank one = patterns[pair / TARGETS], other = patterns[pair % TARGETS];
            are_apart &= one == other || tie_slot(one, multiplier) != tie_slot(other, multiplier);
        }
        if (are_apart) {
            return multiplier;
        }
    }
    return 0;
}

KERNEL void plan_brackets(PARAMETERS) {
    LOCAL_POOL(rank, sorted);
    rank ranks[SORT_DEPTH];
    UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
        const u32 place = (local_id() * SORT_DEPTH + step) / RUN, sample = (local_id() * SORT_DEPTH + step) % RUN;
        ranks[step] = place < TARGETS && sample < samples ? (rank)estimates[place * samples + sample] : NO_RANK;
    }
    sort_into(sorted, ranks, RUN);
    if (local_id() == 0) {
        const Counter zero = {0, 0};
        rank ends[TARGETS];
        bool has_ties = false;
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
            LOCAL const rank *own = sorted + place * RUN;
            ends[place] = own[place % 2 == 0 ? margin : samples - 1 - margin];
            has_ties |= ends[place] == own[place % 2 == 0 ? tied_margin : samples - 1 - tied_margin];
            selection->ends[place] = ends[place];
            // Rusticl 22 miscompiles a chained assignment of structs in global memory.
            selection->below[place / 2] = zero;
            selection->tied[place] = zero;
        }
        selection->multiplier = seeks_ties && has_ties ? multiplier_for(ends) : 0;
        selection->kept = selection->overflows = selection->claimed = 0;
    }
}
