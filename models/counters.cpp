#include "models/counters.h"

#include <fmt/core.h>

namespace wavecnt::inline models {
namespace {

using enum Counter;

struct AluField {
  Counter counter;
  int shift;
};

constexpr auto kAluFields = std::to_array<AluField>(
    {{kHoldCnt, 7}, {kSaSdst, 0}, {kVaVdst, 12}, {kVaSdst, 9}, {kVaSsrc, 8}, {kVaVcc, 1}, {kVmVsrc, 2}});

constexpr std::array<std::string_view, kCounterCount> kNames = {
    "loadcnt",   "storecnt", "samplecnt", "bvhcnt",  "dscnt",    "kmcnt",   "expcnt", "xcnt",   "asynccnt",
    "tensorcnt", "va_vdst",  "va_sdst",   "va_ssrc", "hold_cnt", "vm_vsrc", "va_vcc", "sa_sdst"};

using Maxima = std::array<uint8_t, kCounterCount>;
// In the order of `Counter`.
constexpr Maxima kGfx6Maxima = {15, 0, 0, 0, 15, 0, 7};
constexpr Maxima kGfx9Maxima = {63, 0, 0, 0, 15, 0, 7};
constexpr Maxima kGfx101Maxima = {63, 63, 0, 0, 63, 0, 7, 0, 0, 0, 15, 7, 1, 0, 7, 1, 1};
constexpr Maxima kGfx103Maxima = {63, 63, 0, 0, 63, 0, 7, 0, 0, 0, 15, 7, 1, 1, 7, 1, 1};
constexpr Maxima kGfx12Maxima = {63, 63, 63, 7, 63, 31, 7, 0, 0, 0, 15, 7, 1, 1, 7, 1, 1};
constexpr Maxima kGfx125Maxima = {63, 63, 0, 0, 63, 31, 0, 63, 63, 63, 15, 7, 1, 1, 7, 1, 1};

const Maxima& MaximaOf(Family family) {
  if (family >= Family::kGfx125) return kGfx125Maxima;
  if (family >= Family::kGfx12) return kGfx12Maxima;
  if (family >= Family::kGfx103) return kGfx103Maxima;
  if (family >= Family::kGfx101) return kGfx101Maxima;
  return family >= Family::kGfx9 ? kGfx9Maxima : kGfx6Maxima;
}

// A field of all ones waits for nothing.
void SetField(Family family, Counter counter, int shifted, Waits& waits) {
  const int maximum = CounterMaximum(family, counter);
  if ((shifted & maximum) != maximum) waits.Set(counter, shifted & maximum);
}

Waits DecodeLegacy(Family family, int immediate) {
  Waits waits;
  if (family >= Family::kGfx11) {
    SetField(family, kExp, immediate, waits);
    SetField(family, kDs, immediate >> 4, waits);
    SetField(family, kLoad, immediate >> 10, waits);
  } else {
    SetField(family, kLoad, (immediate & 0xf) | ((immediate >> 10) & 0x30), waits);
    SetField(family, kExp, immediate >> 4, waits);
    SetField(family, kDs, immediate >> 8, waits);
  }
  return waits;
}

std::string SpellFields(std::string text, std::string_view prefix, std::initializer_list<Counter> order, Family family,
                        const Waits& waits) {
  for (const Counter counter : order) {
    if (waits.counters().Has(counter)) {
      text += fmt::format(" {}{}({})", prefix, CounterName(family, counter), waits[counter]);
    }
  }
  return text;
}

}  // namespace

Waits Waits::Zero(Counters counters) {
  Waits waits;
  waits.counters_ = counters;
  return waits;
}

void Waits::Set(Counter counter, int limit) {
  counters_.Remove(counter);
  counters_.AddIf(limit != kNone, counter);
  limits_[Index(counter)] = limit == kNone ? 0 : static_cast<uint8_t>(limit);
}

void Waits::Require(const Waits& other) {
  for (const Counter counter : other.counters_) Require(counter, other[counter]);
}

bool Waits::Covers(const Waits& other) const {
  for (const Counter counter : other.counters_) {
    if ((*this)[counter] > other[counter]) return false;
  }
  return true;
}

Waits Waits::Only(Counters kept) const {
  Waits waits;
  for (const Counter counter : (counters_ & kept)) waits.Set(counter, (*this)[counter]);
  return waits;
}

int CounterMaximum(Family family, Counter counter) { return MaximaOf(family)[Index(counter)]; }

Counters CountersOf(Family family) {
  Counters counters;
  for (const Counter counter : kMemoryCounters | kAluCounters) {
    counters.AddIf(CounterMaximum(family, counter) > 0, counter);
  }
  return counters;
}

std::string_view CounterName(Family family, Counter counter) {
  if (family < Family::kGfx12) {
    if (counter == kLoad) return "vmcnt";
    if (counter == kStore) return "vscnt";
    if (counter == kDs) return "lgkmcnt";
  }
  return kNames[Index(counter)];
}

Waits DecodeWait(Family family, WaitEncoding encoding, Counter single, int immediate) {
  Waits waits;
  switch (encoding) {
    case WaitEncoding::kNone:
      break;
    case WaitEncoding::kLegacy:
      // gfx12 ignores the operand of the old spelling and drains everything.
      if (family < Family::kGfx12) return DecodeLegacy(family, immediate);
      [[fallthrough]];
    case WaitEncoding::kIdle:
      return Waits::Zero(CountersOf(family));
    case WaitEncoding::kSingle:
      // An operand too large for the counter is given no credit.
      if ((immediate & 0xffff) < CounterMaximum(family, single)) waits.Set(single, immediate & 0xffff);
      break;
    case WaitEncoding::kLoadDs:
    case WaitEncoding::kStoreDs:
      SetField(family, kDs, immediate, waits);
      SetField(family, encoding == WaitEncoding::kLoadDs ? kLoad : kStore, immediate >> 8, waits);
      break;
    case WaitEncoding::kAlu:
      for (const AluField& field : kAluFields) SetField(family, field.counter, immediate >> field.shift, waits);
      break;
  }
  return waits;
}

Counters CountersOfEncoding(Family family, WaitEncoding encoding, Counter single) {
  switch (encoding) {
    case WaitEncoding::kLegacy:
      return family < Family::kGfx12 ? Counters{kLoad, kExp, kDs} : Counters{};
    case WaitEncoding::kSingle:
      return {single};
    case WaitEncoding::kLoadDs:
      return {kLoad, kDs};
    case WaitEncoding::kStoreDs:
      return {kStore, kDs};
    case WaitEncoding::kAlu:
      return kAluCounters;
    case WaitEncoding::kNone:
    case WaitEncoding::kIdle:
      break;
  }
  return {};
}

std::string SpellWait(Family family, WaitEncoding encoding, const Waits& waits) {
  const bool split = family >= Family::kGfx12;
  if (encoding == WaitEncoding::kLegacy) return SpellFields("s_waitcnt", "", {kLoad, kExp, kDs}, family, waits);
  if (encoding == WaitEncoding::kAlu) {
    return SpellFields(split ? "s_wait_alu" : "s_waitcnt_depctr", "depctr_",
                       {kHoldCnt, kSaSdst, kVaVdst, kVaSdst, kVaSsrc, kVaVcc, kVmVsrc}, family, waits);
  }
  if (encoding == WaitEncoding::kSingle) {
    const Counter counter = *waits.counters().begin();
    return split ? fmt::format("s_wait_{} {:#x}", CounterName(family, counter), waits[counter])
                 : fmt::format("s_waitcnt_{} null, {:#x}", CounterName(family, counter), waits[counter]);
  }
  const Counter other = encoding == WaitEncoding::kLoadDs ? kLoad : kStore;
  const auto field = [&](Counter counter) { return std::min(waits[counter], CounterMaximum(family, counter)); };
  return fmt::format("s_wait_{}_dscnt {:#x}", CounterName(family, other), field(other) << 8 | field(kDs));
}

std::vector<std::string> SpellWaits(Family family, const Waits& waits) {
  std::vector<std::string> lines;
  Counters left = waits.counters();
  const auto spell = [&](WaitEncoding encoding, Counters counters) {
    lines.push_back(SpellWait(family, encoding, waits.Only(counters)));
    left = left - counters;
  };
  if (const Counters legacy = CountersOfEncoding(family, WaitEncoding::kLegacy, {}); left.HasAny(legacy)) {
    spell(WaitEncoding::kLegacy, legacy);
  }
  if (left.HasAll({kLoad, kDs})) spell(WaitEncoding::kLoadDs, {kLoad, kDs});
  if (left.HasAll({kStore, kDs})) spell(WaitEncoding::kStoreDs, {kStore, kDs});
  for (const Counter counter : (left & kMemoryCounters)) spell(WaitEncoding::kSingle, {counter});
  if (!left.empty()) spell(WaitEncoding::kAlu, kAluCounters);
  return lines;
}

}  // namespace wavecnt::inline models
