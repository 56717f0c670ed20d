// A group starts a search or narrows it by the bins, then plans the next count.

#define UNCOUNTED (~(u64)0)
#define OWNED_BINS (BINS / GROUP_SIZE)

FUNCTION bool is_open(Target target, Command command) {
    return target.among == UNCOUNTED || (target.low < target.high && target.among > command.close_enough);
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
    u64 points[TARGETS];
    u32 leads[TARGETS];
    u32 exchange[WAVES];
} Workings;

FUNCTION Target first_target(GLOBAL const Selection *selection, Command command, u32 place, LOCAL const Workings *work) {
    LOCAL const Survey *parts = work->parts;
    const u64 point = work->points[place];
    if (command.stage == Stage_Sample) {
        const Target anywhere = {0, command.last_rank, 0, point, UNCOUNTED};
        return anywhere;
    }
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
    // With one value or none, there is nothing to seek.
    Target target = {min(all.low, all.high), all.high, 0, place % 2 == 0 ? position.lower : position.upper,
                     all.low < all.high ? UNCOUNTED : 1};
    if (command.stage == Stage_Resume && all.low < all.high) {
        target.low = selection->brackets[place / 2].low;
        target.high = target.low + selection->brackets[place / 2].width;
        // For a target below its bracket this wraps, and it is then not found.
        target.before -= counted(selection->below[place / 2]);
        target.among = selection->is_crowded || selection->overflows ? 0 : UNCOUNTED;
    }
    return target;
}

// The first open target with the same range as this one. They share a window.
FUNCTION u32 first_alike(LOCAL const Target *targets, u32 place, Command command) {
    u32 first = place;
    UNROLL for (u32 back = 1; back <= TARGETS; back++) {
        const Target other = targets[TARGETS - back];
        first = other.low == targets[place].low && other.high == targets[place].high && is_open(other, command) ? TARGETS - back : first;
    }
    return first;
}

// Where a bracket ends among `numbers` samples. Below the first it wraps, and is then not found.
FUNCTION u64 bracket_end(Command command, u32 place, u64 position, u64 numbers) {
    u64 reach = 0;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        reach = bracket == place / 2 ? command.reaches[bracket] : reach;
    }
    return position * numbers / command.samples + (place % 2 == 0 ? 0 - reach : reach);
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

// An open target keeps the bin that holds it, or else shrinks to its range's end.
FUNCTION Target narrowed(LOCAL const Search *search, Target target, GLOBAL const Counter *bins, LOCAL const u64 *earlier) {
    u32 window = 0;
    UNROLL for (u32 other = 1; other < TARGETS; other++) {
        const Range range = search->windows[other];
        window = other < search->window_count && range.low == target.low && range.width == target.high - target.low ? other : window;
    }
    const u32 first_bin = window * search->bins_each, owners = search->bins_each / OWNED_BINS;
    u32 owner = first_bin / OWNED_BINS;
    if (target.before >= earlier[owner + owners] - earlier[owner]) {
        const Target lost = {target.high, target.high, target.passed, 0, 0};
        return lost;
    }
    const u64 wanted = earlier[owner] + target.before;
    for (u32 reach = owners / 2; reach > 0; reach /= 2) {
        owner += earlier[owner + reach] <= wanted ? reach : 0;
    }
    u32 bin = owner * OWNED_BINS;
    target.passed += target.before;
    for (target.before = wanted - earlier[owner]; target.before >= counted(bins[bin]); bin++) {
        target.before -= counted(bins[bin]);
    }
    target.passed -= target.before;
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
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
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
        Target target = goes_on ? search->targets[place] : first_target(selection, command, place, work);
        if (narrows && command.samples != 0 && target.among == UNCOUNTED) {
            target.before = bracket_end(command, place, target.before, work->earlier[GROUP_SIZE]);
            if (place == 0) {
                search->numbers = work->earlier[GROUP_SIZE];
            }
        }
        search->targets[place] = narrows && is_open(target, command) ? narrowed(search, target, bins, work->earlier) : target;
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        work->leads[place] = is_open(search->targets[place], command) && first_alike(search->targets, place, command) == place;
    }
    group_barrier();
    if (local_id() == 0) {
        plan_windows(search, work->leads);
    }
    group_barrier();
}
