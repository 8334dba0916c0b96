// Runs a check that is written as a step over one instruction, to a fixed point.
//
// A step that finds a fault goes on as if it had been cured, so that one fault is reported once. A cure only removes
// from the state, so whatever is reported is a fault of the code as it stands, and the cures together leave none.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "analysis/dataflow.h"
#include "verifier/check.h"
#include "verifier/visit_log.h"

namespace wavecnt::inline verifier {

// `Stepper` is a problem for Solve, with `Step(uint32_t instruction, State&, Findings&)` in place of Transfer.
// It may also have `BeginBlock(const Block&, const State&)`.
//
// One that has `kRepeatsItself` promises that steps which it has made before, from an equal state, may be left out.
// Copies of a block that are entered alike then share their findings, which are given once.
template <typename Stepper>
class Walker : public Stepper {
 public:
  template <typename... Arguments>
  explicit Walker(const Check& check, Arguments&&... arguments)
      : Stepper(check, std::forward<Arguments>(arguments)...),
        function_(check.function),
        found_(check.function.blocks.size()),
        gives_up_(check.will_be_repeated),
        log_(kIsLogged ? std::span(check.function.blocks) : std::span<const Block>()) {}

  // A block's last visit is the one with its final state, so only that one's findings are kept.
  void Transfer(const Block& block, Stepper::State& state) {
    if (has_given_up_) {
      state = {};
      return;
    }
    if constexpr (requires { this->BeginBlock(block, state); }) this->BeginBlock(block, state);
    std::shared_ptr<Findings>& found = found_[static_cast<size_t>(&block - function_.blocks.data())];
    found = WalkOrRecall(block, state);
    if (found != nullptr && gives_up_) has_given_up_ = std::exchange(gives_up_, nullptr)();
  }

  void Run(Findings& findings) {
    Solve(function_.blocks, *this);
    if (has_given_up_) return;
    for (const std::shared_ptr<Findings>& found : found_) {
      if (found == nullptr) continue;
      std::ranges::move(*found, std::back_inserter(findings));
      found->clear();
    }
  }

  // Asks `gives_up` at the first sign of a finding, in place of the check's own question. If it says so, nothing is
  // added.
  void RunUnless(std::function<bool()> gives_up, Findings& findings) {
    gives_up_ = std::move(gives_up);
    Run(findings);
  }

 private:
  using Log = VisitLog<typename Stepper::State>;

  static constexpr bool kIsLogged = requires { Stepper::kRepeatsItself; };

  std::shared_ptr<Findings> Walk(const Block& block, Stepper::State& state) {
    Findings findings;
    for (uint32_t at = block.begin; at < block.end; ++at) this->Step(at, state, findings);
    return findings.empty() ? nullptr : std::make_shared<Findings>(std::move(findings));
  }

  std::shared_ptr<Findings> WalkOrRecall(const Block& block, Stepper::State& state) {
    if constexpr (kIsLogged) {
      if (log_.HasCopies(block)) {
        const typename Log::Visit& visit = log_.FindOrAdd(block, state, [&] {
          typename Log::Visit made = {state, state, nullptr};
          made.findings = Walk(block, made.on_exit);
          return made;
        });
        state = visit.on_exit;
        return visit.findings;
      }
    }
    return Walk(block, state);
  }

  const Function& function_;
  std::vector<std::shared_ptr<Findings>> found_;
  std::function<bool()> gives_up_;
  bool has_given_up_ = false;
  Log log_;
};

// Joins states that are sets of entries. `merge(into, from)` handles two with the same `Key()` and says if it changed.
template <typename Entries, typename Merge>
bool JoinEntries(Entries& into, const Entries& from, const Merge& merge) {
  bool changed = false;
  const auto key = [](const auto& entry) { return entry.Key(); };
  const auto known = std::ssize(into);
  if (from.empty()) return false;
  if (!std::ranges::is_sorted(into, {}, key)) std::ranges::sort(into, {}, key);
  for (const auto& entry : from) {
    const auto end = into.begin() + known;
    const auto twin = std::ranges::lower_bound(into.begin(), end, entry.Key(), {}, key);
    if (twin != end && twin->Key() == entry.Key()) {
      changed = merge(*twin, entry) || changed;
    } else {
      into.push_back(entry);
      changed = true;
    }
  }
  return changed;
}

// Adds an entry in place of any with the same key. Most differ in their registers, which are quicker to compare.
template <typename Entries>
void PutEntry(Entries& entries, const typename Entries::value_type& entry) {
  const auto registers = std::bit_cast<uint32_t>(entry.registers);
  const auto key = entry.Key();
  for (auto& other : entries) {
    if (std::bit_cast<uint32_t>(other.registers) != registers || other.Key() != key) continue;
    other = entry;
    return;
  }
  entries.push_back(entry);
}

}  // namespace wavecnt::inline verifier
