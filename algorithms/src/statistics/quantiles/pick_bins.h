// A group starts a selection or narrows it by the bins, then plans the next count.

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

FUNCTION Target first_target(GLOBAL const Selection *selection, Command command, u32 place, u64 point, LOCAL const Survey *parts) {
    if (command.stage == Stage_Sample) {
        const Target anywhere = {0, command.last_rank, 0, point, UNCOUNTED};
        return anywhere;
    }
    if (command.stage == Stage_Restart && selection->progress.targets[place].among != 0) {
        return selection->progress.targets[place];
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

// Writes how many values the bins before each thread's hold, and then all of them. The whole group must call it.
FUNCTION void sum_bins(GLOBAL const Selection *selection, LOCAL u64 *earlier, LOCAL u64 *exchange) {
    u64 own = 0;
    for (u32 step = 0; step < OWNED_BINS; step++) {
        own += counted(selection->bins[local_id() * OWNED_BINS + step]);
    }
    earlier[local_id() + 1] = group_prefix_sum(own, exchange) + own;
    if (local_id() == 0) {
        earlier[0] = 0;
    }
}

// An open target keeps the bin that holds it, or else shrinks to its range's end.
FUNCTION Target narrowed(GLOBAL const Selection *selection, Target target, LOCAL const u64 *earlier) {
    u32 window = 0;
    UNROLL for (u32 other = 1; other < TARGETS; other++) {
        const Range range = selection->windows[other];
        window = other < selection->window_count && range.low == target.low && range.width == target.high - target.low ? other : window;
    }
    const u32 first_bin = window * selection->bins_each, owners = selection->bins_each / OWNED_BINS;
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
    for (target.before = wanted - earlier[owner]; target.before >= counted(selection->bins[bin]); bin++) {
        target.before -= counted(selection->bins[bin]);
    }
    target.passed -= target.before;
    target.low += (u64)(bin - first_bin) << selection->shifts[window];
    target.high = target.low + min(target.high - target.low, ((u64)1 << selection->shifts[window]) - 1);
    target.among = counted(selection->bins[bin]);
    return target;
}

FUNCTION void plan_windows(GLOBAL Selection *selection, Command command, LOCAL const Target *targets, LOCAL const u32 *leads) {
    u32 count = 0;
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        count += leads[place];
    }
    const u32 bits = leading_zeros_u32(max(count, 1u) - 1) - leading_zeros_u32(BINS - 1);
    for (u32 place = 0, window = 0; place < TARGETS; place++) {
        if (leads[place]) {
            const Range range = {targets[place].low, targets[place].high - targets[place].low};
            selection->windows[window] = range;
            selection->shifts[window++] = max(64 - leading_zeros_u64(range.width), bits) - bits;
        }
    }
    selection->window_count = count;
    selection->bins_each = 1u << bits;
}

KERNEL void pick_bins(PARAMETERS) {
    LOCAL_ARRAY(Target, targets, TARGETS);
    LOCAL_ARRAY(u64, points, TARGETS);
    LOCAL_ARRAY(u32, leads, TARGETS);
    LOCAL_ARRAY(u64, earlier, GROUP_SIZE + 1);
    LOCAL_ARRAY(u64, exchange, WAVES);
    LOCAL_ARRAY(Survey, parts, FEW_PARTIALS);
    GLOBAL Selection *selection = selections + group_id();
    const bool narrows = command.stage == Stage_Narrow;
    if ((is_segmented && group_id() >= census->long_segments) || (narrows && selection->window_count == 0)) {
        return;
    }
    const u64 segment = is_segmented ? segments[group_id()].number : 0;
    if (local_id() == 0) {
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
            points[place] = command.points[place];
        }
    }
    for (u32 part = local_id(); part < command.partials; part += GROUP_SIZE) {
        GLOBAL const Partial *own = partials + (is_segmented ? first_span(segment, segments[group_id()].start) : part);
        const Survey seen = {own->count, own->low, own->high};
        parts[part] = seen;
    }
    if (narrows) {
        sum_bins(selection, earlier, exchange);
    }
    group_barrier();
    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        Target target = narrows ? selection->progress.targets[place] : first_target(selection, command, place, points[place], parts);
        if (narrows && command.samples != 0 && target.among == UNCOUNTED) {
            target.before = bracket_end(command, place, target.before, earlier[GROUP_SIZE]);
            if (place == 0) {
                selection->numbers = earlier[GROUP_SIZE];
            }
        }
        targets[place] = narrows && is_open(target, command) ? narrowed(selection, target, earlier) : target;
    }
    group_barrier();

    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        selection->progress.targets[place] = targets[place];
        if (command.first_quantile + place / 2 < quantiles) {
            neighbours[2 * (segment * quantiles + command.first_quantile) + place] = targets[place].low;
        }
        leads[place] = is_open(targets[place], command) && first_alike(targets, place, command) == place;
    }
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        const Counter zero = {0, 0};
        selection->bins[bin] = zero;
    }
    group_barrier();
    if (local_id() == 0) {
        plan_windows(selection, command, targets, leads);
        if (narrows && command.samples != 0) {
            plan_brackets(selection, command, targets);
        }
    }
}
