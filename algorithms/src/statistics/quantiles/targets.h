// Where a selection starts to seek each target.

#define UNCOUNTED (~(u64)0)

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
    Survey parts[FEW_PARTIALS];
    u64 points[BRACKETS];
} Outset;

// The whole group must call it, and then meet at a barrier.
FUNCTION void load_outset(LOCAL Outset *outset, Command command, GLOBAL const Partial *partials) {
    for (u32 part = local_id(); part < command.partials; part += GROUP_SIZE) {
        const Survey seen = {partials[part].count, partials[part].low, partials[part].high};
        outset->parts[part] = seen;
    }
    if (local_id() == 0) {
        UNROLL for (u32 place = 0; place < BRACKETS; place++) {
            outset->points[place] = command.points[place];
        }
    }
}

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

FUNCTION Target first_target(GLOBAL const Selection *selection, Command command, u32 place, LOCAL const Outset *outset) {
    LOCAL const Survey *parts = outset->parts;
    const u64 point = outset->points[place / 2];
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
            bracket += outset->points[other] << 1 < point << 1;
        }
        return resumed(selection, bracket, before);
    }
    const Target target = {all.low, all.high, before, UNCOUNTED, 0};
    return target;
}
