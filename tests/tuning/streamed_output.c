// Output that far outgrows the caches, at every alignment, and read at once by other cores.
// devices: multicore
// env: ACC_NUM_CORES=2
// remark: Stores that bypass the caches
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) if (!(holds)) printf("failed at line %d\n", __LINE__), exit(1)

enum { ROWS = 3000, PITCH = 2003, ALL = ROWS * PITCH };

static void spread(int rows, int length, const double *from, double *wide, float *narrow) {
#pragma acc parallel loop collapse(2) copyin(from[0:ALL]) copy(wide[0:ALL], narrow[0:ALL])
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < length; i++) {
      narrow[j * PITCH + i] = -from[j * PITCH + i];
      wide[j * PITCH + i] = 2 * from[j * PITCH + i];
    }
}

static void increment(int n, const double *from, double *to) {
#pragma acc parallel loop copyin(from[0:n]) copyout(to[0:n])
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

int main(void) {
  double *from = malloc(ALL * sizeof *from), *wide = calloc(ALL, sizeof *wide);
  float *narrow = calloc(ALL, sizeof *narrow);
  for (int at = 0; at < ALL; at++) from[at] = at;

  spread(ROWS, PITCH - 2, from, wide, narrow);
  int wrong = 0;
#pragma acc parallel loop reduction(+:wrong) copyin(wide[0:ALL], narrow[0:ALL])
  for (int at = ALL - 1; at >= 0; at--) {
    const int value = at % PITCH < PITCH - 2 ? at : 0;
    wrong += wide[at] != 2 * value || narrow[at] != -value;
  }
  CHECK(wrong == 0);

  increment(ALL - 1, from + 1, from + 1);
  for (int at = 0; at < ALL; at++) CHECK(from[at] == at + (at > 0));
  puts("PASS");
}
