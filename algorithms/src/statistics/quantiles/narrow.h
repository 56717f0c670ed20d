// One step of a selection: narrow the search by the last count, then count again.
//
// Every group narrows for itself, which takes less time than a launch between the counts. So that none need wait, the
// searches take turns in two places, and the bins in three: to be read, to be counted in, and to be cleared. A
// segment's bins have one place, so there a launch either narrows or counts.

// The least device has room for the bins alone.
typedef union {
    Workings work;
    u32 bins[BINS];
} Room;

FUNCTION void store_search(LOCAL const Search *search, GLOBAL Search *next, GLOBAL Counter *spare_bins) {
    for (u32 word = local_id(); word < sizeof(Search) / 4; word += GROUP_SIZE) {
        ((GLOBAL u32 *)next)[word] = ((LOCAL const u32 *)search)[word];
    }
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        const Counter zero = {0, 0};
        spare_bins[bin] = zero;
    }
}

// The extent of `len` values from `start`.
FUNCTION Extent extent_of(u64 start, u64 len) {
    const u64 head = min((0 - start) % LANES, len);
    const Extent extent = {head, (len - head) / (LANES * DEPTH * GROUP_SIZE), len};
    return extent;
}

KERNEL void narrow(PARAMETERS) {
    LOCAL_ARRAY(Room, room, 1);
    LOCAL const Search *search = &room->work.search;
    Share share = {0, group_id(), group_count()};
    u64 first_partial = 0;
    if (is_segmented) {
        const Share alone = {group_id(), 0, 1};
        share = counts ? share_of_segments(segments, census->long_segments) : alone;
        if (share.slot >= census->long_segments) {
            return;
        }
        first_partial = first_span(segments[share.slot].number, segments[share.slot].start);
    }
    GLOBAL Selection *selection = selections + share.slot;
    GLOBAL const Search *last = selection->progress.searches + turn % 2;
    const bool moves_on = command.stage != Stage_Count, stores = moves_on && share.group == 0;
    const bool is_idle = (!moves_on || command.stage == Stage_Narrow) && last->window_count == 0;
    if (is_idle && !stores) {
        return;
    }
#define BINS_AT(further) (bins + (is_segmented ? (u64)share.slot : (turn + (further)) % PLACES) * BINS)
    load_search(&room->work.search, command, last);
    if (moves_on && !is_idle) {
        advance(&room->work, command, selection, BINS_AT(0), partials + first_partial);
    }
    group_barrier();

    LongSegment own = {0, input_offset, is_filtered ? min(extent.len, (u64)selection->kept) : extent.len};
    if (is_segmented) {
        own = segments[share.slot];
    }
    if (stores) {
        store_search(search, selection->progress.searches + (turn + 1) % 2, BINS_AT(2));
        for (u32 place = local_id(); place < TARGETS && command.first_quantile + place / 2 < quantiles; place += GROUP_SIZE) {
            neighbours[2 * (own.number * quantiles + command.first_quantile) + place] = search->targets[place].low;
        }
    }
    Visitor visitor = visitor_for(search, input + own.start, room->bins, BINS_AT(moves_on));
    const u32 all_windows = (1u << search->window_count) - 1, overlaps = search->overlaps;
    group_barrier();
    if (counts && all_windows != 0) {
        clear_local(room->bins, BINS);
        group_barrier();
        // The brackets of quantiles that are close take a read each.
        for (u32 left = all_windows; left != 0; left -= visitor.windows) {
            visitor.windows = overlaps ? left & (0 - left) : left;
            visit_share(&visitor, extent_of(own.start, own.len), share.group, share.groups);
        }
        group_barrier();
        add_bins(room->bins, BINS_AT(moves_on));
    }
}
