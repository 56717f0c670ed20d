#define WORDS (POOL_BYTES / 4)

// Each thread sums words that other threads wrote, from the far end of the pool.
KERNEL void test(GLOBAL u32 *sums) {
    LOCAL_POOL(u32, pool);
    for (u32 word = local_id(); word < WORDS; word += GROUP_SIZE) pool[word] = word;
    group_barrier();
    LOCAL const u32 *last = pool + (WORDS - 1);
    u32 sum = 0;
    for (u32 word = local_id(); word < WORDS; word += GROUP_SIZE) sum += *(last - word);
    sums[group_id() * GROUP_SIZE + local_id()] = sum;
}
