KERNEL void test(GLOBAL u64 *RESTRICT data) {
    prefetch_global(data);
    const u64x2 pair = *(GLOBAL const u64x2 *)data;
    const u64 a = pair.x, b = pair.y;
    *(GLOBAL u64x2 *)data = make_u64x2(b, a);
    data[2] = mul_high_u64(a, b);
    data[3] = mul_high_u32((u32)a, (u32)b);
    data[4] = min(a, b);
    data[5] = (u64)min((i64)a, (i64)b);
    data[6] = max((u32)a, (u32)b);
    data[7] = (u64)(i64)max((i32)a, (i32)b);
    const u32x2 halves = make_u32x2((u32)(b >> 32), (u32)b);
    *(GLOBAL u32x4 *)(data + 8) = make_u32x4(halves.x, halves.y, (u32)(a >> 32), (u32)a);
    data[10] = (u64)((i64)(i8)b + (i16)b);
    data[11] = (u64)(u8)b + (u16)b;
    data[12] = count_ones_u32((u32)a) << 8 | count_ones_u64(b);
    data[13] = leading_zeros_u32((u32)a) << 8 | leading_zeros_u64(b);
    data[14] = leading_zeros_u32((u32)data[14]) << 8 | leading_zeros_u64(data[14]);
    GLOBAL u32 *words = (GLOBAL u32 *)(data + 15);
    global_atomic_compare_swap(words, 0, 5);
    global_atomic_store(words, global_atomic_load(words) + 2);
    words[1] = global_atomic_compare_swap(words, 0, 9);
}
