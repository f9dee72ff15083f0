/* What only the back end can supply: for the GPU, for the `check` device and, where marked, for CPU forms. */

/* CUDA's threadIdx, blockIdx, blockDim and gridDim along axis 0, 1 or 2, which is a constant after inlining. */
__attribute__((const)) int ox_thread_index(int axis);
__attribute__((const)) int ox_block_index(int axis);
__attribute__((const)) int ox_block_size(int axis);
__attribute__((const)) int ox_grid_size(int axis);

/* CUDA's __syncthreads, __syncwarp and __shfl_sync. A warp is 32 consecutive threads, x fastest. */
void ox_sync_block(void);
void ox_sync_warp(unsigned lanes);
unsigned ox_shuffle_word(unsigned lanes, unsigned value, int from_lane);

/* The whole warp, if that is all at this place, and else `lanes`. A shuffle is slow where the lanes' masks differ. */
unsigned ox_widen_mask(unsigned lanes);

/* CUDA's __syncthreads_count and __ballot_sync. */
int ox_sync_block_count(int vote);
unsigned ox_ballot(unsigned lanes, int vote);

/* CUDA's __activemask. On `check`, the lanes that have reached the same `place` when no other can go on. Lower
   places go first. */
unsigned ox_active_lanes(int place);

/* The same value, of which LLVM then knows nothing. NVIDIA's assembler sees through it. */
__attribute__((const)) int ox_opaque(int value);

/* Lets the block's other threads run, in a loop that waits for them. */
void ox_yield(void);

enum { OX_FENCE_BLOCK, OX_FENCE_DEVICE, OX_FENCE_SYSTEM };
void ox_fence(int scope);

/* CUDA's clock64. */
long ox_clock(void);

/* The launch's dynamic shared memory, aligned to 16. */
void *ox_dynamic_shared(void);

/* CUDA's __launch_bounds__, as a kernel's own statement. Both are constants, and `blocks` may be 0. */
void ox_launch_bounds(int threads, int blocks);

/* CUDA's __maxnreg__, likewise. */
void ox_register_budget(int registers);

/* Tells the `check` device of a variable at `base`, and returns that. Only code that is built for it does so.
   `shape` is an element's bytes, and then each dimension's lower bound, extent and stride in elements. */
void *ox_describe(const char *name, int kind, void *base, const long *shape, long length);
#define OX_DESCRIBE(name, kind, base, ...) \
  ({ const long ox_shape[] = {__VA_ARGS__}; ox_describe(name, kind, (void *)(base), ox_shape, sizeof ox_shape / 8); })

/* The GPU's approximations, such as CUDA's __sinf. Only a power and a quotient use `y`. */
enum {
  OX_FAST_SIN, OX_FAST_COS, OX_FAST_TAN, OX_FAST_EXP, OX_FAST_EXP10,
  OX_FAST_LOG, OX_FAST_LOG2, OX_FAST_LOG10, OX_FAST_POW, OX_FAST_DIVIDE
};
float ox_fast(int function, float x, float y);

/* One operation with its own rounding, such as CUDA's __fadd_rz. It is never fused with another. */
enum { OX_ROUNDED_ADD, OX_ROUNDED_MULTIPLY, OX_ROUNDED_DIVIDE, OX_ROUNDED_SQRT, OX_ROUNDED_FMA };
enum { OX_TO_NEAREST, OX_TO_ZERO, OX_UPWARD, OX_DOWNWARD };
float ox_rounded_float(int operation, int direction, float x, float y, float z);
double ox_rounded_double(int operation, int direction, double x, double y, double z);

/* CPU forms too. Memory for an array whose size only the device knows; running out is a run-time error. */
void *ox_allocate(long bytes);
void ox_release(void *memory);

/* CPU forms too. Ends the program with this status, after printing the message if it is not null. */
__attribute__((noreturn)) void ox_stop(int status, const char *message);
