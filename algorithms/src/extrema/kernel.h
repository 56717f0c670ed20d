FUNCTION Found candidate(Best best) {
    Found found = {best.key, best.index, 0};
#if !NAN_WINS
    if (is_nan(best.key)) {
        found.index = NO_INDEX;
    }
#endif
    return found;
}

// Steps from the start of the winning packet to the winning element, and fetches its bits.
FUNCTION Found pinpoint(Found found, GLOBAL const stored *input, u64 len, bool descending) {
    if (found.index != NO_INDEX) {
        found.bits = input[found.index];
        while (key_of((rank)found.bits, descending) != found.key && found.index + 1 < len) {
            found.bits = input[++found.index];
        }
    }
    return found;
}

KERNEL void extrema(GLOBAL Partial *partials, u32 gathered, Extent extent, GLOBAL const stored *RESTRICT input,
                    u64 offset) {
    LOCAL_ARRAY(Partial, exchange, (GROUP_SIZE + 1) / 2);

    Visitor visitor = {input + offset, {NO_RANK, NO_INDEX}, {NO_RANK, NO_INDEX}};
    if (gathered == 0) {
        scan(&visitor, extent);
    }
    Partial own = {candidate(visitor.low), candidate(visitor.high)};
    own = reduce_group(gather(own, partials, gathered), exchange);

    if (local_id() == 0) {
        if (group_count() == 1) {
            own.low = pinpoint(own.low, visitor.input, extent.len, false);
            own.high = pinpoint(own.high, visitor.input, extent.len, true);
        }
        partials[group_id()] = own;
    }
}
