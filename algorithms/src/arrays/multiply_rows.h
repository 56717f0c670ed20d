#if COMPLEX_FACTORS
typedef cplx element;
typedef cplx factor;
#define product complex_mul
#elif COMPLEX_INPUT
typedef cplx element;
typedef real factor;
#define product complex_scale
#else
typedef real element;
typedef real factor;
#define product(a, b) ((a) * (b))
#endif

KERNEL void multiply_rows(PARAMETERS) {
    const u64 tile = DEPTH * GROUP_SIZE, advance = GROUP_SIZE % row_len;
    for (u64 first = group_id() * tile + local_id(); first < len; first += group_count() * tile) {
        element values[DEPTH];
        factor weights[DEPTH];
        u64 column = first % row_len;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            // Past the end, a thread reloads an element of its own, which no other thread writes.
            const u64 index = first + step * GROUP_SIZE;
            values[step] = input[input_offset + (index < len ? index : first)];
            weights[step] = factors[factors_offset + column];
            column += advance;
            column -= column >= row_len ? row_len : 0;
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            if (first + step * GROUP_SIZE < len) {
                output[output_offset + first + step * GROUP_SIZE] = product(values[step], weights[step]);
            }
        }
    }
}
