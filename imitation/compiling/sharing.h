// Lets a second thread do half of a kernel. A half gives the same bits whoever does it.

#include <sched.h>
#include <time.h>

struct Call {
  char** blocks;
  double* constants;
  char* arena;
  float* room;
};
typedef void Kernels(const Call& call, long kernel, long half, long halves);

enum { IDLE, OFFERED, TAKEN };
// In nanoseconds. A thread that waits first spins, then offers its core, and at last sleeps.
constexpr long SPINNING = 30000, PATIENCE = 1000000;

// helper.py allocates it, and reads the first number.
struct Team {
  long longest_wait;  // Of the leader for the helper, in nanoseconds.
  alignas(64) long state;
  Kernels* kernels;
  const Call* call;
  long kernel;
};

static inline long now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline long state_of(Team* team) { return __atomic_load_n(&team->state, __ATOMIC_ACQUIRE); }
static inline void set(Team* team, long state) { __atomic_store_n(&team->state, state, __ATOMIC_RELEASE); }

static inline bool claim(Team* team, long state) {
  long offered = OFFERED;
  return __atomic_compare_exchange_n(&team->state, &offered, state, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static inline void idle(long waited) {
  if (waited > SPINNING) sched_yield();
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

// The leader takes its offer back if nobody has come, so it never waits for a helper that sleeps.
KERNEL void share(Team* team, Kernels* kernels, const Call& call, long kernel) {
  if (!team) return kernels(call, kernel, 0, 2);
  team->kernels = kernels, team->call = &call, team->kernel = kernel;
  set(team, OFFERED);
  kernels(call, kernel, 0, 1);
  if (claim(team, IDLE)) return kernels(call, kernel, 1, 1);
  long waited = 0;
  for (long since = now(); state_of(team) != IDLE; waited = now() - since) idle(waited);
  if (waited > team->longest_wait) team->longest_wait = waited;
}

extern "C" void help(Team* team) {
  for (long since = now(), waited = 0; waited < PATIENCE; idle(waited = now() - since))
    if (state_of(team) == OFFERED && claim(team, TAKEN)) {
      team->kernels(*team->call, team->kernel, 1, 1);
      set(team, IDLE);
      since = now();
    }
}
