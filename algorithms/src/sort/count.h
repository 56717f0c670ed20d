// A group takes a batch of tiles. For each it writes how many keys of each digit the batch has
// before that tile, and at the end how many in all.
//
// DEPTH rows of a group divide a tile, so padding is counted only after the very last key of the last
// digit, which moves no other.
KERNEL void count_digits(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, RADIX);
    const u32 thread = local_id();
    for (u64 piece = group_id(); piece < pass.rows * pass.batches; piece += group_count()) {
        const u64 row = pass.rows > 1 ? piece / pass.batches : 0, batch = piece - row * pass.batches;
        clear_local(bins, RADIX);
        const u64 end_tile = min((batch + 1) << pass.batch_shift, pass.tiles);
        for (u64 tile = batch << pass.batch_shift; tile < end_tile; tile++) {
            const u64 start = tile * pass.tile_len;
            const u32 end = (u32)min((u64)pass.tile_len, pass.len - start);
            for (u32 digit = thread; digit < RADIX; digit += GROUP_SIZE) {
                before_tile[(row * pass.tiles + tile) * RADIX + digit] = bins[digit];
            }
            group_barrier();
            for (u32 first = thread; first < end; first += DEPTH * GROUP_SIZE) {
                rank codes[DEPTH];
                load_codes(codes, keys + keys_offset + row * pass.len + start, first, GROUP_SIZE, end, pass);
                UNROLL for (u32 step = 0; step < DEPTH; step++) {
                    local_atomic_add(bins + digit_of(codes[step], pass), 1);
                }
            }
            group_barrier();
        }
        for (u32 digit = thread; digit < RADIX; digit += GROUP_SIZE) {
            in_batch[row * pass.table_len + batch * RADIX + digit] = bins[digit];
        }
    }
}
