// SIMD loops on the cores: their last lanes, the order of a trip's strided accesses, and what lanes must not share.
// devices: multicore
// remark: SIMD loops that end in one masked trip
// remark: Reductions of reals whose lanes are combined as a tree
// remark: Conditional loads that all lanes share
// remark: Loads from one of two rows that become two masked loads
// remark: Stores skipped when no lane makes them
// remark: Stores moved after later loads
// remark: Prefetches, made if the data outgrows the caches
// remark: Built for AVX-512 as well as AVX2
// remark: Rows' ends run apart, so that subscripts between them need no clamping or wrapping
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define CHECK(holds) if (!(holds)) printf("failed at line %d for %d\n", __LINE__, n), exit(1)

enum { PAGE = 4096, MOST = 70 };

// Nothing after its end can be read.
static void *last_in_page(long bytes) {
  char *pages = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_NONE);
  return pages + PAGE - bytes;
}

static void row_ends(int n) {
  float *a = last_in_page(n * sizeof *a);
  double *b = last_in_page(n * sizeof *b), sum = 0;
#pragma acc parallel loop copyout(a[0:n])
  for (int i = n - 1; i >= 0; i--) a[i] = i + 1;
#pragma acc parallel loop reduction(+:sum) copyin(a[0:n]) copy(b[0:n])
  for (int i = 0; i < n; i++) {
    if (a[i] > 2) b[i] = a[i];
    sum += 1 + a[i];
  }
  CHECK(sum == n * (n + 3) / 2);
  for (int i = 0; i < n; i++) CHECK(b[i] == (i < 2 ? 0 : i + 1));
}

// The lanes past the end hold zeros, which would win.
static void extremes_skip_nans(int n) {
  double values[MOST], least = 1e9, greatest = -1e9;
  for (int i = 0; i < n; i++) values[i] = i % 3 == 1 ? NAN : i + 5;
#pragma acc parallel loop reduction(min:least) reduction(max:greatest)
  for (int i = 0; i < n; i++) {
    least = fmin(values[i], least);
    greatest = fmax(greatest, -values[i]);
  }
  CHECK(least == 5 && greatest == -5);
}

// Dividing by it makes a loop worth SIMD, in spite of its scattered accesses.
double one = 1;

static void strided_order(int n) {
  double pairs[2 * MOST], firsts[MOST], seconds[MOST];
  for (int i = 0; i < 2 * n; i++) pairs[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    firsts[i] = pairs[2 * i] / one;
    pairs[2 * i + (i & 1)] = -1;
    seconds[i] = pairs[2 * i + 1] / one;
  }
  for (int i = 0; i < n; i++) CHECK(firsts[i] == 2 * i && seconds[i] == (i & 1 ? -1 : 2 * i + 1));
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    pairs[2 * i] = i / one;
    firsts[i] = pairs[2 * i + (seconds[i] < -1)] / one;
    pairs[2 * i + 1] = -i;
  }
  for (int i = 0; i < n; i++) CHECK(firsts[i] == i);
}

#pragma acc routine seq
static double pick(double value, int which) {
  double own[4];
  own[which] = value;
  own[which ^ 1] = 0;
  return own[which & 2];
}

static void own_stacks(int n) {
  int which[MOST];
  double picked[MOST];
  for (int i = 0; i < n; i++) which[i] = i % 3;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) picked[i] = pick((i + 1) / one, which[i]) / one;
  for (int i = 0; i < n; i++) CHECK(picked[i] == (which[i] == 1 ? 0 : i + 1));
}

// `scale` may not exist when no lane wants it.
static void shared_loads(int n, const double *scale, int first_wanted) {
  double a[MOST], b[MOST];
  for (int i = 0; i < n; i++) a[i] = b[i] = i;
#pragma acc parallel loop deviceptr(scale)
  for (int i = 0; i < n; i++)
    if (a[i] >= first_wanted) b[i] = a[i] * scale[0];
  for (int i = 0; i < n; i++) CHECK(b[i] == (i >= first_wanted ? 3 * i : i));
}

static void wrapped_subscripts(int n) {
  double a[MOST], next[MOST], before[MOST];
  for (int i = 0; i < n; i++) a[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    int up = i + 1;
    if (up == n) up = 0;
    next[i] = a[up] + a[i + 2 < n ? i + 2 : n - 1];
    before[i] = a[(i + n - 1) % n];
  }
  for (int i = 0; i < n; i++) CHECK(next[i] == (i + 1) % n + fmin(i + 2, n - 1) && before[i] == (i ? i : n) - 1);
}

// The last lane never looks past the end.
static void upwind(int n) {
  double *q = last_in_page(n * sizeof *q), wind[MOST], flux[MOST];
  for (int i = 0; i < n; i++) q[i] = i * i, wind[i] = i % 3 && i < n - 1 ? -1 : 1;
#pragma acc parallel loop copyin(q[0:n])
  for (int i = 0; i < n; i++) {
    int donor = i, other = 0;
    if (wind[i] < 0) donor = i + 1, other = i;
    flux[i] = q[donor] + (q[donor] > 9 ? q[other] : 0);
  }
  for (int i = 0; i < n; i++) CHECK(flux[i] == (wind[i] > 0 ? i * i : (i + 1) * (i + 1) + (i > 2 ? i * i : 0)));
}

static void vector_maths(int n) {
  double a[MOST];
  float b[MOST];
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = atan2(i, 9) + erf(0.1 * i) + exp(-i);
#pragma acc parallel loop
  for (int i = 0; i < n; i++) b[i] = tanhf(0.1f * i) + cbrtf(i);
  for (int i = 0; i < n; i++) {
    CHECK(fabs(a[i] - (atan2(i, 9) + erf(0.1 * i) + exp(-i))) < 1e-14);
    CHECK(fabs(b[i] - (tanh(0.1 * i) + cbrt(i))) < 1e-5);
  }
}

int main(void) {
  for (int n = 1; n <= MOST; n++) {
    row_ends(n);
    extremes_skip_nans(n);
    strided_order(n);
    own_stacks(n);
    shared_loads(n, 0, n);
    shared_loads(n, &(double){3}, n - 2);
    wrapped_subscripts(n);
    upwind(n);
    vector_maths(n);
  }
  puts("PASS");
}
