#include "driver/run/trial_data.h"

#include <fmt/format.h>

#include <cstring>

#include "kernel/argument_values.h"
#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

// One number for every size and stride keeps the rows of a matrix apart, and is a few tiles of most kernels.
constexpr std::string_view kMadeUpInteger = "256";
constexpr std::string_view kMadeUpByte = "1";
constexpr std::string_view kMadeUpFloat = "0.5";

// Each 16 bits are a sign, 01111 and two more bits; and a sign, 01 and five more. So as f16 they lie between 1 and 2,
// as f32 or bf16 between 1/128 and 2, and as fp8 between 1/8 and 2.
uint64_t SmallFloats(uint64_t random) { return (random & 0x839f839f839f839f) | 0x3c203c203c203c20; }

uint64_t MadeUpBits(const ElementType* type, uint64_t random) {
  if (type == nullptr || type->is_float() || type->bytes < 4) return SmallFloats(random);
  return random & (type->bytes == 4 ? 0x0000000f0000000f : 0xf);  // They may be indices or counts.
}

std::vector<KernelParameter> StatedParameters(const KernelSignature& signature) {
  std::vector<KernelParameter> stated;
  std::ranges::copy_if(signature.parameters(), std::back_inserter(stated), &KernelParameter::is_stated);
  return stated;
}

bool HaveSameLayout(const std::vector<KernelParameter>& before, const std::vector<KernelParameter>& after) {
  // A signature leaves out padding by what the code reads, so either may have more.
  for (const KernelParameter& a : before) {
    for (const KernelParameter& b : after) {
      const bool has_same_type = a.type.empty() || b.type.empty() || a.type == b.type;
      const bool is_same =
          a.offset == b.offset && a.size == b.size && a.is_pointer() == b.is_pointer() && has_same_type;
      if (!is_same && (a.Overlaps(b.offset, b.size) || a.key == b.key)) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::vector<KernelParameter>> SharedParameters(const KernelSignature& before,
                                                             const KernelSignature& after) {
  if (!HaveSameLayout(StatedParameters(before), StatedParameters(after))) return std::nullopt;
  if (before.stated_bytes() != after.stated_bytes() && before.stated_bytes() > 0 && after.stated_bytes() > 0)
    return std::nullopt;
  std::vector<KernelParameter> all = before.parameters();
  all.insert(all.end(), after.parameters().begin(), after.parameters().end());
  // Where the two differ, the one that says more is right: the other's code may have lost a use.
  std::ranges::stable_sort(all, std::greater(),
                           [](const KernelParameter& one) { return std::pair(one.kind, one.is_stated); });
  std::vector<KernelParameter> shared;
  for (const KernelParameter& one : all) {
    if (std::ranges::none_of(shared,
                             [&](const KernelParameter& other) { return other.Overlaps(one.offset, one.size); }))
      shared.push_back(one);
  }
  std::ranges::sort(shared, {}, &KernelParameter::offset);
  return shared;
}

TrialData::TrialData(const std::vector<KernelParameter>& parameters, const GivenArguments& given, uint64_t most_bytes)
    : arguments_(given.bytes) {
  BufferLoader loader(most_bytes);
  for (const GivenBuffer& buffer : given.buffers) {
    BufferData data = LoadGivenBuffer(buffer, loader);
    // NumPy keeps the narrow floats that it lacks in unsigned integers.
    const bool may_hide_floats = data.type == nullptr || (!data.type->is_float() && data.type->bytes <= 2);
    const ElementType* stated = PointeeOf(buffer.pointer.type);
    const ElementType* type = may_hide_floats && (stated != nullptr || data.layout.dtype == "<u2") ? stated : data.type;
    pointers_[buffer.pointer.offset] = {buffer.pointer.key, type, std::move(data)};
  }
  std::vector<std::string> without_data;
  for (const KernelParameter& parameter : parameters) {
    const auto is_given = [&](const GivenBuffer& buffer) {
      return buffer.pointer.Overlaps(parameter.offset, parameter.size);
    };
    if (arguments_.contains(parameter.offset) || std::ranges::any_of(given.buffers, is_given)) continue;
    if (parameter.is_pointer()) {
      pointers_[parameter.offset] = {parameter.key, PointeeOf(parameter.type), {}};
      if (!parameter.is_idle) without_data.push_back(parameter.key);
    } else {
      MakeUpScalar(parameter);
    }
  }
  if (!without_data.empty())
    made_up_.insert(made_up_.begin(), fmt::format("the memory of {}", fmt::join(without_data, ", ")));
}

void TrialData::MakeUpScalar(const KernelParameter& parameter) {
  const bool is_float = parameter.kind == KernelParameter::Kind::kFloat && parameter.size > 1;
  const std::string text = fmt::format("={}", is_float              ? kMadeUpFloat
                                              : parameter.size == 1 ? kMadeUpByte
                                                                    : kMadeUpInteger);
  const uint64_t bits = BitsOfArgument(ParseArgumentSetting("0" + text), parameter.size, parameter.type).value_or(0);
  for (uint32_t byte = 0; byte < parameter.size; ++byte)
    arguments_.try_emplace(parameter.offset + byte, static_cast<uint8_t>(bits >> 8 * byte));
  made_up_.push_back("--arg " + parameter.key + text);
}

void TrialData::MakeUpIntegers() {
  for (auto& [offset, pointer] : pointers_) {
    if (pointer.type == nullptr && !pointer.data) pointer.type = FindElementType("u32");
  }
}

void TrialData::Fill(uint32_t offset, int64_t first, std::span<uint8_t> bytes) {
  TrialPointer& pointer = pointers_.at(offset);
  const uint64_t seed = Mix(offset + 1) + static_cast<uint64_t>(first);
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    const uint64_t bits = MadeUpBits(pointer.type, Mix(seed + at));
    std::memcpy(&bytes[at], &bits, sizeof(bits));
  }
  const std::span<const uint8_t> own = pointer.data ? pointer.data->bytes() : std::span<uint8_t>();
  if (first < 0 || static_cast<size_t>(first) >= own.size()) return;
  const auto start = static_cast<size_t>(first);
  std::ranges::copy(own.subspan(start, std::min(bytes.size(), own.size() - start)), bytes.begin());
}

}  // namespace wavecnt::inline driver
