// Every thread registers a handler and prints a line, and so does its handler.

#include <gpu_rt.h>

int puts(const char *);
int __cxa_atexit(void (*)(void *), void *, void *);

static inline __attribute__((always_inline)) void print(const char *words, unsigned number) {
  char line[32], *start = line + sizeof line;
  *--start = 0;
  do *--start = '0' + number % 10;
  while (number /= 10);
  for (const char *end = words + __builtin_strlen(words); end != words;) *--start = *--end;
  puts(start);
}

static void handler(void *thread) { print("handler of ", (unsigned long)thread); }

int main(void) {
  __cxa_atexit(handler, (void *)__gpu_rt_thread_index(), 0);
  print("thread ", __gpu_rt_thread_index());
}
