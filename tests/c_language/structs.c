// Structs with pointer members, unions, bit-fields, and types that only one function can name.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int n;
    double *x, scale[2];
} Series;

static struct { int calls; } unnamed;

static double last(const Series *series) { return series->x[series->n - 1]; }

static void double_all(Series *series, const Series *offset)
{
#pragma acc kernels present(series[0:1])
    for (int i = 0; i < series->n; i++)
        series->x[i] = series->scale[1] * series->x[i] + (offset ? offset->n : 0);
}

int main(void)
{
    Series s = {50, malloc(50 * sizeof(double)), {1, 2}};
    for (int i = 0; i < s.n; i++) s.x[i] = i;
    double end = 0;
#pragma acc enter data copyin(s)
#pragma acc enter data copyin(s.x[0:s.n])
    double_all(&s, NULL);
#pragma acc serial present(s) copy(end)
    end = last(&s) + s.x[1];
#pragma acc exit data copyout(s.x[0:s.n])
#pragma acc exit data delete(s)
    if (end != 100 || s.x[7] != 14) return 1;

    typedef unsigned char byte;
    enum mode { OFF, ON = 3 };
    struct cell {
        byte tag;
        union { float real; unsigned bits; };
        unsigned low : 3, high : 5;
        struct { short a, b; } pair;
    } cells[20];
    struct __attribute__((packed)) tight { char c; int i; } tights[20];
#pragma acc parallel loop copyout(cells, tights)
    for (int i = 0; i < 20; i++) {
        struct cell c = {.tag = (byte)(250 + i), .pair = {i, sizeof(struct cell)}};
        enum mode mode = (enum mode)(i % 2 * ON);
        c.real = 1;
        c.low = mode;
        c.high = c.bits >> 25;
        cells[i] = c;
        tights[i] = (struct tight){'a', i};
        if (i == 0) unnamed.calls++;
    }
    for (int i = 0; i < 20; i++) {
        struct cell c = cells[i];
        if (c.tag != (byte)(250 + i) || c.low != i % 2 * 3 || c.high != 31 || c.pair.b != sizeof c) return 2;
        if (tights[i].i != i) return 3;
    }
    if (unnamed.calls != 1) return 4;

    struct { union { struct { int x, y; }; int axis[2]; }; } point = {.axis = {1, 2}};
#pragma acc kernels
    for (int i = 0; i < 4; i++) point.y += point.axis[1] + point.x;
    if (point.y != 47) return 5;
    puts("PASS");
}
