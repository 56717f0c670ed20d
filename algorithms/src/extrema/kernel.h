// Searches rows. Each row is cut into parts, and each part goes to a team of threads.

typedef struct {
    u64 start; // of the first row's first searched element
    u64 stride;
    u64 len;
    u64 rows;
    u64 parts;
    u64 part_len;
    u64 first_column;
    u64 value_offsets[2];
    u64 index_offsets[2];
    u32 team;
    u32 stage;
    u32 wanted;   // a bit for each side
    u32 nominees; // whether the input is an earlier stage's, with its indices in `origins`
} Task;

typedef struct {
    GLOBAL const u64 *origins;
    GLOBAL element *values[2];
    GLOBAL u64 *indices[2];
} Arrays;

FUNCTION void publish(Task task, Arrays arrays, u64 row, u32 side, Winner winner, bool skipped) {
    if (task.wanted >> side & 1) {
        const u64 column = task.nominees ? arrays.origins[row * task.stride + winner.column] : winner.column;
        arrays.values[side][row] = winner.value;
        arrays.indices[side][row] = skipped ? ~(u64)0 : task.first_column + column;
    }
}

// Leaves a part's two winners for a later stage to search, in their own order so that ties still
// go to the first.
FUNCTION void nominate(Arrays arrays, u64 unit, Winner low, Winner high) {
    const u32 is_later = low.column > high.column;
    arrays.values[0][2 * unit + is_later] = low.value;
    arrays.indices[0][2 * unit + is_later] = low.column;
    arrays.values[0][2 * unit + 1 - is_later] = high.value;
    arrays.indices[0][2 * unit + 1 - is_later] = high.column;
}

// `*holder` is the best column so far plus 1. Only the input is read, so no fence is needed.
FUNCTION void compete(GLOBAL u32 *holder, GLOBAL const element *row, u32 column, Merit merit, u32 side, Constants constants) {
    for (u32 expected = 0;;) {
        const u32 held = global_atomic_compare_swap(holder, expected, column + 1);
        if (held == expected || !displaces(merit, column, merit_of(row[held - 1], side, constants), held - 1, side, constants)) {
            return;
        }
        expected = held;
    }
}

KERNEL void extrema(Task task, Constants constants, GLOBAL const element *RESTRICT input, GLOBAL const u64 *origins,
                    GLOBAL u32 *holders, GLOBAL element *low_values, GLOBAL u64 *low_indices,
                    GLOBAL element *high_values, GLOBAL u64 *high_indices) {
    LOCAL_ARRAY(Best, exchange, (GROUP_SIZE + 1) / 2);
    const Arrays arrays = {origins,
                           {low_values + task.value_offsets[0], high_values + task.value_offsets[1]},
                           {low_indices + task.index_offsets[0], high_indices + task.index_offsets[1]}};
    const u32 member = local_id() % task.team, teams = GROUP_SIZE / task.team;
    const u64 units = task.rows * task.parts;

    for (u64 first_unit = (u64)group_id() * teams; first_unit < units; first_unit += (u64)group_count() * teams) {
        // A team with no unit of its own takes one element of the last, so that it meets the others at each barrier.
        const u64 own_unit = first_unit + local_id() / task.team, unit = min(own_unit, units - 1);
        const u64 row = unit / task.parts, column = unit % task.parts * task.part_len;
        const u64 row_start = task.start + row * task.stride;
        const u32 len = own_unit < units ? (u32)min(task.part_len, task.len - column) : 1;
        Best best = search_share(input, row_start + column, len, member, task.team, constants);
        best = team_best(best, member, task.team, exchange, constants);

        if (member == 0 && own_unit < units) {
            Winner winners[2];
            UNROLL for (u32 side = 0; side < 2; side++) {
                // With nothing to compare, the first element stands for the part, and is skipped again later.
                winners[side] = pinpoint(input + row_start + column, len, best.index[side], best.merit[side], side, constants);
                winners[side].column += column;
            }
            if (task.stage == STAGE_Nominate) {
                nominate(arrays, unit, winners[0], winners[1]);
            }
            UNROLL for (u32 side = 0; side < 2; side++) {
                if (task.stage == STAGE_Compete) {
                    compete(holders + 2 * row + side, input + row_start, (u32)winners[side].column, best.merit[side], side, constants);
                } else if (task.stage == STAGE_Collect) {
                    const Winner holder = {input[row_start + holders[2 * row + side] - 1], holders[2 * row + side] - 1};
                    publish(task, arrays, row, side, holder, is_skipped(merit_of(holder.value, side, constants)));
                } else if (task.stage == STAGE_Publish) {
                    publish(task, arrays, row, side, winners[side], is_skipped(best.merit[side]));
                }
            }
        }
    }
}
