// What every compiled step starts with. It includes almost nothing, so that it compiles quickly.
#include <stdint.h>

#define KERNEL static __attribute__((noinline))

// glibc has vector forms of these, which the compiler uses once it is told so.
#if defined(__x86_64__) && !defined(__clang__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define VECTORISED __attribute__((simd("notinbranch")))
#else
#define VECTORISED
#endif

#define FUNCTION(name)                                            \
  static inline float name##_(float x) { return __builtin_##name##f(x); } \
  static inline double name##_(double x) { return __builtin_##name(x); }
#define LIBRARY_FUNCTION(name) extern "C" VECTORISED float name##f(float) noexcept; FUNCTION(name)

LIBRARY_FUNCTION(exp) LIBRARY_FUNCTION(expm1) LIBRARY_FUNCTION(log) LIBRARY_FUNCTION(log1p)
LIBRARY_FUNCTION(tanh) LIBRARY_FUNCTION(atanh) LIBRARY_FUNCTION(sin) LIBRARY_FUNCTION(cos)
LIBRARY_FUNCTION(erf) FUNCTION(sqrt) FUNCTION(floor)

template <class T> static inline T pow_(T base, T exponent) { return __builtin_pow(base, exponent); }

template <class T> constexpr T highest = T(0.5) ? T(__builtin_inf()) : T(~0ULL >> (65 - 8 * sizeof(T)));
template <> constexpr unsigned char highest<unsigned char> = 255;
template <class T> constexpr T lowest = T(-1) < 0 ? -highest<T> : 0;

template <class T> KERNEL void fill(T* values, long count, T value) {
  for (long i = 0; i < count; i++) values[i] = value;
}
