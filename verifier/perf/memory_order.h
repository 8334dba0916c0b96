// What a wait may be there for besides registers: the order of accesses to memory.
//
//   ds_read_b32 v1, v0
//   s_waitcnt lgkmcnt(0)      no register needs this yet, but the read may be an acquire
//   ds_read_b32 v2, v3        LDS keeps the two in order, so the wait may pass this
//   global_store_dword ...    and passes this only if the user says that the accesses are plain
#pragma once

#include <cstdint>
#include <vector>

#include "models/queues.h"

namespace wavecnt::inline verifier {

enum class Traffic : uint8_t {
  kRead,
  kWrite,
  kDirect,    // A load to LDS.
  kOrdering,  // An atomic, a coherent access, a cache operation, a message: anything that is not known to be plain.
};

Traffic TrafficOf(const Operation& op);

// Whether it neither touches memory nor shows how far memory has got.
bool IsQuiet(const Operation& op);

inline uint64_t AgesBelow(int limit) { return limit >= 64 ? ~uint64_t{0} : (uint64_t{1} << limit) - 1; }

// The operations of one kind that may be in flight. Bit N of `ages` is for one with N younger ones in its class.
struct Cohort {
  Event event = Event::kLoad;
  Traffic traffic = Traffic::kRead;
  uint64_t ages = 0;
  bool is_apart = false;  // Of direct loads: no wave touches their bytes of LDS before the next wait on their counter.

  int Key() const { return static_cast<int>(Index(event) << 9 | Index(traffic) << 1 | (is_apart ? 1U : 0U)); }
};

class Cohorts {
 public:
  const std::vector<Cohort>& all() const { return all_; }

  bool Join(const Cohorts& other);
  // Makes those in flight older by one operation. Add then puts that one in.
  void Advance(const Operation& op, const QueueModel& queues);
  void Add(const Operation& op, const QueueModel& queues, Counters counters);
  // Returns those that the wait retires.
  Cohorts Wait(Counter counter, int limit, const QueueModel& queues);
  // Marks the direct loads that are younger than `age` as apart; or takes that mark from the others.
  void SetApartBelow(int age) { MarkDirect(AgesBelow(age), true); }
  void KeepApartBelow(int age) { MarkDirect(~AgesBelow(age), false); }

 private:
  void MarkDirect(uint64_t ages, bool is_apart);

  std::vector<Cohort> all_;
};

// Whether hardware keeps `later` behind these, so that a wait between them orders nothing. For direct loads,
// that says nothing of LDS.
bool IsKeptInOrder(const Cohort& earlier, const Operation& later, const QueueModel& queues);

// Whether a wait between them orders nothing, if every access that looks plain is. `are_bytes_apart` says that `later`
// shares no byte of LDS with them.
bool IsUnorderedIfPlain(const Cohort& earlier, const Operation& later, bool are_bytes_apart);

}  // namespace wavecnt::inline verifier
