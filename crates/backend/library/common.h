/* The GPU's primitives that the ends of reductions use too. */

#define COORDINATE(name, special_register)                                   \
  int name##_x(void) __asm__("llvm.nvvm.read.ptx.sreg." #special_register ".x"); \
  int name##_y(void) __asm__("llvm.nvvm.read.ptx.sreg." #special_register ".y"); \
  int name##_z(void) __asm__("llvm.nvvm.read.ptx.sreg." #special_register ".z"); \
  int name(int axis) { return axis == 0 ? name##_x() : axis == 1 ? name##_y() : name##_z(); }

COORDINATE(ox_thread_index, tid)
COORDINATE(ox_block_index, ctaid)
COORDINATE(ox_block_size, ntid)
COORDINATE(ox_grid_size, nctaid)

void block_barrier(int number) __asm__("llvm.nvvm.barrier.cta.sync.aligned.all");
void warp_barrier(unsigned lanes) __asm__("llvm.nvvm.bar.warp.sync");
unsigned shuffle(unsigned lanes, unsigned value, int lane, int last_lane) __asm__("llvm.nvvm.shfl.sync.idx.i32");

void ox_sync_block(void) { block_barrier(0); }
void ox_sync_warp(unsigned lanes) { warp_barrier(lanes); }
unsigned ox_shuffle_word(unsigned lanes, unsigned value, int from_lane) {
  return shuffle(lanes, value, from_lane, 31);
}

int ox_opaque(int value) {
  __asm__("" : "+r"(value));
  return value;
}
