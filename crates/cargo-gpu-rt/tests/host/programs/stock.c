// Kernels with no gpu-rt inside. Each function adds a letter to `trail`.

#define EXPORTED __attribute__((visibility("protected")))
#define KERNEL EXPORTED __attribute__((device_kernel)) void

EXPORTED char trail[16];
static volatile int length;

#define STEP(when, name, letter) \
  __attribute__((when)) static void name(void) { trail[length++] = letter; }

// Neither the names nor the priorities are in order as text.
STEP(constructor, zeta, 'd')
STEP(constructor(1000), yotta, 'b')
STEP(constructor, alpha, 'e')
STEP(constructor(1000), beta, 'c')
STEP(constructor(200), omega, 'a')
STEP(destructor(200), last, 'z')
STEP(destructor, mu, 'x')
STEP(destructor(1000), nu, 'y')
STEP(destructor, xi, 'w')

KERNEL mark(void) { trail[length++] = '-'; }

KERNEL store(long *to, long value) { *to = value; }

KERNEL count(long *total) { __atomic_fetch_add(total, 1, __ATOMIC_RELAXED); }

__attribute__((noinline)) static long descend(long depth) {
  volatile long frame[16];
  frame[depth % 16] = depth;
  return depth ? descend(depth - 1) + frame[depth % 16] : 0;
}

KERNEL recurse(long *to, long depth) { *to = descend(depth); }

KERNEL spin(volatile long *rounds) {
  for (;;) ++*rounds;
}

#ifdef __NVPTX__
int vprintf(const char *, __builtin_va_list);

KERNEL greet(void) { vprintf("hello from vprintf\n", 0); }
#endif
