// Writes an expression's elements: whole packets as far as they go, and then single ones. The output may be an input.

#define OUTPUT (OPERANDS - 1)

// Defines a function that writes `count` runs of `lanes` elements, from element `start` on.
#define DEFINE_WRITER(name, lanes, depth)                                                                                    \
    FUNCTION void name(const Operands *operands, GLOBAL u8 *output, u64 start, u64 count) {                                  \
        const u64 tile = depth * GROUP_SIZE;                                                                                 \
        for (u64 first = group_id() * tile + local_id(); first < count; first += group_count() * tile) {                     \
            Loaded loaded[depth];                                                                                            \
            u64 places[depth];                                                                                               \
            UNROLL for (u32 step = 0; step < depth; step++) {                                                                \
                /* Past the end, a thread loads its own first again, which no other thread writes. */                        \
                const u64 run = first + step * GROUP_SIZE < count ? first + step * GROUP_SIZE : first;                       \
                const Offsets offsets = moved(operands, origin(operands), 0, AXES, start + run * lanes);                     \
                loaded[step] = load_inputs(operands, offsets, lanes);                                                        \
                places[step] = offsets.of[OUTPUT];                                                                           \
            }                                                                                                                \
            UNROLL for (u32 step = 0; step < depth; step++) {                                                                \
                u32x4 packet = make_u32x4(0, 0, 0, 0);                                                                       \
                UNROLL for (u32 lane = 0; lane < lanes; lane++) {                                                            \
                    const u64x2 parts = evaluate(operands, loaded[step], lane);                                              \
                    packet = with_bits(packet, lane * SIZE_OF(OUTPUT), PART_BYTES, parts.x);                                 \
                    if (PART_BYTES < SIZE_OF(OUTPUT)) {                                                                      \
                        packet = with_bits(packet, lane * SIZE_OF(OUTPUT) + PART_BYTES, PART_BYTES, parts.y);                \
                    }                                                                                                        \
                }                                                                                                            \
                if (first + step * GROUP_SIZE < count) {                                                                     \
                    store_bytes(output + places[step], packet, lanes * SIZE_OF(OUTPUT));                                     \
                }                                                                                                            \
            }                                                                                                                \
        }                                                                                                                    \
    }

DEFINE_WRITER(write_packets, PACKET, DEPTH)
#if PACKET > 1
DEFINE_WRITER(write_elements, 1, SINGLES)
#endif

KERNEL void expression(PARAMETERS) {
    DECLARE_OPERANDS(operands)
    write_packets(&operands, output, 0, packets);
#if PACKET > 1
    write_elements(&operands, output, packets * PACKET, len - packets * PACKET);
#endif
}
