// Each form of new and delete, on every lane. The program's own free sees them all.
// host: no
#include <gpu_rt.h>

extern "C" int puts(const char *);

namespace std {
struct nothrow_t {};
extern const nothrow_t nothrow;
} // namespace std
void *operator new[](__SIZE_TYPE__, const std::nothrow_t &) noexcept;

static unsigned freed, destroyed;

extern "C" void free(void *memory) {
  __atomic_fetch_add(&freed, 1, __ATOMIC_RELAXED);
  __gpu_rt_free(memory);
}

template <int Align> struct alignas(Align) Counted {
  unsigned long owner = __gpu_rt_thread_index();
  ~Counted() {
    if (owner == __gpu_rt_thread_index() && (unsigned long)this % Align == 0)
      __atomic_fetch_add(&destroyed, 1, __ATOMIC_RELAXED);
  }
};

template <class T> static void make_and_delete() {
  T *volatile one = new T, *volatile three = new T[3];
  delete one;
  delete[] three;
}

int main(int argc, char **) {
  char *volatile large = new (std::nothrow) char[1L << 40];
  if (argc > 1) large = new char[1L << 40];
  make_and_delete<Counted<8>>();
  make_and_delete<Counted<256>>();
  return large != nullptr;
}

__attribute__((destructor)) static void report() {
  puts(freed == 4 * 140 && destroyed == 8 * 140 ? "all deleted" : "FAILED");
}
