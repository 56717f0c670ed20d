// A group turns a block into one partial, by the tree that `Moments` describes, or else merges LANES
// partials. The including kernel first defines what else it does in the same read:
//
//   WATCHES, Watcher             whether it does anything, and a thread's state
//   watch_column(watcher, bits)  sees DEPTH elements of a whole block
//   watch_value(watcher, bits)   sees one of a short last block, whose columns would have padding

// The whole group must call it. `lanes` has room for half of them. A group that watches has at most LANES threads.
FUNCTION void sum_block(Task task, u64 block, GLOBAL const stored *input, GLOBAL const u64x2 *spans, GLOBAL const Partial *partials,
                        GLOBAL Partial *results, LOCAL Sums *lanes, Watcher *watcher) {
    const u64x2 span = task.listed ? spans[block] : make_u64x2(block * BLOCK, min((u64)BLOCK, task.len - block * BLOCK));
#if WATCHES
    // Each block takes a share, since one group alone would wait for each load in turn.
    const u64 first_left = task.len - task.len % BLOCK + block * GROUP_SIZE + local_id();
    for (u64 index = first_left; index < task.len && !task.merges; index += task.blocks * GROUP_SIZE) {
        watch_value(watcher, input[index]);
    }
#endif
    for (u32 first_lane = 0; first_lane < LANES; first_lane += GROUP_SIZE) {
        const u32 lane = first_lane + local_id();
        Sums own = no_values();
        if (!task.merges) {
            const Block whole = {input + span.x, lane_bits_in(BLOCK), true}, any = {input + span.x, lane_bits_in((u32)span.y), false};
            if (WATCHES && span.y == BLOCK) {
                own = sum_lane(whole, lane, BLOCK, watcher);
            } else if (lane >> any.lane_bits == 0) {
                own = sum_lane(any, lane, (u32)span.y, watcher);
            }
        } else if (block * LANES + reversed(lane, LANES) < task.len) {
            own = unpacked(partials[task.start + block * LANES + reversed(lane, LANES)]);
        }
        // Local memory holds half the lanes, so the upper half merges as it arrives.
        if (lane < LANES / 2) {
            lanes[lane] = own;
        }
        group_barrier();
        if (lane / (LANES / 2) == 1) {
            lanes[lane - LANES / 2] = merged(lanes[lane - LANES / 2], own);
        }
    }
    group_barrier();
    for (u32 reach = LANES / 4; reach > 0; reach /= 2) {
        for (u32 first_lane = 0; first_lane < LANES / 4; first_lane += GROUP_SIZE) {
            const u32 lane = first_lane + local_id();
            if (lane < reach) {
                lanes[lane] = merged(lanes[lane], lanes[lane + reach]);
            }
        }
        group_barrier();
    }
    if (local_id() == 0) {
        results[task.first_result + block] = packed(lanes[0]);
    }
    group_barrier();
}
