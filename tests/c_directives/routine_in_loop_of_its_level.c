// Where its level is taken, one thread runs a routine. Elsewhere the lanes still share it.
#include <stdio.h>

#pragma acc routine vector
static int row_sum(const int *row, int n);

int main(void)
{
    int table[40][50], alone[40], shared[40];
    for (int j = 0; j < 40; j++)
        for (int i = 0; i < 50; i++) table[j][i] = i + j;
#pragma acc parallel loop gang vector
    for (int j = 0; j < 40; j++) alone[j] = row_sum(table[j], 50); // warning: so one thread runs it
#pragma acc parallel loop gang
    for (int j = 0; j < 40; j++) shared[j] = row_sum(table[j], 50);
    for (int j = 0; j < 40; j++)
        if (alone[j] != 1225 + 50 * j || shared[j] != alone[j]) return 1;
    puts("PASS");
}

static int row_sum(const int *row, int n)
{
    int sum = 0;
#pragma acc loop vector reduction(+:sum)
    for (int i = 0; i < n; i++) sum += row[i];
    return sum;
}
