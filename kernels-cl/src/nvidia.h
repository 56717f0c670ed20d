// NVIDIA's OpenCL has no subgroup extension, but it takes inline PTX.

// With a required group size, the assembler would ignore the cap on registers.
#define KERNEL __kernel

FUNCTION void prefetch_global(GLOBAL const void *address) {
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((u64)address));
}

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
