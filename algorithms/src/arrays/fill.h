// Writes `first + index × step`. Integers wrap, and any element is filled as one with a step of 0.

KERNEL void fill(PARAMETERS) {
    const u64 tile = DEPTH * GROUP_SIZE;
    for (u64 start = group_id() * tile + local_id(); start < len; start += group_count() * tile) {
        UNROLL for (u32 row = 0; row < DEPTH; row++) {
            const u64 index = start + row * GROUP_SIZE;
            if (index < len) {
#if ELEMENT_BYTES == 16
                output[output_offset + index] = make_u64x2(first, first_upper);
#elif !IS_FLOAT
                output[output_offset + index] = (element)(first + index * step);
#elif ELEMENT_BYTES == 8
                output[output_offset + index] = f64_bits(f64_from_bits(first) + (f64)index * f64_from_bits(step));
#elif MANTISSA_BITS == 10
                output[output_offset + index] = (element)f32_to_f16(f16_to_f32((u32)first) + (f32)index * f16_to_f32((u32)step));
#elif MANTISSA_BITS == 7
                output[output_offset + index] = (element)f32_to_bf16(bf16_to_f32((u32)first) + (f32)index * bf16_to_f32((u32)step));
#else
                output[output_offset + index] = f32_bits(f32_from_bits((u32)first) + (f32)index * f32_from_bits((u32)step));
#endif
            }
        }
    }
}
