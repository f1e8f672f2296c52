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
  Matrices turned() const { return {start, matrix, column, row}; }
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

// With PAIRS, each float holds two bfloat16 numbers that follow each other in depth.
template <bool PAIRS> static inline Vector add_product(Vector sums, float factor, Vector row) {
#ifdef __AVX512BF16__
  if constexpr (PAIRS) {
    Vector factors = factor - Vector{};  // Folds to a broadcast, which keeps every bit.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(row), "v"(factors));
    return sums;
  }
#endif
  return sums + factor * row;
}

// ROWS by VECTORS registers of the result, summed over a panel.
template <int ROWS, int VECTORS, bool PAIRS>
static inline void tile(Matrices out, Matrices left, Vector* panel, long depth, long columns, bool adds) {
  Vector sums[ROWS][VECTORS] = {};
  for (long k = 0; k < depth; k++) {
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++) {
      float factor = *left.at(0, r, k).start;
#pragma GCC unroll 2
      for (int v = 0; v < VECTORS; v++)
        sums[r][v] = add_product<PAIRS>(sums[r][v], factor, panel[k * VECTORS + v]);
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

template <int VECTORS, bool PAIRS>
KERNEL void strip(Matrices out, Matrices left, Matrices right, long rows, long columns, long depth, bool adds) {
  alignas(64) Vector panel[DEPTH * VECTORS];
  pack<VECTORS * LANES>((float*)panel, right, depth, columns);
  long r = 0;
  for (; r + 6 <= rows && rows - r != 8; r += 6)
    tile<6, VECTORS, PAIRS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
  for (; r + 4 <= rows; r += 4)
    tile<4, VECTORS, PAIRS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
  for (; r < rows; r++)
    tile<1, VECTORS, PAIRS>(out.at(0, r, 0), left.at(0, r, 0), panel, depth, columns, adds);
}

template <bool PAIRS>
KERNEL void strips(Matrices out, Matrices left, Matrices right, long rows, long columns, long depth) {
  for (long k = 0; k == 0 || k < depth; k += DEPTH)
    for (long c = 0; c < columns; c += 2 * LANES) {
      long across = columns - c < 2 * LANES ? columns - c : 2 * LANES;
      long down = depth - k < DEPTH ? depth - k : DEPTH;
      auto method = across > LANES ? strip<2, PAIRS> : strip<1, PAIRS>;
      method(out.at(0, 0, c), left.at(0, 0, k), right.at(0, k, c), rows, across, down, k > 0);
    }
}

#ifdef __AVX512BF16__
typedef int16_t Halves __attribute__((vector_size(64)));

static inline Vector rounded(float* first, float* second) {
  Vector both;
  asm("vcvtne2ps2bf16 %2, %1, %0" : "=v"(both) : "v"(*(Vector*)second), "vm"(*(Vector*)first));
  return both;
}

// Rounds a left operand, and pairs its columns. One of its strides is 1.
KERNEL Matrices paired(float* to, Matrices from, long rows, long depth) {
  if (from.column == 1) {
    for (long r = 0; r < rows; r++)
      for (long k = 0; k < depth; k += 2 * LANES)
        *(Vector*)(to + (r * depth + k) / 2) = rounded(from.at(0, r, k).start, from.at(0, r, k + LANES).start);
    return {to, 0, depth / 2, 1};
  }
  Halves in_turns = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23,
                     8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
  long stride = rows + LANES;  // A power of two would crowd a few sets of the cache.
  for (long k = 0; k < depth; k += 2)
    for (long r = 0; r < rows; r += LANES) {
      Halves apart = (Halves)rounded(from.at(0, r, k).start, from.at(0, r, k + 1).start);
      asm("vpermw %1, %2, %0" : "=v"(apart) : "v"(apart), "v"(in_turns));
      *(Vector*)(to + k / 2 * stride + r) = (Vector)apart;
    }
  return {to, 0, 1, stride};
}
#endif

// With `room` for both operands, it multiplies in bfloat16 where the CPU can. Sums stay float32.
KERNEL void multiply(Matrices out, Matrices left, Matrices right, long count, long rows, long columns, long depth, float* room) {
  for (long m = 0; m < count; m++) {
#ifdef __AVX512BF16__
    if (room) {
      Matrices first = paired(room, left.at(m, 0, 0), rows, depth);
      Matrices second = paired(room + (rows + LANES) * depth / 2, right.at(m, 0, 0).turned(), columns, depth);
      strips<true>(out.at(m, 0, 0), first, second.turned(), rows, columns, depth / 2);
      continue;
    }
#endif
    strips<false>(out.at(m, 0, 0), left.at(m, 0, 0), right.at(m, 0, 0), rows, columns, depth);
  }
}
