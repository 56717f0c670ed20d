typedef u32 Watcher;

#define WATCHED_BY(watcher, work) work;

FUNCTION void make_room(Watcher *watcher, u32 count) {}
FUNCTION void watch(Watcher *watcher, rank bits, rank position, bool is_new) {}
