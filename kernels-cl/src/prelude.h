// Wavelane's kernel dialect in OpenCL C 1.2. GROUP_SIZE and the capability defines come before it.

#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define UNROLL _Pragma("unroll")

#define LOCAL_ARRAY(type, name, count) __local type name[count]
// C has no empty arrays, so a pool of no bytes gets one element.
#define LOCAL_POOL(type, name) \
    __local type name[POOL_BYTES ? (POOL_BYTES + sizeof(type) - 1) / sizeof(type) : 1] \
        __attribute__((aligned(16)))

typedef char i8;
typedef uchar u8;
typedef short i16;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;
typedef float2 f32x2;
typedef uint2 u32x2;
typedef uint4 u32x4;
typedef ulong2 u64x2;

FUNCTION f32x2 make_f32x2(f32 x, f32 y) { return (f32x2)(x, y); }
FUNCTION u32x2 make_u32x2(u32 x, u32 y) { return (u32x2)(x, y); }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return (u32x4)(x, y, z, w); }
FUNCTION u64x2 make_u64x2(u64 x, u64 y) { return (u64x2)(x, y); }

FUNCTION u32 f32_bits(f32 value) { return as_uint(value); }
FUNCTION f32 f32_from_bits(u32 bits) { return as_float(bits); }

#if HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
typedef double2 f64x2;

FUNCTION f64x2 make_f64x2(f64 x, f64 y) { return (f64x2)(x, y); }
FUNCTION u64 f64_bits(f64 value) { return as_ulong(value); }
FUNCTION f64 f64_from_bits(u64 bits) { return as_double(bits); }
#endif

// Without the hardware, fma is a library routine so long that a few dozen stall the compiler.
#if HAS_FUSED_HARDWARE
#define multiply_add(a, b, c) fma(a, b, c)
#else
#define multiply_add(a, b, c) ((a) * (b) + (c))
#endif

FUNCTION u32 mul_high_u32(u32 a, u32 b) { return mul_hi(a, b); }
FUNCTION u64 mul_high_u64(u64 a, u64 b) { return mul_hi(a, b); }

FUNCTION u32 count_ones_u32(u32 value) { return popcount(value); }
FUNCTION u32 count_ones_u64(u64 value) { return (u32)popcount(value); }
FUNCTION u32 leading_zeros_u32(u32 value) { return clz(value); }
FUNCTION u32 leading_zeros_u64(u64 value) { return (u32)clz(value); }

FUNCTION u32 local_id(void) { return (u32)get_local_id(0); }
FUNCTION u32 group_id(void) { return (u32)get_group_id(0); }
FUNCTION u32 group_count(void) { return (u32)get_num_groups(0); }

// Both fences, as HIP's barrier has: a kernel that works in place relies on the global one.
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

FUNCTION u32 local_atomic_add(LOCAL u32 *counter, u32 value) { return atomic_add(counter, value); }
FUNCTION u32 global_atomic_add(GLOBAL u32 *counter, u32 value) { return atomic_add(counter, value); }
FUNCTION u32 global_atomic_compare_swap(GLOBAL u32 *word, u32 expected, u32 value) {
    return atomic_cmpxchg(word, expected, value);
}
