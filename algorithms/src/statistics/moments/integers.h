// Exact sums of ranks and of their squares, lowest word first.

typedef struct {
    u64 count;
    u64 low;
    u64 high;
    u64 sum[2];
    u64 squares[3];
    u64 padding; // an odd number of words keeps neighbouring lanes in different banks
} Sums;

FUNCTION Partial packed(Sums own) {
    const Partial stored_form = {own.count, own.low, own.high, {own.sum[0], own.sum[1], own.squares[0], own.squares[1], own.squares[2], 0}};
    return stored_form;
}

FUNCTION Sums unpacked(Partial own) {
    const Sums sums = {own.count, own.low, own.high, {own.sums[0], own.sums[1]}, {own.sums[2], own.sums[3], own.sums[4]}, 0};
    return sums;
}

FUNCTION Sums no_values(void) {
    const Sums none = {0, ~(u64)0, 0, {0, 0}, {0, 0, 0}, 0};
    return none;
}

// Returns the carry.
FUNCTION u64 add_word(u64 *word, u64 term) {
    *word += term;
    return *word < term;
}

FUNCTION Sums merged(Sums a, Sums b) {
    a.count += b.count;
    a.low = min(a.low, b.low);
    a.high = max(a.high, b.high);
    a.sum[1] += b.sum[1] + add_word(&a.sum[0], b.sum[0]);
    a.squares[2] += add_word(&a.squares[1], add_word(&a.squares[0], b.squares[0]));
    a.squares[2] += b.squares[2] + add_word(&a.squares[1], b.squares[1]);
    return a;
}

// A lane sums its ranks in limbs, so short that their sums and those of their products need no carries.
#define LIMB_BITS 22
#define LIMBS ((8 * ELEMENT_BYTES + LIMB_BITS - 1) / LIMB_BITS)

// Adds `term` times 2^shift to a number of two or three words, which it does not overflow.
FUNCTION void add_shifted(u64 *words, u32 count, u64 term, u32 shift) {
    const u64 lower = term << shift % 64, upper = term >> 1 >> (63 - shift % 64);
    const u64 rest = upper + add_word(words + shift / 64, lower);
    const u64 carry = add_word(words + shift / 64 + 1, rest);
    if (shift / 64 + 2 < count) {
        words[2] += carry;
    }
}

FUNCTION Sums sum_lane(Block block, u32 lane, u32 len, Watcher *watcher) {
    rank low = NO_RANK, high = 0;
    u32 sums[LIMBS] = {0};
    u64 products[LIMBS * LIMBS] = {0};
    for (u32 first = lane; first < len; first += DEPTH << block.lane_bits) {
        rank bits[DEPTH];
        // The padding has rank 0, which changes nothing but the minimum.
        load_lane(bits, block, first, len, IS_SIGNED ? SIGN_BIT : 0);
#if WATCHES
        if (block.is_whole) {
            watch_column(watcher, bits);
        }
#endif
        key keys[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            keys[step] = key_of(bits[step]);
            high = max(high, keys[step]);
            u32 limbs[LIMBS];
            UNROLL for (u32 limb = 0; limb < LIMBS; limb++) {
                limbs[limb] = (u32)(keys[step] >> limb * LIMB_BITS) % (1u << LIMB_BITS);
                sums[limb] += limbs[limb];
                UNROLL for (u32 other = 0; other < LIMBS; other++) {
                    products[limb * LIMBS + other] += other <= limb ? (u64)limbs[limb] * limbs[other] : 0;
                }
            }
        }
        const u32 last_step = (len - 1 - first) >> block.lane_bits;
        if (last_step < DEPTH - 1) {
            UNROLL for (u32 step = 1; step < DEPTH; step++) {
                keys[step] = step <= last_step ? keys[step] : NO_RANK;
            }
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            low = min(low, keys[step]);
        }
    }
    Sums own = no_values();
    UNROLL for (u32 limb = 0; limb < LIMBS; limb++) {
        add_shifted(own.sum, 2, sums[limb], limb * LIMB_BITS);
        UNROLL for (u32 other = 0; other < LIMBS; other++) {
            add_shifted(own.squares, 3, products[limb * LIMBS + other] << (other < limb), (limb + other) * LIMB_BITS);
        }
    }
    own.count = (len + (1u << block.lane_bits) - 1 - lane) >> block.lane_bits;
    own.low = own.count == 0 ? own.low : low;
    own.high = high;
    return own;
}
