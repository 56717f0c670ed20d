// The arithmetic of a cumulative sum, and Blelloch's two sweeps over a thread's own DEPTH values.
//
// The sum before index i has a term for each binary digit of i: the pairwise sum of a block, which is the left
// sibling of the block that holds i. The terms are added from the largest. Every level of a kernel keeps to
// that order, so the bits do not depend on how the work is divided.

#if !IS_FLOAT
typedef u64 Sum;
#define ZERO ((Sum)0)
#define sum_bits(sum) (sum)
#define sum_from_bits(bits) ((Sum)(bits))
#elif ELEMENT_BYTES == 8
typedef f64 Sum;
#define sum_bits f64_bits
#define sum_from_bits f64_from_bits
#else
typedef f32 Sum;
#define sum_bits f32_bits
#define sum_from_bits(bits) f32_from_bits((u32)(bits))
#endif

#if IS_FLOAT
// Adding -0 changes nothing, where adding +0 would change a -0.
#define ZERO sum_from_bits((u64)1 << (8 * sizeof(Sum) - 1))
#endif

FUNCTION Sum widened(rank bits) {
#if !IS_FLOAT
    return (u64)rank_of(bits) - (IS_SIGNED ? SIGN_BIT : 0);
#elif ELEMENT_BYTES == 8
    return f64_from_bits(bits);
#else
    return f32_from_bits(single_bits(bits));
#endif
}

// The bits of a result. Devices differ in the NaNs that they make, so all become one.
FUNCTION cell narrowed(Sum sum) {
#if !IS_FLOAT
    return sum;
#else
#if MANTISSA_BITS == 10
    const rank bits = f32_to_f16(sum);
#elif MANTISSA_BITS == 7
    const rank bits = f32_to_bf16(sum);
#else
    const rank bits = sum_bits(sum);
#endif
    return (cell)(sum != sum ? INFINITY_BITS | (rank)1 << (MANTISSA_BITS - 1) : bits);
#endif
}

// Returns the pairwise sum of `values`, and leaves its partial sums in `tree`.
FUNCTION Sum sweep_up(const Sum *values, Sum *tree) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        tree[step] = values[step];
    }
    UNROLL for (u32 reach = 1; reach < DEPTH; reach *= 2) {
        UNROLL for (u32 right = 0; right < DEPTH; right++) {
            if ((right + 1) % (2 * reach) == 0) {
                tree[right] += tree[right - reach];
            }
        }
    }
    return tree[DEPTH - 1];
}

// Turns that tree into the sum before each value, from `before` on. Each `run` of values starts afresh.
FUNCTION void sweep_down(Sum *tree, Sum before, u32 run) {
    tree[DEPTH - 1] = before;
    UNROLL for (u32 reach = DEPTH / 2; reach > 0; reach /= 2) {
        UNROLL for (u32 right = 0; right < DEPTH; right++) {
            if ((right + 1) % (2 * reach) == 0) {
                const Sum left = tree[right - reach];
                tree[right - reach] = tree[right];
                tree[right] = reach < run ? tree[right] + left : ZERO;
            }
        }
    }
}
