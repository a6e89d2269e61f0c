// Each thread has words of its own in global memory, whose bytes it shares with no other.
alignas(16) static u8 arena[96][16];
static u32 next_thread;

template <class T, int order> NOINLINE void update(Random &r, T *cell) {
  T expected = r.edgy();
  __atomic_store_n(cell, expected, __ATOMIC_RELEASE);
  expected ^= r.bits() % 2;
  r.see(__atomic_compare_exchange_n(cell, &expected, T(r.edgy()), false, order, __ATOMIC_RELAXED));
  r.see(expected), r.see(__atomic_exchange_n(cell, T(r.edgy()), order));
  r.see(__atomic_fetch_add(cell, T(r.edgy()), order)), r.see(__atomic_fetch_sub(cell, T(r.edgy()), order));
  r.see(__atomic_fetch_and(cell, T(r.edgy()), order)), r.see(__atomic_fetch_or(cell, T(r.edgy()), order));
  r.see(__atomic_fetch_xor(cell, T(r.edgy()), order)), r.see(__atomic_fetch_nand(cell, T(r.edgy()), order));
  r.see(__atomic_fetch_min(cell, T(r.edgy()), order)), r.see(__atomic_fetch_max(cell, T(r.edgy()), order));
  r.see(__scoped_atomic_fetch_add(cell, T(3), order, __MEMORY_SCOPE_WRKGRP));
  __atomic_thread_fence(order);
  r.see(__atomic_load_n(cell, __ATOMIC_ACQUIRE));
}

template <class F> NOINLINE void accumulate(Random &r, F *cell) {
  *cell = short(r.bits());
  __atomic_fetch_add(cell, F(0.5), __ATOMIC_RELAXED);
  __atomic_fetch_max(cell, F(short(r.bits())), __ATOMIC_SEQ_CST);
  r.see(long(*cell * 2));
}

template <class... T> void widths(Random &r, u8 *own) {
  (update<T, __ATOMIC_RELAXED>(r, (T *)own + r.bits() % (16 / sizeof(T))), ...);
  (update<T, __ATOMIC_SEQ_CST>(r, (T *)own + r.bits() % (16 / sizeof(T))), ...);
}

u64 run(Random r) {
  u8 *own = arena[__atomic_fetch_add(&next_thread, 1, __ATOMIC_RELAXED)];
  widths<u8, signed char, u16, short, u32, int, u64, long>(r, own);
  accumulate(r, (float *)own), accumulate(r, (double *)own);
  for (int i = 0; i < 8; i++) r.see(own[i]);
  return r.hash;
}
