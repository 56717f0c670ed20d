// Writes a result for each pair: its distance, or a byte of the mask.

#if WRITES_DISTANCES
typedef u64 result;
#define result_of(verdict) ((verdict).nan ? ~(u64)0 : (u64)(verdict).distance)
#else
typedef u8 result;
#define result_of(verdict) (verdict).equal
#endif

typedef struct {
    Pairs pairs;
    GLOBAL result *results;
} Visitor;

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    result results[LANES];
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        const Verdict verdict = judge_lane(visitor->pairs, packet, lane);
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
#else
    *(GLOBAL u32 *)to = (u32)(results[0] | results[1] << 8 | results[2] << 16 | results[3] << 24);
#endif
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const Verdict verdict = judge_element(visitor->pairs, index);
    visitor->results[index] = result_of(verdict);
}
