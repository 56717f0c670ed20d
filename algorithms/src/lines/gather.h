// `axes.from` has the input's strides, and `axes.to` the indices'. An index that is out of range is taken as 0, and
// the first thread to find one reports it.
KERNEL void gather(PARAMETERS) {
    const u64 tile = DEPTH * GROUP_SIZE;
    for (u64 start = group_id() * tile + local_id(); start < count; start += group_count() * tile) {
        u64 lines[DEPTH], given[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u64 at = start + step * GROUP_SIZE;
            const Place place = place_of(at < count ? at : start, 0, axes);
            lines[step] = place.from;
            given[step] = (u64)(i64)indices[indices_offset + place.to];
        }
        element values[DEPTH];
        // 0 is in range, so it can stand for none.
        u64 found = 0;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u64 position = IS_SIGNED && (i64)given[step] < 0 ? given[step] + len : given[step];
            found = position < len ? found : given[step];
            values[step] = input[input_offset + lines[step] + (position < len ? position * stride : 0)];
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            if (start + step * GROUP_SIZE < count) {
                output[output_offset + start + step * GROUP_SIZE] = values[step];
            }
        }
        if (found != 0 && global_atomic_compare_swap(&stray->is_claimed, 0, 1) == 0) {
            stray->low = (u32)found;
            stray->high = (u32)(found >> 32);
        }
    }
}
