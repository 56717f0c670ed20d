// Writes a result for each pair: its distance, or a byte of the mask.

#if WRITES_DISTANCES
typedef u64 result;
#define result_of(verdict) ((verdict).nan ? ~(u64)0 : (u64)((verdict).distance >> DISTANCE_SHIFT))
#else
typedef u8 result;
#define result_of(verdict) (verdict).equal
#endif

typedef struct {
    Pairs pairs;
    GLOBAL result *results;
} Visitor;

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index, LANES);
}

#define FOUR_BYTES(first) ((u32)(results[first] | results[first + 1] << 8 | results[first + 2] << 16 | results[first + 3] << 24))

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    result results[LANES];
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        const Verdict verdict = judge(visitor->pairs.terms, packet, lane);
        results[lane] = result_of(verdict);
    }
    // As few stores as the packet's results fit.
    GLOBAL result *to = visitor->results + index;
#if LANES == 1
    *to = results[0];
#elif WRITES_DISTANCES
    UNROLL for (u32 lane = 0; lane < LANES; lane += 2) {
        *(GLOBAL u64x2 *)(to + lane) = make_u64x2(results[lane], results[lane + 1]);
    }
#elif LANES == 2
    *(GLOBAL u16 *)to = (u16)(results[0] | results[1] << 8);
#elif LANES == 4
    *(GLOBAL u32 *)to = FOUR_BYTES(0);
#else
    *(GLOBAL u32x2 *)to = make_u32x2(FOUR_BYTES(0), FOUR_BYTES(4));
#endif
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const Verdict verdict = judge(visitor->pairs.terms, load_pairs(visitor->pairs, index, 1), 0);
    visitor->results[index] = result_of(verdict);
}
