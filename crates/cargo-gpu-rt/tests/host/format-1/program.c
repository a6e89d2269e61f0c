// The images beside this file have format version 1, and must never be rebuilt.
int puts(const char *);
int atexit(void (*)(void));
char *getenv(const char *);
void *malloc(unsigned long);
_Noreturn void exit(int);

static int tickets;

static void handler(void) { puts(getenv("STORED")); }

__attribute__((constructor)) static void first(int argc, char **argv) {
  puts(argv[argc - 1]);
  // More than an image holds without its host.
  for (int i = 0; i < 40; i++)
    atexit(handler);
}

__attribute__((destructor)) static void last(void) {
  char *volatile text = malloc(2 << 20);
  text[0] = '.', text[1] = 0;
  puts(text);
}

int main(void) {
  if (__atomic_fetch_add(&tickets, 1, __ATOMIC_RELAXED) == 99)
    exit(7);
}
