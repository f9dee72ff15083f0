// An unsigned loop that starts at `0 - 1` makes no trips, wherever it stands, and leaves its neighbours theirs.
#include <stdio.h>
#include <stdlib.h>

enum { N = 100 };

static void expect(const char *name, const int *x, int count, int wanted) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += x[i];
  if (sum != wanted) printf("%s: %d, not %d\n", name, sum, wanted), exit(1);
}

static void neighbours(unsigned lo, unsigned n) {
  int a[N] = {0}, b[N] = {0};
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop
    for (unsigned i = lo; i < n; i++) a[i] = 1;
#pragma acc parallel loop
    for (unsigned i = lo - 1; i < n; i++) b[i] = 1;
  }
  expect("the first of two", a, N, n - lo);
  expect("the second of two", b, N, lo ? n - lo + 1 : 0);
}

static void wide(size_t lo, size_t n) {
  int alone[N] = {0}, collapsed[2 * N] = {0}, inner[N] = {0};
#pragma acc parallel loop copy(alone)
  for (size_t i = lo - 1; i < n; i++) alone[i] = 1;
  expect("alone", alone, N, lo ? n - lo + 1 : 0);

#pragma acc parallel loop collapse(2) copy(collapsed)
  for (int j = 0; j < 2; j++)
    for (size_t i = lo - 1; i < n; i++) collapsed[j * N + i] = 1;
  expect("collapsed", collapsed, 2 * N, lo ? 2 * (n - lo + 1) : 0);

#pragma acc parallel loop gang copy(inner)
  for (size_t j = 0; j < n; j++) {
    int trips = 0;
#pragma acc loop vector reduction(+ : trips)
    for (size_t i = j - 1; i <= j + 1; i++) trips++;
    inner[j] = trips;
  }
  expect("inner", inner, N, 3 * (n - 1));
}

static void from_signed(int first, size_t n) {
  int a[N + 1] = {0}, b[N + 1] = {0}, c[N] = {0};
#pragma acc parallel loop copy(a)
  for (int i = first; i < n; i++) a[i + 1] = 1;
  expect("a signed index", a, N + 1, first < 0 ? 0 : n - first);

#pragma acc kernels copy(b)
  for (size_t i = first; i < n; i++) b[i + 1] = 1;
  expect("an unsigned index", b, N + 1, first < 0 ? 0 : n - first);

#pragma acc parallel loop copy(c)
  for (int j = 0; j < N; j++)
    for (int i = first; i < (unsigned)n; i++) c[j]++;
  expect("an inner loop", c, N, first < 0 ? 0 : N * (n - first));
}

static void computed_in_region(size_t n) {
  enum Side { BEFORE = -1, AT };
  int starts[N], loaded[N] = {0}, named[N] = {0}, decreased[N] = {0}, sides[N] = {0}, sampled[1] = {0};
  for (int j = 0; j < N; j++) starts[j] = j % 2 - 1;
#pragma acc parallel loop copyin(starts) copy(loaded, named, decreased, sides)
  for (int j = 0; j < N; j++) {
    for (int i = starts[j]; i < n; i++) loaded[j]++;
    size_t left = j - 1;
    for (size_t i = left; i <= j; i++) named[j]++;
    size_t back = j;
    back--;
    for (size_t i = back; i <= j; i++) decreased[j]++;
    enum Side side = starts[j];
    for (long i = side; i < n; i++) sides[j]++;
  }
  expect("a loaded start", loaded, N, N / 2 * n);
  expect("a named difference", named, N, 2 * (N - 1));
  expect("a decreased variable", decreased, N, 2 * (N - 1));
  expect("an enumerator", sides, N, N / 2 * n);

#pragma acc serial copy(sampled)
  {
    for (unsigned long x = 0; x < 15UL << 60; x += 1UL << 60) sampled[0]++;
    for (unsigned long x = 15UL << 60; x > 0; x -= 1UL << 60) sampled[0]++;
  }
  expect("across the top bit", sampled, 1, 30);
}

// The test of the start must not hide how much of `a` the nest needs.
static void deep(int *restrict a, int first, size_t n) {
#pragma acc kernels
  for (size_t i = first; i < n; i++)
    for (size_t j = first; j < n; j++)
      for (size_t k = first; k < n; k++)
        for (size_t l = first; l < n; l++) a[27 * i + 9 * j + 3 * k + l] = 1;
  expect("a deep nest", a, N, first < 0 ? 0 : first ? 16 : 81);
}

static void triangle(int *restrict a, int gap, size_t n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = i + gap; j < n; j++)
      for (int k = j + gap; k < n; k++) a[(i * n + j) * n + k] = 1;
  expect("a triangle", a, N, 4);
}

int main(void) {
  triangle((int[N]){0}, 1, 4);
  for (int first = -1; first < 2; first++) deep((int[N]){0}, first, 3);
  for (int first = -1; first < 2; first++) from_signed(first, N);
  for (unsigned lo = 0; lo < 3; lo++) neighbours(lo, N), wide(lo, N);
  computed_in_region(N);
  puts("PASS");
}
