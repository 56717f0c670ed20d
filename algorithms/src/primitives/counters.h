FUNCTION void add_to_counter(GLOBAL Counter *counter, u32 count) {
    if (count != 0 && global_atomic_add(&counter->low, count) > ~count) {
        global_atomic_add(&counter->high, 1);
    }
}

FUNCTION u64 counted(Counter counter) {
    return (u64)counter.high << 32 | counter.low;
}
