// A group starts a search or narrows it by the bins, then plans the next count.

#define UNCOUNTED (~(u64)0)
#define OWNED_BINS (BINS / GROUP_SIZE)

FUNCTION bool is_open(Target target) {
    return target.among == UNCOUNTED || (target.low < target.high && target.among != 0);
}

// How many values some partial moments cover, and the ranks of their extrema.
typedef struct {
    u64 count;
    u64 low;
    u64 high;
} Survey;

typedef struct {
    Search search;
    // How many values the bins before each thread's hold, and then all of them.
    u64 earlier[GROUP_SIZE + 1];
    Survey parts[FEW_PARTIALS];
    u64 points[BRACKETS];
    u32 leads[TARGETS];
    u32 exchange[WAVES];
} Workings;

FUNCTION Target found_at(u64 position, bool is_there) {
    const Target target = {position, position, 0, is_there, 0};
    return target;
}

// Where the target with this many values `before` it is among what the filter has counted and kept.
FUNCTION Target resumed(GLOBAL const Selection *selection, u32 bracket, u64 before) {
    const u64 low = selection->ends[2 * bracket], high = selection->ends[2 * bracket + 1], below = counted(selection->below[bracket]);
    const u64 at_low = counted(selection->tied[2 * bracket]), at_high = counted(selection->tied[2 * bracket + 1]);
    const u32 are_ends_counted = selection->multiplier != 0;
    if (selection->overflows) {
        return found_at(low, false);
    }
    if (before < below) {
        return found_at(low, below - before <= at_low);
    }
    if (are_ends_counted && high - low <= 1) {
        return found_at(high, high > low && before - below < at_high);
    }
    const Target target = {low + are_ends_counted, high - are_ends_counted, before - below, UNCOUNTED, at_high};
    return target;
}

FUNCTION Target first_target(GLOBAL const Selection *selection, Command command, u32 place, LOCAL const Workings *work) {
    LOCAL const Survey *parts = work->parts;
    const u64 point = work->points[place / 2];
    if (command.stage == Stage_Restart && work->search.targets[place].among != 0) {
        return work->search.targets[place];
    }
    Survey all = {0, ~(u64)0, 0};
    for (u32 part = 0; part < command.partials; part++) {
        if (parts[part].count != 0) {
            all.count += parts[part].count;
            all.low = min(all.low, parts[part].low);
            all.high = max(all.high, parts[part].high);
        }
    }
    const Position position = position_of(all.count, point);
    const u64 before = place % 2 == 0 ? position.lower : position.upper;
    // With one value or none, there is nothing to seek.
    if (all.low >= all.high) {
        return found_at(all.high, true);
    }
    if (command.stage == Stage_Resume) {
        u32 bracket = 0;
        UNROLL for (u32 other = 0; other < BRACKETS; other++) {
            // A quantile's bits rise with it, but for the sign of a zero.
            bracket += work->points[other] << 1 < point << 1;
        }
        return resumed(selection, bracket, before);
    }
    const Target target = {all.low, all.high, before, UNCOUNTED, 0};
    return target;
}

// The first open target with the same range as this one. They share a window.
FUNCTION u32 first_alike(LOCAL const Target *targets, u32 place) {
    u32 first = place;
    UNROLL for (u32 back = 1; back <= TARGETS; back++) {
        const Target other = targets[TARGETS - back];
        first = other.low == targets[place].low && other.high == targets[place].high && is_open(other) ? TARGETS - back : first;
    }
    return first;
}

// Adds up each thread's `own` count. A wave sums 32 bits, so the lowest 22 go apart from the rest. The whole group must call it.
FUNCTION void sum_earlier(LOCAL Workings *work, u64 own) {
    const u32 lower = group_prefix_sum((u32)own % (1 << 22), work->exchange);
    group_barrier();
    const u64 upper = group_prefix_sum((u32)(own >> 22), work->exchange);
    work->earlier[local_id() + 1] = (upper << 22) + lower + own;
    if (local_id() == 0) {
        work->earlier[0] = 0;
    }
}

// An open target keeps the bin that holds it, unless it lies above them all.
FUNCTION Target narrowed(LOCAL const Search *search, Target target, GLOBAL const Counter *bins, LOCAL const u64 *earlier) {
    u32 window = 0;
    UNROLL for (u32 other = 1; other < TARGETS; other++) {
        const Range range = search->windows[other];
        window = other < search->window_count && range.low == target.low && range.width == target.high - target.low ? other : window;
    }
    const u32 first_bin = window * search->bins_each, owners = search->bins_each / OWNED_BINS;
    u32 owner = first_bin / OWNED_BINS;
    const u64 total = earlier[owner + owners] - earlier[owner];
    if (target.before >= total) {
        return found_at(target.high + 1, target.before - total < target.tied_above);
    }
    const u64 wanted = earlier[owner] + target.before;
    for (u32 reach = owners / 2; reach > 0; reach /= 2) {
        owner += earlier[owner + reach] <= wanted ? reach : 0;
    }
    u32 bin = owner * OWNED_BINS;
    for (target.before = wanted - earlier[owner]; target.before >= counted(bins[bin]); bin++) {
        target.before -= counted(bins[bin]);
    }
    target.low += (u64)(bin - first_bin) << search->shifts[window];
    target.high = target.low + min(target.high - target.low, ((u64)1 << search->shifts[window]) - 1);
    target.among = counted(bins[bin]);
    return target;
}

FUNCTION void plan_windows(LOCAL Search *search, LOCAL const u32 *leads) {
    u32 count = 0;
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        count += leads[place];
    }
    const u32 bits = leading_zeros_u32(max(count, 1u) - 1) - leading_zeros_u32(BINS - 1);
    for (u32 place = 0, window = 0; place < TARGETS; place++) {
        if (leads[place]) {
            const Range range = {search->targets[place].low, search->targets[place].high - search->targets[place].low};
            search->windows[window] = range;
            search->shifts[window++] = max(64 - leading_zeros_u64(range.width), bits) - bits;
        }
    }
    search->window_count = count;
    search->bins_each = 1u << bits;
}

// Starts the search, or carries on from the `last` one, which `bins` were counted for. It leaves the result in `work`.
// The whole group must call it.
FUNCTION void advance(LOCAL Workings *work, Command command, GLOBAL const Selection *selection, GLOBAL const Search *last,
                      GLOBAL const Counter *bins, GLOBAL const Partial *partials) {
    LOCAL Search *search = &work->search;
    const bool narrows = command.stage == Stage_Narrow, goes_on = narrows || command.stage == Stage_Count;
    for (u32 word = local_id(); word < sizeof(Search) / 4; word += GROUP_SIZE) {
        ((LOCAL u32 *)search)[word] = goes_on || command.stage == Stage_Restart ? ((GLOBAL const u32 *)last)[word] : 0;
    }
    for (u32 part = local_id(); part < command.partials && !goes_on; part += GROUP_SIZE) {
        const Survey seen = {partials[part].count, partials[part].low, partials[part].high};
        work->parts[part] = seen;
    }
    if (local_id() == 0) {
        UNROLL for (u32 place = 0; place < BRACKETS; place++) {
            work->points[place] = command.points[place];
        }
    }
    u64 own = 0;
    for (u32 step = 0; step < OWNED_BINS && narrows; step++) {
        own += counted(bins[local_id() * OWNED_BINS + step]);
    }
    sum_earlier(work, own);
    group_barrier();

    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        const Target target = goes_on ? search->targets[place] : first_target(selection, command, place, work);
        search->targets[place] = narrows && is_open(target) ? narrowed(search, target, bins, work->earlier) : target;
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        work->leads[place] = is_open(search->targets[place]) && first_alike(search->targets, place) == place;
    }
    group_barrier();
    if (local_id() == 0) {
        plan_windows(search, work->leads);
    }
    group_barrier();
}
