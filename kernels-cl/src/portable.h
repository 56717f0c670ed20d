// What any OpenCL 1.2 compiler offers beyond the prelude. Its prefetch reaches no device-wide cache.

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

FUNCTION void prefetch_global(GLOBAL const void *address) {}

#ifdef __AMDGCN__
FUNCTION u32 global_atomic_load(GLOBAL u32 *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
FUNCTION void global_atomic_store(GLOBAL u32 *word, u32 value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }
#else
FUNCTION u32 global_atomic_load(GLOBAL u32 *word) { return atomic_or(word, 0); }
FUNCTION void global_atomic_store(GLOBAL u32 *word, u32 value) { atomic_xchg(word, value); }
#endif

// These two need no extension. A device with a fused multiply-add has instructions for them too.
#if HAS_FUSED_HARDWARE
FUNCTION f32 hardware_f16_to_f32(u32 bits) {
    const u16 narrow = (u16)bits;
    return vload_half(0, (const half *)&narrow);
}
#define hardware_f16_to_f32 hardware_f16_to_f32

FUNCTION u32 hardware_f32_to_f16(f32 value) {
    u16 bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}
#define hardware_f32_to_f16 hardware_f32_to_f16
#endif
