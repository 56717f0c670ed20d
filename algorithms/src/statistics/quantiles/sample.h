// Takes one element at random from each of `count` equal stretches, so that neither order nor a
// period in the data biases the sample.
KERNEL void sample(PARAMETERS) {
    for (u32 index = group_id() * GROUP_SIZE + local_id(); index < count; index += group_count() * GROUP_SIZE) {
        u32 random = index * 0x9e3779b9u;
        random = (random ^ random >> 15) * 0x85ebca6bu;
        random = (random ^ random >> 13) * 0xc2b2ae35u;
        samples[index] = input[input_offset + index * stretch + mul_high_u64((u64)random << 32, stretch)];
    }
}
