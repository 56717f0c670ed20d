// The part of the dialect that is particular to hipRTC.

// RESIDENT_GROUPS is left out: here the second bound counts waves on a SIMD unit rather than
// groups, and one that local memory rules out anyway would only force spills.
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)

// C++ has no empty arrays, so a pool of no bytes gets one element.
#define LOCAL_POOL(type, name) \
    __shared__ __attribute__((aligned(16))) \
    type name[POOL_BYTES ? (POOL_BYTES + sizeof(type) - 1) / sizeof(type) : 1]

// HIP's own vectors are class templates whose members and operators change between releases.
struct alignas(8) f32x2 { f32 x, y; };
struct alignas(16) f64x2 { f64 x, y; };
struct alignas(8) u32x2 { u32 x, y; };
struct alignas(16) u32x4 { u32 x, y, z, w; };
struct alignas(16) u64x2 { u64 x, y; };

FUNCTION void prefetch_global(const void *) {}

FUNCTION u32 global_atomic_load(u32 *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
FUNCTION void global_atomic_store(u32 *word, u32 value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }

#define amd_ballot __ballot

// Older compilers' f32 square root is the hardware's, which may be one step off. The f64 root has
// enough spare bits that rounding it again gives the correctly rounded f32.
#if defined(__clang_major__) && __clang_major__ < 18
FUNCTION f64 rounded_sqrt(f64 value) { return sqrt(value); }
FUNCTION f32 rounded_sqrt(f32 value) { return (f32)sqrt((f64)value); }
#define sqrt rounded_sqrt
#endif

#ifdef __AMDGCN__
#define hardware_f16_to_f32(bits) ((f32)__builtin_bit_cast(_Float16, (u16)(bits)))

FUNCTION u32 hardware_f32_to_f16(f32 value) {
    // Otherwise the compiler may fuse the arithmetic before it with the conversion, and skip the rounding to f32.
    asm("" : "+v"(value));
    return __builtin_bit_cast(u16, (_Float16)value);
}
#define hardware_f32_to_f16 hardware_f32_to_f16

#if WAVE_WIDTH == 64
// Keeps the compiler from packing the arithmetic behind a value in pairs, whose constants must all be in registers.
FUNCTION f32 unpaired(f32 value) {
    asm("" : "+v"(value));
    return value;
}
#define unpaired unpaired
#endif
#endif
