// Turns the targets among a sample into the filter's brackets and ties. One thread calls it.

// The samples that tie with a bracket's end, if they are many.
FUNCTION u64 tied(Target end, Command command) {
    return end.low == end.high && end.among > command.close_enough ? end.among : 0;
}

// Fills the table of `ties.h`, and returns its multiplier, or 0 if none of those tried will do.
FUNCTION u32 plan_ties(GLOBAL Selection *selection, Command command, LOCAL const Target *ends) {
    for (u32 attempt = 0, multiplier = 0x9e3779b1u; attempt < 64; attempt++, multiplier *= 0x85ebca6bu) {
        u32 used = 0;
        u64 any = 0;
        bool are_apart = true;
        for (u32 place = 0; place < TARGETS; place++) {
            if (tied(ends[place], command) != 0) {
                any = ends[place].low;
                const u32 slot = tie_slot(any, multiplier);
                are_apart &= (used >> slot & 1) == 0 || selection->ties[slot] == any;
                selection->ties[slot] = any;
                used |= 1u << slot;
            }
        }
        if (are_apart) {
            for (u32 slot = 0; slot < TIE_SLOTS; slot++) {
                const Counter zero = {0, 0};
                selection->tie_counts[slot] = zero;
                if ((used >> slot & 1) == 0) {
                    selection->ties[slot] = any;
                }
            }
            return multiplier;
        }
    }
    return 0;
}

FUNCTION void plan_brackets(GLOBAL Selection *selection, Command command, LOCAL const Search *search) {
    LOCAL const Target *ends = search->targets;
    u64 inside = 0, ties = 0;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        const Target first = ends[2 * bracket], last = ends[2 * bracket + 1];
        const u64 low = first.among == 0 ? 0 : first.low;
        const Range range = {low, last.high - low};
        const Counter zero = {0, 0};
        selection->brackets[bracket] = range;
        selection->below[bracket] = zero;
        if (bracket == 0 || command.points[2 * bracket] != command.points[2 * max(bracket, 1u) - 2]) {
            inside += (last.among == 0 ? search->numbers : last.passed + last.among) - (first.among == 0 ? 0 : first.passed);
            ties += range.width == 0 ? max(tied(first, command), tied(last, command)) : tied(first, command) + tied(last, command);
        }
    }
    // Counting costs every value some instructions, so a few ties are kept like other values.
    const u32 multiplier = ties > command.most_bracketed / 2 || (ties > 0 && inside > command.most_bracketed) ? plan_ties(selection, command, ends) : 0;
    selection->multiplier = multiplier;
    selection->is_crowded = inside - (multiplier == 0 ? 0 : ties) > command.most_bracketed;
    selection->kept = selection->overflows = 0;
}
