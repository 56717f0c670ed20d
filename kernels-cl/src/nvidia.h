// NVIDIA's OpenCL has no subgroup extension, but it takes inline PTX.

// With a required group size, the assembler would ignore the cap on registers.
#define KERNEL __kernel

FUNCTION void prefetch_global(GLOBAL const void *address) {
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((u64)address));
}

// A volatile access is a relaxed atomic one here, and unlike `atomic_or` is coalesced.
FUNCTION u32 global_atomic_load(GLOBAL u32 *word) { return *(GLOBAL volatile u32 *)word; }
FUNCTION void global_atomic_store(GLOBAL u32 *word, u32 value) { *(GLOBAL volatile u32 *)word = value; }

FUNCTION u32 wave_shuffle_xor(u32 value, u32 mask) {
    u32 received;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 0x1f, 0xffffffff;"
                     : "=r"(received)
                     : "r"(value), "r"(mask));
    return received;
}

FUNCTION u64 wave_match_bit(u32 value, u32 bit) {
    u32 alike;
    __asm__ volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(value), "r"(1u << bit));
    return alike;
}

FUNCTION void wave_barrier(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" : : : "memory"); }

FUNCTION f32 hardware_f16_to_f32(u32 bits) {
    f32 value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((u16)bits));
    return value;
}
#define hardware_f16_to_f32 hardware_f16_to_f32

FUNCTION u32 hardware_f32_to_f16(f32 value) {
    u16 bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#define hardware_f32_to_f16 hardware_f32_to_f16

#ifdef HAS_BF16_HARDWARE
FUNCTION u32 hardware_f32_to_bf16(f32 value) {
    u16 bits;
    __asm__("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#define hardware_f32_to_bf16 hardware_f32_to_bf16
#endif
