// Wavelane's kernel dialect in HIP C++, as far as both platforms share it. GROUP_SIZE and the
// capability defines come before it, and the platform's own part after.

// Warnings of unused helpers would bury the errors in a log.
#define FUNCTION static __device__ __forceinline__ __attribute__((unused))
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")

#define LOCAL_ARRAY(type, name, count) __shared__ type name[count]

// The run-time compilers have no <stdint.h>.
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

FUNCTION u32 f32_bits(f32 value) { return __float_as_uint(value); }
FUNCTION f32 f32_from_bits(u32 bits) { return __uint_as_float(bits); }
FUNCTION u64 f64_bits(f64 value) { return (u64)__double_as_longlong(value); }
FUNCTION f64 f64_from_bits(u64 bits) { return __longlong_as_double((i64)bits); }

#define multiply_add(a, b, c) fma(a, b, c)

FUNCTION u32 mul_high_u32(u32 a, u32 b) { return __umulhi(a, b); }
FUNCTION u64 mul_high_u64(u64 a, u64 b) { return __umul64hi(a, b); }

FUNCTION u32 count_ones_u32(u32 value) { return __popc(value); }
FUNCTION u32 count_ones_u64(u64 value) { return __popcll(value); }
FUNCTION u32 leading_zeros_u32(u32 value) { return __clz((int)value); }
FUNCTION u32 leading_zeros_u64(u64 value) { return __clzll((i64)value); }

FUNCTION u32 local_id() { return threadIdx.x; }
FUNCTION u32 group_id() { return blockIdx.x; }
FUNCTION u32 group_count() { return gridDim.x; }

#define group_barrier() __syncthreads()

FUNCTION u32 local_atomic_add(u32 *counter, u32 value) { return atomicAdd(counter, value); }
FUNCTION u32 global_atomic_add(u32 *counter, u32 value) { return atomicAdd(counter, value); }
FUNCTION u32 global_atomic_compare_swap(u32 *word, u32 expected, u32 value) { return atomicCAS(word, expected, value); }
