// Loops without a directive keep C's conversions, however they are counted.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 8, CASES = 12 };
#define KEEP(holds, variable, value) ({ if (holds) variable = value; })

static void set(const void *place, int value) { *(int *)place = value; }

#define FILL(out) \
  for (size_t it = 0, x = 100 + i; it < never; it++) { if (!(x /= 2)) break; out[0]++; } \
  for (int it = 0; it < far; it++) { if (it == i) break; out[1]++; } \
  for (int it = 0; it < farther; it++) { if (it == i) break; out[2]++; } \
  for (unsigned j = i - 1u; j <= i + 1u; j++) out[3]++; \
  for (size_t j = i - 2; j < n; j++) out[4]++; \
  for (int j = i - 2; j < n; j++) out[5]++; \
  for (unsigned k = i; k > 0; k -= 2) { if (k > 100) break; out[6] += k; } \
  int way = i % 2 ? 1 : -1, k, limits[2] = {2, 2}; \
  for (unsigned j = i; j < n; j += way) out[7]++; \
  for (int j = i; j < N; j += way) { if (j < 0) break; out[8]++; } \
  for (k = 0; k < i; k += i) out[9]++; \
  out[10] = k; \
  const int *limit = limits; \
  limit++; \
  for (int j = 0; j < *limit; j++) { if (limits[1] < 5) limits[1]++; out[11]++; }

int main(void) {
  size_t never = SIZE_MAX, n = N;
  long far = 2500000000;
  double farther = 1e30;
  int on_device[N][CASES] = {0}, on_host[N][CASES] = {0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) { FILL(on_device[i]) }
  for (int i = 0; i < N; i++) {
    FILL(on_host[i])
    for (int which = 0; which < CASES; which++) assert(on_device[i][which] == on_host[i][which]);
  }

  int places[N], marks[N] = {1, 0, 0, 4}, last = 0, none = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) set(&places[i], i);
  assert(places[2] == 2);

#pragma acc kernels
  for (int i = 0; i < N; i++) KEEP(marks[i], last, marks[i]), places[i] = last;
#pragma acc kernels
  for (int i = 0; i < none; i += none) places[i] = -1;
  assert(places[0] == 1 && places[2] == 1 && places[7] == 4);
  puts("PASS");
}
