KERNEL void compare_each(Extent extent, GLOBAL const stored *RESTRICT left, GLOBAL const stored *RESTRICT right,
                         Terms terms, GLOBAL result *results, u64 results_offset) {
    Visitor visitor = {open_pairs(left, right, terms), results + results_offset};
    scan(&visitor, extent);
}
