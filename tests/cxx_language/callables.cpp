// Lambdas and functors from outside a region reach the device's copies of what they hold.
#include <cstdio>
#include <memory>

template <class Body> static void for_all(int n, Body &&body, bool offloads = true)
{
#pragma acc parallel loop if (offloads)
    for (int i = 0; i < n; i++) body(i);
}

struct Axpy {
    double a, *y;
    const double *x;
    void operator()(int i) const { y[i] += a * x[i]; }
};

struct Tally {
    int total;
    void operator()(int i)
    {
#pragma acc atomic
        total += i;
    }
};

struct Overloaded : Tally {
    using Tally::operator();
    void operator()(double) { total = -1; }
};

struct Generic {
    Tally tally;
    template <class T> void operator()(T value) { tally(value); }
};

template <class Body> static void in_order(Body &body, const int *values)
{
#pragma acc serial loop copyin(values[0:3])
    for (int i = 0; i < 3; i++) body(values[i]);
}

class Matrix {
    int columns_;
    double *cells_;

public:
    Matrix(int columns, double *cells) : columns_(columns), cells_(cells) {}
    double &operator()(int i, int j) { return cells_[i * columns_ + j]; }
    void clear_first_row()
    {
        for_all(columns_, [this](int j) { cells_[j] = 0; });
    }
};

int main()
{
    const int n = 64;
    std::unique_ptr<double[]> owner(new double[n]);
    double *x = owner.get(), y[n], factor = 3;
    int calls = 0;
    auto fill = [=](int i) { x[i] = i; };
#pragma acc parallel loop copyout(x[0:n])
    for (int i = 0; i < n; i++) fill(i);
#pragma acc data copyin(x[0:n]) copyout(y)
    {
        for_all(n, [&](int i) {
            y[i] = factor * x[i];
#pragma acc atomic
            calls++;
        });
        for_all(n, Axpy{2, y, x});
        for_all(1, [&](int) { x[0] = -1; }, false);
        Matrix m(8, y);
#pragma acc parallel loop collapse(2)
        for (int i = 0; i < 8; i++)
            for (int j = 0; j < 8; j++) m(i, j) += owner[1];
        m.clear_first_row();
    }
    if (calls != n || x[0] != -1 || y[7] != 0 || y[9] != 46) return 1;

#pragma acc parallel loop copyout(y)
    for (int i = 0; i < n; i++) {
        int k = i;
        auto before = [=] { return k + factor; };
        auto now = [&, twice = 2 * k](int more) { return k + twice + more; };
        auto plain = [](double v) { return v + n; };
        k = 1000;
        y[i] = plain(before() + now(1));
    }
    if (y[5] != 8 + 1011 + n) return 2;

    Tally tally{1};
    for_all(10, tally);
    if (tally.total != 46) return 3;
    Overloaded overloaded{};
    Generic generic{};
    for_all(10, overloaded);
    for_all(10, generic);
    if (overloaded.total != 45 || generic.tally.total != 45) return 4;

    const int values[] = {1, 2, 3};
    auto running = [sum = 0](auto value) mutable { return sum += value; };
    in_order(running, values);
    if (running(0) != 6) return 5;

    int counts[n] = {};
    auto previous = [&](int i) { return counts[i - 1]; };
#pragma acc data copy(counts)
#pragma acc kernels
    for (int i = 1; i < n; i++) counts[i] = previous(i) + 1;
    if (counts[n - 1] != n - 1) return 6;

    auto axpy = std::make_unique<Axpy>(Axpy{2, y, x});
#pragma acc enter data copyin(axpy->x[0:n])
    x[1] = 5;
#pragma acc update device(axpy->x[1:1])
#pragma acc serial present(x[0:n]) copy(factor)
    factor = x[1];
#pragma acc exit data delete(axpy->x[0:n])
    if (factor != 5) return 7;
    std::puts("PASS");
}
