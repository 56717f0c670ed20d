// Loads the DEPTH elements `from[first]`, `from[first + stride]` and so on, with `padding` for those
// at or past `end`. Single elements need no alignment, and enough of them in flight reach memory speed.
FUNCTION void load_column(rank *bits, GLOBAL const stored *from, u32 first, u32 stride, u32 end, rank padding) {
    from += first;
    if (first + (DEPTH - 1) * stride < end) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            bits[step] = from[step * stride];
        }
    } else {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            bits[step] = first + step * stride < end ? from[step * stride] : padding;
        }
    }
}
