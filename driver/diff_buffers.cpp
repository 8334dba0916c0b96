#include "driver/diff_buffers.h"

#include <fmt/core.h>

#include "driver/changed_findings.h"
#include "driver/function_pairs.h"
#include "driver/report_parts.h"
#include "driver/simulate_buffer.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

// Of a function in one version.
struct Side {
  const Version* version = nullptr;
  uint32_t index = 0;

  const Program& program() const { return version->program; }
  const Function& function() const { return version->program.functions[index]; }
  Outline outline() const { return OutlineOf(program(), function(), version->loops); }
};

bool HasSameRows(const Outline& a, const Outline& b) {
  const auto key = [](const OutlineRow& row) { return std::pair(row.shape, row.depth); };
  return std::ranges::equal(a, b, {}, key, key);
}

class Differ {
 public:
  Differ(const Buffer& before, const Buffer& after, Options options)
      : options_(std::move(options)), report_{before.path, after.path, {}, {}} {
    options_.format = "text";
    options_.keeps_outlines = true;
    AdoptLaunch(options_.run, options_.read.launch);
    paired_ = PairFunctions(before, after, options_);
    is_trip_used_.resize(options_.run.trips.size());
  }

  DiffReport Run() && {
    for (const FunctionPair& pair : paired_.pairs) {
      FunctionDiff& function = report_.functions.emplace_back(FunctionDiff{pair.name, pair.target});
      const Side before = {pair.before, pair.before_index};
      const Side after = {pair.after, pair.after_index};
      if (pair.before != nullptr && pair.after != nullptr) {
        Compare(before, after, function);
      } else if (pair.after != nullptr) {
        function.presence = FunctionDiff::Presence::kAdded;
        function.new_findings = AllFindings(after.program(), after.index, options_);
      } else if (pair.is_removed) {
        function.presence = FunctionDiff::Presence::kRemoved;
      }
    }
    for (size_t trip = 0; trip < is_trip_used_.size(); ++trip) {
      if (!is_trip_used_[trip])
        throw InputError(report_.before_path, 0,
                         fmt::format("--trip: no loop has the label '{}'", options_.run.trips[trip].label));
    }
    report_.notes = std::move(paired_.notes);
    return std::move(report_);
  }

 private:
  void Compare(Side before, Side after, FunctionDiff& function) {
    Outline own = before.outline();
    Outline other = after.outline();
    const Alignment alignment(own, other);
    std::tie(function.cured_findings, function.new_findings) =
        ChangedFindings({before.program(), before.index}, {after.program(), after.index}, alignment, options_);
    if (!before.function().callable || options_.kernels || paired_.pairs.size() == 1)
      function.time = Time(before, after, alignment);
    if (HasSameRows(own, other)) return;
    function.pairs = alignment.pairs();
    function.waits = alignment.changes();
    function.before = std::move(own);
    function.after = std::move(other);
  }

  // --trip names a loop of the old version, and holds for whatever that has become.
  Comparison Time(Side before, Side after, const Alignment& alignment) {
    Options own = options_;
    Options other = options_;
    own.run.trips = other.run.trips = {};
    for (size_t index = 0; index < options_.run.trips.size(); ++index) {
      const TripCount& trip = options_.run.trips[index];
      for (const uint32_t loop : LoopsNamed(before.program(), before.version->loops, trip.label)) {
        is_trip_used_[index] = true;
        own.run.trips.push_back(trip);
        const uint32_t twin = alignment.LoopAfter(before.version->loops[loop].header);
        if (twin != kNowhere) other.run.trips.push_back({JumpName(after.program(), twin), trip.count, twin});
      }
    }
    const KernelReport first = SimulateFunction(before.program(), before.index, own);
    const KernelReport second = SimulateFunction(after.program(), after.index, other);
    // What they call is aligned too.
    const bool calls = std::ranges::any_of(first.outline, [&](const OutlineRow& row) {
      return before.program().instructions[row.instruction].transfer == Transfer::kCall;
    });
    return calls ? wavecnt::Compare(first, second, Alignment(first.outline, second.outline))
                 : wavecnt::Compare(first, second, alignment);
  }

  Options options_;
  DiffReport report_;
  PairedFunctions paired_;
  std::vector<bool> is_trip_used_;
};

}  // namespace

absl::StatusOr<DiffReport> DiffBuffers(const Buffer& before, const Buffer& after, Options options) {
  return AsStatus(after.path, [&] { return Differ(before, after, std::move(options)).Run(); });
}

Exit ExitFor(const DiffReport& report) {
  Exit exit = Exit::kClean;
  for (const FunctionDiff& function : report.functions) {
    const Exit own = ExitFor({function.new_findings}, Severity::kError);
    if (own != Exit::kClean && exit != Exit::kFault) exit = own;
  }
  return exit;
}

}  // namespace wavecnt::inline driver
