// Finds the values that tie with a bracket's end by the hash of `ties.h`, and one comparison.

// Its slots do not tell whether a value is inside a bracket.
#define FIRST_INSIDE 0

typedef struct {
    rank patterns[TIE_SLOTS];
    u32 counts[TIE_SLOTS + 1];
} Ties;

// The whole group must call it.
FUNCTION void prepare_ties(LOCAL Ties *ties, GLOBAL const Selection *selection) {
    for (u32 slot = local_id(); slot < TIE_SLOTS; slot += GROUP_SIZE) {
        // A slot that is not used has the pattern of one that is.
        rank held = SIGN_BIT;
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
            const rank pattern = bits_of_rank((rank)selection->ends[place]);
            held = tie_slot(pattern, selection->multiplier) == slot ? pattern : held;
        }
        ties->patterns[slot] = held;
    }
}

// Other values have a spare count, which takes less time than a branch.
FUNCTION u32 offset_of_count(LOCAL const Ties *ties, rank bits, u32 multiplier) {
    const u32 slot = tie_slot(bits, multiplier);
    return ties->patterns[slot] == bits ? 4 * slot : 4 * TIE_SLOTS;
}

// Whether a slot counts the values of this rank.
FUNCTION bool holds_end(LOCAL const Ties *ties, u32 slot, GLOBAL const u64 *ends, u32 place) {
    return rank_of(ties->patterns[slot]) == ends[place];
}

FUNCTION bool holds_below(u32 slot, GLOBAL const u64 *ends, u32 bracket) {
    return false;
}
