// Every thread allocates, fills and frees 16 small blocks, and holds four at a time.
void *malloc(__SIZE_TYPE__);
void free(void *);

int main(int argc, char **argv, char **envp) {
  for (int round = 0; round < 4; round++) {
    volatile int *blocks[4];
    for (int i = 0; i < 4; i++) {
      if (!(blocks[i] = malloc(16 * (i + 1))))
        return 1;
      *blocks[i] = i;
    }
    for (int i = 0; i < 4; i++) {
      if (*blocks[i] != i)
        return 2;
      free((void *)blocks[i]);
    }
  }
  return 0;
}
