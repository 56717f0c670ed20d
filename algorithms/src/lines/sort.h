// Sorts rows that fit a tile, on the chip.

#if KEYS_ALONE

// The codes themselves are sorted. A NaN's says which cell it came from, which keeps its order and its bits.
KERNEL void sort_rows(PARAMETERS) {
    LOCAL_POOL(cell, cells);
    LOCAL_ARRAY(u32, exchange, SORT_EXCHANGE_LEN);
    const Tile tile = own_tile(tiles);
    const u32 last_code = (u32)coding.last_code;
    stage_tile(cells, keys + keys_offset, tile, decoded(GREATEST_CODE, coding));

    u32 codes[DEPTH];
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const u32 code = encoded(cells[BLOCKED(step)], coding);
        codes[step] = code > last_code ? last_code + 1 + BLOCKED(step) : code;
    }
    sort_runs(codes, 1u << tile.run_bits, exchange);
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        const bool is_number = codes[step] <= last_code;
        const u32 kept = cells[is_number ? 0 : codes[step] - last_code - 1];
        codes[step] = is_number ? decoded(codes[step], coding) : kept;
    }
    group_barrier();
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        cells[BLOCKED(step)] = codes[step];
    }
    group_barrier();
    EACH_STRIPED(tile, (sorted + sorted_offset + tile.start)[offset] = cells[STRIPED(step)])
}

#else

// A round for each 16 bits of the codes, from the lowest up, as in a radix sort. It sorts words that have those bits
// above the key's place after the last round, so it is stable, and costs less than comparing wider keys would.
KERNEL void sort_rows(PARAMETERS) {
    LOCAL_POOL(cell, cells);
    LOCAL_ARRAY(u32, exchange, SORT_EXCHANGE_LEN);
    // For each place, the cell whose key is there.
    LOCAL u16 *sources = (LOCAL u16 *)(cells + CELLS);
    const Tile tile = own_tile(tiles);
    const u32 run = 1u << tile.run_bits;
    stage_tile(cells, keys + keys_offset, tile, decoded(GREATEST_CODE, coding));

    u32 words[DEPTH];
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        words[step] = BLOCKED(step);
        sources[BLOCKED(step)] = (u16)words[step];
    }
    for (u32 shift = 0; shift < key_bits; shift += 16) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            words[step] = (u32)(tied_code(cells[words[step]], coding) >> shift) * 0x10000u + BLOCKED(step);
        }
        sort_runs(words, run, exchange);
        group_barrier();
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            words[step] = sources[words[step] & 0xffffu];
        }
        group_barrier();
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            sources[BLOCKED(step)] = (u16)words[step];
        }
    }
    group_barrier();

    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        words[step] = sources[STRIPED(step)];
    }
    if (writes_keys) {
        EACH_STRIPED(tile, (sorted + sorted_offset + tile.start)[offset] = cells[words[step]])
    }
    if (index_bytes == 8) {
        EACH_STRIPED(tile, ((GLOBAL u64 *)indices + indices_offset + tile.start)[offset] = SLOT_OF(words[step]) & (run - 1))
    } else if (index_bytes == 4) {
        EACH_STRIPED(tile, (indices + indices_offset + tile.start)[offset] = SLOT_OF(words[step]) & (run - 1))
    }
}

#endif
