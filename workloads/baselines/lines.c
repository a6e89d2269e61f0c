// ../lines.c with CUDA's printf. A format without arguments is its cheapest case.
int vprintf(const char *, __builtin_va_list);

__attribute__((device_kernel)) void start(int *status) {
  for (int i = 0; i < 16; i++)
    vprintf("the quick brown fox jumps over the lazy dog 0123\n", 0);
}
