// References stay references, and writes count however they are spelled.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>

const int N = 8;
struct Point { double x, y; };
struct Marked : Point { int mark; };
struct Row {
  double parts[N];
  double &operator()(int i) { return parts[i]; }
  const double &at(const int &i) const { return parts[i]; }
  double *begin() { return parts; }
  double *end() { return parts + N; }
};
struct Adder { double &sum; void add(double term) { sum += term; } };
struct Counted { mutable int calls; int get() const { return ++calls; } };
struct Stepper { int &count; ~Stepper() { count++; } };
struct Log {
  int length, entries[N];
  Log &operator<<(int entry) { entries[length++] = entry; return *this; }
  Log &operator*=(int factor) { length *= factor; return *this; }
};
static double bump(double &value) { value += 10; return 1; }

template <bool is_on, class R, class P, class L> void in_template(R &row, P *points, L &log, L scaled) {
  double seen[N];
#pragma acc parallel loop copy(row, points[0:N])
  for (int i = 0; i < N; i++) {
    auto &&element = row(i);
    const auto &same = row(i);
    auto &&[x, y] = points[i];
    element = i, x = same, y = 1;
    double weight = 1;
    for (int j = 0; j < 3; j++) {
      if constexpr (is_on) weight = j;
      seen[i] = weight;
    }
  }
  assert(row(3) == 3 && points[3].x == 3 && points[3].y == 1 && seen[3] == 1);
#pragma acc kernels copy(log)
  for (int i = 0; i < N; i++) log << i;
#pragma acc serial copy(scaled)
  for (int i = 0; i < 3; i++) scaled *= 2;
  assert(log.length == N && log.entries[5] == 5 && scaled.length == 8);
}

static void constant_references() {
  Marked marked[N] = {};
  Point points[N] = {};
  Row row{};
  double sums[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    const Point &base = marked[i];
    const auto &[x, y] = points[i];
    const double &either = i % 2 ? points[i].x : points[i].y, &element = row.at(i + 0);
    marked[i].x = 1, points[i].x = 10, points[i].y = 20, row.parts[i] = 100;
    sums[i] = base.x + x + y + either + element;
  }
  assert(sums[0] == 151 && sums[1] == 141);
  int found = 0;
#pragma acc parallel loop reduction(+:found) copy(row)
  for (const double &element : row) found += &element == &row.parts[3];
  assert(found == 1);
}

static void writes() {
  double added[N] = {}, returned[N] = {}, bumped[N] = {}, clamped[N] = {NAN, -1}, sum = 0;
  double Point::*part = &Point::y;
  Point points[N] = {};
  Counted counted[N] = {};
  int trips[N];
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++) {
    Adder element{added[i]}, total{sum};
    element.add(i), total.add(i);
    auto at = [&](int k) -> double & { return returned[k]; };
    at(i) = i;
    points[i].*part = counted[i].get();
    bumped[i] += bump(bumped[i]);
    clamped[i] = std::max(clamped[i], 0.0);
    std::complex<double> pair[2];
    int count = pair[1].real();
    do { Stepper stepper{count}; } while (count < 3);
    trips[i] = count;
  }
  assert(added[3] == 3 && sum == 28 && returned[3] == 3 && points[3].y == 1 && counted[3].calls == 1);
  assert(bumped[3] == 11 && std::isnan(clamped[0]) && clamped[1] == 0 && trips[3] == 3);

  Point moving{1, 0};
#pragma acc serial
  for (int i = 0; i < N; i++) {
    auto before = [=] { return moving.x; };
    double pair[2] = {1, 2};
    auto first = [=] { return pair[0]; };
    auto second = [pair] { return pair[1]; };
    moving.x++, pair[0] = 9;
    added[i] = before() * (second() - first());
  }
  assert(added[3] == 4);
}

int main() {
  Row row{};
  Point points[N] = {};
  Log log{};
  in_template<false>(row, points, log, Log{1, {}});
  constant_references();
  writes();
  std::puts("PASS");
}
