// Conversions of f16 and bf16, which travel as the low 16 bits of a u32. The upper bits of an argument are ignored.
// Rounding is to nearest, with ties to even. No step needs a half extension, or an f32 subnormal in arithmetic.
//
// A prelude whose platform has an instruction for one defines its `hardware_` name as a macro.
#ifndef HALF_INCLUDED
#define HALF_INCLUDED

FUNCTION f32 bf16_to_f32(u32 bits) {
    return f32_from_bits(bits << 16);
}

FUNCTION u32 f32_to_bf16(f32 value) {
#ifdef hardware_f32_to_bf16
    return hardware_f32_to_bf16(value);
#else
    const u32 bits = f32_bits(value);
    return value != value ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
#endif
}

FUNCTION f32 f16_to_f32(u32 bits) {
#ifdef hardware_f16_to_f32
    return hardware_f16_to_f32(bits);
#else
    const u32 magnitude = bits & 0x7fffu, rebias = magnitude < 0x7c00u ? 127 - 15 : 255 - 31;
    const u32 widened = magnitude < 0x400u ? f32_bits((f32)magnitude * (1.0f / (1 << 24))) : (magnitude << 13) + (rebias << 23);
    return f32_from_bits((bits & 0x8000u) << 16 | widened);
#endif
}

FUNCTION u32 f32_to_f16(f32 value) {
#ifdef hardware_f32_to_f16
    return hardware_f32_to_f16(value);
#else
    const u32 bits = f32_bits(value), magnitude = bits & 0x7fffffffu;
    // Floats from 0.5 up are as far apart as f16's subnormals, so the addition rounds to those.
    const u32 subnormal = f32_bits(f32_from_bits(magnitude) + 0.5f) - f32_bits(0.5f);
    const u32 normal = min((magnitude - ((127u - 15) << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13, 0x7c00u);
    return magnitude > 0x7f800000u ? 0x7fffu : (bits >> 16 & 0x8000u) | (magnitude < (127u - 14) << 23 ? subnormal : normal);
#endif
}

#endif
