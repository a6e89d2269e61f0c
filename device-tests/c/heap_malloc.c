// malloc and its kin keep contents and alignment, and refuse what cannot fit.
#include <stddef.h>
#include <stdint.h>

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t), free(void *);
int puts(const char *);

// Through these, the optimiser cannot remove a call or assume its result.
static char *volatile kept;
static volatile size_t huge = SIZE_MAX;

static void check(const char *what, int holds) { puts(holds ? what : "FAILED"); }

static int all_are(char value, size_t size) {
  while (size && kept[size - 1] == value) size--;
  return size == 0;
}

static void fill(char value, size_t size) {
  while (size) kept[--size] = value;
}

__attribute__((constructor)) static void early(void) { kept = malloc(1), fill(7, 1); }

int main(void) {
  int holds = 1;
  for (size_t size = 1; size < 5000; size = size * 3 + 1) {
    kept = realloc(kept, size * 3 + 1);
    holds &= all_are(7, size) && (uintptr_t)kept % 16 == 0;
    fill(7, size * 3 + 1);
  }
  check("realloc grows", holds);
  check("realloc refuses", !realloc(kept, huge) && !realloc(kept, huge / 2 - 8) && all_are(7, 100));
  kept = realloc(kept, 10);
  check("realloc shrinks", all_are(7, 10));
  free(kept);

  for (size_t size = 24; size < 9000; size *= 15) {
    kept = malloc(size), fill(1, size), free(kept);
    kept = calloc(size / 8, 8), holds &= all_are(0, size), free(kept);
  }
  check("calloc clears", holds);
  check("calloc refuses", !(kept = calloc(huge / 4 + 2, 4)));
  check("malloc refuses", !(kept = malloc(huge)) && !(kept = malloc(huge - 15)));

  for (size_t align = 1; align <= 1 << 20; align *= 4) {
    kept = aligned_alloc(align, align), holds &= kept && (uintptr_t)kept % align == 0;
    fill(3, 1), kept = realloc(kept, 100), holds &= all_are(3, 1), free(kept);
  }
  check("aligned_alloc aligns", holds);

  char *first = kept = malloc(0);
  check("an empty allocation is distinct", first && (kept = malloc(0)) != first);
  free(NULL);
  for (int round = 0; round < 100; round++) kept = malloc(40 << 20), holds &= !!kept, free(kept);
  check("freed memory is used again", holds);
}
