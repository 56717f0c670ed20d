// A group starts a search or narrows it by the bins, then plans the next count.

#define OWNED_BINS (BINS / GROUP_SIZE)
// Long after a window has few values, a wide type would still have bits to settle. A list fits any window's bins.
#define GATHERS (ELEMENT_BYTES == 8)
#define MOST_GATHERED 128

typedef struct {
    Search search;
    // How many values the bins before each thread's hold, and then all of them.
    u64 earlier[GROUP_SIZE + 1];
    Outset outset;
    u64 picked[TARGETS];
    u32 leads[TARGETS];
    u32 exchange[WAVES];
} Workings;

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

FUNCTION u32 window_of(LOCAL const Search *search, Target target) {
    u32 window = 0;
    UNROLL for (u32 other = 1; other < TARGETS; other++) {
        const Range range = search->windows[other];
        window = other < search->window_count && range.low == target.low && range.width == target.high - target.low ? other : window;
    }
    return window;
}

// Finds each open target in its window's list, by counting the values below each one. The whole group must call it.
FUNCTION void pick_gathered(LOCAL Workings *work, GLOBAL const Counter *bins) {
    for (u32 job = local_id(); job < TARGETS * MOST_GATHERED; job += GROUP_SIZE) {
        const Target target = work->search.targets[job / MOST_GATHERED];
        const u32 own = job % MOST_GATHERED;
        if (is_open(target) && own < target.among) {
            GLOBAL const Counter *list = bins + window_of(&work->search, target) * work->search.bins_each + 1;
            u32 before = 0;
            for (u32 other = 0; other < target.among; other++) {
                before += counted(list[other]) < counted(list[own]) || (counted(list[other]) == counted(list[own]) && other < own);
            }
            if (before == target.before) {
                work->picked[job / MOST_GATHERED] = counted(list[own]);
            }
        }
    }
}

// An open target keeps the bin that holds it, unless it lies above them all.
FUNCTION Target narrowed(LOCAL const Search *search, Target target, GLOBAL const Counter *bins, LOCAL const u64 *earlier) {
    const u32 window = window_of(search, target);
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

// A thread calls it for each target, once all have said whether they lead.
FUNCTION void plan_window(LOCAL Search *search, LOCAL const u32 *leads, u32 place) {
    const Target own = search->targets[place];
    u32 count = 0, window = 0;
    bool overlaps = false, gathers = GATHERS;
    UNROLL for (u32 other = 0; other < TARGETS; other++) {
        const Target target = search->targets[other];
        count += leads[other];
        window += other < place ? leads[other] : 0;
        overlaps |= leads[other] && other != place && target.low <= own.high && own.low <= target.high;
        gathers &= !leads[other] || target.among <= MOST_GATHERED;
    }
    const u32 bits = leading_zeros_u32(max(count, 1u) - 1) - leading_zeros_u32(BINS - 1);
    if (leads[place]) {
        const Range range = {own.low, own.high - own.low};
        search->windows[window] = range;
        search->shifts[window] = max(64 - leading_zeros_u64(range.width), bits) - bits;
        local_atomic_add(&search->overlaps, overlaps);
    }
    if (place == 0) {
        search->window_count = count;
        search->bins_each = 1u << bits;
        search->gathers = gathers;
    }
}

// Copies the `last` search, unless the command starts a new one.
FUNCTION void load_search(LOCAL Search *search, Command command, GLOBAL const Search *last) {
    const bool is_new = command.stage == Stage_Begin || command.stage == Stage_Resume;
    for (u32 word = local_id(); word < sizeof(Search) / 4; word += GROUP_SIZE) {
        ((LOCAL u32 *)search)[word] = is_new ? 0 : ((GLOBAL const u32 *)last)[word];
    }
}

// Starts the search in `work`, or narrows it by the `bins` that were counted for it. The whole group must call it.
FUNCTION void advance(LOCAL Workings *work, Command command, GLOBAL const Selection *selection, GLOBAL const Counter *bins,
                      GLOBAL const Partial *partials) {
    LOCAL Search *search = &work->search;
    const bool narrows = command.stage == Stage_Narrow;
    if (!narrows) {
        load_outset(&work->outset, command, partials);
    }
    u64 own = 0;
    for (u32 step = 0; step < OWNED_BINS && narrows; step++) {
        own += counted(bins[local_id() * OWNED_BINS + step]);
    }
    sum_earlier(work, own);
    const bool picks = GATHERS && narrows && search->gathers;
    if (picks) {
        pick_gathered(work, bins);
    }
    group_barrier();

    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        // A new search's targets are all zeros, and so count as lost.
        if (!narrows && search->targets[place].among == 0) {
            search->targets[place] = first_target(selection, command, place, &work->outset);
        } else if (narrows && is_open(search->targets[place])) {
            search->targets[place] = picks ? found_at(work->picked[place], true) : narrowed(search, search->targets[place], bins, work->earlier);
        }
    }
    if (local_id() == 0) {
        search->overlaps = 0;
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        work->leads[place] = is_open(search->targets[place]) && first_alike(search->targets, place) == place;
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        plan_window(search, work->leads, place);
    }
}
