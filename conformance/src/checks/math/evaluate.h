// One function of each three arguments. `real` and `apply` are defined for the precision.

KERNEL void evaluate(GLOBAL const real *RESTRICT arguments, u64 arguments_offset, GLOBAL real *RESTRICT results,
                     u64 results_offset, u32 count, u32 function) {
    const u32 index = group_id() * GROUP_SIZE + local_id();
    if (index >= count) return;
    GLOBAL const real *own = arguments + arguments_offset + (u64)3 * index;
    results[results_offset + index] = apply(function, own[0], own[1], own[2]);
}
