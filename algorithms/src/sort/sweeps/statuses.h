// What each tile of a pass publishes for each digit: a count of its own keys, and later of those of the earlier tiles too.
//
// A mark that alternates from pass to pass tells a new status from an old one, so nothing is cleared between them. To
// fit the other bits, the counts start afresh with each portion of a row, which has a launch of its own.

#define MARK (1u << 31)
#define INCLUSIVE (1u << 30)
#define COUNT_BITS (INCLUSIVE - 1)

// How many keys of a digit come before `tile` of a row, once the earlier tiles have finished.
FUNCTION u64 counted_before(GLOBAL u32 *statuses, u64 tile, u32 digit, u32 portion_shift) {
    u64 count = 0;
    for (; tile > 0; tile = (tile - 1) >> portion_shift << portion_shift) {
        count += global_atomic_load(statuses + (tile - 1) * RADIX + digit) & COUNT_BITS;
    }
    return count;
}
