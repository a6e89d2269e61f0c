// Ordinary C, built once for the host and once for each GPU. WORK names the function to run.

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

#define NOINLINE __attribute__((noinline))

static u32 next(u32 *state) { return (*state = *state * 1664525 + 1013904223) >> 8; }

static u64 hash(u32 thread, u64 *unused) {
  u64 sum = thread;
  for (u64 i = 0; i < 2000; i++) sum = (sum ^ sum >> 29 ^ i) * 0xbf58476d1ce4e5b9;
  return sum;
}

static u64 mandelbrot(u32 thread, u64 *unused) {
  u64 steps = 0;
  for (int row = 0; row < 32; row++) {
    float re = thread % 1024 / 400.0f - 2, im = row / 32.0f, x = 0, y = 0;
    for (int i = 0; i < 200 && x * x + y * y < 4; i++, steps++) {
      float real = x * x - y * y + re;
      y = 2 * x * y + im, x = real;
    }
  }
  return steps;
}

// A row of a product of matrices in global memory.
static u64 matrix(u32 thread, u64 *data) {
  u32 *a = (u32 *)data, *b = a + 4096, sum = 0;
  for (int row = 0; row < 32; row++) {
    u32 cell = 0;
    for (int k = 0; k < 64; k++) cell += a[row * 64 + k] * b[k * 64 + thread % 64];
    sum = sum * 31 + cell;
  }
  return sum;
}

// Looks up a table at a different place in each lane.
static u64 checksum(u32 thread, u64 *data) {
  u32 *table = (u32 *)data, sum = thread;
  u8 *text = (u8 *)(table + 256);
  for (int i = 0; i < 2000; i++) sum = table[(sum ^ text[i]) & 255] ^ sum >> 8;
  return sum;
}

// Lanes part at every step, and index their stacks differently.
static u64 sort(u32 thread, u64 *unused) {
  u32 items[64];
  for (int i = 0; i < 64; i++) {
    u32 item = next(&thread);
    int place = i;
    for (; place > 0 && items[place - 1] > item; place--) items[place] = items[place - 1];
    items[place] = item;
  }
  return items[thread % 64];
}

NOINLINE static char *put_number(char *end, u32 number) {
  do *--end = '0' + number % 10;
  while (number /= 10);
  return end;
}

static u64 format(u32 thread, u64 *unused) {
  u64 sum = 0;
  for (int i = 0; i < 200; i++) {
    char text[12];
    for (char *at = put_number(text + 12, next(&thread)); at < text + 12; at++) sum = sum * 33 + *at;
  }
  return sum;
}

NOINLINE static u64 descend(u32 depth, u64 value) {
  return depth < 2 ? value + depth : descend(depth - 1, value * 3) ^ descend(depth - 2, value + 1) >> 1;
}

static u64 calls(u32 thread, u64 *unused) { return descend(14, thread); }

#if defined(__NVPTX__) || defined(__AMDGPU__)
#include <gpuintrin.h>

__gpu_kernel void run(u64 *data, u64 *results, u64 rounds) {
  u64 me = __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);
  for (u64 thread = me * rounds; thread < (me + 1) * rounds; thread++)
    results[thread] = WORK(thread, data);
}
#else
#include <stdio.h>
#include <time.h>

// Prints the nanoseconds that all threads' work takes, and the sum of their results.
int main(void) {
  static u64 data[DATA_WORDS];
  u64 (*volatile work)(u32, u64 *) = WORK, sum = 0;
  for (u64 i = 0; i < DATA_WORDS; i++) data[i] = i * 0x9e3779b97f4a7c15;
  struct timespec start, end;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  for (u32 thread = 0; thread < THREADS; thread++) sum += work(thread, data);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  printf("%ld %lu", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec, sum);
}
#endif
