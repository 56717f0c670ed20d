// Where a group's blocks start in the list of all blocks. This needs no sum over the groups, and
// leaves at most one unused place after each.
FUNCTION u64 first_span(u64 group, u64 start) {
    return group + start / BLOCK;
}
