// Every thread registers one handler. Unlike handlers.c, it has no atomics of its own.
int atexit(void (*)(void));

static void handler(void) {}

int main(void) { return atexit(handler) != 0; }
