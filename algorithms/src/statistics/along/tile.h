// Which lane of which line a thread has, and the loading of that lane from an expression.
//
// A group takes a tile: some neighbouring lines, and for each a team of its threads with a lane each. A team that is
// too small for a block's lanes has one *part* of them, those whose numbers are alike modulo the parts.

typedef struct {
    const Operands *operands;
    Offsets line;
    u64 start;
    u32 lane_bits;
} Block;

typedef struct {
    Block block;
    u32 len;  // of the block, or 0 if the thread has no lane
    u32 lane;
    u32 line_in_tile;
    u32 first_line;  // of the tile, among the launch's
    u32 slot;        // among the line's partials, in the order that they merge
} Seat;

FUNCTION u32 lines_in_tile(Tiles tiles) {
    return GROUP_SIZE >> tiles.team_bits;
}

FUNCTION Seat seat_in(Tiles tiles, const Operands *operands, u32 unit) {
    const u32 width = lines_in_tile(tiles), width_bits = 31 - leading_zeros_u32(width), parts = 1u << tiles.part_bits;
    // Threads that are neighbours take neighbours in memory.
    const u32 member = tiles.are_columns ? local_id() >> width_bits : local_id() & ((1u << tiles.team_bits) - 1);
    Seat seat;
    seat.line_in_tile = tiles.are_columns ? local_id() & (width - 1) : local_id() >> tiles.team_bits;
    seat.first_line = unit % tiles.across * width;
    const u32 piece = unit / tiles.across, part = piece & (parts - 1), line = seat.first_line + seat.line_in_tile;
    seat.slot = piece - part + reversed(part, parts);
    seat.lane = member << tiles.part_bits | part;
    seat.block.operands = operands;
    seat.block.line = moved(operands, origin(operands), INNER, AXES, tiles.first_line + min(line, tiles.lines - 1));
    seat.block.start = (u64)(piece >> tiles.part_bits) * BLOCK;
    const u32 len = (u32)min(tiles.len - seat.block.start, (u64)BLOCK);
    seat.block.lane_bits = lane_bits_in(len);
    seat.len = line < tiles.lines && seat.lane >> seat.block.lane_bits == 0 ? len : 0;
    return seat;
}

// How many of the lane's values come after value `first`.
FUNCTION u32 values_after(Block block, u32 first, u32 len) {
    return (len - 1 - first) >> block.lane_bits;
}

// Moves from the lane's value `index` to its next.
FUNCTION Offsets next_in_lane(Block block, Offsets offsets, u32 index) {
    const u32 lanes = 1u << block.lane_bits;
    return INNER == 1 ? moved(block.operands, offsets, 0, 1, lanes) : moved(block.operands, block.line, 0, INNER, block.start + index + lanes);
}

// The next DEPTH values of the lane that has value `first`, with `padding` for those at or past `len`.
//
// The branch also keeps the loads together. Without it, a compiler moves each down to its use, behind any division.
FUNCTION void load_lane(rank *bits, Block block, u32 first, u32 len, rank padding) {
    const Operands *operands = block.operands;
    const u32 after = values_after(block, first, len);
    Offsets offsets = moved(operands, block.line, 0, INNER, block.start + first);
    Loaded loaded[DEPTH];
    if (after >= DEPTH - 1) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            loaded[step] = load_inputs(operands, offsets, 1);
            offsets = next_in_lane(block, offsets, first + (step << block.lane_bits));
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            loaded[step] = step <= after ? load_inputs(operands, offsets, 1) : no_inputs();
            offsets = next_in_lane(block, offsets, first + (step << block.lane_bits));
        }
    }
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const rank value = (rank)evaluate(operands, loaded[step], 0).x;
        bits[step] = step <= after ? value : padding;
    }
}
