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
    return y * WIDTH + x + (WIDTH < 32 ? y / (32 / WIDTH) : y);
}

// A thread's place in a tile whose threads run along lines of `len`, a power of two. Its steps add constants.
typedef struct {
    u32 along, across;
} Cell;

FUNCTION Cell cell_of(u32 step, u32 thread, u32 len) {
    const Cell cell = {step * GROUP_SIZE % len + thread % len, step * GROUP_SIZE / len + thread / len};
    return cell;
}

// From one step's element to the next's. Adding these up takes fewer registers than an offset for each step.
FUNCTION u64 hop_after(u32 step, u32 len, u64 along, u64 across) {
    const Cell here = cell_of(step, 0, len), next = cell_of(step + 1, 0, len);
    return ((u64)next.along - here.along) * along + (next.across - here.across) * across;
}

KERNEL void strided_copy(PARAMETERS) {
    LOCAL_POOL(element, tile);
    const u32 thread = local_id();
    const Cell read = cell_of(0, thread, HEIGHT), written = cell_of(0, thread, WIDTH);
    for (u64 piece = group_id(); piece < count; piece += group_count()) {
        u64 rest = piece;
        const u64 left = take_position(&rest, axes.len[0], axes.reciprocal[0]) * WIDTH;
        const u64 top = take_position(&rest, axes.len[1], axes.reciprocal[1]) * HEIGHT;
        const Place corner = place_of(rest, 2, axes);
        u64 from = input_offset + first + corner.from + (left + read.across) * axes.from[0] + (top + read.along) * axes.from[1];
        u64 to = output_offset + corner.to + (left + written.along) * axes.to[0] + (top + written.across) * axes.to[1];
        const u32 columns = (u32)min(width - left, (u64)WIDTH), rows = (u32)min(height - top, (u64)HEIGHT);

        element values[DEPTH] = {0};
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const Cell cell = cell_of(step, thread, HEIGHT);
            if (cell.across < columns && cell.along < rows) {
                values[step] = input[from];
            }
            from += hop_after(step, HEIGHT, axes.from[1], axes.from[0]);
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const Cell cell = cell_of(step, thread, HEIGHT);
            tile[slot_of(cell.across, cell.along)] = values[step];
        }
        group_barrier();
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const Cell cell = cell_of(step, thread, WIDTH);
            values[step] = tile[slot_of(cell.along, cell.across)];
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const Cell cell = cell_of(step, thread, WIDTH);
            if (cell.along < columns && cell.across < rows) {
                output[to] = values[step];
            }
            to += hop_after(step, WIDTH, axes.to[0], axes.to[1]);
        }
        group_barrier();
    }
}

#endif
