int puts(const char *);

__attribute__((constructor(200))) static void init(void) { puts("C 200"); }
__attribute__((destructor(200))) static void fini(void) { puts("C fini"); }
