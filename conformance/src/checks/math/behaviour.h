// Four plain f32 expressions of each three operands.

KERNEL void behaviour(GLOBAL const f32 *RESTRICT operands, u64 operands_offset, GLOBAL f32 *RESTRICT results,
                      u64 results_offset, u32 count, u32 unused) {
    const u32 index = group_id() * GROUP_SIZE + local_id();
    if (index >= count) return;
    GLOBAL const f32 *own = operands + operands_offset + (u64)3 * index;
    GLOBAL f32 *result = results + results_offset + (u64)4 * index;
    const f32 a = own[0], b = own[1], c = own[2];
    result[0] = a * b + c;
    result[1] = a / b;
    result[2] = VENDORS_SQRT ? f32_math(sqrt)(a) : sqrt(a);
    // A second use of a * b could keep the first from being fused.
    result[3] = a * c;
}
