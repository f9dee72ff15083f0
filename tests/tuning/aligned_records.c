// Small structures, complex numbers and short rows give the same results wherever their arrays start.
// remark: Accesses that move several numbers at once
#include <assert.h>
#include <complex.h>
#include <stdio.h>

enum { COUNT = 300 };
typedef struct { float x, y, z, mass; } Body;
typedef struct { float x, y, z; } Pull;
static _Alignas(16) union { float singles[4 * COUNT + 4]; double doubles[2 * COUNT + 2]; } room;

static void attract(int start) {
  Body *body = (Body *)&room.singles[start];
  Pull pull[COUNT];
  for (int i = 0; i < COUNT; i++) body[i] = (Body){i, 2 * i, 3 * i, i % 5};
#pragma acc parallel loop copy(body[0:COUNT]) copyout(pull)
  for (int i = 0; i < COUNT; i++) {
    pull[i] = (Pull){body[i].mass * body[i].x, body[i].y, body[i].z};
    body[i].x += 1, body[i].y += 2, body[i].z += 3;
  }
  for (int i = 0; i < COUNT; i++) {
    assert(pull[i].x == i % 5 * i && pull[i].y == 2 * i && pull[i].z == 3 * i);
    assert(body[i].x == i + 1 && body[i].y == 2 * i + 2 && body[i].z == 3 * i + 3 && body[i].mass == i % 5);
  }
}

static void turn(int start) {
  double complex *wave = (double complex *)&room.doubles[start];
  for (int i = 0; i < COUNT; i++) wave[i] = i + 7 * I;
#pragma acc parallel loop copy(wave[0:COUNT])
  for (int i = 0; i < COUNT; i++) wave[i] *= I;
  for (int i = 0; i < COUNT; i++) assert(wave[i] == i * I - 7);
}

static void swap(int start) {
  double (*pair)[2] = (double (*)[2])&room.doubles[start];
  for (int i = 0; i < COUNT; i++) pair[i][0] = i, pair[i][1] = -i;
#pragma acc parallel loop copy(pair[0:COUNT])
  for (int i = 0; i < COUNT; i++) {
    double first = pair[i][0];
    pair[i][0] = pair[i][1];
    pair[i][1] = first;
  }
  for (int i = 0; i < COUNT; i++) assert(pair[i][0] == -i && pair[i][1] == i);
}

int main(void) {
  for (int start = 0; start < 4; start++) attract(start);
  for (int start = 0; start < 2; start++) turn(start), swap(start);
  puts("PASS");
}
