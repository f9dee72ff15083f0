// A recurrence runs in order under whatever names it has, even if they are `restrict`.
#include <cassert>
#include <cstdio>

enum { N = 600 };

struct Base {
  int *__restrict u;
  int fixed[N];
};

struct Line : Base {
  int at(int i) const { return u[i]; }
  void qualified() {
#pragma acc kernels present(u[0 : N])
    for (int i = 1; i < N; i++) u[i] = Base::u[i - 1] + 1;
  }
  void through_object() {
#pragma acc kernels present(this[0 : 1], u[0 : N])
    for (int i = 1; i < N; i++) u[i] = at(i - 1) + 2;
  }
  void follow(const Line &other) {
#pragma acc kernels present(u[0 : N], other.u[0 : N])
    for (int i = 1; i < N; i++) u[i] = other.u[i - 1] + 3;
  }
};

struct Value { int v; };
struct Cell : Value {};

static void expect_slope(int *values, int slope) {
#pragma acc update self(values[0 : N]) if_present
  for (int i = 0; i < N; i++) assert(values[i] == slope * i);
}

int main() {
  Line line{};
  line.u = new int[N]();
#pragma acc enter data copyin(line, line.u[0 : N])
  line.qualified();
  expect_slope(line.u, 1);
  line.through_object();
  expect_slope(line.u, 2);
  line.follow(line);
  expect_slope(line.u, 3);
#pragma acc kernels
  for (int i = 1; i < N; i++) line.fixed[i] = line.Base::fixed[i - 1] + 4;
  expect_slope(line.fixed, 4);

  int *__restrict own = new int[N]();
  int *next = own + 1;
#pragma acc kernels copy(own[0 : N])
  for (int i = 0; i < N - 1; i++) next[i] = own[i] + 5;
  expect_slope(own, 5);

  static Cell cells[N];
#pragma acc kernels
  for (int i = 1; i < N; i++) cells[i].v = cells[i - 1].Value::v + 6;
  assert(cells[N - 1].v == 6 * (N - 1));
  std::puts("PASS");
}
