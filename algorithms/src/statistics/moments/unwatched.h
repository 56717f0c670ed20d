#define WATCHES 0

typedef u32 Watcher;
