// What travels with the keys. Indices that are wanted as `u64` travel as `u32`, and are widened at the end.

FUNCTION void store_payload(GLOBAL payload *values, u64 index, payload value, bool widens) {
#if PAYLOAD_BYTES == 4
    if (widens) {
        ((GLOBAL u64 *)values)[index] = value;
        return;
    }
#endif
    values[index] = value;
}
