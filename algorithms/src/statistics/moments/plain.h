// A block whose values lie side by side in memory.
typedef struct {
    GLOBAL const stored *values;
    u32 lane_bits;
} Block;

// The next DEPTH values of the lane that has value `first`, with `padding` for those at or past `len`.
FUNCTION void load_lane(rank *bits, Block block, u32 first, u32 len, rank padding) {
    // A constant stride leaves the registers to the loads.
    if (1u << block.lane_bits == LANES && first + (DEPTH - 1) * LANES < len) {
        load_column(bits, block.values, first, LANES, len, padding);
        return;
    }
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        bits[step] = padding;
        // As `first` moves only with a load, no compiler keeps a register for each step's offset.
        if (first < len) {
            bits[step] = block.values[first];
            first += 1u << block.lane_bits;
        }
    }
}
