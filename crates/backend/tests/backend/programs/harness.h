/* Stands in for the emitter's declarations and the runtime. A GPU form runs as one thread. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *name;
  void *host;
  unsigned long bytes;
  const char *slot_name;
  void **check_slot;
} Global;

typedef struct {
  const char *entry, *image;
  void (*check)(void **arguments);
  unsigned traits;
  const Global *globals;
  unsigned long global_count;
} GpuCode;

typedef struct {
  long index[3], count[3];
  unsigned prefetches, streams;
} Gang;

typedef void CpuEntry(void **arguments, const Gang *gang);

const void *ox_gpu_code(void (*function)(void), const char *name);
const void *ox_cpu_code(void (*function)(void), const char *name);
int ox_thread_index(int axis), ox_block_index(int axis), ox_block_size(int axis);
void ox_register_budget(int registers);
void ox_sync_block(void);
unsigned ox_shuffle_word(unsigned lanes, unsigned value, int from_lane);
int acc_on_device(int type);
extern int live_arrays;

#ifdef __cplusplus
}
#endif

#define GPU(...) ((const GpuCode *)ox_gpu_code((void (*)(void))(__VA_ARGS__), 0))
#define CPU(...) ((CpuEntry *)ox_cpu_code((void (*)(void))(__VA_ARGS__), 0))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define GPU_ONLY __attribute__((section("oxacc_gpu_only")))
#define ROUTINE __attribute__((annotate("oxacc_routine")))
