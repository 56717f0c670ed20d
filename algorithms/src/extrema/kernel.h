// Searches rows. Each row is cut into parts, and each part goes to a team of threads.

typedef struct {
    GLOBAL const u64 *origins;
    GLOBAL element *values[2];
    GLOBAL u64 *indices[2];
} Arrays;

FUNCTION void store_final(Task task, Arrays arrays, u64 row, u32 side, Winner winner, bool skipped) {
    if (task.wanted >> side & 1) {
        const u64 column = task.is_merging ? arrays.origins[row * task.stride + winner.column] : winner.column;
        arrays.values[side][row] = winner.value;
        arrays.indices[side][row] = skipped ? ~(u64)0 : task.first_column + column;
    }
}

// Leaves a part's two winners for a later stage to search, in their own order so that ties still
// go to the first.
FUNCTION void store_partial(Arrays arrays, u64 unit, Winner low, Winner high) {
    const u32 is_later = low.column > high.column;
    arrays.values[0][2 * unit + is_later] = low.value;
    arrays.indices[0][2 * unit + is_later] = low.column;
    arrays.values[0][2 * unit + 1 - is_later] = high.value;
    arrays.indices[0][2 * unit + 1 - is_later] = high.column;
}

// `*holder` is the best column so far plus 1. Only the input is read, so no fence is needed.
FUNCTION void update_atomically(GLOBAL u32 *holder, GLOBAL const element *row, u32 column, Score score, u32 side, Constants constants) {
    for (u32 expected = 0;;) {
        const u32 held = global_atomic_compare_swap(holder, expected, column + 1);
        if (held == expected || !displaces(score, column, score_of(row[held - 1], side, constants), held - 1, side, constants)) {
            return;
        }
        expected = held;
    }
}

KERNEL void extrema(PARAMETERS) {
    LOCAL_ARRAY(Best, exchange, (GROUP_SIZE + 1) / 2);
    const Arrays arrays = {origins,
                           {low_values + low_values_offset, high_values + high_values_offset},
                           {low_indices + low_indices_offset, high_indices + high_indices_offset}};
    const u32 member = local_id() % task.team, teams = GROUP_SIZE / task.team;
    const u64 units = task.rows * task.parts;

    for (u64 first_unit = (u64)group_id() * teams; first_unit < units; first_unit += (u64)group_count() * teams) {
        // A team with no unit of its own takes one element of the last, so that it meets the others at each barrier.
        const u64 own_unit = first_unit + local_id() / task.team, unit = min(own_unit, units - 1);
        const u64 row = unit / task.parts, column = unit % task.parts * task.part_len;
        const u64 row_start = input_offset + row * task.stride;
        const u32 len = own_unit < units ? (u32)min(task.part_len, task.len - column) : 1;
        Best best = search_share(input, row_start + column, len, member, task.team, constants);
        TEAM_REDUCE(Best, best, member, task.team, exchange, better(best, other, constants))

        if (member == 0 && own_unit < units) {
            Winner winners[2];
            UNROLL for (u32 side = 0; side < 2; side++) {
                // With nothing to compare, the first element stands for the part, and is skipped again later.
                winners[side] = pinpoint(input + row_start + column, len, best.index[side], best.score[side], side, constants);
                winners[side].column += column;
            }
            if (task.stage == Stage_Partial) {
                store_partial(arrays, unit, winners[0], winners[1]);
            }
            UNROLL for (u32 side = 0; side < 2; side++) {
                if (task.stage == Stage_Atomic) {
                    update_atomically(holders + 2 * row + side, input + row_start, (u32)winners[side].column, best.score[side], side, constants);
                } else if (task.stage == Stage_Collect) {
                    const Winner holder = {input[row_start + holders[2 * row + side] - 1], holders[2 * row + side] - 1};
                    store_final(task, arrays, row, side, holder, is_skipped(score_of(holder.value, side, constants)));
                } else if (task.stage == Stage_Final) {
                    store_final(task, arrays, row, side, winners[side], is_skipped(best.score[side]));
                }
            }
        }
    }
}
