// One pass of a radix sort, from the lowest digit up. It is three steps, so that no group ever waits
// for another: `count_digits` counts each tile, `sum_counts` adds up the batches of tiles, and
// `scatter` moves each tile's keys to their places.
//
// Between passes a key is kept as its code, from `coding.h`. Tiles and batches do not cross from one row to the next.

#define RADIX (1 << DIGIT_BITS)
#define PADDING NO_RANK

FUNCTION u32 digit_of(rank code, Pass pass) {
    return code > (rank)pass.coding.last_code ? RADIX - 1 : (u32)(code >> pass.shift) & (u32)pass.digit_mask;
}

// A column of a tile that has `end` keys. Padding has the last digit, so it stays at the tile's end.
FUNCTION void load_codes(rank *codes, GLOBAL const stored *tile, u32 first, u32 stride, u32 end, Pass pass) {
    load_column(codes, tile, first, stride, end, pass.is_first ? decoded(PADDING, pass.coding) : PADDING);
    if (pass.is_first) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            codes[step] = encoded((stored)codes[step], pass.coding);
        }
    }
}
