int puts(const char *);
int atexit(void (*)(void));

static void handler(void) { puts("C handler"); }

void register_from_c(void) { atexit(handler); }
