KERNEL void clear(GLOBAL u64 *words, u64 count) {
    for (u64 word = (u64)group_id() * GROUP_SIZE + local_id(); word < count; word += (u64)group_count() * GROUP_SIZE) {
        words[word] = 0;
    }
}
