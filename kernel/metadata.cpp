#include "kernel/metadata.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <map>

#include "kernel/binary/message_pack.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

namespace yaml = llvm::yaml;

// A document, "amdhsa.kernels", a kernel, ".args", an argument and its key.
constexpr size_t kDeepestKey = 6;

std::string ScalarText(yaml::Node* node) {
  llvm::SmallString<64> storage;
  const auto* scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(node);
  return scalar == nullptr ? "" : scalar->getValue(storage).str();
}

// Visits the values that the assembler would pack.
void WalkYaml(yaml::Node* node, std::vector<PackedKey>& keys, const PackedVisitor& visit) {
  const auto descend = [&](PackedKey key, yaml::Node* value) {
    keys.push_back(key);
    if (keys.size() <= kDeepestKey) WalkYaml(value, keys, visit);
    keys.pop_back();
  };
  if (auto* sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(node)) {
    uint64_t index = 0;
    for (yaml::Node& item : *sequence) descend({{}, index++}, &item);
  } else if (auto* mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node)) {
    for (yaml::KeyValueNode& entry : *mapping) {
      const std::string key = ScalarText(entry.getKey());
      descend({key}, entry.getValue());
    }
  } else {
    const std::string text = ScalarText(node);
    uint64_t number = 0;
    const bool is_number = !llvm::StringRef(text).getAsInteger(0, number);
    visit(keys, {text, is_number ? number : 0});
  }
}

void ForEachYamlValue(const std::string& text, const PackedVisitor& visit) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic& /*diagnostic*/, void* /*context*/) {});
  yaml::Stream stream(text, sources);
  std::vector<PackedKey> keys(1);
  for (yaml::Document& document : stream) {
    WalkYaml(document.getRoot(), keys, visit);
    ++keys.front().index;
  }
}

class KernelReader {
 public:
  // `keys` lead on from the kernel's own map.
  void Add(std::span<const PackedKey> keys, const PackedValue& value) {
    const std::string_view key = keys.front().name;
    const auto number = static_cast<uint32_t>(value.number);
    if (key == ".name" && kernel_.name.empty()) kernel_.name = value.text;
    // The runtime finds a kernel by its descriptor's symbol, and not by its name.
    if (key == ".symbol" && value.text.ends_with(".kd")) kernel_.name = value.text.substr(0, value.text.size() - 3);
    if (key == ".kernarg_segment_size") kernel_.argument_bytes = number;
    if (key == ".max_flat_workgroup_size") largest_ = number;
    names_language_ = names_language_ || key == ".language";
    if (key == ".uniform_work_group_size") is_uniform_ = number != 0;
    if (key == ".language_version" && keys.size() == 2 && keys[1].index == 0) language_version_ = number;
    if (key == ".reqd_workgroup_size")
      required_.push_back(static_cast<int>(std::min<uint32_t>(number, kMostWorkgroupThreads)));
    if (key == ".args" && keys.size() == 3) AddToArgument(keys[1].index, keys[2].name, value);
  }

  KernelMetadata Finish() && {
    const bool is_opencl =
        std::ranges::any_of(kernel_.arguments, [](const KernelArgument& argument) { return !argument.type.empty(); });
    // OpenCL 2 lets a grid end in a workgroup that is not whole, even where a shape is required.
    const bool has_remainder = std::ranges::count(kernel_.arguments, "hidden_remainder_x", &KernelArgument::kind) > 0;
    kernel_.has_whole_workgroups = is_uniform_ || !(has_remainder || (is_opencl && language_version_ >= 2));
    kernel_.has_default_limit = names_language_ && largest_ == (is_opencl ? 256 : kMostWorkgroupThreads);
    const auto threads = static_cast<uint32_t>(required_.size() == 3 ? required_[0] * required_[1] * required_[2] : 0);
    if (threads > 0 && threads <= kMostWorkgroupThreads)
      kernel_.required_shape = {required_[0], required_[1], required_[2]};
    kernel_.workgroup_size =
        static_cast<int>(std::min<uint32_t>(threads > 0 ? threads : largest_, kMostWorkgroupThreads));
    return std::move(kernel_);
  }

 private:
  void AddToArgument(uint64_t index, std::string_view key, const PackedValue& value) {
    if (std::exchange(last_argument_, index) != index) kernel_.arguments.emplace_back();
    KernelArgument& argument = kernel_.arguments.back();
    if (key == ".name") argument.name = value.text;
    if (key == ".value_kind") argument.kind = value.text;
    if (key == ".type_name") argument.type = value.text;
    if (key == ".offset") argument.offset = static_cast<uint32_t>(value.number);
    if (key == ".size") argument.size = static_cast<uint32_t>(value.number);
  }

  KernelMetadata kernel_;
  std::optional<uint64_t> last_argument_;
  uint32_t largest_ = 0;
  bool names_language_ = false;
  uint32_t language_version_ = 0;
  bool is_uniform_ = false;
  std::vector<int> required_;
};

// Two entries may name one descriptor, and then either may launch it.
void AllowForBoth(KernelMetadata& kernel, const KernelMetadata& other) {
  if (kernel.required_shape != other.required_shape) kernel.required_shape.reset();
  kernel.has_default_limit =
      kernel.has_default_limit || other.has_default_limit || kernel.workgroup_size == 0 || other.workgroup_size == 0;
  kernel.workgroup_size = std::max(kernel.workgroup_size, other.workgroup_size);
  kernel.has_whole_workgroups = kernel.has_whole_workgroups && other.has_whole_workgroups;
  if (kernel.arguments != other.arguments) kernel.arguments.clear();
}

std::vector<KernelMetadata> ReadOwnMetadata(const Program& program) {
  std::map<std::pair<uint64_t, uint64_t>, KernelReader> readers;  // By document, and place in it.
  const PackedVisitor visit = [&](std::span<const PackedKey> keys, const PackedValue& value) {
    if (keys.size() > 3 && keys[1].name == "amdhsa.kernels")
      readers[{keys[0].index, keys[2].index}].Add(keys.subspan(3), value);
  };
  try {
    program.is_binary() ? ForEachPackedValueOfAll(program.link->metadata, visit)
                        : ForEachYamlValue(program.link->metadata, visit);
  } catch (const StatementError&) {  // NOLINT(bugprone-empty-catch): what came before the damage still holds.
  }
  std::vector<KernelMetadata> kernels;
  std::map<std::string, size_t> by_name;
  for (auto& [place, reader] : readers) {
    KernelMetadata kernel = std::move(reader).Finish();
    if (const auto [first, is_new] = by_name.try_emplace(kernel.name, kernels.size()); is_new) {
      kernels.push_back(std::move(kernel));
    } else {
      AllowForBoth(kernels[first->second], kernel);
    }
  }
  return kernels;
}

void AddStored(const StoredLaunch& stored, KernelMetadata& kernel) {
  kernel.workgroup_size = stored.threads;
  kernel.required_shape = {stored.threads, 1, 1};
  kernel.dynamic_lds_bytes = stored.dynamic_lds_bytes;
  for (size_t index = 0; index < std::min(kernel.arguments.size(), stored.argument_names.size()); ++index) {
    if (kernel.arguments[index].name.empty()) kernel.arguments[index].name = stored.argument_names[index];
    if (index < stored.argument_types.size()) kernel.arguments[index].type = stored.argument_types[index];
  }
}

}  // namespace

std::vector<KernelMetadata> ReadKernelMetadata(const Program& program) {
  std::vector<KernelMetadata> kernels = ReadOwnMetadata(program);
  const std::optional<StoredLaunch>& stored = program.link->launch.stored;
  for (KernelMetadata& kernel : kernels) {
    if (stored && kernel.name == stored->kernel) AddStored(*stored, kernel);
  }
  return kernels;
}

struct KernelTable {
  absl::flat_hash_map<std::string, KernelMetadata> by_name;
};

const KernelMetadata* MetadataOf(const Program& program, const Function& function) {
  const LinkData& link = *program.link;
  std::call_once(link.is_indexed, [&] {
    auto table = std::make_shared<KernelTable>();
    for (const KernelMetadata& kernel : ReadKernelMetadata(program)) table->by_name.emplace(kernel.name, kernel);
    link.kernels = std::move(table);
  });
  const auto found = link.kernels->by_name.find(function.name);
  return found == link.kernels->by_name.end() ? nullptr : &found->second;
}

void ResolveArgumentFacts(Program& program) {
  const auto offset_of = [&](uint32_t at, const std::string& name) {
    if (const int64_t offset = ParseInteger(name).value_or(-1); offset >= 0 && offset <= INT32_MAX)
      return static_cast<uint32_t>(offset);
    const Function* function = program.FunctionAround(at);
    if (const KernelMetadata* kernel = function == nullptr ? nullptr : MetadataOf(program, *function)) {
      const auto argument = std::ranges::find(kernel->arguments, name, &KernelArgument::name);
      if (argument != kernel->arguments.end() && argument->size == 4) return argument->offset;
    }
    throw program.sources->Error(
        program.instructions[at].location,
        fmt::format("the kernel's metadata has no argument '{}' of four bytes; give the byte offset of a 32-bit word",
                    name));
  };
  for (uint32_t at = 0; program.annotations.size() > 1 && at < program.instructions.size(); ++at) {
    for (Fact& fact : program.annotations[program.instructions[at].annotation].facts) {
      if (fact.registers.empty()) fact.argument_offset = offset_of(at, fact.argument);
    }
  }
}

}  // namespace wavecnt::inline kernel
