typedef u32 Watcher;

#define WATCHED_BY(watcher, work) work;

FUNCTION void watch(Watcher *watcher, u32 step, rank bits, rank position, bool is_new) {}
