// One thread and constant indices, so that the argument is not copied to private memory.
KERNEL void store_constants(PARAMETERS) {
    UNROLL for (u32 word = 0; word < WORDS; word++) {
        if (word < count) {
            table[table_offset + word] = words.at[word];
        }
    }
}
