// What `restrict` and types rule out within a loop may still happen between two, or through a copy made elsewhere.
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

struct Field { double *restrict u; };
static double *restrict global;

static void expect(const char *name, double got, double wanted) {
  if (got != wanted) printf("%s: %g, not %g\n", name, got, wanted), exit(1);
}

static double total(const double *x) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += x[i];
  return sum;
}

static void members(struct Field *p, struct Field *q, double *restrict b) {
#pragma acc parallel loop present(p->u[0:N + 1])
  for (int i = 0; i < N; i++) p->u[i] = 1;
#pragma acc parallel loop present(q->u[0:N + 1], b[0:N])
  for (int i = 0; i < N; i++) b[i] = q->u[i + 1];
}

static void globals(double *next, double *restrict b) {
#pragma acc parallel loop present(global[0:N])
  for (int i = 0; i < N; i++) global[i] = 2;
#pragma acc parallel loop present(next[0:N], b[0:N])
  for (int i = 0; i < N; i++) b[i] = next[i];
}

static void workspace(float *singles, double *doubles, double *restrict b) {
#pragma acc parallel loop present(singles[0:N])
  for (int i = 0; i < N; i++) singles[i] = 1;
#pragma acc wait
#pragma acc parallel loop present(singles[0:N], b[0:N])
  for (int i = 0; i < N; i++) b[i] = singles[i];
#pragma acc parallel loop present(doubles[0:N])
  for (int i = 0; i < N; i++) doubles[i] = 0;
}

static void chain_from_member(struct Field *p, double *next) {
#pragma acc kernels loop present(p->u[0:N], next[0:N])
  for (int i = 0; i < N; i++) next[i] = p->u[i] + 1;
}

static void find_next(double *p, double **next) { *next = p + 1; }

static void chain_from_call(double *restrict p) {
  double *next;
  find_next(p, &next);
#pragma acc kernels loop present(p[0:N], next[0:N])
  for (int i = 0; i < N; i++) next[i] = p[i] + 2;
}

int main(void) {
  double *a = calloc(N + 1, sizeof *a), *b = calloc(N, sizeof *b);
  struct Field field = {a};
#pragma acc data copy(a[0:N + 1], b[0:N])
  members(&field, &field, b);
  expect("members", total(b), N - 1);

  global = a;
#pragma acc data copy(a[0:N + 1], b[0:N])
  globals(global + 1, b);
  expect("globals", total(b), 2 * (N - 1));

#pragma acc data copy(a[0:N + 1], b[0:N])
  workspace((float *)a, a, b);
  expect("workspace", total(b), N);

#pragma acc data copy(a[0:N + 1])
  chain_from_member(&field, field.u + 1);
  expect("a chain from a member", a[N], N);

#pragma acc data copy(a[0:N + 1])
  chain_from_call(a);
  expect("a chain from a call", a[N], 2 * N);
  puts("PASS");
}
