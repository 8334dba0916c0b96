#include "driver/run/signature.h"

#include <fmt/format.h>

#include "driver/input.h"
#include "kernel/argument_values.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

using ParameterKind = KernelParameter::Kind;

constexpr uint32_t kPointerBytes = 8;
constexpr size_t kMostListedParameters = 24;

std::string OptionOf(const BufferSetting& setting) {
  return setting.array ? "the array for " + setting.name : fmt::format("--buffer {}={}", setting.name, setting.source);
}

bool IsStruct(const KernelArgument& argument) { return argument.kind == "by_value" && argument.size > kPointerBytes; }

}  // namespace

KernelSignature::KernelSignature(const Program& program, const Function& kernel)
    : program_(program), kernel_(kernel), metadata_(MetadataOf(program, kernel)), uses_(program, kernel) {
  if (metadata_ != nullptr) AddStatedParameters();
  AddUsedWords();
  std::ranges::stable_sort(parameters_, {}, &KernelParameter::offset);
}

void KernelSignature::AddStatedParameters() {
  for (const KernelArgument& argument : metadata_->arguments) {
    if (!argument.kind.starts_with("hidden_")) stated_bytes_ = std::max(stated_bytes_, argument.offset + argument.size);
    const bool is_pointer = argument.kind == "global_buffer";
    if ((!is_pointer && argument.kind != "by_value") || IsStruct(argument)) continue;
    const bool is_padding = Lowercase(argument.name).find("pad") != std::string::npos && argument.type.empty();
    if (is_padding && !uses_.Has(argument.offset & ~3U, WordUse::kRead)) continue;
    const bool is_unique = std::ranges::count(metadata_->arguments, argument.name, &KernelArgument::name) == 1;
    KernelParameter parameter = {
        argument.offset,        argument.size,
        ParameterKind::kScalar, is_unique && !argument.name.empty() ? argument.name : std::to_string(argument.offset),
        argument.type,          true};
    const ElementType* type = FindElementType(argument.type);
    const bool is_used_as_float =
        uses_.Has(argument.offset, argument.size == sizeof(double) ? WordUse::kDouble : WordUse::kFloat);
    if (type == nullptr ? is_used_as_float : type->is_float()) parameter.kind = ParameterKind::kFloat;
    if (is_pointer || (argument.size == kPointerBytes && type == nullptr && uses_.IsPointer(argument.offset)))
      parameter.kind = ParameterKind::kPointer;
    parameter.is_idle = is_pointer && argument.name.empty() && !uses_.Has(argument.offset, WordUse::kRead);
    parameters_.push_back(std::move(parameter));
  }
}

void KernelSignature::AddUsedWords() {
  uint32_t end = 0;
  for (const auto& [offset, uses] : uses_.words()) {
    const KernelArgument* stated = StatedAround(offset);
    if (offset < end || (stated != nullptr && !IsStruct(*stated))) continue;
    KernelParameter parameter = {offset, 4, ParameterKind::kScalar, std::to_string(offset)};
    if (uses.Has(WordUse::kFloat) || uses.Has(WordUse::kDouble)) parameter.kind = ParameterKind::kFloat;
    if (uses_.IsPointer(offset)) parameter.kind = ParameterKind::kPointer;
    if (parameter.is_pointer() || uses.Has(WordUse::kDouble)) parameter.size = 8;
    end = offset + parameter.size;
    parameters_.push_back(std::move(parameter));
  }
}

const KernelArgument* KernelSignature::StatedAround(uint32_t offset) const {
  if (metadata_ == nullptr) return nullptr;
  const auto found = std::ranges::find_if(metadata_->arguments, [&](const KernelArgument& argument) {
    return argument.offset <= offset && offset - argument.offset < argument.size;
  });
  return found == metadata_->arguments.end() ? nullptr : &*found;
}

std::string KernelSignature::Listing() const {
  std::vector<std::string> pointers;
  std::vector<std::string> scalars;
  for (const KernelParameter& parameter : parameters_) {
    if (parameter.is_idle) continue;
    std::vector<std::string>& keys = parameter.is_pointer() ? pointers : scalars;
    if (keys.size() <= kMostListedParameters)
      keys.push_back(keys.size() < kMostListedParameters ? parameter.key : "...");
  }
  const auto listed = [](const std::vector<std::string>& keys) {
    return keys.empty() ? "none" : fmt::format("{}", fmt::join(keys, ", "));
  };
  return fmt::format("by name or byte offset, its pointers are {}, and its other arguments {}", listed(pointers),
                     listed(scalars));
}

uint32_t KernelSignature::OffsetOf(const std::string& name, const std::string& option) const {
  if (const std::optional<int64_t> offset = ParseInteger(name)) {
    if (*offset >= 0 && *offset <= UINT16_MAX) return static_cast<uint32_t>(*offset);
    throw StatementError(fmt::format("{}: a kernel can have no argument at that offset", option));
  }
  std::vector<uint32_t> offsets;
  for (size_t index = 0; metadata_ != nullptr && index < metadata_->arguments.size(); ++index) {
    if (metadata_->arguments[index].name == name) offsets.push_back(metadata_->arguments[index].offset);
  }
  if (offsets.size() == 1) return offsets.front();
  const std::string kernel = Demangled(kernel_.name);
  if (offsets.empty())
    throw StatementError(fmt::format("{}: {} has no argument named '{}'; {}", option, kernel, name, Listing()));
  throw StatementError(fmt::format("{}: {} has several arguments of that name; give one of their offsets: {}", option,
                                   kernel, fmt::join(offsets, ", ")));
}

// Hand-written metadata is often wrong, so an offset that the code makes an address of is taken whatever it says.
KernelParameter KernelSignature::PointerFor(const BufferSetting& setting) const {
  const uint32_t offset = OffsetOf(setting.name, OptionOf(setting));
  const auto known = std::ranges::find(parameters_, offset, &KernelParameter::offset);
  if (known != parameters_.end() && known->is_pointer()) return *known;
  const KernelArgument* stated = StatedAround(offset);
  const bool is_addressed = uses_.Has(offset, WordUse::kLowAddress) && uses_.Has(offset + 4, WordUse::kHighAddress);
  bool may_be_pointer = false;
  if (stated == nullptr || IsStruct(*stated)) {
    const bool is_number = uses_.Has(offset + 4, WordUse::kLowAddress) || uses_.Has(offset, WordUse::kFloat) ||
                           uses_.Has(offset, WordUse::kDouble) || (offset >= 4 && uses_.IsPointer(offset - 4));
    const bool is_past =
        metadata_ != nullptr && offset + kPointerBytes > metadata_->argument_bytes.value_or(UINT32_MAX);
    may_be_pointer = is_addressed || (!is_number && !is_past);
  } else if (stated->kind == "global_buffer") {
    may_be_pointer = stated->offset == offset;
  } else {
    may_be_pointer = is_addressed && stated->kind == "by_value" && stated->type.empty() && ParseInteger(setting.name);
  }
  if (may_be_pointer && offset % 4 == 0) return {offset, kPointerBytes, ParameterKind::kPointer, setting.name};
  throw StatementError(fmt::format("{}: that argument of {} is no pointer to global memory; {}", OptionOf(setting),
                                   Demangled(kernel_.name), Listing()));
}

// Whether a float of the argument's own size would be an f64 that lies over two fields of a struct or a vector.
bool KernelSignature::WouldSpanFields(const std::string& name, uint32_t offset) const {
  const KernelArgument* stated = StatedAround(offset);
  if (stated == nullptr || stated->offset != offset || uses_.Has(offset, WordUse::kDouble)) return false;
  if (IsStruct(*stated)) return !ParseInteger(name);
  return stated->size == sizeof(double) && uses_.Has(offset, WordUse::kFloat) &&
         FindElementType(stated->type) == nullptr;
}

void KernelSignature::PlaceScalars(std::vector<ArgumentSetting> settings, ArgumentBytes& bytes) const {
  const auto option_of = [](const ArgumentSetting& setting) {
    return fmt::format("--arg {}={}", setting.name, ArgumentValueText(setting));
  };
  const auto offset_of = [&](const ArgumentSetting& setting) { return OffsetOf(setting.name, option_of(setting)); };
  // One whose size is not known may run into the next, which must then come later.
  std::ranges::stable_sort(settings, {}, offset_of);
  for (const ArgumentSetting& setting : settings) {
    const uint32_t offset = offset_of(setting);
    const auto known = std::ranges::find(parameters_, offset, &KernelParameter::offset);
    const bool is_pointer = known != parameters_.end() && known->is_pointer() && known->is_stated;
    if (is_pointer && setting.value != 0 && (!ParseInteger(setting.name) || uses_.IsPointer(offset)))
      throw StatementError(option_of(setting) + ": that argument is a pointer; give it memory with --buffer");
    if (setting.form == ArgumentSetting::Form::kFloat && WouldSpanFields(setting.name, offset)) {
      throw StatementError(
          fmt::format("{}: that argument has several fields; give each its offset and type, as {}=f32:{}",
                      option_of(setting), offset, ArgumentValueText(setting)));
    }
    const KernelMetadata* metadata = metadata_;
    std::optional<ArgumentMisfit> misfit = MisfitOf(setting, Demangled(kernel_.name), metadata);
    // The metadata has nothing that starts there, and yet the code reads it or the user has stated a type.
    if (misfit && misfit->kind == ArgumentMisfit::Kind::kNoSuchOffset &&
        (uses_.Has(offset & ~3U, WordUse::kRead) || setting.size != 0) && !(offset >= 4 && uses_.IsPointer(offset - 4)))
      misfit = MisfitOf(setting, Demangled(kernel_.name), metadata = nullptr);
    if (misfit) throw StatementError("--arg " + misfit->message);
    PlaceArguments({setting}, metadata, bytes);
  }
}

GivenArguments KernelSignature::Bind(const std::vector<ArgumentSetting>& scalars,
                                     const std::vector<BufferSetting>& buffers) const {
  GivenArguments given;
  PlaceScalars(scalars, given.bytes);
  for (const ArgumentSetting& setting : scalars) {
    if (setting.form == ArgumentSetting::Form::kDecimal && static_cast<int64_t>(setting.value) >= 0)
      given.positive_words.insert(OffsetOf(setting.name, "--arg " + setting.name));
  }
  for (const BufferSetting& setting : buffers) {
    const KernelParameter pointer = PointerFor(setting);
    std::erase_if(given.buffers, [&](const GivenBuffer& other) { return other.pointer.offset == pointer.offset; });
    const bool meets_buffer = std::ranges::any_of(
        given.buffers, [&](const GivenBuffer& other) { return other.pointer.Overlaps(pointer.offset, pointer.size); });
    const auto scalar = given.bytes.lower_bound(pointer.offset);
    if (meets_buffer || (scalar != given.bytes.end() && pointer.Overlaps(scalar->first, 1)))
      throw StatementError(OptionOf(setting) + ": another argument that is given lies in the same bytes");
    given.buffers.push_back({pointer, setting});
  }
  ArgumentBytes annotated;
  PlaceArguments(program_.EntryAnnotation(kernel_.entry()).arguments, metadata_, annotated);
  const auto is_in_pointer = [&](uint32_t first, uint32_t bytes) {
    return std::ranges::any_of(given.buffers,
                               [&](const GivenBuffer& buffer) { return buffer.pointer.Overlaps(first, bytes); });
  };
  for (const auto& [offset, byte] : annotated) {
    if (!is_in_pointer(offset, 1)) given.bytes.try_emplace(offset, byte);
  }
  for (const KernelParameter& parameter : parameters_) {
    if (!parameter.is_idle && !given.bytes.contains(parameter.offset) &&
        !is_in_pointer(parameter.offset, parameter.size))
      given.missing.push_back(parameter);
  }
  return given;
}

std::vector<ArgumentSetting> KernelSignature::Fitting(std::vector<ArgumentSetting> scalars) const {
  std::erase_if(scalars,
                [&](const ArgumentSetting& scalar) { return !AsStatus("", [&] { return Bind({scalar}, {}); }).ok(); });
  return scalars;
}

BufferData LoadGivenBuffer(const GivenBuffer& given, BufferLoader& loader) {
  try {
    BufferData data = loader.Load(given.setting, given.pointer.offset);
    const ElementType* stated = PointeeOf(given.pointer.type);
    if (data.type == nullptr || stated == nullptr || MayStandFor(*data.type, *stated)) return data;
    throw StatementError(fmt::format("holds {}, and the kernel takes {} there; convert it to {}, or give raw bytes",
                                     data.type->name, given.pointer.type, stated->name));
  } catch (const StatementError& error) {
    throw StatementError(fmt::format("{} {}", OptionOf(given.setting), error.what()));
  }
}

}  // namespace wavecnt::inline driver
