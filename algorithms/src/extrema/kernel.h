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
    GLOBAL const element *input;
    GLOBAL const u64 *origins;
    GLOBAL element *values[2];
    GLOBAL u64 *indices[2];
} Arrays;

FUNCTION void publish(Task task, Arrays arrays, u64 row, u32 side, u64 column, bool skipped) {
    if (task.wanted >> side & 1) {
        const u64 at = task.start + row * task.stride + (skipped ? 0 : column);
        arrays.values[side][row] = arrays.input[at];
        arrays.indices[side][row] = skipped ? ~(u64)0 : task.first_column + (task.nominees ? arrays.origins[at] : column);
    }
}

// Leaves a part's two winners for a later stage to search, in their own order so that ties still
// go to the first. A part with nothing to compare leaves its first element, to be skipped again.
FUNCTION void nominate(Task task, Arrays arrays, u64 row, u64 unit, u64 low, u64 high) {
    UNROLL for (u32 place = 0; place < 2; place++) {
        const u64 column = place == 0 ? min(low, high) : max(low, high);
        arrays.values[0][2 * unit + place] = arrays.input[task.start + row * task.stride + column];
        arrays.indices[0][2 * unit + place] = column;
    }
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
    const Arrays arrays = {input, origins,
                           {low_values + task.value_offsets[0], high_values + task.value_offsets[1]},
                           {low_indices + task.index_offsets[0], high_indices + task.index_offsets[1]}};
    const u32 member = local_id() % task.team, teams = GROUP_SIZE / task.team;
    const u64 units = task.rows * task.parts;

    for (u64 first_unit = (u64)group_id() * teams; first_unit < units; first_unit += (u64)group_count() * teams) {
        // A team with no unit of its own repeats the last, so that it meets the others at each barrier.
        const u64 own_unit = first_unit + local_id() / task.team, unit = min(own_unit, units - 1);
        const u64 row = unit / task.parts, column = unit % task.parts * task.part_len;
        const u64 row_start = task.start + row * task.stride;
        const u32 len = (u32)min(task.part_len, task.len - column);
        Best best = search_share(input, row_start + column, len, member, task.team, constants);
        best = team_best(best, member, task.team, exchange, constants);

        if (member == 0 && own_unit < units) {
            u64 found[2];
            UNROLL for (u32 side = 0; side < 2; side++) {
                if (task.stage == STAGE_Collect) {
                    found[side] = holders[2 * row + side] - 1;
                    best.merit[side] = merit_of(input[row_start + found[side]], side, constants);
                } else {
                    const u32 index = pinpoint(input + row_start + column, len, best.index[side], best.merit[side], side, constants);
                    found[side] = column + (is_skipped(best.merit[side]) ? 0 : index);
                }
            }
            if (task.stage == STAGE_Nominate) {
                nominate(task, arrays, row, unit, found[0], found[1]);
            }
            UNROLL for (u32 side = 0; side < 2; side++) {
                if (task.stage == STAGE_Compete) {
                    compete(holders + 2 * row + side, input + row_start, (u32)found[side], best.merit[side], side, constants);
                } else if (task.stage != STAGE_Nominate) {
                    publish(task, arrays, row, side, found[side], is_skipped(best.merit[side]));
                }
            }
        }
    }
}
