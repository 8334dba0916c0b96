#include "lanes/dispatch.h"

#include <algorithm>
#include <bit>

#include "kernel/metadata.h"
#include "models/workgroup_info.h"

namespace wavecnt::inline lanes {
namespace {

using Area = ConstantPlace::Area;

constexpr uint32_t kFirstArea = 0x7001;  // A made-up upper word, as the apertures are.
constexpr uint32_t kPacketBytes = 64;
constexpr uint32_t kMostArgumentBytes = 1 << 20;

constexpr uint64_t kFirstBuffer = uint64_t{0x1000} << 32;
constexpr uint64_t kBufferSpacing = uint64_t{1} << 36;

// Along one side of a grid. Compilers do not know that a thread's global id is positive, and their code shows it.
constexpr uint32_t kMostWorkgroups = 1 << 20;

// Whether it is the upper word of a pointer, but for carries. Hand-written kernels also clear the bits above the 48
// that an address has.
bool IsUpperWord(const WaveValues& values, Word word, Word upper, int depth = 8) {
  if (word == upper) return true;
  if (depth == 0 || !values.Is(word, Node::Kind::kTerm)) return false;
  const std::array<Word, 4> parts = values[word].parts;
  for (size_t index = 0; index < 3; ++index) {
    const bool carries = index < 2 && values.IsTerm(word, Primitive::kAdd) && !parts[1 - index].is_number() &&
                         values.BitsOf(parts[1 - index]).most() <= 1;
    if ((carries || word == (parts[index] & 0xffff)) && IsUpperWord(values, parts[index], upper, depth - 1))
      return true;
  }
  return false;
}

}  // namespace

std::optional<Dispatch> Dispatch::Of(const Program& program, const Function& function) {
  const LaunchSettings settings = program.link->launch.For(function.name);
  if (function.callable || (!function.descriptor && !settings.shape)) return std::nullopt;
  Descriptor descriptor = function.descriptor.value_or(Descriptor());
  if (!function.descriptor)
    descriptor.thread_dimensions = (*settings.shape)[2] > 1 ? 3 : (*settings.shape)[1] > 1 ? 2 : 1;
  Dispatch dispatch(program.target, std::move(descriptor), MetadataOf(program, function));
  const ChosenShape chosen = ChooseShape(program, function, dispatch.metadata_, {.given = settings.shape});
  dispatch.shape_ = chosen.shape;
  dispatch.shape_source_ = chosen.source;
  dispatch.is_shape_given_ = settings.shape.has_value();
  dispatch.grid_ = settings.grid;
  if (settings.dynamic_lds_bytes) dispatch.dynamic_lds_bytes_ = static_cast<uint32_t>(*settings.dynamic_lds_bytes);
  PlaceArguments(settings.arguments, dispatch.metadata_, dispatch.given_);
  dispatch.FillHiddenArguments();
  return dispatch;
}

Dispatch Dispatch::OfRun(const Program& program, const Function& function, const KernelMetadata* metadata,
                         const RunSettings& settings) {
  Descriptor descriptor = function.descriptor.value_or(Descriptor());
  if (!function.descriptor) descriptor.thread_dimensions = settings.shape[2] > 1 ? 3 : settings.shape[1] > 1 ? 2 : 1;
  if (!descriptor.kernarg_pointer && !settings.arguments.empty()) descriptor.kernarg_pointer = 0;
  Dispatch dispatch(program.target, std::move(descriptor), metadata);
  dispatch.shape_ = settings.shape;
  dispatch.shape_source_ = ShapeSource::kStated;
  dispatch.is_run_ = true;
  dispatch.is_called_ = function.callable;
  dispatch.grid_ = settings.grid;
  if (settings.dynamic_lds_bytes > 0) dispatch.dynamic_lds_bytes_ = settings.dynamic_lds_bytes;
  dispatch.given_ = settings.arguments;
  // Compilers load a narrow argument with its neighbours, so a byte that was not given counts as 0 beside one that was.
  for (const auto& [offset, byte] : settings.arguments) {
    for (uint32_t other = 0; other < 4; ++other) dispatch.given_.try_emplace((offset & ~3U) + other, 0);
  }
  dispatch.FillHiddenArguments();
  if (metadata != nullptr) dispatch.FillArgumentsOfRun();
  return dispatch;
}

void Dispatch::PutHidden(const KernelArgument& argument, uint64_t value, uint32_t most_bytes) {
  PutArgument(argument.offset, std::min(argument.size, most_bytes), value, hidden_);
}

void Dispatch::FillGridArguments() {
  // Where arguments point to LDS, the runtime adds their sizes.
  const bool knows_lds = dynamic_lds_bytes_ && (is_run_ || CountArguments("dynamic_shared_pointer") == 0);
  for (const KernelArgument& argument : metadata_->arguments) {
    const std::string_view kind = argument.kind;
    if (kind == "hidden_dynamic_lds_size" && knows_lds) PutHidden(argument, *dynamic_lds_bytes_);
    if (kind.starts_with("hidden_global_offset_") && (is_run_ || is_first_workgroup_)) PutHidden(argument, 0, 8);
    if (!grid_) continue;
    // A grid is stated in whole workgroups.
    if (kind.starts_with("hidden_remainder_")) PutHidden(argument, 0);
    if (kind.starts_with("hidden_block_count_") && kind.back() >= 'x' && kind.back() <= 'z')
      PutHidden(argument, (*grid_)[static_cast<size_t>(kind.back() - 'x')]);
  }
}

void Dispatch::FillArgumentsOfRun() {
  uint64_t next_buffer = kFirstBuffer;
  for (const KernelArgument& argument : metadata_->arguments) {
    const std::string_view kind = argument.kind;
    if (kind == "global_buffer" && argument.size == 8) PutHidden(argument, next_buffer += kBufferSpacing, 8);
    if (kind == "hidden_grid_dims" && grid_) PutHidden(argument, (*grid_)[2] > 1 ? 3 : (*grid_)[1] > 1 ? 2 : 1);
  }
}

std::vector<std::pair<int, uint32_t>> Dispatch::IdRegisters(const GridPoint& workgroup) const {
  if (!has_descriptor()) return {};
  if (target_.Has(Capability::kIdsInTrapRegisters))
    return {{kTtmp0 + 9, workgroup[0]}, {kTtmp0 + 7, (workgroup[1] & 0xffff) | workgroup[2] << 16}, {kTtmp0 + 6, 0}};
  std::vector<std::pair<int, uint32_t>> registers;
  for (size_t dimension = 0; dimension < workgroup.size(); ++dimension) {
    if (const std::optional<int> reg = descriptor_.workgroup_ids[dimension])
      registers.emplace_back(*reg, workgroup[dimension]);
  }
  return registers;
}

Dispatch Dispatch::Smaller() const {
  Dispatch smaller = *this;
  smaller.shape_[0] = std::min(shape_[0], 2 * target_.wave_size);
  smaller.is_cut_down_ = smaller.shape_ != shape_;
  smaller.FillHiddenArguments();
  return smaller;
}

Dispatch Dispatch::ForProof() const {
  Dispatch general = *this;
  general.is_for_proof_ = true;
  general.hidden_.clear();
  general.FillHiddenArguments();
  return general;
}

Dispatch Dispatch::ForAnyGrid() const {
  Dispatch general = *this;
  general.grid_.reset();
  general.dynamic_lds_bytes_.reset();
  general.hidden_.clear();
  general.FillHiddenArguments();
  return general;
}

Dispatch Dispatch::InFirstWorkgroup() const {
  Dispatch first = *this;
  first.is_first_workgroup_ = true;
  first.FillHiddenArguments();
  return first;
}

// How many ids a workgroup may have along that side; 0 if nothing limits them.
uint32_t Dispatch::IdsAlong(size_t side) const { return is_first_workgroup_ ? 1 : grid_ ? (*grid_)[side] : 0; }

// All bits, for a register that holds no id.
uint32_t Dispatch::PossibleIdBits(int reg) const {
  const auto bits = [&](size_t side) {
    return static_cast<uint32_t>((uint64_t{1} << std::bit_width(IdsAlong(side) - 1)) - 1);
  };
  if (!has_descriptor()) return UINT32_MAX;
  if (!target_.Has(Capability::kIdsInTrapRegisters)) {
    const auto id = std::ranges::find(descriptor_.workgroup_ids, reg);
    return id == descriptor_.workgroup_ids.end() ? UINT32_MAX
                                                 : bits(static_cast<size_t>(id - descriptor_.workgroup_ids.begin()));
  }
  if (reg == kTtmp0 + 9) return bits(0);
  if (reg == kTtmp0 + 7) return bits(1) | bits(2) << 16;
  // Four bits for each side give the workgroup's place in its cluster. They need not be set where there is none.
  if (reg == kTtmp0 + 6 && !is_for_proof_) return ~0xfffU | (bits(0) & 15) | (bits(1) & 15) << 4 | (bits(2) & 15) << 8;
  return UINT32_MAX;
}

bool Dispatch::HoldsOpenId(int reg) const {
  return std::ranges::count(IdRegisters({}), reg, &std::pair<int, uint32_t>::first) > 0 && PossibleIdBits(reg) != 0;
}

// A side of the grid that is a power of two needs no bound, since the id's known bits say as much.
std::vector<Word> Dispatch::IdBounds(WaveValues& values) const {
  std::vector<Word> bounds;
  for (size_t side = 0; has_descriptor() && side < descriptor_.workgroup_ids.size(); ++side) {
    if (std::popcount(IdsAlong(side)) < 2 || (side > 0 && !HasSecondIds())) continue;
    if (target_.Has(Capability::kIdsInTrapRegisters)) {
      const Word word = SystemRegister(values, 0, side == 0 ? kTtmp0 + 9 : kTtmp0 + 7);
      bounds.push_back(Less(side == 0 ? word : side == 1 ? word & 0xffff : word >> 16, IdsAlong(side)));
    } else if (const std::optional<int> reg = descriptor_.workgroup_ids[side]) {
      bounds.push_back(Less(SystemRegister(values, 0, *reg), IdsAlong(side)));
    }
  }
  std::erase_if(bounds, [](Word bound) { return bound.is_number(); });
  return bounds;
}

size_t Dispatch::CountArguments(std::string_view kind) const {
  return metadata_ == nullptr
             ? 0
             : static_cast<size_t>(std::ranges::count(metadata_->arguments, kind, &KernelArgument::kind));
}

bool Dispatch::MayBeSmaller() const {
  if (shape_source_ != ShapeSource::kStated) return true;
  return !is_shape_given_ && !metadata_->has_whole_workgroups;
}

bool Dispatch::SharesOutLds() const {
  return CountArguments("dynamic_shared_pointer") + (descriptor_.lds_bytes > 0 ? 1 : 0) > 1;
}

uint32_t Dispatch::LdsBytes() const {
  if (!has_descriptor() || CountArguments("dynamic_shared_pointer") > 0) return MostLdsBytes(target_);
  return static_cast<uint32_t>(descriptor_.lds_bytes) + dynamic_lds_bytes_.value_or(0);
}

void Dispatch::FillHiddenArguments() {
  if (metadata_ == nullptr) return;
  // Pointers to LDS share out what the kernel itself leaves.
  const auto pointers = static_cast<uint32_t>(CountArguments("dynamic_shared_pointer"));
  uint32_t next = std::min((static_cast<uint32_t>(descriptor_.lds_bytes) + 255) & ~255U, MostLdsBytes(target_));
  const uint32_t share = (MostLdsBytes(target_) - next) / std::max(pointers, 1U) & ~255U;
  for (const KernelArgument& argument : metadata_->arguments) {
    const std::string_view kind = argument.kind;
    if (kind == "dynamic_shared_pointer") PutHidden(argument, std::exchange(next, next + share));
    if (kind == "hidden_shared_base") PutHidden(argument, kLdsBase);
    if (kind == "hidden_private_base") PutHidden(argument, kScratchBase);
    // Outside a proof, the last workgroup is taken to be whole. With no grid to count the workgroups, code cannot tell
    // which size applies, so both are the same.
    const bool is_size =
        kind.starts_with("hidden_group_size_") || (kind.starts_with("hidden_remainder_") && !is_for_proof_);
    // Only the first dimension is in doubt where a kernel has one.
    const bool is_known = KnowsSizes() || (KnowsIds() && kind.back() != 'x');
    if (is_size && is_known && kind.back() >= 'x' && kind.back() <= 'z')
      PutHidden(argument, static_cast<uint32_t>(shape_[static_cast<size_t>(kind.back() - 'x')]));
  }
  FillGridArguments();
}

std::string Dispatch::ArgumentName(uint32_t offset) const {
  const std::string key = ArgumentKey(offset);
  return key == std::to_string(offset) ? "the argument at " + key : key;
}

std::string Dispatch::ArgumentKey(uint32_t offset) const {
  for (size_t index = 0; metadata_ != nullptr && index < metadata_->arguments.size(); ++index) {
    const KernelArgument& argument = metadata_->arguments[index];
    if (argument.offset == offset && !argument.name.empty()) return argument.name;
  }
  return std::to_string(offset);
}

Word Dispatch::Argument(WaveValues& values, uint32_t offset) const {
  KnownBits bits;
  for (uint32_t byte = 0; byte < 4; ++byte) {
    const ArgumentBytes& from = given_.contains(offset + byte) ? given_ : hidden_;
    if (const auto found = from.find(offset + byte); found != from.end()) {
      bits.known |= 255U << 8 * byte;
      bits.value |= uint32_t{found->second} << 8 * byte;
    }
  }
  return WaveValues::With(bits, values.Input(Source::kArgument, {offset}));
}

// A proof may conclude nothing from a pointer's bits, so there it is no number.
Wide Dispatch::PointerTo(WaveValues& values, Area area) const {
  const uint32_t upper = kFirstArea + static_cast<uint32_t>(area);
  if (!is_for_proof_) return {0, upper};
  return {values.Input(Source::kLaunch, {upper, 0, 0, 2}), values.Input(Source::kLaunch, {upper, 1, 0, 2})};
}

std::optional<ConstantPlace> Dispatch::PlaceOf(WaveValues& values, Wide address) const {
  const bool has_offset = values.IsSumWithNumber(address.low);
  const Word base = address.low.is_number() ? 0 : has_offset ? values[address.low].left() : address.low;
  const uint32_t offset = address.low.is_number() ? address.low.bits
                          : has_offset            ? values[address.low].right().bits
                                                  : 0;
  for (const Area area : {Area::kArguments, Area::kPacket, Area::kQueue}) {
    const Wide pointer = PointerTo(values, area);
    if (base == pointer.low && IsUpperWord(values, address.high, pointer.high)) return ConstantPlace{area, offset};
  }
  return std::nullopt;
}

std::optional<Word> Dispatch::Constant(WaveValues& values, ConstantPlace place) const {
  const uint32_t offset = place.offset;
  if (place.area == Area::kArguments)
    return offset < kMostArgumentBytes ? std::optional(Argument(values, offset)) : std::nullopt;
  // The rest of the queue, such as its indices, changes as work is added.
  if (place.area == Area::kQueue) {
    if (offset != 0x40 && offset != 0x44) return std::nullopt;
    return offset == 0x40 ? kLdsBase : kScratchBase;
  }
  if (offset >= kPacketBytes || offset % 4 != 0) return std::nullopt;
  if (KnowsSizes() && offset == 4) return static_cast<uint32_t>(shape_[0] | shape_[1] << 16);
  if (KnowsIds() && offset == 8) return static_cast<uint32_t>(shape_[2]);
  if (grid_ && KnowsSizes() && offset >= 12 && offset <= 20)
    return (*grid_)[offset / 4 - 3] * static_cast<uint32_t>(shape_[offset / 4 - 3]);
  return values.Input(Source::kLaunch, {offset, kFirstArea + static_cast<uint32_t>(Area::kPacket)});
}

Word Dispatch::ThreadIds(WaveValues& values, size_t wave, int reg) const {
  const bool is_packed = target_.Has(Capability::kPackedThreadIds);
  const int dimension = reg - kVgpr0;
  if (is_called_ || dimension >= (is_packed ? 1 : descriptor_.thread_dimensions)) return values.unknown();
  Lanes lanes = {};
  for (size_t lane = 0; lane < values.wave_size(); ++lane) {
    const auto thread = static_cast<int>(wave * values.wave_size() + lane);
    std::array<int, 3> ids = {thread % shape_[0], thread / shape_[0] % shape_[1],
                              thread / shape_[0] / shape_[1] % shape_[2]};
    std::fill(ids.begin() + std::clamp(descriptor_.thread_dimensions, 1, 3), ids.end(), 0);
    const int id = is_packed ? ids[0] | ids[1] << 10 | ids[2] << 20 : ids[static_cast<size_t>(dimension)];
    lanes[lane] =
        KnowsIds() ? KnownBits::Of(static_cast<uint32_t>(id)) : KnownBits{is_packed ? ~0U << 30 : ~0U << 10, 0};
  }
  if (is_run_ || !KnowsIds()) return values.Vector(lanes);
  // A lane that the launch leaves out is given no id.
  return values.Guarded({InitialExec(values, wave, 0), InitialExec(values, wave, 1)}, values.Vector(lanes),
                        values.unknown());
}

Word Dispatch::InitialExec(WaveValues& values, size_t wave, int half) const {
  const int lanes = std::min(threads() - static_cast<int>(wave) * target_.wave_size, target_.wave_size) - 32 * half;
  const auto most = static_cast<uint32_t>((uint64_t{1} << std::clamp(lanes, 0, 32)) - 1);
  if (!is_for_proof_ || !MayBeSmaller()) return most;
  // In a smaller workgroup any wave may be the last, and have only its first lane. A wave may also be absent, but
  // then it makes no access, so the case in which it runs covers that.
  const uint32_t least = half == 0 ? 1 : 0;
  return WaveValues::With({~most | least, least}, values.Input(Source::kLanes, {static_cast<uint32_t>(kExec + half)}));
}

// A proof takes only the user SGPRs and the workgroup's ids to be the same in every wave.
Word Dispatch::SystemRegister(WaveValues& values, size_t wave, int reg) const {
  const bool has_trap_ids = target_.Has(Capability::kIdsInTrapRegisters);
  if (has_trap_ids && reg == kTtmp0 + 7 && !HasSecondIds())
    return values.Input(Source::kLanes, {static_cast<uint32_t>(reg)});
  const bool is_id = has_trap_ids ? reg == kTtmp0 + 9 : std::ranges::count(descriptor_.workgroup_ids, reg) > 0;
  const bool is_wave_info = reg == descriptor_.workgroup_info || (has_trap_ids && reg == kTtmp0 + 8);
  const bool is_shared = (!is_for_proof_ && !is_wave_info) || is_id || (has_trap_ids && reg == kTtmp0 + 7) ||
                         reg < descriptor_.preload_first_sgpr + descriptor_.preload_dwords;
  const Word input =
      values.Input(has_descriptor() && is_shared ? Source::kLaunch : Source::kLanes, {static_cast<uint32_t>(reg)});
  if (has_trap_ids && reg == kTtmp0 + 8) return WaveValues::With({31U << 25, static_cast<uint32_t>(wave) << 25}, input);
  if (reg == descriptor_.workgroup_info) {
    const std::optional<uint32_t> count = KnowsSizes() ? std::optional(static_cast<uint32_t>(waves())) : std::nullopt;
    const WorkgroupInfo info = WorkgroupInfoOf(target_, static_cast<uint32_t>(wave), count);
    return WaveValues::With({info.known, info.value}, input);
  }
  if (is_id && has_descriptor() && !is_for_proof_ && !grid_)
    return input & (PossibleIdBits(reg) & (kMostWorkgroups - 1));
  return input & (reg == kScc ? 1 : PossibleIdBits(reg));
}

Word Dispatch::Initial(WaveValues& values, size_t wave, int reg) const {
  if (reg >= kVgpr0) return ThreadIds(values, wave, reg);
  if (reg == kExec || reg == kExec + 1) return InitialExec(values, wave, reg - kExec);
  for (const auto& [first, area] :
       {std::pair(descriptor_.kernarg_pointer, Area::kArguments),
        std::pair(descriptor_.dispatch_pointer, Area::kPacket), std::pair(descriptor_.queue_pointer, Area::kQueue)}) {
    if (first == reg) return PointerTo(values, area).low;
    if (first == reg - 1) return PointerTo(values, area).high;
  }
  if (const std::optional<uint32_t> offset = PreloadedArgument(descriptor_, reg)) return Argument(values, *offset);
  return SystemRegister(values, wave, reg);
}

}  // namespace wavecnt::inline lanes
