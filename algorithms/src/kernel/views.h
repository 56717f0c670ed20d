// OpenCL cannot offset a buffer, so a view travels as its allocation and an offset.
#define VIEW(type, name) GLOBAL type *name##_allocation, u64 name##_offset
#define ELEMENTS(name) (name##_allocation + name##_offset)
#define global_id() ((u64)group_id() * GROUP_SIZE + local_id())
