// A group turns a block into one partial, by the tree that `Moments` describes, or else merges LANES
// partials. The including kernel first defines what else it does in the same read:
//
//   Watcher                                    a thread's state
//   watch_column(watcher, bits, keys, is_new)  sees DEPTH elements, which are new once. In a short block some are padding

// The whole group must call it. `lanes` has room for half of them.
FUNCTION void sum_block(Task task, u64 block, GLOBAL const stored *input, GLOBAL const u64x2 *spans, GLOBAL const Partial *partials,
                        GLOBAL Partial *results, LOCAL Sums *lanes, Watcher *watcher) {
    const u64x2 span = task.listed ? spans[block] : make_u64x2(block * BLOCK, min((u64)BLOCK, task.len - block * BLOCK));
    for (u32 first_lane = 0; first_lane < LANES; first_lane += GROUP_SIZE) {
        const u32 lane = first_lane + local_id();
        Sums own = no_values();
        if (!task.merges) {
            const Block values = {input + span.x, lane_bits_in((u32)span.y)};
            if (lane >> values.lane_bits == 0) {
                own = sum_lane(values, lane, (u32)span.y, watcher);
            }
        } else if (block * LANES + reversed(lane, LANES) < task.len) {
            own = unpacked(partials[task.start + block * LANES + reversed(lane, LANES)]);
        }
        // Local memory holds half the lanes, so the upper half merges as it arrives.
        if (lane < LANES / 2) {
            lanes[lane] = own;
        }
        group_barrier();
        if (lane >= LANES / 2) {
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
