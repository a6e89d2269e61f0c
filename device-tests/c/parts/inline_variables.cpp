// This file has the name of the one that it is linked with.
#include "inline_variables.h"

static Traced own(5);

const Traced *address_in_other_file() { return shared_local().id ? &Holder<3>::member : nullptr; }
