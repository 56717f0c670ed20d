// One step of a selection: narrow the search by the last count, then count again.
//
// Every group narrows for itself, which takes less time than a launch between the counts. So that none need wait, the
// searches take turns in two places, and the bins in three: to be read, to be counted in, and to be cleared.

// The least device has room for the bins alone.
typedef union {
    Workings work;
    u32 bins[BINS];
} Room;

// Adds the values that the filter has counted instead of keeping.
FUNCTION void count_ties(GLOBAL const Selection *selection, LOCAL const Search *search, GLOBAL Counter *bins) {
    for (u32 job = local_id(); job < TIE_SLOTS * search->window_count; job += GROUP_SIZE) {
        const u32 window = job / TIE_SLOTS;
        const u64 offset = selection->ties[job % TIE_SLOTS] - search->windows[window].low;
        if (offset <= search->windows[window].width) {
            GLOBAL Counter *bin = bins + window * search->bins_each + (offset >> search->shifts[window]);
            add_to_counter(bin, selection->tie_counts[job % TIE_SLOTS].low);
            global_atomic_add(&bin->high, selection->tie_counts[job % TIE_SLOTS].high);
        }
    }
}

FUNCTION void store_search(LOCAL const Search *search, GLOBAL Search *next, GLOBAL Counter *spare_bins) {
    for (u32 word = local_id(); word < sizeof(Search) / 4; word += GROUP_SIZE) {
        ((GLOBAL u32 *)next)[word] = ((LOCAL const u32 *)search)[word];
    }
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        const Counter zero = {0, 0};
        spare_bins[bin] = zero;
    }
}

KERNEL void narrow(PARAMETERS) {
    LOCAL_ARRAY(Room, room, 1);
    LOCAL const Search *search = &room->work.search;
    Share share = {0, group_id(), group_count()};
    u64 segment = 0;
    input += input_offset;
    if (is_segmented) {
        const Share alone = {group_id(), 0, 1};
        share = counts ? share_of_segments(segments, census->long_segments) : alone;
        if (share.slot >= census->long_segments) {
            return;
        }
        const LongSegment own = segments[share.slot];
        segment = own.number;
        partials += first_span(segment, own.start);
        input += own.start;
        extent.len = own.len;
        extent.head = min((0 - (u64)own.start) % LANES, extent.len);
    }
    GLOBAL Selection *selection = selections + share.slot;
    extent.len = is_filtered ? min(extent.len, (u64)selection->kept) : extent.len;
    extent.tiles = (extent.len - extent.head) / (LANES * DEPTH * GROUP_SIZE);
    GLOBAL const Search *last = selection->progress.searches + turn % 2;
    const bool moves_on = command.stage != Stage_Count, stores = moves_on && share.group == 0;
    if (!stores && (!moves_on || command.stage == Stage_Narrow) && last->window_count == 0) {
        return;
    }
    bins += (u64)share.slot * BINS;
    GLOBAL Counter *next_bins = bins + (turn + moves_on) % places * BINS;

    advance(&room->work, command, selection, last, bins + turn % places * BINS, partials);
    if (stores) {
        store_search(search, selection->progress.searches + (turn + 1) % 2, bins + (turn + 2) % places * BINS);
        for (u32 place = local_id(); place < TARGETS && command.first_quantile + place / 2 < quantiles; place += GROUP_SIZE) {
            neighbours[2 * (segment * quantiles + command.first_quantile) + place] = search->targets[place].low;
        }
        if (local_id() == 0 && !counts && command.samples != 0) {
            plan_brackets(selection, command, search);
        }
    }
    if (counts && is_filtered && share.group == 0 && selection->multiplier != 0) {
        count_ties(selection, search, next_bins);
    }
    Visitor visitor = visitor_for(search, input, room->bins);
    group_barrier();
    if (counts && visitor.count != 0) {
        clear_local(room->bins, BINS);
        group_barrier();
        visit_share(&visitor, extent, share.group, share.groups);
        group_barrier();
        add_bins(room->bins, next_bins);
    }
}
