#include "analysis/wave_ways.h"

#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <iterator>

#include "analysis/algebra/uniform_values.h"
#include "analysis/first_lane.h"
#include "kernel/metadata.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kWaveNumberRegister = kTtmp0 + 8;  // In bits 29 to 25, on the GPUs that have their ids there.
constexpr size_t kMostWaveKinds = 64;
constexpr int kDeepestWaveTerm = 64;

// What a wave may start with: its first lane's three ids, and its number.
struct WaveStart {
  std::array<KnownBits, 3> ids;
  KnownBits number;
};

struct StatedSize {
  int threads = 0;  // At most.
  std::optional<WorkgroupShape> shape = {};
};

std::optional<StatedSize> StatedSizeOf(const Program& program, const Function& function) {
  const std::optional<WorkgroupShape> given = program.link->launch.For(function.name).shape;
  if (function.callable || (!function.descriptor && !given)) return std::nullopt;
  const KernelMetadata* metadata = MetadataOf(program, function);
  const std::optional<WorkgroupShape> shape =
      metadata != nullptr && metadata->required_shape ? metadata->required_shape : given;
  if (!shape) {
    const bool has_limit = metadata != nullptr && metadata->workgroup_size > 0;
    return has_limit ? std::optional(StatedSize{metadata->workgroup_size}) : std::nullopt;
  }
  const int threads = (*shape)[0] * (*shape)[1] * (*shape)[2];
  // A workgroup at the grid's edge may have shorter rows, and so other ids at the start of each wave.
  const bool keeps_rows = threads == (*shape)[0] || metadata == nullptr || metadata->has_whole_workgroups;
  return StatedSize{threads, keeps_rows ? shape : std::nullopt};
}

// With only a limit, the rows may have any length, and so a wave may start at any x below the limit.
std::vector<WaveStart> PossibleStarts(const StatedSize& size, int wave_size, bool reads_number) {
  constexpr KnownBits kAnyId = {~0U << 10, 0};
  const auto exactly = [](int number) { return KnownBits::Of(static_cast<uint32_t>(number)); };
  std::vector<WaveStart> starts;
  for (int thread = 0; thread < size.threads; thread += size.shape || reads_number ? wave_size : 1) {
    if (const std::optional<WorkgroupShape>& shape = size.shape) {
      const int row = thread / (*shape)[0];
      starts.push_back({{exactly(thread % (*shape)[0]), exactly(row % (*shape)[1]), exactly(row / (*shape)[1])},
                        exactly(thread / wave_size)});
    } else if (reads_number) {
      starts.push_back({{kAnyId, kAnyId, kAnyId}, exactly(thread / wave_size)});
    } else {
      starts.push_back({{exactly(thread), kAnyId, kAnyId}, {~31U, 0}});
    }
  }
  return starts;
}

// The value of each word for each start.
class WaveValuesByStart {
 public:
  explicit WaveValuesByStart(std::vector<WaveStart> starts) : starts_(std::move(starts)) {}

  size_t size() const { return starts_.size(); }

  FirstLaneValues OnEntry(const Target& target, int dimensions) {
    FirstLaneValues values;
    for (int side = 0; side < dimensions; ++side) {
      const Word id = NewInput([&](const WaveStart& start) { return start.ids[static_cast<size_t>(side)]; });
      if (target.Has(Capability::kPackedThreadIds)) {
        values[kVgpr0] = values[kVgpr0] | id << static_cast<uint32_t>(10 * side);
      } else {
        values[kVgpr0 + side] = id;
      }
    }
    if (target.Has(Capability::kIdsInTrapRegisters)) {
      values[kWaveNumberRegister] = NewInput(
          [](const WaveStart& start) { return KnownBits{(start.number.known & 31) << 25, start.number.value << 25}; });
    }
    return values;
  }

  const std::vector<KnownBits>& Of(Word word, int depth = 0) {
    const auto [found, is_new] =
        known_.try_emplace(std::pair(word.bits, word.is_symbol), size(), algebra_.BitsOf(word));
    std::vector<KnownBits>& values = found->second;
    if (!is_new || !algebra_.Is(word, Node::Kind::kTerm) || depth == kDeepestWaveTerm) return values;
    const Node& node = algebra_[word];
    const std::vector<KnownBits>& a = Of(node.parts[0], depth + 1);
    const std::vector<KnownBits>& b = Of(node.parts[1], depth + 1);
    const std::vector<KnownBits>& c = Of(node.parts[2], depth + 1);
    for (size_t start = 0; start < size(); ++start)
      values[start] = Propagate(node.primitive, a[start], b[start], c[start]);
    return values;
  }

 private:
  template <typename Part>
  Word NewInput(const Part& part) {
    const Word input = algebra_.NewInput(Source::kLaunch, {}, Agreement::kSure);
    std::ranges::transform(starts_, std::back_inserter(known_[std::pair(input.bits, input.is_symbol)]), part);
    return input;
  }

  std::vector<WaveStart> starts_;
  UniformValues algebra_;
  absl::node_hash_map<std::pair<uint32_t, uint32_t>, std::vector<KnownBits>> known_;
};

// While vskip is set, vector instructions do nothing.
bool MaySkipVectors(const Operation& op) {
  constexpr int kVskipBit = 28;
  return op.Is(Special::kSetVskip) ||
         (op.Is(Special::kSetRegister) && HardwareRegister(op).id == HardwareRegister::kMode &&
          HardwareRegister(op).Covers(kVskipBit));
}

enum class Goes : uint8_t { kEitherWay, kOn, kAway };

Goes WayOf(KnownBits tested, bool is_whole, Condition condition) {
  const bool is_zero = is_whole && tested.most() == 0;
  if (!is_zero && tested.least() == 0) return Goes::kEitherWay;
  return is_zero == TakenWhenZero(condition) ? Goes::kAway : Goes::kOn;
}

// `by_start` has the way of each start at each of `branches`. Kinds past the last bit share one, which only adds paths.
void AddKinds(const std::vector<size_t>& branches, std::vector<std::vector<Goes>> by_start,
              std::vector<std::optional<WaveWays>>& ways) {
  std::ranges::sort(by_start);
  by_start.erase(std::ranges::unique(by_start).begin(), by_start.end());
  for (size_t branch = 0; branch < branches.size(); ++branch) {
    WaveWays& own = ways[branches[branch]].emplace();
    for (size_t kind = 0; kind < by_start.size(); ++kind) {
      const uint64_t bit = uint64_t{1} << kind % kMostWaveKinds;
      if (by_start[kind][branch] != Goes::kAway) own[0] |= bit;
      if (by_start[kind][branch] != Goes::kOn) own[1] |= bit;
    }
  }
}

// With no descriptor, a wave is given the ids that its shape needs.
int IdsGiven(const Function& function, const StatedSize& size) {
  if (function.descriptor) return std::clamp(function.descriptor->thread_dimensions, 1, 3);
  const WorkgroupShape shape = size.shape.value_or(WorkgroupShape{2, 2, 2});
  return shape[2] > 1 ? 3 : shape[1] > 1 ? 2 : 1;
}

// Whether the first lane of just one wave may take this edge.
bool IsForOneWave(const std::vector<KnownBits>& tested, Condition condition, Edge edge) {
  const bool needs_zero = edge.taken == TakenWhenZero(condition);
  // A wave whose first lane is off may have others on.
  if (needs_zero && (condition == Condition::kExecZero || condition == Condition::kExecSet)) return false;
  const auto may_take = [&](KnownBits bits) { return needs_zero ? bits.least() == 0 : bits.most() != 0; };
  return tested.size() > 1 && std::ranges::count_if(tested, may_take) == 1;
}

}  // namespace

std::vector<std::optional<WaveWays>> FindWaveWays(const Program& program, const Function& function) {
  const std::optional<StatedSize> size = function.blocks.size() > 1 ? StatedSizeOf(program, function) : std::nullopt;
  if (!size || program.HasOperation(function, MaySkipVectors)) return {};
  const bool reads_number =
      program.target.Has(Capability::kIdsInTrapRegisters) &&
      program.HasOperation(function, [](const Operation& op) { return op.Reads(Registers(kWaveNumberRegister)); });
  WaveValuesByStart values(PossibleStarts(*size, program.target.wave_size, reads_number));
  const std::vector<std::optional<FirstLaneTest>> tests =
      FindFirstLaneTests(program, function, values.OnEntry(program.target, IdsGiven(function, *size)));

  std::vector<size_t> branches;
  std::vector<std::vector<Goes>> by_start(values.size());
  for (size_t block = 0; block < tests.size(); ++block) {
    const std::optional<FirstLaneTest>& test = tests[block];
    if (!test) continue;
    const Condition condition = program.op(function.blocks[block].end - 1).condition;
    const auto way_of = [&](KnownBits tested) { return WayOf(tested, test->is_whole, condition); };
    const std::vector<KnownBits>& tested = values.Of(test->word);
    if (std::ranges::all_of(tested, [&](KnownBits bits) { return way_of(bits) == Goes::kEitherWay; })) continue;
    branches.push_back(block);
    for (size_t start = 0; start < tested.size(); ++start) by_start[start].push_back(way_of(tested[start]));
  }
  std::vector<std::optional<WaveWays>> ways(branches.empty() ? 0 : tests.size());
  AddKinds(branches, std::move(by_start), ways);
  return ways;
}

std::vector<bool> FindLoneWaveBlocks(const Program& program, const Function& function) {
  std::optional<StatedSize> size = StatedSizeOf(program, function);
  if (!size || program.HasOperation(function, MaySkipVectors)) return std::vector<bool>(function.blocks.size());
  if (!size->shape) size->shape = WorkgroupShape{size->threads, 1, 1};
  WaveValuesByStart values(PossibleStarts(*size, program.target.wave_size, true));
  const std::vector<std::optional<FirstLaneTest>> tests =
      FindFirstLaneTests(program, function, values.OnEntry(program.target, IdsGiven(function, *size)));

  std::vector<bool> is_lone(function.blocks.size(), true);
  is_lone.front() = false;
  for (std::vector<uint32_t> shared = {0}; !shared.empty();) {
    const Block& block = function.blocks[shared.back()];
    const std::optional<FirstLaneTest>& test = tests[shared.back()];
    shared.pop_back();
    for (const Edge edge : block.successors) {
      if (!is_lone[edge.block]) continue;
      if (test && IsForOneWave(values.Of(test->word), program.op(block.end - 1).condition, edge)) continue;
      is_lone[edge.block] = false;
      shared.push_back(edge.block);
    }
  }
  return is_lone;
}

}  // namespace wavecnt::inline analysis
