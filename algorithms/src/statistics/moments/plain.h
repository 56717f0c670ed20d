// A block whose values lie side by side in memory.
typedef struct {
    GLOBAL const stored *values;
    u32 lane_bits;
    bool is_whole; // only where the compiler can tell, and it then drops the tests below
} Block;

// Columns by which a whole block's prefetching leads its loads, and the bytes that one hint brings.
#define AHEAD 2
#define LINE_BYTES 128

// The next DEPTH values of the lane that has value `first`, with `padding` for those at or past `len`.
FUNCTION void load_lane(rank *bits, Block block, u32 first, u32 len, rank padding) {
    if (block.is_whole) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            bits[step] = (block.values + first)[step * LANES];
        }
        if (first * DEPTH * ELEMENT_BYTES % LINE_BYTES == 0 && first < BLOCK - AHEAD * DEPTH * LANES) {
            prefetch_global(block.values + first + (first % LANES * (DEPTH - 1) + AHEAD * DEPTH * LANES));
        }
        return;
    }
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
