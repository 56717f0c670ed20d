KERNEL void select_in_block(PARAMETERS) {
    LOCAL_POOL(u32, bins);
    LOCAL_ARRAY(Room, room, 1);
    u64 own[TARGETS];
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        own[target] = points.bits[target];
    }
    select_in(input + input_offset, len, moments, own, wanted, neighbours + neighbours_offset, bins, room);
}
