// Orders elements by their bits alone, so that no floating-point mode can change an answer.
//
// An element's rank is its position among its type's values, from 0 to LAST_RANK. The two zeros
// share a rank, neighbouring floats are 1 apart, and every NaN ranks above LAST_RANK.

typedef STORED stored;
typedef RANK rank;

#define NO_RANK (~(rank)0)
#define SIGN_BIT ((rank)1 << (8 * ELEMENT_BYTES - 1))

#if IS_FLOAT
#define INFINITY_BITS (SIGN_BIT - ((rank)1 << MANTISSA_BITS))
#define LAST_RANK (2 * INFINITY_BITS)
#elif IS_BOOL
#define LAST_RANK ((rank)1)
#else
#define LAST_RANK (SIGN_BIT | (SIGN_BIT - 1))
#endif

FUNCTION rank rank_of(rank bits) {
#if IS_FLOAT
    // A negative NaN wraps round to the top.
    return INFINITY_BITS + (bits >= SIGN_BIT ? SIGN_BIT - bits : bits);
#elif IS_BOOL
    return bits != 0;
#elif IS_SIGNED
    return bits ^ SIGN_BIT;
#else
    return bits;
#endif
}

// The inverse, for a number. A zero comes back positive.
FUNCTION rank bits_of_rank(rank position) {
#if IS_FLOAT
    return position < INFINITY_BITS ? SIGN_BIT + INFINITY_BITS - position : position - INFINITY_BITS;
#else
    return rank_of(position);
#endif
}

FUNCTION bool is_nan(rank position) {
#if IS_FLOAT
    return position > LAST_RANK;
#else
    return false;
#endif
}

#if IS_FLOAT && ELEMENT_BYTES <= 4
// The bits of the f32 that has the same value.
FUNCTION u32 single_bits(rank bits) {
#if MANTISSA_BITS == 10
    return f32_bits(f16_to_f32(bits));
#else
    return bits << (23 - MANTISSA_BITS);
#endif
}
#endif

FUNCTION u32x4 load_wide(GLOBAL const stored *from) {
    return *(GLOBAL const u32x4 *)from;
}

FUNCTION u32 word_of(u32x4 packet, u32 word) {
    return word == 0 ? packet.x : word == 1 ? packet.y : word == 2 ? packet.z : packet.w;
}

// The bits of one of a packet's numbers.
FUNCTION rank lane_of(u32x4 packet, u32 lane) {
#if ELEMENT_BYTES == 8
    return (u64)word_of(packet, 2 * lane + 1) << 32 | word_of(packet, 2 * lane);
#else
    return (stored)(word_of(packet, lane * ELEMENT_BYTES / 4) >> (lane * ELEMENT_BYTES % 4 * 8));
#endif
}
