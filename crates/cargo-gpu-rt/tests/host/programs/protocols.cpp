// Each macro leaves one of the runtime's protocols in the image, and little else.

extern "C" {
int puts(const char *);
int atexit(void (*)());
void __cxa_finalize(void *);
[[noreturn]] void exit(int);
void *malloc(unsigned long);
}

void work() { asm volatile(""); }

#if defined(gate)
[[gnu::constructor]] void first() { work(); }
#elif defined(finish)
[[gnu::destructor]] void last() { work(); }
#endif

int main(int count, char **) {
#if defined(status)
  return count;
#elif defined(stop)
  exit(0);
#elif defined(output)
  puts("");
#elif defined(registry)
  atexit(work);
#elif defined(locked_registry)
  atexit(work);
  __cxa_finalize(nullptr);
#elif defined(guard)
  static int local = (work(), count);
#elif defined(heap)
  asm volatile("" ::"r"(int(malloc(8) != nullptr)));
#endif
}
