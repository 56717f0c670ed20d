// A group finds each target among the tallies of its bracket.

FUNCTION u32 tally_of(GLOBAL const u32 *tallies, rank position) {
    const rank bits = bits_of_rank(position);
    return tallies[bits] + (IS_FLOAT && bits == 0 ? tallies[SIGN_BIT] : 0);
}

KERNEL void pick_tallied(PARAMETERS) {
    LOCAL_ARRAY(Outset, outset, 1);
    LOCAL_ARRAY(u32, exchange, WAVES);
    GLOBAL const u32 *counts = tallies + tallies_offset;
    load_outset(outset, command, partials);
    for (u32 place = group_id(); place < TARGETS; place += group_count()) {
        group_barrier();
        Target target = first_target(selections, command, place, outset);
        const u32 share = (u32)(target.high - target.low) / GROUP_SIZE + 1, first = (u32)target.low + local_id() * share;
        const u32 end = is_open(target) ? min(first + share, (u32)target.high + 1) : 0;
        u32 own = 0;
        for (u32 position = first; position < end; position++) {
            own += tally_of(counts, position);
        }
        const u32 earlier = group_prefix_sum(own, exchange);
        // The last thread speaks for a target that is in no share.
        if (target.before >= earlier && (target.before - earlier < own || local_id() == GROUP_SIZE - 1)) {
            u32 position = first;
            for (u64 before = target.before - earlier; position < end && before >= tally_of(counts, position); position++) {
                before -= tally_of(counts, position);
            }
            target = is_open(target) ? found_at(position, position < end) : target;
            selections->progress.searches[(turn + 1) % 2].targets[place] = target;
            if (command.first_quantile + place / 2 < quantiles) {
                neighbours[2 * command.first_quantile + place] = target.low;
            }
        }
    }
}
