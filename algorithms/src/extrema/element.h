// The element in its own type. A half or a bool is its bits.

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
