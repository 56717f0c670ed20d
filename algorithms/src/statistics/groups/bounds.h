// Writes where each of `count` ids would first appear among the sorted ones.
KERNEL void group_bounds(u32 count, u64 len, GLOBAL const u32 *RESTRICT ids, GLOBAL u64 *bounds) {
    for (u32 id = group_id() * GROUP_SIZE + local_id(); id < count; id += group_count() * GROUP_SIZE) {
        u64 low = 0, high = len;
        while (low < high) {
            const u64 middle = low + (high - low) / 2;
            if (ids[middle] < id) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        bounds[id] = low;
    }
}
