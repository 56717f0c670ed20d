// How a scan divides its view: `head` single elements, then whole tiles, then single elements.
typedef struct {
    u64 head;
    u64 tiles;
    u64 len;
} Extent;
