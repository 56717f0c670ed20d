// A group's place: it is number `group` of the `groups` that work on the selection in `slot`.
typedef struct {
    u32 slot;
    u32 group;
    u32 groups;
} Share;

// Each long segment gets one group, and the others in proportion to its length. A group that is left over gets slot `count`.
FUNCTION Share share_of_segments(GLOBAL const LongSegment *segments, u32 count) {
    u64 total = 0;
    for (u32 slot = 0; slot < count; slot++) {
        total += segments[slot].len;
    }
    Share share = {0, group_id(), 0};
    for (; share.slot < count; share.slot++, share.group -= share.groups) {
        share.groups = 1 + (u32)((group_count() - count) * segments[share.slot].len / total);
        if (share.group < share.groups) {
            break;
        }
    }
    return share;
}
