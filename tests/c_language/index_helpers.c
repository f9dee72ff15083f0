// The planner sees through functions that only return integer arithmetic, and their calls keep their meaning.
// remark: loop i: gang, vector /* blockIdx.x threadIdx.x */ contiguous in
// no-remark: irregular in next
// remark: not coalesced in rows
#include <assert.h>
#include <stdio.h>

enum { HALO = 1, N = 37 };
static const int margin = 2 * HALO;
static int shift = 3;
#pragma acc declare copyin(shift)

static inline int width(int n) { return n + margin; }
static inline long at(int i, int j, int n) { return (long)(j + HALO) * width(n) + i + HALO; }
static unsigned char low(unsigned char value, short more) { return value + more; }
static int twice(int n) { return n + n; }
static int shifted(int i) { return i + shift; }
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int bytes(short n) { return sizeof n; }
static int second(int unused, int n) { return n; }

#define FIVE_TIMES(n) twice(twice(twice(twice(twice(n)))))

static int mix(int i) {
  int calls = 0, shift = 100, n = 5;
  int sum = low(250 + i, 65536 + 9) + twice(twice(i)) + twice(calls++) + shifted(shift) + factorial(i % n) + bytes(i);
  sum += second(calls++, i);
  return 10 * sum + calls;
}

int main(void) {
  double grid[(N + 2) * (N + 2)], next[(N + 2) * (N + 2)], *rows[N], sums[N];
  int n = N, mixed[N];
  for (int i = 0; i < (N + 2) * (N + 2); i++) grid[i] = i % 7;
#pragma acc kernels copy(next)
#pragma acc loop independent collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) next[at(i, j, n)] = grid[at(i - 1, j, n)] + 2 * grid[at(i, j + 1, n)];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) assert(next[at(i, j, n)] == grid[at(i - 1, j, n)] + 2 * grid[at(i, j + 1, n)]);

#pragma acc parallel loop
  for (int k = 0; k < N; k++) {
    int calls = 0, shift = 100;
    int sum = low(250 + k, 65536 + 9) + twice(twice(k)) + twice(calls++) + shifted(shift) + factorial(k % 5) + bytes(k);
    sum += second(calls++, k);
    mixed[k] = 10 * sum + calls + FIVE_TIMES(FIVE_TIMES(FIVE_TIMES(FIVE_TIMES(FIVE_TIMES(0)))));
  }
  for (int k = 0; k < N; k++) assert(mixed[k] == mix(k));

  for (int k = 0; k < N; k++) rows[k] = &grid[at(0, k, n)];
#pragma acc parallel loop gang vector copyin(rows[0:N][0:2])
  for (int k = 0; k < N; k++) sums[k] = rows[k][0] + rows[k][1];
  for (int k = 0; k < N; k++) assert(sums[k] == rows[k][0] + rows[k][1]);
  puts("PASS");
}
