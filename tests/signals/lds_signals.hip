// Waves that signal through LDS, and races that look as if they did. A kernel whose name starts with racy_ has a race.
// Each is launched with 256 threads, on words that look random.
#define DEVICE __attribute__((device)) inline
#define KERNEL(name) extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void name(const int* in, int* out)
#define SHARED __attribute__((shared))
#define T ((int)__builtin_amdgcn_workitem_id_x())
#define GROUP __HIP_MEMORY_SCOPE_WORKGROUP
#define LANES ((int)__builtin_amdgcn_wavefrontsize())

DEVICE void Fence() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }
DEVICE void Sync() { Fence(), __builtin_amdgcn_s_barrier(), Fence(); }
DEVICE int Add(int* word, int value) { return __hip_atomic_fetch_add(word, value, __ATOMIC_RELAXED, GROUP); }
DEVICE int Exchange(int* word, int value) { return __hip_atomic_exchange(word, value, __ATOMIC_RELAXED, GROUP); }
DEVICE int Cas(int* word, int expected, int value) {
  __hip_atomic_compare_exchange_strong(word, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, GROUP);
  return expected;
}
DEVICE int Load(int* word) { return __hip_atomic_load(word, __ATOMIC_RELAXED, GROUP); }
DEVICE void Clear(int* word) {
  if (T == 0) *word = 0;
  Sync();
}
DEVICE float AsFloat(int bits) { return __builtin_bit_cast(float, bits); }
DEVICE void FloatMax(int* word, float value) {
  int old = *word, assumed;
  do {
    assumed = old;
    old = Cas(word, assumed, __builtin_bit_cast(int, __builtin_fmaxf(value, AsFloat(assumed))));
  } while (old != assumed);
}
DEVICE void Insert(int* table, int key) {
  for (int slot = key * 79 & 511;;) {
    if (table[slot] == key) return;
    if (table[slot] == -1) {
      if (Cas(&table[slot], -1, key) == -1) return;
    } else {
      slot = (slot + 1) & 511;
    }
  }
}
DEVICE int Find(const int* table, int key) {
  int slot = key * 79 & 511;
  while (table[slot] != key && table[slot] != -1) slot = (slot + 1) & 511;
  return table[slot] == key;
}
DEVICE void ClearTable(int* table) {
  table[T] = table[T + 256] = -1;
  Sync();
}
DEVICE void Mirror(int* tile, int value, int* out) {
  tile[T] = value;
  out[T] = tile[255 - T];
}

KERNEL(spin_flag) {
  SHARED int flag, tile[32];
  Clear(&flag);
  if (T >= 224) tile[T - 224] = in[T];
  Fence();
  if (T == 255) *(volatile int*)&flag = 1;
  while (*(volatile int*)&flag == 0) {}
  Fence();
  out[T] = tile[T & 31];
}
KERNEL(spin_that_counts_its_tries) {
  SHARED int flag, tile[32];
  Clear(&flag);
  if (T < 32) tile[T] = in[T];
  Fence();
  if (T == 0) Exchange(&flag, 1);
  int tries = 0;
  while (Load(&flag) == 0) ++tries, __builtin_amdgcn_s_sleep(1);
  Fence();
  out[T] = tile[T & 31], out[256 + T] = tries;
}
KERNEL(spin_by_atomic) {
  SHARED int flag, tile[32];
  Clear(&flag);
  if (T >= 224) tile[T - 224] = in[T];
  Fence();
  if (T == 255) *(volatile int*)&flag = 1;
  while (Cas(&flag, 1, 1) != 1) {}
  Fence();
  out[T] = tile[T & 31];
}
KERNEL(flag_of_each_wave) {
  SHARED int flags[8], tile[256];
  if (T < 8) flags[T] = 0;
  Sync();
  tile[T] = in[T];
  Fence();
  if (T % LANES == 0) ((volatile int*)flags)[T / LANES] = 1;
#pragma nounroll
  for (int wave = 0; wave < 256 / LANES; ++wave) {
    while (Load(&flags[wave]) == 0) {}
  }
  Fence();
  out[T] = tile[255 - T];
}
KERNEL(counter_barrier) {
  SHARED int count, tile[256];
  Clear(&count);
  tile[T] = in[T];
  Fence();
  Add(&count, 1);
  while (Load(&count) < 256) {}
  Fence();
  out[T] = tile[255 - T];
}
KERNEL(lock) {
  SHARED int held, sum;
  Clear(&held), Clear(&sum);
  if (T % LANES == 0) {
    while (Cas(&held, 0, 1) != 0) {}
    Fence(), sum += in[T], Fence();
    *(volatile int*)&held = 0;
  }
  Sync();
  out[T] = sum;
}
KERNEL(ticket_lock) {
  SHARED int next, serving, sum;
  Clear(&next), Clear(&serving), Clear(&sum);
  if (T % LANES == 0) {
    const int ticket = Add(&next, 1);
    while (Load(&serving) != ticket) {}
    Fence(), sum += in[T], Fence();
    *(volatile int*)&serving = ticket + 1;
  }
  Sync();
  out[T] = sum;
}
KERNEL(last_arriver) {
  SHARED int count, tile[256];
  Clear(&count);
  tile[T] = in[T];
  Fence();
  if (Add(&count, 1) == 255) Fence(), out[0] = tile[0] + tile[100] + tile[200];
}
KERNEL(last_wave) {
  SHARED int count, tile[256];
  Clear(&count);
  tile[T] = in[T];
  Fence();
  const int arrived = __builtin_amdgcn_readfirstlane(T % LANES == 0 ? Add(&count, 1) : 0);
  if (arrived == 256 / LANES - 1) Fence(), out[T] = tile[255 - T] + tile[T ^ 64];
}
KERNEL(float_max) {
  SHARED int most;
  Clear(&most);
  FloatMax(&most, in[T] & 1023);
  Sync();
  out[T] = most;
}
KERNEL(test_then_max) {
  SHARED int most;
  Clear(&most);
  for (int i = T; i < 1024; i += 256) {
    if (in[i] > most) __hip_atomic_fetch_max(&most, in[i], __ATOMIC_RELAXED, GROUP);
  }
  Sync();
  out[T] = most;
}
KERNEL(any_sets_flag) {
  SHARED int flag;
  Clear(&flag);
  if (in[T] & 4) flag = 1;
  Sync();
  out[T] = flag;
}
KERNEL(hash_with_peek) {
  SHARED int table[512];
  ClearTable(table);
  Insert(table, in[T] & 0x1ff00 | 1), Insert(table, in[T + 256] & 255), Insert(table, in[511 - T] & 255);
  Sync();
  out[T] = Find(table, T);
}

KERNEL(racy_after_linear_search) {
  SHARED int keys[256], tile[256];
  keys[T] = in[T] & 63;
  Sync();
  int i = 0;
  while (i < 255 && keys[i] != (T & 63)) ++i;
  Mirror(tile, i + T, out);
}
KERNEL(racy_after_binary_search) {
  SHARED int keys[256], tile[256];
  keys[T] = 3 * T;
  Sync();
  int low = 0, high = 255;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (keys[middle] < (in[T] & 511)) low = middle + 1;
    else high = middle;
  }
  Mirror(tile, low, out);
}
KERNEL(racy_after_probing) {
  SHARED int table[512], tile[256];
  ClearTable(table);
  Insert(table, in[T] & 255);
  Sync();
  Mirror(tile, Find(table, T) + T, out);
}
KERNEL(racy_before_search) {
  SHARED int keys[256];
  keys[T] = in[T] & 63;
  int i = 0;
  while (i < 255 && keys[i] != (T & 63)) ++i;
  out[T] = i;
}
KERNEL(racy_after_global_swaps) {
  SHARED int tile[256];
  FloatMax(&out[512], in[T] & 1023);
  Mirror(tile, in[T], out);
}
KERNEL(racy_around_lds_swaps) {
  SHARED int most, tile[256];
  Clear(&most);
  tile[T] = in[T];
  FloatMax(&most, in[T] & 1023);
  out[T] = tile[255 - T];
}
KERNEL(racy_list) {
  SHARED int count, list[1024];
  Clear(&count);
  for (int i = T; i < 1024; i += 256) {
    const int slot = Add(&count, 1);
    if (slot < 1024) list[slot] = in[i];
  }
  out[T] = list[T];
}
KERNEL(racy_count) {
  SHARED int count, list[1100];
  Clear(&count);
  for (int i = T; i < 1040; i += 256) list[Add(&count, 1)] = in[i];
  if (T == 0) out[256] = count;
  Sync();
  out[T] = list[T];
}
KERNEL(racy_histogram_start) {
  SHARED int bins[256];
  bins[T] = 0;
  Add(&bins[in[T] & 255], 1);
  Sync();
  out[T] = bins[T];
}
KERNEL(racy_histogram_end) {
  SHARED int bins[256];
  bins[T] = 0;
  Sync();
  const int rank = Add(&bins[in[T] & 255], 1);
  out[T] = bins[T] + rank;
}
KERNEL(racy_histogram_without_atomics) {
  SHARED int bins[256];
  bins[T] = 0;
  Sync();
  ++bins[in[T] & 255];
  Sync();
  out[T] = bins[T];
}
KERNEL(racy_hash_read) {
  SHARED int table[512];
  ClearTable(table);
  int sum = 0;
#pragma nounroll
  for (int round = 0; round < 2; ++round) Insert(table, in[T + 256 * round] & 255), sum += Find(table, T);
  out[T] = sum;
}
KERNEL(racy_select) {
  SHARED int tile[256];
  tile[T] = in[T];
  const int other = tile[255 - T];
  out[T] = in[T] & 1 ? other : 0;
}
KERNEL(racy_tail_of_two_waves) {
  SHARED int tile[256];
  volatile int* sums = tile;
  tile[T] = in[T];
  Sync();
  if (T < 128) sums[T] += sums[T + 128], sums[T] += sums[T + 64];
  if (T < 64) out[T] = sums[T];
}
KERNEL(racy_other_counter) {
  SHARED int counts[2], tile[256];
  Clear(&counts[0]), Clear(&counts[1]);
  tile[T] = in[T];
  if (Add(&counts[T / 128], 1) == 127 && T >= 128) out[0] = tile[0];
}
KERNEL(racy_write_after_flag) {
  SHARED int flag, tile[32];
  Clear(&flag);
  if (T == 0) *(volatile int*)&flag = 1;
  Fence();
  if (T < 32) tile[T] = in[T];
  while (Load(&flag) == 0) {}
  Fence();
  out[T] = tile[T & 31];
}
KERNEL(racy_flag_without_a_loop) {
  SHARED int flag;
  Clear(&flag);
  if (T == (in[0] & 255)) flag = 1;
  Fence();
  if (flag) out[T] = 1;
}
