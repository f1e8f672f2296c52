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

// Matrix products. At our sizes, a general BLAS spends a third of its time rearranging operands.

#if defined(__AVX512F__)
constexpr int LANES = 16;
#elif defined(__AVX__)
constexpr int LANES = 8;
#else
constexpr int LANES = 4;
#endif
constexpr int DEPTH = 256;  // Rows of a panel, so that it stays in the first cache.

typedef float Vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float Four __attribute__((vector_size(16), aligned(4), may_alias));

struct Matrices {
  float* start;
  long matrix, row, column;  // Strides.
  Matrices at(long m, long r, long c) const {
    return {start + m * matrix + r * row + c * column, matrix, row, column};
  }
};

// Copies some columns of the right operand side by side, and pads them with zeros to WIDTH.
template <int WIDTH> static inline void pack(float* panel, Matrices from, long rows, long columns) {
  long done = 0;
  if (from.column == 1 && columns == WIDTH) {
    for (long r = 0; r < rows; r++)
      __builtin_memcpy(panel + r * WIDTH, from.start + r * from.row, 4 * WIDTH);
    return;
  }
  if (columns < WIDTH) __builtin_memset(panel, 0, 4 * WIDTH * rows);
  for (; from.row == 1 && rows % 4 == 0 && done + 4 <= columns; done += 4)
    for (long r = 0; r < rows; r += 4) {  // Transposes four by four.
      Four a = *(Four*)from.at(0, r, done).start, b = *(Four*)from.at(0, r, done + 1).start;
      Four c = *(Four*)from.at(0, r, done + 2).start, d = *(Four*)from.at(0, r, done + 3).start;
      Four ab0 = {a[0], b[0], a[1], b[1]}, ab1 = {a[2], b[2], a[3], b[3]};
      Four cd0 = {c[0], d[0], c[1], d[1]}, cd1 = {c[2], d[2], c[3], d[3]};
      float* to = panel + r * WIDTH + done;
      *(Four*)to = Four{ab0[0], ab0[1], cd0[0], cd0[1]};
      *(Four*)(to + WIDTH) = Four{ab0[2], ab0[3], cd0[2], cd0[3]};
      *(Four*)(to + 2 * WIDTH) = Four{ab1[0], ab1[1], cd1[0], cd1[1]};
      *(Four*)(to + 3 * WIDTH) = Four{ab1[2], ab1[3], cd1[2], cd1[3]};
    }
  for (; done < columns; done++)
    for (long r = 0; r < rows; r++) panel[r * WIDTH + done] = *from.at(0, r, done).start;
}

KERNEL void store(float* to, Vector sums, long count, bool adds) {
  if (count >= LANES) *(Vector*)to = adds ? *(Vector*)to + sums : sums;
  else for (long c = 0; c < count; c++) to[c] = adds ? to[c] + sums[c] : sums[c];
}

// ROWS by VECTORS registers of the result, summed over a panel.
template <int ROWS, int VECTORS>
static inline void tile(Matrices out, Matrices left, Vector* panel, long depth, long columns, bool adds) {
  Vector sums[ROWS][VECTORS] = {};
  for (long k = 0; k < depth; k++) {
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++) {
      float factor = *left.at(0, r, k).start;
#pragma GCC unroll 2
      for (int v = 0; v < VECTORS; v++) sums[r][v] += factor * panel[k * VECTORS + v];
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < ROWS; r++)
#pragma GCC unroll 2
    for (int v = 0; v < VECTORS; v++) {
      float* to = out.at(0, r, v * LANES).start;
      if (columns >= (v + 1) * LANES && !adds) *(Vector*)to = sums[r][v];
      else store(to, sums[r][v], columns - v * LANES, adds);
    }
}

template <int VECTORS>
KERNEL void strip(Matrices out, Matrices left, Matrices right, long rows, long columns, long depth, bool adds) {
  alignas(64) Vector panel[DEPTH * VECTORS];
  pack<VECTORS * LANES>((float*)panel, right, depth, columns);
  long r = 0;
  for (; r + 6 <= rows && rows - r != 8; r += 6)
    tile<6, VECTORS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
  for (; r + 4 <= rows; r += 4)
    tile<4, VECTORS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
  for (; r < rows; r++)
    tile<1, VECTORS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
}

KERNEL void multiply(Matrices out, Matrices left, Matrices right, long count, long rows, long columns, long depth) {
  for (long m = 0; m < count; m++)
    for (long k = 0; k == 0 || k < depth; k += DEPTH)
      for (long c = 0; c < columns; c += 2 * LANES) {
        long across = columns - c < 2 * LANES ? columns - c : 2 * LANES;
        long down = depth - k < DEPTH ? depth - k : DEPTH;
        auto method = across > LANES ? strip<2> : strip<1>;
        method(out.at(m, 0, c), left.at(m, 0, k), right.at(m, k, c), rows, across, down, k > 0);
      }
}
