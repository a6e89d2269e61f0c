#include "case.h"

inline Traced first(1);
inline Traced grüße(2);

template <unsigned N> struct Holder {
  static inline Traced member{N};
};
template struct Holder<3>;

inline Traced &shared_local() {
  static Traced local(6);
  return local;
}

const Traced *address_in_other_file();
