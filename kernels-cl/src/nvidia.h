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

FUNCTION u64 wave_ballot(bool vote) {
    u32 votes;
    __asm__ volatile("{ .reg .pred yes; setp.ne.u32 yes, %1, 0; vote.sync.ballot.b32 %0, yes, 0xffffffff; }"
                     : "=r"(votes)
                     : "r"((u32)vote));
    return votes;
}
