// NVIDIA's OpenCL has no subgroup extension, but it takes inline PTX.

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
