// The kernels that score_fences.py times, for gfx950. A workgroup has 256 threads, and a unit to itself.
// STORE and LOAD are cache bits; FENCE, RELEASE and ACQUIRE are what every wave runs at that point. ORDER is that of the
// atomic that publishes, FLAG is 1 if a store does so, and ONE_ACQUIRES is 1 if the thread that polls then acquires.
//
// The simulator runs one unit, so it cannot have one workgroup wait for another. Each does its own part of a hand-off
// and then its partner's, which makes the same chain of steps.
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define ASM(text) __asm volatile(text ::: "memory")
#define THREAD __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ROW 4096  // The bytes that a workgroup moves with one instruction.
#define AGENT __MEMORY_SCOPE_DEVICE

static __amdgpu_buffer_rsrc_t BufferAt(global char* base) {
  return __builtin_amdgcn_make_buffer_rsrc(base, 0, 0x7ffffffe, 0x27000);
}

static void StoreRow(global char* row, uint value) {
  __builtin_amdgcn_raw_buffer_store_b128((uint4)value, BufferAt(row), 16 * THREAD, 0, STORE);
}

static uint4 LoadRow(global char* row) {
  return __builtin_amdgcn_raw_buffer_load_b128(BufferAt(row), 16 * THREAD, 0, LOAD);
}

static uint FromFirstThread(local uint* cell, uint value) {
  if (THREAD == 0) *cell = value;
  ASM("s_waitcnt lgkmcnt(0)\ns_barrier");
  return *cell;
}

// What comes before a measurement starts.
KERNEL prologue(global char* data, global uint* flags, uint rows) {
  __asm volatile("" ::"s"(data), "s"(flags), "s"(rows));
}

KERNEL operation(global char* data, global uint* flags, uint rows, uint fencing_groups) {
  for (uint row = 0; row < rows; ++row) StoreRow(data + (GROUP * rows + row) * ROW, 1);
  ASM("s_waitcnt vmcnt(0)\ns_barrier\ns_setprio 1");
  if (GROUP < fencing_groups) ASM(FENCE);
  ASM("s_waitcnt vmcnt(0)\ns_barrier\ns_setprio 0");
}

// The partner is always on the next die. The simulator would give the same for another unit of this one.
KERNEL handshake(global char* data, global uint* flags, uint groups) {
  local uint cell;
  const int rows = 64;
  for (int row = 0; row < rows; ++row) StoreRow(data + (GROUP * rows + row) * ROW, groups);
  ASM(RELEASE "\ns_waitcnt vmcnt(0)\ns_barrier");
  uint flag = 0;
  if (THREAD == 0) {
    if (FLAG == 0) __scoped_atomic_exchange_n(flags + 32 * GROUP, 1, ORDER, AGENT);
    if (FLAG != 0) __builtin_amdgcn_raw_buffer_store_b32(1, BufferAt((global char*)flags), 128 * GROUP, 0, STORE);
    ASM("s_waitcnt vmcnt(0)");
    flag = __builtin_amdgcn_raw_buffer_load_b32(BufferAt((global char*)flags), 128 * GROUP, 0, FLAG == 0 ? 16 : LOAD);
    if (ONE_ACQUIRES) flag += __scoped_atomic_load_n(flags + 32 * GROUP, __ATOMIC_ACQUIRE, AGENT);
  }
  flag = FromFirstThread(&cell, flag);
  __asm volatile(ACQUIRE ::"v"(flag) : "memory");
  const uint partner = (GROUP + 1) & (groups - 1);
  int4 wrong = 0;
  for (int row = 0; row < rows; ++row) wrong += LoadRow(data + (partner * rows + row) * ROW) != flag;
  __asm volatile("s_barrier" ::"v"(wrong));
}

// A group's members are `stride` workgroups apart. Its last is taken to arrive last.
KERNEL last_arriver(global char* data, global uint* flags, uint members, uint stride) {
  local uint cell;
  const uint rows = 2;
  const uint member = (GROUP >> __builtin_ctz(stride)) & (members - 1);
  const uint first = GROUP - member * stride;
  for (uint row = 0; row < rows; ++row) StoreRow(data + (GROUP * rows + row) * ROW, members);
  ASM("s_waitcnt vmcnt(0)\ns_barrier");
  uint count = 0;
  if (THREAD == 0) count = __scoped_atomic_fetch_add(flags + 32 * first, 1, ORDER, AGENT);
  count = FromFirstThread(&cell, count);
  __asm volatile("" ::"v"(count) : "memory");
  if (member != members - 1) return;
  int4 wrong = 0;
#pragma nounroll
  for (uint row = 0; row < rows; ++row) {
    float4 sum = 0;
#pragma unroll 8
    for (uint other = 0; other < members; ++other)
      sum += as_float4(LoadRow(data + ((first + other * stride) * rows + row) * ROW));
    wrong += sum != as_float(count);
  }
  __asm volatile("s_barrier" ::"v"(wrong));
}
