// Where the data has few values, one of them can fill a bracket's end far beyond what may be kept. The values at the ends
// are then counted instead. A hash of their bits is chosen to keep them apart, and apart from the negative zero.

FUNCTION u32 tie_slot(u64 bits, u32 multiplier) {
    return ((u32)bits + (u32)(bits >> 32) * multiplier) * multiplier / (0x80000000u / TIE_SLOTS * 2);
}
