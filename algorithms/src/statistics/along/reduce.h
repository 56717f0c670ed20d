// Makes a partial of each part of each block of each line. `Sums`, its functions and `FINISH` come first.
KERNEL void ENTRY(PARAMETERS) {
    LOCAL_ARRAY(Sums, lanes, GROUP_SIZE);
    DECLARE_OPERANDS(operands)
    Watcher none = 0;
    const u32 width = lines_in_tile(tiles), thread = local_id();
    for (u32 unit = group_id(); unit < tiles.units; unit += group_count()) {
        const Seat seat = seat_in(tiles, &operands, unit);
        Sums own = no_values();
        if (seat.len > 0) {
            own = sum_lane(seat.block, seat.lane, seat.len, &none);
        }
        lanes[thread] = own;
        group_barrier();
        // The first threads do all the merging, so that whole waves rest.
        for (u32 level = tiles.team_bits; level > 0; level--) {
            const u32 reach = 1u << (level - 1);
            if (thread < width * reach) {
                const u32 low = tiles.are_columns ? thread : thread >> (level - 1) << tiles.team_bits | (thread & (reach - 1));
                lanes[low] = merged(lanes[low], lanes[low + (tiles.are_columns ? width * reach : reach)]);
            }
            group_barrier();
        }
        if (thread < width && seat.first_line + thread < tiles.lines) {
            const Partial partial = packed(lanes[tiles.are_columns ? thread : thread << tiles.team_bits]);
            if (tiles.slots > 1) {
                results[(seat.first_line + thread) * tiles.slots + seat.slot] = partial;
            } else {
                FINISH(partial, tiles.first_line + seat.first_line + thread)
            }
        }
        group_barrier();
    }
}
