// Writes one byte for each pair, and a packet's bytes in one store.

#if LANES == 4
typedef u32 MaskPacket;
#else
typedef u16 MaskPacket;
#endif

typedef struct {
    Pairs pairs;
    GLOBAL u8 *mask;
} Visitor;

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    u32 bytes = 0;
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        const Verdict verdict = judge(visitor->pairs, lane_of(packet.left, lane), lane_of(packet.right, lane));
        bytes |= (u32)verdict.equal << (8 * lane);
    }
    *(GLOBAL MaskPacket *)(visitor->mask + index) = (MaskPacket)bytes;
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const Pairs pairs = visitor->pairs;
    visitor->mask[index] = judge(pairs, pairs.left[index], pairs.right[index]).equal;
}
