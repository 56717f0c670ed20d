FUNCTION Sum sweep_up_own(LOCAL const cell *cells, Sum *values, Sum *tree) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        values[step] = widened((rank)cells[BLOCKED(step)]);
    }
    return sweep_up(values, tree);
}

// A group sums a tile, with one read and one write. `words` is all zeros, and is used only if rows have several parts.
KERNEL void scan_rows(PARAMETERS) {
    LOCAL_POOL(cell, cells);
    LOCAL_ARRAY(Sum, exchange, WAVES);
    LOCAL_ARRAY(Sum, lefts, WAVES * LANE_BITS);
    LOCAL_ARRAY(u64, reached, 1);
    LOCAL_ARRAY(u32, missing, 1);
    const Tile tile = own_tile(tiles);
    const u32 run = 1u << tile.run_bits;
    if (local_id() == 0) {
        *missing = 0;
    }
    stage_tile(cells, input + input_offset, tile, 0);

    Sum values[DEPTH], tree[DEPTH], siblings[GROUP_BITS], before = ZERO;
    const Sum total = group_sweep_up(sweep_up_own(cells, values, tree), siblings, exchange);
    if (tiles.parts > 1) {
        const Nodes nodes = {words + tile.row * 2 * tiles.parts * NODE_WORDS, tiles.parts};
        if (local_id() == 0) {
            publish(node_at(nodes, 0, tile.part), total);
        }
        look_back(nodes, tile.part, polls, lefts, missing);
        group_barrier();
        if (*missing != 0) {
            fall_back(nodes, input + input_offset + tile.row * tiles.len, tile.part, total, lefts, exchange, reached);
        }
        for (u32 rest = (u32)tile.part; rest != 0;) {
            const u32 bit = 31 - leading_zeros_u32(rest);
            before += lefts[bit];
            rest ^= 1u << bit;
        }
    }
    const u32 member = (local_id() * DEPTH & (run - 1)) / DEPTH;
    UNROLL for (u32 bit = GROUP_BITS; bit > 0; bit--) {
        before = member >> (bit - 1) & 1 ? before + siblings[bit - 1] : before;
    }

    // Sweeping up again takes less than keeping the registers would.
    sweep_up_own(cells, values, tree);
    sweep_down(tree, before, run);
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        cells[BLOCKED(step)] = narrowed(tree[step] + values[step]);
    }
    group_barrier();
    EACH_STRIPED(tile, (output + output_offset + tile.start)[offset] = cells[STRIPED(step)])
}
