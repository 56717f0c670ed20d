// Where the data has few values, one of them can fill a bracket's end far beyond what may be kept. Such values are counted
// instead. There are at most TARGETS, and a hash that is chosen to keep them apart finds each with one comparison.

FUNCTION u32 tie_slot(u64 position, u32 multiplier) {
    return ((u32)position + (u32)(position >> 32) * multiplier) * multiplier / (0x80000000u / TIE_SLOTS * 2);
}
