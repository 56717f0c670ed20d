// A grid-stride loop that walks a view at memory speed. The including kernel first defines:
//
//   Visitor, Packet                        its state, and what one wide load brings
//   load_packet(visitor, index)            LANES elements from an aligned index
//   visit_packet(visitor, packet, index)
//   visit_element(visitor, index)          one element, at any index
//
// Each thread sees its elements in ascending order.

// This group's share, as number `group` of `groups`.
FUNCTION void visit_share(Visitor *visitor, Extent extent, u32 group, u32 groups) {
    const u64 thread = (u64)group * GROUP_SIZE + local_id();
    const u64 threads = (u64)groups * GROUP_SIZE;
    const u32 row = GROUP_SIZE * LANES;

    for (u64 index = thread; index < extent.head; index += threads) {
        visit_element(visitor, index);
    }
    for (u64 tile = group; tile < extent.tiles; tile += groups) {
        const u64 first = extent.head + tile * (DEPTH * row) + local_id() * LANES;
        // Every load is issued before the first is used.
        Packet packets[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            packets[step] = load_packet(visitor, first + step * row);
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            visit_packet(visitor, packets[step], first + step * row);
        }
    }
    for (u64 index = extent.head + extent.tiles * (DEPTH * row) + thread; index < extent.len; index += threads) {
        visit_element(visitor, index);
    }
}

FUNCTION void visit_all(Visitor *visitor, Extent extent) {
    visit_share(visitor, extent, group_id(), group_count());
}
