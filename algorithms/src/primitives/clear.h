FUNCTION void clear_local(LOCAL u32 *words, u32 count) {
    for (u32 word = local_id(); word < count; word += GROUP_SIZE) {
        words[word] = 0;
    }
}
