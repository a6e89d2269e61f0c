// A port's malloc on sbrk: each lane gets memory of its own, beside the runtime's heap.
// host: no
// run: --blocks 2 --threads 70 --heap 1M
#include <gpu_rt.h>

void *sbrk(long);
int puts(const char *);

static char *start;
static long *mine[140];

__attribute__((constructor)) static void find_start(void) { start = sbrk(0); }

int main(void) {
  long me = __gpu_rt_thread_index();
  mine[me] = sbrk(sizeof(long));
  *mine[me] = me;
}

static void check(const char *what, int holds) { puts(holds ? what : "FAILED"); }

__attribute__((destructor)) static void report(void) {
  char *end = start + sizeof mine;
  check("contiguous", sbrk(0) == end);
  check("shrinks", sbrk(4096) == end && sbrk(-4096) == end + 4096 && sbrk(0) == end);
  check("refuses", sbrk(1 << 20) == (void *)-1 && sbrk(-4096) == (void *)-1 && sbrk(0) == end);
  char *between = __gpu_rt_malloc(5000), *more = sbrk(5000);
  check("jumps past malloc", more >= between + 5000 && sbrk(0) == more + 5000);
  int holds = 1;
  for (long thread = 0; thread < 140; thread++) holds &= *mine[thread] == thread;
  check("intact", holds);
}
