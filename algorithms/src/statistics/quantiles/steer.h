// Runs as one group. It starts a search or narrows it by the bins, then plans the next count.

typedef struct {
    u64 ends[2];
    u64 positions[TARGETS];
    u64 close_enough; // a target among so few values is not narrowed further
    // For the search of a sample, whose positions are those that it would have with no NaNs.
    u64 samples;
    u64 reaches[BRACKETS];
    u64 most_bracketed;
    u64 stage;
} Command;

#define OWNED_BINS (BINS / GROUP_SIZE)

FUNCTION u64 counted(Counter counter) {
    return (u64)counter.high << 32 | counter.low;
}

FUNCTION bool is_open(Target target, Command command) {
    return target.among == UNCOUNTED || (target.low < target.high && target.among > command.close_enough);
}

FUNCTION Target first_target(GLOBAL const Search *search, Command command, u32 place, u64 position) {
    Target target = {command.ends[0], command.ends[1], 0, position, UNCOUNTED};
    if (command.stage == STAGE_Resume) {
        target.low = search->brackets[place / 2].low;
        target.high = target.low + search->brackets[place / 2].width;
        // For a target below its bracket this wraps, and it is then not found.
        target.before -= counted(search->below[place / 2]);
        target.among = search->is_crowded || search->overflows ? 0 : UNCOUNTED;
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

// Writes how many values the bins before each thread's hold, and then all of them. The whole group must call it.
FUNCTION void sum_bins(GLOBAL const Search *search, LOCAL u64 *earlier, LOCAL u64 *exchange) {
    u64 own = 0;
    for (u32 step = 0; step < OWNED_BINS; step++) {
        own += counted(search->bins[local_id() * OWNED_BINS + step]);
    }
    earlier[local_id() + 1] = group_prefix(own, exchange) + own;
    if (local_id() == 0) {
        earlier[0] = 0;
    }
}

// An open target keeps the bin that holds it, or else shrinks to its range's end.
FUNCTION Target narrowed(GLOBAL const Search *search, Target target, LOCAL const u64 *earlier) {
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
    for (target.before = wanted - earlier[owner]; target.before >= counted(search->bins[bin]); bin++) {
        target.before -= counted(search->bins[bin]);
    }
    target.passed -= target.before;
    target.low += (u64)(bin - first_bin) << search->shifts[window];
    target.high = target.low + min(target.high - target.low, ((u64)1 << search->shifts[window]) - 1);
    target.among = counted(search->bins[bin]);
    return target;
}

FUNCTION void plan_windows(GLOBAL Search *search, Command command, LOCAL const Target *targets, LOCAL const u32 *leads) {
    u32 count = 0;
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        count += leads[place];
    }
    const u32 bits = leading_zeros_u32(max(count, 1u) - 1) - leading_zeros_u32(BINS - 1);
    for (u32 place = 0, window = 0; place < TARGETS; place++) {
        if (leads[place]) {
            const Range range = {targets[place].low, targets[place].high - targets[place].low};
            search->windows[window] = range;
            search->shifts[window++] = max(64 - leading_zeros_u64(range.width), bits) - bits;
        }
    }
    search->window_count = count;
    search->bins_each = 1u << bits;
}

// Readies the sieve, and says whether ties fill the brackets beyond what it may keep.
FUNCTION void plan_brackets(GLOBAL Search *search, Command command, LOCAL const Target *targets) {
    u64 inside = 0;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        const Target first = targets[2 * bracket], last = targets[2 * bracket + 1];
        const u64 low = first.among == 0 ? 0 : first.low;
        const Range range = {low, last.high - low};
        const Counter zero = {0, 0};
        search->brackets[bracket] = range;
        search->below[bracket] = zero;
        if (bracket == 0 || command.positions[2 * bracket] != command.positions[2 * max(bracket, 1u) - 2]) {
            inside += (last.among == 0 ? search->numbers : last.passed + last.among) - (first.among == 0 ? 0 : first.passed);
        }
    }
    search->is_crowded = inside > command.most_bracketed;
    search->kept = search->overflows = 0;
}

KERNEL void steer(Command command, GLOBAL Search *search) {
    LOCAL_ARRAY(Target, targets, TARGETS);
    LOCAL_ARRAY(u64, positions, TARGETS);
    LOCAL_ARRAY(u32, leads, TARGETS);
    LOCAL_ARRAY(u64, earlier, GROUP_SIZE + 1);
    LOCAL_ARRAY(u64, exchange, PREFIX_SLOTS);
    const bool narrows = command.stage == STAGE_Narrow;
    if (narrows && search->window_count == 0) {
        return;
    }
    if (local_id() == 0) {
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
            positions[place] = command.positions[place];
        }
    }
    if (narrows) {
        sum_bins(search, earlier, exchange);
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        Target target = narrows ? search->targets[place] : first_target(search, command, place, positions[place]);
        if (narrows && command.samples != 0 && target.among == UNCOUNTED) {
            target.before = bracket_end(command, place, target.before, earlier[GROUP_SIZE]);
            if (place == 0) {
                search->numbers = earlier[GROUP_SIZE];
            }
        }
        targets[place] = narrows && is_open(target, command) ? narrowed(search, target, earlier) : target;
    }
    group_barrier();

    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        search->targets[place] = targets[place];
        leads[place] = is_open(targets[place], command) && first_alike(targets, place, command) == place;
    }
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        const Counter zero = {0, 0};
        search->bins[bin] = zero;
    }
    group_barrier();
    if (local_id() == 0) {
        plan_windows(search, command, targets, leads);
        if (narrows && command.samples != 0) {
            plan_brackets(search, command, targets);
        }
    }
}
