// An inline variable is built once, where its first file builds it.
// with: parts/inline_variables.cpp
#include "parts/inline_variables.h"

Traced own(4);

int main() { say("same", address_in_other_file() == &Holder<3>::member && shared_local().id == 6); }
