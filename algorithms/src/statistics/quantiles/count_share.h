// Adds one group's share of the input to a selection's bins. The whole group must call it.
FUNCTION void count_share(GLOBAL Selection *selection, GLOBAL const stored *input, Extent extent, u32 group, u32 groups,
                          LOCAL u32 *bins) {
    Visitor visitor = {input, bins, {0}, {0}, {0}, selection->window_count, selection->bins_each};
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        visitor.low[window] = (rank)selection->windows[window].low;
        visitor.width[window] = (rank)selection->windows[window].width;
        visitor.shift[window] = selection->shifts[window];
    }
    if (visitor.count == 0) {
        return;
    }
    clear_local(bins, BINS);
    group_barrier();
    visit_share(&visitor, extent, group, groups);
    group_barrier();
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        add_to_counter(selection->bins + bin, bins[bin]);
    }
}
