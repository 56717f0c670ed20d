// Writes a key that ties with the best of each block of DEPTH keys. A row has `blocks`, which is 2 or more.
KERNEL void best_of_blocks(PARAMETERS) {
    LOCAL_POOL(cell, cells);
    const Tile tile = own_tile(tiles);
    stage_tile(cells, keys + keys_offset, tile, decoded(GREATEST_CODE, coding));

    rank best = GREATEST_CODE;
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        best = min(best, tied_code(cells[BLOCKED(step)], coding));
    }
    const u32 slot = local_id() * DEPTH, row = slot >> tile.run_bits, column = slot - (row << tile.run_bits);
    if (row < tile.rows && column < tile.columns) {
        bests[(tile.row + row) * blocks + tile.part * GROUP_SIZE + column / DEPTH] = (stored)decoded(best, coding);
    }
}
