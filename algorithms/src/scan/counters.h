// A 64-bit count in two halves, because 64-bit atomics are not everywhere.
typedef struct {
    u32 low;
    u32 high;
} Counter;

FUNCTION void add_to_counter(GLOBAL Counter *counter, u32 count) {
    if (count != 0 && global_atomic_add(&counter->low, count) > ~count) {
        global_atomic_add(&counter->high, 1);
    }
}

FUNCTION void clear_local(LOCAL u32 *words, u32 count) {
    for (u32 word = local_id(); word < count; word += GROUP_SIZE) {
        words[word] = 0;
    }
}
