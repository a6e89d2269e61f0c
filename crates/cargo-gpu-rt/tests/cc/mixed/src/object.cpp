extern "C" int puts(const char *);
extern "C" int from_rust();

static struct Object {
  int value = from_rust();
  Object() { puts("C++ object built"); }
  ~Object() { puts("C++ object destroyed"); }
} object;

extern "C" int object_value() { return object.value; }
