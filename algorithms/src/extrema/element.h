// The element in its own type, and the helpers that a rendered key calls.

typedef NUMBER number;

#if COMPONENTS == 1
typedef number element;
#else
typedef struct {
    number x;
    number y;
} element;
#endif

FUNCTION element element_in(u32x4 packet, u32 lane) {
#if COMPONENTS == 1
    return NUMBER_FROM_BITS(lane_of(packet, lane));
#else
    const element pair = {NUMBER_FROM_BITS(lane_of(packet, 2 * lane)), NUMBER_FROM_BITS(lane_of(packet, 2 * lane + 1))};
    return pair;
#endif
}

// All on bits, so that a device that flushes subnormals still tells them apart.
#define FLOAT_HELPERS(type, word, sign, infinity) \
    FUNCTION word type##_rank(type x) { \
        const word bits = type##_bits(x); \
        return infinity + (bits >= sign ? sign - bits : bits); \
    } \
    FUNCTION type type##_magnitude(type x) { return type##_from_bits(type##_bits(x) & ~sign); } \
    FUNCTION type type##_negated(type x) { return type##_from_bits(type##_bits(x) ^ sign); } \
    FUNCTION bool type##_less(type a, type b) { return type##_rank(a) < type##_rank(b) && type##_rank(b) <= 2 * infinity; } \
    FUNCTION bool type##_equal(type a, type b) { return type##_rank(a) == type##_rank(b) && type##_rank(b) <= 2 * infinity; }

FLOAT_HELPERS(f32, u32, 0x80000000u, 0x7f800000u)
#if HAS_FP64
FLOAT_HELPERS(f64, u64, ((u64)1 << 63), ((u64)0x7ff << 52))
#endif

#define length_of(x, y) complex_abs_scaled(make_cplx(x, y))
