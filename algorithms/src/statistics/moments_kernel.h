KERNEL void moments(GLOBAL Partial *partials, u32 gathered, Extent extent, GLOBAL const stored *RESTRICT input,
                    u64 offset, Frame frame) {
    LOCAL_ARRAY(Partial, exchange, (GROUP_SIZE + 1) / 2);

    Visitor visitor = {input + offset, frame, {0, 0}, {0, 0}, {NO_RANK, NO_RANK, NO_RANK, NO_RANK}, NO_RANK};
    if (gathered == 0) {
        scan(&visitor, extent);
    }
    Partial own;
    UNROLL for (u32 level = 0; level < FLOORS; level++) {
        own.above_floor[level] = visitor.above_floor[level];
    }
    own.below_last = visitor.below_last;
    own.deviations = visitor.deviations.total - visitor.deviations.excess;
    own.squares = visitor.squares.total - visitor.squares.excess;

    own = reduce_group(gather(own, partials, gathered), exchange);
    if (local_id() == 0) {
        partials[group_id()] = own;
    }
}
