// Copies between two strided layouts.

#if !TRANSPOSES

KERNEL void strided_copy(PARAMETERS) {
    const u64 tile = DEPTH * GROUP_SIZE;
    for (u64 start = group_id() * tile + local_id(); start < count; start += group_count() * tile) {
        element values[DEPTH];
        u64 places[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u64 index = start + step * GROUP_SIZE;
            const Place place = place_of(index < count ? index : start, 0, axes);
            values[step] = input[input_offset + first + place.from];
            places[step] = place.to;
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            if (start + step * GROUP_SIZE < count) {
                output[output_offset + places[step]] = values[step];
            }
        }
    }
}

#else

// The output runs along axis 0, x, and the input along axis 1, y. A tile is read along y and written along x,
// so that both sides of memory see long runs. Here `axes.len` counts tiles along those two.

#define WIDTH (1u << X_BITS)
#define HEIGHT (DEPTH * GROUP_SIZE / WIDTH)

// The padding puts a column's elements in different banks.
FUNCTION u32 slot_of(u32 x, u32 y) {
    const u32 index = y * WIDTH + x;
    return index + index / (WIDTH < 32 ? 32 : WIDTH);
}

KERNEL void strided_copy(PARAMETERS) {
    LOCAL_POOL(element, tile);
    for (u64 piece = group_id(); piece < count; piece += group_count()) {
        u64 rest = piece;
        const u64 left = take_position(&rest, axes.len[0], axes.reciprocal[0]) * WIDTH;
        const u64 top = take_position(&rest, axes.len[1], axes.reciprocal[1]) * HEIGHT;
        const Place corner = place_of(rest, 2, axes);
        const u64 from = input_offset + first + corner.from + left * axes.from[0] + top * axes.from[1];
        const u64 to = output_offset + corner.to + left * axes.to[0] + top * axes.to[1];
        const u32 columns = (u32)min(width - left, (u64)WIDTH), rows = (u32)min(height - top, (u64)HEIGHT);

        element values[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            // Past an edge, a thread loads the last element again, so that no load waits on a branch.
            const u32 index = step * GROUP_SIZE + local_id();
            const u32 x = min(index / HEIGHT, columns - 1), y = min(index % HEIGHT, rows - 1);
            values[step] = input[from + x * axes.from[0] + y * axes.from[1]];
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 index = step * GROUP_SIZE + local_id();
            tile[slot_of(index / HEIGHT, index % HEIGHT)] = values[step];
        }
        group_barrier();
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const u32 index = step * GROUP_SIZE + local_id(), x = index % WIDTH, y = index / WIDTH;
            if (x < columns && y < rows) {
                output[to + x * axes.to[0] + y * axes.to[1]] = tile[slot_of(x, y)];
            }
        }
        group_barrier();
    }
}

#endif
