// The runtime says what it chose for speed, and that changes no result.
// devices: nvidia
// env: OXACC_REMARKS=1
// stderr: runtime_remarks.c:20: remark: several threads stage the transfer
// stderr: runtime_remarks.c:24: remark: the host goes on without waiting
// stderr: runtime_remarks.c:24: remark: the kernel is short, and is held
// stderr: runtime_remarks.c:24: remark: the kernel may run backwards
// stderr: are launched as one CUDA graph
// no-stderr: the general form runs
#include <assert.h>
#include <stdio.h>

enum { COUNT = 1 << 20, FEW = 100, STEPS = 2000 };
static int values[COUNT];

int main(void) {
  for (int i = 0; i < COUNT; i++) values[i] = i;

  // Only a few of the elements change.
#pragma acc data copy(values)
  {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop
      for (int i = 0; i < FEW; i++) values[i] += 1;
    }
  }
  for (int i = 0; i < COUNT; i++) assert(values[i] == (i < FEW ? i + STEPS : i));
  puts("PASS");
}
