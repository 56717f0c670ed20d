typedef u32 Watcher;

FUNCTION void watch(Watcher *watcher, u32 step, rank bits, rank position, bool is_new) {}
