// The counters that a wave can wait on, and how waits for them are encoded and spelt.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/target.h"
#include "support/enum_set.h"

namespace wavecnt::inline models {

// Named as on gfx12. Earlier, kLoad is vmcnt, kStore is vscnt and kDs is lgkmcnt.
enum class Counter : uint8_t {
  kLoad,
  kStore,
  kSample,
  kBvh,
  kDs,
  kKm,
  kExp,
  kX,
  kAsync,
  kTensor,
  // The fields of s_wait_alu.
  kVaVdst,
  kVaSdst,
  kVaSsrc,
  kHoldCnt,
  kVmVsrc,
  kVaVcc,
  kSaSdst,
};
using Counters = EnumSet<Counter>;

inline constexpr size_t kCounterCount = Index(Counter::kSaSdst) + 1;
inline constexpr Counters kMemoryCounters = Counters::Range(Counter::kLoad, Counter::kTensor);
inline constexpr Counters kAluCounters = Counters::Range(Counter::kVaVdst, Counter::kSaSdst);

// The counters that a callee drains on entry and again before it returns.
inline constexpr Counters kCallCounters = {Counter::kLoad, Counter::kSample, Counter::kBvh,
                                           Counter::kDs,   Counter::kKm,     Counter::kExp};

// A threshold for each of some counters: the wave goes on once each is at or below its own.
class Waits {
 public:
  static constexpr int kNone = 255;

  static Waits Zero(Counters counters);

  int operator[](Counter counter) const { return counters_.Has(counter) ? limits_[Index(counter)] : kNone; }
  Counters counters() const { return counters_; }
  bool empty() const { return counters_.empty(); }

  // Keeps the stricter of the present threshold and `limit`.
  void Require(Counter counter, int limit) { Set(counter, std::min(limit, (*this)[counter])); }
  void Require(const Waits& other);
  void Set(Counter counter, int limit);
  Waits Only(Counters kept) const;

  // Whether this waits at least as long as `other` on every counter.
  bool Covers(const Waits& other) const;

  bool operator==(const Waits&) const = default;

 private:
  Counters counters_;
  std::array<uint8_t, kCounterCount> limits_{};
};

// The largest value that the counter holds, which is also the threshold that waits for nothing.
// Zero where the family has no such counter.
int CounterMaximum(Family family, Counter counter);
Counters CountersOf(Family family);

// "vmcnt", "loadcnt", "va_vdst".
std::string_view CounterName(Family family, Counter counter);

// The shapes of wait instruction.
enum class WaitEncoding : uint8_t {
  kNone,
  kLegacy,   // s_waitcnt
  kSingle,   // s_waitcnt_vscnt null, N or s_wait_loadcnt N
  kLoadDs,   // s_wait_loadcnt_dscnt
  kStoreDs,  // s_wait_storecnt_dscnt
  kAlu,      // s_waitcnt_depctr or s_wait_alu
  kIdle,     // s_wait_idle
};

// What a wait instruction with this immediate waits for. `single` is the counter of a kSingle.
Waits DecodeWait(Family family, WaitEncoding encoding, Counter single, int immediate);

// The counters that one instruction of this encoding can name.
Counters CountersOfEncoding(Family family, WaitEncoding encoding, Counter single);

// One instruction of the given encoding. `waits` must lie within CountersOfEncoding.
std::string SpellWait(Family family, WaitEncoding encoding, const Waits& waits);

// The fewest instructions that perform `waits`.
std::vector<std::string> SpellWaits(Family family, const Waits& waits);

}  // namespace wavecnt::inline models
