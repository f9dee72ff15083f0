
/* ---- GPU forms ---- */

typedef struct { int x, y, z; } OxDim3;

#define OX_DIM3(primitive) {primitive(0), primitive(1), primitive(2)}

/* Declares CUDA's built-in variables. */
#define OX_COORDINATES __attribute__((unused)) const OxDim3 \
  threadIdx = OX_DIM3(ox_thread_index), blockIdx = OX_DIM3(ox_block_index), \
  blockDim = OX_DIM3(ox_block_size), gridDim = OX_DIM3(ox_grid_size)

/* The address of an array of `bytes` that the threads of a block share. */
#define OX_SHARED_MEMORY(name, bytes) \
  ({ OX_SHARED char ox_shared_##name[bytes] __attribute__((aligned(16))); (void *)ox_shared_##name; })

OX_INLINE int ox_threads_in_block(void) { return ox_block_size(0) * ox_block_size(1) * ox_block_size(2); }

OX_INLINE int ox_thread_in_block(void) {
  return ox_thread_index(0) + ox_block_size(0) * (ox_thread_index(1) + ox_block_size(1) * ox_thread_index(2));
}

OX_INLINE long ox_blocks_in_grid(void) { return (long)ox_grid_size(0) * ox_grid_size(1) * ox_grid_size(2); }

OX_INLINE long ox_block_at(int x, int y, int z) { return x + ox_grid_size(0) * (y + (long)ox_grid_size(1) * z); }

/* Where the outermost axis has too many blocks for a grid, the `fold` low bits of each one's number are along x. */
OX_INLINE int ox_unfold(int block, int fold) { return block << fold | (ox_block_index(0) & ((1 << fold) - 1)); }

OX_INLINE long ox_block_in_grid(void) { return ox_block_at(ox_block_index(0), ox_block_index(1), ox_block_index(2)); }

/* Consecutive lanes of a warp, and the calling thread's place among them. */
typedef struct { int first, count, own; unsigned mask; } OxLanes;

OX_INLINE OxLanes ox_lanes(int own, int count) {
  int first = count == 32 ? 0 : (ox_thread_in_block() & 31) - own;
  OxLanes lanes = {first, count, own, ~0U >> (32 - count) << first};
  return lanes;
}

/* The calling thread's warp. A block that synchronises has no short one. */
OX_INLINE OxLanes ox_warp(void) { return ox_lanes(ox_thread_in_block() & 31, 32); }

/* A worker is a power of two of lanes within one warp, or else the whole block. */
OX_INLINE int ox_worker_is_block(void) { return ox_block_size(0) > 32; }

OX_INLINE OxLanes ox_worker(void) { return ox_lanes(ox_thread_index(0), ox_block_size(0)); }

/* Waits for the other lanes of the worker, and makes their writes visible. */
OX_INLINE void ox_sync_worker(void) {
  if (ox_worker_is_block()) ox_sync_block();
  else ox_sync_warp(ox_worker().mask);
}

/* `ox_shuffle_word` for at most four bytes in memory. */
OX_INLINE void ox_shuffle_part(unsigned mask, int lane, char *into, const char *value, long bytes) {
  unsigned word = 0;
  __builtin_memcpy(&word, value, bytes);
  word = ox_shuffle_word(mask, word, lane);
  __builtin_memcpy(into, &word, bytes);
}

/* Fills `into` with the `bytes` that lane `from` of the group has at `value`. A number needs no loop, which would keep
   it in memory through most of LLVM's passes, and slow them. */
OX_INLINE void ox_shuffle(OxLanes lanes, int from, void *into, const void *value, long bytes) {
  int lane = (lanes.first + from) & 31;
  if (bytes <= 8) {
    ox_shuffle_part(lanes.mask, lane, (char *)into, (const char *)value, bytes < 4 ? bytes : 4);
    if (bytes > 4) ox_shuffle_part(lanes.mask, lane, (char *)into + 4, (const char *)value + 4, bytes - 4);
  } else {
    for (long done = 0; done < bytes; done += 4)
      ox_shuffle_part(lanes.mask, lane, (char *)into + done, (const char *)value + done, ox_min(4L, bytes - done));
  }
}

/* Gives every thread of the block the first thread's value. */
OX_INLINE void ox_broadcast_block(void *value, long bytes) {
  void *post = OX_SHARED_MEMORY(post, 64);
  for (long done = 0; done < bytes; done += 64) {
    if (ox_thread_in_block() == 0) __builtin_memcpy(post, (char *)value + done, ox_min(64L, bytes - done));
    ox_sync_block();
    __builtin_memcpy((char *)value + done, post, ox_min(64L, bytes - done));
    ox_sync_block();
  }
}

/* Gives every lane of the worker the first lane's value. */
OX_INLINE void ox_broadcast_worker(void *value, long bytes) {
  if (ox_worker_is_block()) ox_broadcast_block(value, bytes);
  else ox_shuffle(ox_worker(), 0, value, value, bytes);
}

/* The macros below reduce `value` among threads, always in the same order, and leave the result in each.
   The last argument combines `value` with `other`. */

/* For a power of two of lanes. Only the first gets the result. */
#define OX_REDUCE_LANES(lanes, value, other, ...) \
  for (int ox_distance = lanes.count / 2; ox_distance > 0; ox_distance /= 2) { \
    ox_shuffle(lanes, lanes.own ^ ox_distance, &other, &value, sizeof value); \
    value = (__VA_ARGS__); \
  }

#define OX_REDUCE_BLOCK_WITH(unrolling, value, other, ...) do { \
  __typeof__(value) other = value, *ox_of_warp = (__typeof__(value) *)OX_SHARED_MEMORY(of_warp, 32 * sizeof value); \
  const int ox_thread = ox_thread_in_block(), ox_threads = ox_threads_in_block(); \
  const OxLanes ox_group = ox_lanes(ox_thread & 31, 32); \
  _Pragma(unrolling) OX_REDUCE_LANES(ox_group, value, other, __VA_ARGS__) \
  if (ox_group.own == 0) ox_of_warp[ox_thread >> 5] = value; \
  ox_sync_block(); \
  value = ox_of_warp[0]; \
  _Pragma("unroll 1") for (int ox_next = 1; 32 * ox_next < ox_threads; ox_next++) { \
    other = ox_of_warp[ox_next]; \
    value = (__VA_ARGS__); \
  } \
  ox_sync_block(); \
} while (0)

#define OX_REDUCE_BLOCK(...) OX_REDUCE_BLOCK_WITH("unroll", __VA_ARGS__)

/* The same in less code, for the end of a kernel. */
#define OX_REDUCE_BLOCK_ROLLED(...) OX_REDUCE_BLOCK_WITH("unroll 1", __VA_ARGS__)

#define OX_REDUCE_WORKER(value, other, ...) do { \
  if (ox_worker_is_block()) { \
    OX_REDUCE_BLOCK(value, other, __VA_ARGS__); \
  } else { \
    __typeof__(value) other = value; \
    OxLanes ox_group = ox_worker(); \
    ox_group.mask = ox_widen_mask(ox_group.mask); \
    OX_REDUCE_LANES(ox_group, value, other, __VA_ARGS__) \
    ox_shuffle(ox_group, 0, &value, &value, sizeof value); \
  } \
} while (0)

/* True in every thread of the block that finishes last, which then sees what each block's first thread wrote. */
OX_INLINE int ox_is_last_block(unsigned *counter) {
  return ox_sync_block_count(ox_thread_in_block() == 0 && ox_finishes_last(counter, ox_blocks_in_grid()));
}

/* One allocation that a gang's or a worker's threads share until its variable goes out of scope. */
#define OX_SHARED_ALLOCATION(group, is_first) \
  OX_INLINE void *ox_allocate_for_##group(long bytes) { \
    void *memory = is_first ? ox_allocate(bytes) : (void *)0; \
    ox_broadcast_##group(&memory, sizeof memory); \
    return memory; \
  } \
  OX_INLINE void ox_end_##group##_allocation(void **memory) { \
    ox_sync_##group(); \
    if (is_first) ox_release(*memory); \
  }
OX_SHARED_ALLOCATION(block, ox_thread_in_block() == 0)
OX_SHARED_ALLOCATION(worker, ox_thread_index(0) == 0)
#define OX_BLOCK_ALLOCATION OX_ENDED_BY(ox_end_block_allocation)
#define OX_WORKER_ALLOCATION OX_ENDED_BY(ox_end_worker_allocation)
