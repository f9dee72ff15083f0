// Inner loops whose lengths only the data tell: the lists of nearby cells, and short rows in an oversized array.
// remark: The next version runs instead if this loop has more than 16384 iterations, since its inner loops may be short
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 64, NEARBY = 3, MOST = 17000, WIDTH = 6 };

static void gather(int n, const int *restrict start, const int *restrict weight, int *restrict total) {
#pragma acc parallel loop copyin(start[:CELLS + 1], weight[:start[CELLS]]) copyout(total[:n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
#pragma acc loop seq
    for (int near = 0; near < NEARBY; near++) {
      int cell = (i + near) % CELLS;
#pragma acc loop reduction(+:sum)
      for (int p = start[cell]; p < start[cell + 1]; p++) sum += weight[p];
    }
    total[i] = sum;
  }
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int near = 0; near < NEARBY; near++)
      for (int p = start[(i + near) % CELLS]; p < start[(i + near) % CELLS + 1]; p++) sum += weight[p];
    assert(total[i] == sum);
  }
}

static void sum_rows(int n, const int *restrict weight, int *restrict total) {
#pragma acc parallel loop copyin(weight[:MOST]) copyout(total[:n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
#pragma acc loop reduction(+:sum)
    for (int p = 0; p < i % WIDTH; p++) sum += weight[i * WIDTH + p];
    total[i] = sum;
  }
  for (int i = 0; i < n; i++) {
    int length = i % WIDTH;
    assert(total[i] == length * i * WIDTH + length * (length - 1) / 2);
  }
}

int main(void) {
  int start[CELLS + 1] = {0}, *weight = malloc(MOST * sizeof(int)), *total = malloc(MOST * sizeof(int));
  for (int cell = 0; cell < CELLS; cell++) start[cell + 1] = start[cell] + cell % 5;
  for (int p = 0; p < MOST; p++) weight[p] = p;
  gather(40, start, weight, total);
  gather(MOST, start, weight, total);
  sum_rows(50, weight, total);
  free(weight);
  free(total);
  puts("PASS");
}
