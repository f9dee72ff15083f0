// What keeps a reference to a variable sees each value that a loop gives it.
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <functional>
#include <tuple>

struct Reader {
  const int &at;
  int get() const { return at; }
};
struct Follower {
  const int *at;
  int get() const { return *at; }
};
struct Pair {
  int parts[2];
  int &operator()(int i) { return parts[i]; }
};

int counter;
#pragma acc declare create(counter)
int counted() { return counter; }
void skip() { counter++; }

template <class T> T squares() {
  T sum = 0;
#pragma acc serial copy(sum)
  {
    T factor;
    int i;
    auto square = [&] { return factor * i; };
    for (i = 0; i < 5; i++) factor = i, sum += square();
  }
  return sum;
}

#pragma acc routine vector
void fill(int *row, int n) {
  int j, sum = 0;
  auto twice = [&] { return 2 * j; };
  for (j = 0; j < 5; j++) sum += twice();
#pragma acc loop vector
  for (int i = 0; i < n; i++) row[i] = sum + i;
}

int main() {
  int sums[10] = {}, row[64], value, index, followed;
#pragma acc serial copy(sums)
  {
    auto read_value = [&] { return value; };
    for (int i = 0; i < 5; i++) value = i, sums[0] += read_value();
    auto read_index = [&] { return index; };
    for (index = 0; index < 5; index++) sums[1] += read_index();
    Follower follower{&followed};
    for (int i = 0; i < 5; i++) followed = i, sums[2] += follower.get();

    int j, wrapped, x, y, set;
    Reader reader{j};
    for (j = 0; j < 5; j++) sums[3] += reader.get();
    auto wrapper = std::cref(wrapped);
    for (int i = 0; i < 5; i++) wrapped = i, sums[4] += wrapper.get();
    auto both = std::tie(x, y);
    for (x = 0; x < 5; x++) y = 1, sums[5] += std::get<0>(both) * std::get<1>(both);
    auto assign = [&](int i) { set = i; };
    for (int i = 0; i < 5; i++) set = 0, assign(i), sums[6] += set;

    int low = 0, high = 1;
    const int &larger = std::max(low, high);
    for (high = 0; high < 5; high++) sums[7] += larger;
    Pair pair{};
    const int &second = pair(1);
    for (int i = 0; i < 5; i++) pair(1) = i, sums[8] += second;
    for (counter = 0; counter < 5; counter++) sums[9] += counted();
  }
  for (int sum : sums) assert(sum == 10);

  int evens = 0;
#pragma acc kernels
  for (counter = 0; counter < 10; counter++) evens += counter, skip();
#pragma acc update self(counter)
  assert(evens == 20 && counter == 10);

#pragma acc parallel loop copyout(row)
  for (int k = 0; k < 64; k++) {
    int weight, sum = 0;
    auto term = [&] { return weight * k; };
    for (int i = 0; i < 5; i++) weight = i, sum += term();
    row[k] = sum;
  }
  for (int k = 0; k < 64; k++) assert(row[k] == 10 * k);

#pragma acc parallel num_gangs(1) copyout(row)
  fill(row, 64);
  assert(row[5] == 25 && squares<double>() == 30);
  std::puts("PASS");
}
