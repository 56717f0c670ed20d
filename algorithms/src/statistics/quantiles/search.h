// The state of a search for the values at some sorted positions. It stays on the device, so that its
// steps follow each other with no wait for the host.

#define TARGETS (2 * BRACKETS)
#define UNCOUNTED (~(u64)0)

typedef struct {
    u64 low; // the lowest and the highest rank that it can have
    u64 high;
    u64 passed; // values below that range
    u64 before; // values in that range that sort before it
    u64 among;  // values in that range; 0 if it turned out to lie elsewhere
} Target;

typedef struct {
    u64 low;
    u64 width; // the highest rank less the lowest
} Range;

typedef struct {
    // Left by the sieve for the host, which reads them with the targets.
    u64 partials[PARTIAL_WORDS];
    Target targets[TARGETS];

    // The different ranges of the targets still open. Each has its share of the bins.
    Range windows[TARGETS];
    u32 shifts[TARGETS];
    u32 window_count;
    u32 bins_each;

    // From the first target of each pair to the second, and what the sieve found with them.
    Range brackets[BRACKETS];
    Counter below[BRACKETS];
    u32 kept;
    u32 overflows;
    u64 is_crowded;
    u64 numbers; // samples that are not NaN

    Counter bins[BINS];
} Search;
