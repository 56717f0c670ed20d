// The part of the dialect that is particular to NVRTC.

#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, RESIDENT_GROUPS)

// Static shared memory ends at 48 KiB, so the pool is dynamic and each launch gives its size.
#define LOCAL_POOL(type, name) extern __shared__ __align__(16) type name[]

typedef float2 f32x2;
typedef double2 f64x2;
typedef uint2 u32x2;
typedef uint4 u32x4;
typedef ulonglong2 u64x2;

FUNCTION void prefetch_global(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
}

// A volatile access is a relaxed atomic one here.
FUNCTION u32 global_atomic_load(u32 *word) { return *(volatile u32 *)word; }
FUNCTION void global_atomic_store(u32 *word, u32 value) { *(volatile u32 *)word = value; }

FUNCTION u32 wave_shuffle_xor(u32 value, u32 mask) { return __shfl_xor_sync(0xffffffffu, value, mask); }

// In C++ the compiler takes twice the instructions to test the bit.
FUNCTION u64 wave_match_bit(u32 value, u32 bit) {
    u32 alike;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(alike)
                 : "r"(value), "r"(1u << bit));
    return alike;
}

FUNCTION void wave_barrier() { __syncwarp(); }

FUNCTION f32 hardware_f16_to_f32(u32 bits) {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((u16)bits));
    return value;
}
#define hardware_f16_to_f32 hardware_f16_to_f32

FUNCTION u32 hardware_f32_to_f16(f32 value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#define hardware_f32_to_f16 hardware_f32_to_f16

#if __CUDA_ARCH__ >= 800
FUNCTION u32 hardware_f32_to_bf16(f32 value) {
    u16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#define hardware_f32_to_bf16 hardware_f32_to_bf16
#endif
