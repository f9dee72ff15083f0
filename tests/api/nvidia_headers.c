// NVIDIA's own headers. The generator gives the numbers that it gives in Fortran.
#include <accel.h>
#include <accelmath.h>
#include <assert.h>
#include <openacc_curand.h>
#include <stdio.h>

int main(void) {
  curandState_t state;
  float first[64];
  double squares = 0;
#pragma acc parallel loop private(state) reduction(+ : squares)
  for (int i = 0; i < 64; i++) {
    curand_init(1234, i, 0, &state);
    first[i] = curand_uniform(&state);
    for (int k = 0; k < 200; k++) squares += pow(curand_normal_double(&state), 2);
  }
  assert(fabs(first[0] - 0.14546761) < 1e-7 && first[1] != first[0]);
  assert(fabs(squares / (64 * 200) - 1) < 0.05);
  assert(0 < acc_get_free_memory() && acc_get_free_memory() <= acc_get_memory());
  puts("PASS");
}
