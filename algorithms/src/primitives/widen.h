#ifndef WIDEN_INCLUDED
#define WIDEN_INCLUDED

// The bits of the f64 that equals the f32 with these bits, by integer arithmetic alone.
FUNCTION u64 widened_bits(u32 bits) {
    const u32 magnitude = bits & 0x7fffffffu;
    const u64 sign = (u64)(bits >> 31) << 63;
    if (magnitude == 0) {
        return sign;
    }
    const u32 shift = magnitude < 0x800000u ? leading_zeros_u32(magnitude) - 8 : 0;
    const u32 rebias = magnitude >= 0x7f800000u ? 2047 - 255 : 1023 - 127 - shift;
    return sign | (((u64)(magnitude << shift) << 29) + ((u64)rebias << 52));
}

#if HAS_FP64
FUNCTION f64 widened(u32 bits) {
    return FLUSHES_SUBNORMALS ? f64_from_bits(widened_bits(bits)) : (f64)f32_from_bits(bits);
}
#endif

#endif
