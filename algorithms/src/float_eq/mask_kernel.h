KERNEL void equal_mask(Extent extent, GLOBAL const stored *RESTRICT left, GLOBAL const stored *RESTRICT right,
                       Terms terms, GLOBAL u8 *mask, u64 mask_offset) {
    Visitor visitor = {open_pairs(left, right, terms), mask + mask_offset};
    scan(&visitor, extent);
}
