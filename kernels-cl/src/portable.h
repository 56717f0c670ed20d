// What any OpenCL 1.2 compiler offers beyond the prelude: no wave operations, and no prefetch that
// reaches a device-wide cache.

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

FUNCTION void prefetch_global(GLOBAL const void *address) {}
