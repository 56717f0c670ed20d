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

FUNCTION u32 wave_shuffle_xor(u32 value, u32 mask) { return __shfl_xor_sync(0xffffffffu, value, mask); }
FUNCTION u64 wave_ballot(bool vote) { return __ballot_sync(0xffffffffu, vote); }
