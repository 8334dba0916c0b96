// Kernels for fence_rules_test.py. A comment on a kernel's first line names the fences that it should be told of.
#define KERNEL extern "C" __attribute__((global)) void
#define INLINE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define INDEX (256 * GROUP + THREAD)
#define FENCE(order, scope) __builtin_amdgcn_fence(__ATOMIC_##order, scope)

INLINE void Sync() {
  FENCE(RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  FENCE(ACQUIRE, "workgroup");
}
INLINE int Count(int* counter) { return __hip_atomic_fetch_add(counter, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
INLINE void Raise(int* flag) { __hip_atomic_store(flag, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
INLINE void Await(int* flag) {
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 0) {
  }
}

KERNEL all_release(int* data, int* flag) {  // repeated write-back
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) Raise(flag);
}

KERNEL all_release_after_a_loop(int* data, int* flag, int n) {  // repeated write-back
  for (int i = THREAD; i < n; i += 256) data[i] *= 3;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) Count(flag);
}

KERNEL all_acquire(int* data, int* flag, int* out) {  // repeated invalidate
  if (THREAD == 0) Await(flag);
  Sync();
  FENCE(ACQUIRE, "agent");
  out[INDEX] = data[INDEX];
}

KERNEL last_block(int* data, int* counter, int* out, int n) {  // repeated write-back, repeated invalidate
  SHARED int arrived;
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) arrived = Count(counter);
  Sync();
  if (arrived != n) return;
  FENCE(ACQUIRE, "agent");
  out[THREAD] = data[THREAD] + data[256 + THREAD];
}

KERNEL one_releases(int* data, int* flag) {
  data[INDEX] = THREAD;
  Sync();
  if (THREAD == 0) {
    FENCE(RELEASE, "agent");
    Raise(flag);
  }
}

KERNEL one_acquires(int* data, int* flag, int* out) {
  if (THREAD == 0) {
    Await(flag);
    FENCE(ACQUIRE, "agent");
  }
  Sync();
  out[INDEX] = data[INDEX];
}

KERNEL each_wave_publishes(int* data, int* flag) {
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD % 64 == 0) Raise(flag + THREAD);
}

KERNEL all_publish_later(int* data, int* flag) {
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) Count(flag);
  Raise(flag + 1 + INDEX);
}

KERNEL no_barrier_before_the_flag(int* data, int* flag) {
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  if (THREAD == 0) Raise(flag);
}

KERNEL no_barrier_after_the_poll(int* data, int* flag, int* out) {
  if (THREAD == 0) Await(flag);
  FENCE(ACQUIRE, "agent");
  out[INDEX] = data[INDEX];
}

KERNEL all_poll_too(int* data, int* flag, int* out) {
  Await(flag + 1 + INDEX);
  if (THREAD == 0) Await(flag);
  Sync();
  FENCE(ACQUIRE, "agent");
  out[INDEX] = data[INDEX];
}

KERNEL another_wave_releases(int* data, int* flag) {
  data[INDEX] = THREAD;
  Sync();
  if (THREAD == 70) FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) Raise(flag);
}

__attribute__((amdgpu_flat_work_group_size(1, 32))) KERNEL one_wave(int* data, int* flag) {
  data[INDEX] = THREAD;
  FENCE(RELEASE, "agent");
  Sync();
  if (THREAD == 0) Raise(flag);
}

KERNEL within_the_workgroup(int* data, int* out) {  // wide write-back, wide invalidate
  data[INDEX] = THREAD;
  FENCE(SEQ_CST, "agent");
  Sync();
  out[INDEX] = data[INDEX ^ 255];
}

KERNEL workgroup_fence(int* data, int* out) {
  data[INDEX] = THREAD;
  Sync();
  out[INDEX] = data[INDEX ^ 255];
}

KERNEL plain_flag(int* data, int* flag) {
  data[INDEX] = THREAD;
  FENCE(SEQ_CST, "agent");
  *flag = 1;
}

KERNEL plain_poll(int* data, int* flag, int* out) {
  while (flag[THREAD] == 0) FENCE(ACQUIRE, "agent");
  out[INDEX] = data[INDEX];
}

KERNEL plain_flag_passed_through_lds(int* data, int* flag, int* out) {
  SHARED int seen[256];
  seen[THREAD] = flag[THREAD];
  Sync();
  if (seen[0] == 0) return;
  FENCE(ACQUIRE, "agent");
  out[INDEX] = data[INDEX];
}

__attribute__((device, noinline)) void Elsewhere(int* flag) { Raise(flag); }

KERNEL calls(int* data) {
  data[INDEX] = THREAD;
  FENCE(SEQ_CST, "agent");
  Elsewhere(data);
}

KERNEL for_the_host(int* data) {
  data[INDEX] = THREAD;
  FENCE(RELEASE, "");
}
