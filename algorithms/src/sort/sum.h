// Replaces each of `rows` counts in each column of a table with the sum of those above it, and writes
// the column's total below them.
KERNEL void sum_counts(GLOBAL u64 *table, u64 offset, u32 rows, u32 columns) {
    LOCAL_ARRAY(u64, exchange, PREFIX_SLOTS);
    const u32 share = (rows + GROUP_SIZE - 1) / GROUP_SIZE;
    const u32 first = min(local_id() * share, rows), end = min(first + share, rows);
    for (u32 column = group_id(); column < columns; column += group_count()) {
        GLOBAL u64 *counts = table + offset + column;
        u64 own = 0;
        for (u32 row = first; row < end; row++) {
            own += counts[(u64)row * columns];
        }
        u64 before = group_prefix(own, exchange);
        for (u32 row = first; row < end; row++) {
            const u64 count = counts[(u64)row * columns];
            counts[(u64)row * columns] = before;
            before += count;
        }
        if (local_id() == GROUP_SIZE - 1) {
            counts[(u64)rows * columns] = before;
        }
    }
}
