// Where a segment's blocks start in the list of all blocks. This needs no sum over the segments, and
// leaves at most one unused place after each.
FUNCTION u64 first_span(u64 segment, u64 start) {
    return segment + start / BLOCK;
}
