// Replaces each of `rows` counts in each column of some tables with the sum of those above it, and writes
// the column's total below them. A column of FEW_ROWS or fewer takes one thread, and a longer one a group.

// Sums the rows from `first` to `end`, after `before`.
FUNCTION void sum_rows(GLOBAL u64 *counts, u32 first, u32 end, u32 columns, u64 before, bool is_last) {
    for (u32 row = first; row < end; row++) {
        const u64 count = counts[(u64)row * columns];
        counts[(u64)row * columns] = before;
        before += count;
    }
    if (is_last) {
        counts[(u64)end * columns] = before;
    }
}

// The top of a column, as they are numbered through all the tables.
FUNCTION u64 top_of(u64 column, u32 columns, u64 table_len) {
    return column / columns * (table_len - columns) + column;
}

KERNEL void sum_counts(PARAMETERS) {
    LOCAL_ARRAY(u64, exchange, WAVES);
    const u64 short_columns = rows <= FEW_ROWS ? all_columns : 0;
    for (u64 column = (u64)group_id() * GROUP_SIZE + local_id(); column < short_columns; column += (u64)group_count() * GROUP_SIZE) {
        sum_rows(tables + tables_offset + top_of(column, columns, table_len), 0, rows, columns, 0, true);
    }

    const u32 share = (rows + GROUP_SIZE - 1) / GROUP_SIZE;
    const u32 first = min(local_id() * share, rows), end = min(first + share, rows);
    for (u64 column = group_id(); column < all_columns - short_columns; column += group_count()) {
        GLOBAL u64 *counts = tables + tables_offset + top_of(column, columns, table_len);
        u64 own = 0;
        for (u32 row = first; row < end; row++) {
            own += counts[(u64)row * columns];
        }
        sum_rows(counts, first, end, columns, group_prefix_sum(own, exchange), local_id() == GROUP_SIZE - 1);
    }
}
