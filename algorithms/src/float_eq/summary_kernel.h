KERNEL void compare(GLOBAL Partial *partials, u32 gathered, Extent extent, GLOBAL const stored *RESTRICT left,
                    GLOBAL const stored *RESTRICT right, Terms terms) {
    LOCAL_ARRAY(Partial, exchange, (GROUP_SIZE + 1) / 2);

    Visitor visitor = {open_pairs(left, right, terms), 0, 0, 0, NO_INDEX, NO_INDEX};
    if (gathered == 0) {
        scan(&visitor, extent);
    }
    Partial own = {visitor.mismatches, visitor.nans, visitor.worst, visitor.worst_index, visitor.first_mismatch};
    own = reduce_group(gather(own, partials, gathered), exchange);
    if (local_id() == 0) {
        partials[group_id()] = own;
    }
}
