// Counts each line's values by bin. A tile whose bins fit in local memory gathers its counts there first.
KERNEL void count_lines(PARAMETERS) {
    LOCAL_POOL(u32, bins);
    DECLARE_OPERANDS(operands)
    const u32 each = scale.thresholds + 1, width = lines_in_tile(tiles), local_bins = width * each <= POOL_BYTES / 4 ? width * each : 0;
    for (u32 unit = group_id(); unit < tiles.units; unit += group_count()) {
        const Seat seat = seat_in(tiles, &operands, unit);
        GLOBAL Counter *rows = counters + counters_offset + (tiles.first_line + seat.first_line) * row_len;
        clear_local(bins, local_bins);
        group_barrier();
        for (u32 first = seat.lane; first < seat.len; first += DEPTH << seat.block.lane_bits) {
            rank bits[DEPTH];
            load_lane(bits, seat.block, first, seat.len, 0);
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                if (step <= values_after(seat.block, first, seat.len)) {
                    const u32 bin = bin_of(scale, thresholds, bits[step]);
                    if (local_bins > 0) {
                        local_atomic_add(bins + seat.line_in_tile * each + bin, 1);
                    } else {
                        add_to_counter(rows + seat.line_in_tile * row_len + bin, 1);
                    }
                }
            }
        }
        group_barrier();
        // A line past the last has no counts, so nothing is added there.
        for (u32 bin = local_id(); bin < local_bins; bin += GROUP_SIZE) {
            add_to_counter(rows + bin / each * row_len + bin % each, bins[bin]);
        }
        group_barrier();
    }
}
