// Counts each value in its bin.

#if IN_LOCAL_MEMORY
typedef u32 Bin;
#define add_to_bin local_atomic_add
#else
typedef Counter Bin;
#define add_to_bin add_to_counter
#endif

typedef struct {
    GLOBAL const stored *input;
    TABLE const rank *thresholds;
    TABLE Bin *bins;
    Scale scale;
    // Values that run in one bin are added at once, since threads would queue for it.
    u32 run_bin;
    u32 run_len;
} Visitor;

typedef u32x4 Packet;

FUNCTION void count_value(Visitor *visitor, rank bits) {
    const u32 bin = bin_of(visitor->scale, visitor->thresholds, bits);
    if (bin != visitor->run_bin) {
        add_to_bin(visitor->bins + visitor->run_bin, visitor->run_len);
        visitor->run_bin = bin;
        visitor->run_len = 0;
    }
    visitor->run_len++;
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        count_value(visitor, lane_of(packet, lane));
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    count_value(visitor, visitor->input[index]);
}
