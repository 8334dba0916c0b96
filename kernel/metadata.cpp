#include "kernel/metadata.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

namespace yaml = llvm::yaml;

std::string Text(yaml::Node* node) {
  llvm::SmallString<64> storage;
  const auto* scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(node);
  return scalar == nullptr ? "" : scalar->getValue(storage).str();
}

uint32_t Number(yaml::Node* node) { return static_cast<uint32_t>(ParseInteger(Text(node)).value_or(0)); }

template <typename Visit>
void ForEachItem(yaml::Node* node, const Visit& visit) {
  if (auto* sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(node)) {
    for (yaml::Node& item : *sequence) visit(&item);
  }
}

template <typename Visit>
void ForEachKey(yaml::Node* node, const Visit& visit) {
  if (auto* mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node)) {
    for (yaml::KeyValueNode& entry : *mapping) {
      const std::string key = Text(entry.getKey());
      visit(key, entry.getValue());
    }
  }
}

namespace msgpack = llvm::msgpack;

// The next value of a MessagePack stream. Whatever of it has not been read is skipped when it goes.
class Packed {
 public:
  explicit Packed(msgpack::Reader& reader) : reader_(reader), unread_(Read(value_)) {}
  Packed(const Packed&) = delete;
  Packed& operator=(const Packed&) = delete;
  ~Packed() {
    for (msgpack::Object skipped; unread_ > 0 && !ended_; --unread_) unread_ += Read(skipped);
  }

  const msgpack::Object& value() const { return value_; }

  // Calls `visit` with a way to read each `group` values, if this is of that kind.
  template <typename Visit>
  void ForEach(msgpack::Type kind, uint64_t group, const Visit& visit) {
    for (; value_.Kind == kind && unread_ > 0 && !ended_; unread_ -= group) ended_ = !visit(reader_);
  }
  bool ended() const { return ended_; }

 private:
  // Returns how many values the one that it read holds.
  uint64_t Read(msgpack::Object& object) {
    ended_ = !llvm::expectedToOptional(reader_.read(object)).value_or(false);
    if (ended_) object.Kind = msgpack::Type::Nil;
    return object.Kind == msgpack::Type::Map     ? 2 * object.Length
           : object.Kind == msgpack::Type::Array ? object.Length
                                                 : 0;
  }

  msgpack::Reader& reader_;
  msgpack::Object value_;
  bool ended_ = false;
  uint64_t unread_;
};

std::string Text(const Packed* node) {
  return node->value().Kind == msgpack::Type::String ? node->value().Raw.str() : "";
}

uint32_t Number(const Packed* node) {
  const msgpack::Object& value = node->value();
  return static_cast<uint32_t>(value.Kind == msgpack::Type::UInt  ? value.UInt
                               : value.Kind == msgpack::Type::Int ? value.Int
                                                                  : 0);
}

template <typename Visit>
void ForEachItem(Packed* node, const Visit& visit) {
  node->ForEach(msgpack::Type::Array, 1, [&](msgpack::Reader& reader) {
    Packed item(reader);
    visit(&item);
    return !item.ended();
  });
}

template <typename Visit>
void ForEachKey(Packed* node, const Visit& visit) {
  node->ForEach(msgpack::Type::Map, 2, [&](msgpack::Reader& reader) {
    const std::string key = [&] {
      const Packed name(reader);
      return Text(&name);
    }();
    Packed value(reader);
    visit(key, &value);
    return !value.ended();
  });
}

template <typename Node>
KernelArgument ReadArgument(Node* node) {
  KernelArgument argument;
  ForEachKey(node, [&](const std::string& key, Node* value) {
    if (key == ".name") argument.name = Text(value);
    if (key == ".value_kind") argument.kind = Text(value);
    argument.has_type = argument.has_type || key == ".type_name";
    if (key == ".offset") argument.offset = Number(value);
    if (key == ".size") argument.size = Number(value);
  });
  return argument;
}

template <typename Node>
KernelMetadata ReadKernel(Node* node) {
  KernelMetadata kernel;
  uint32_t largest = 0;
  bool names_language = false;
  std::vector<int> required;
  ForEachKey(node, [&](const std::string& key, Node* value) {
    if (key == ".name") kernel.name = Text(value);
    if (key == ".max_flat_workgroup_size") largest = Number(value);
    names_language = names_language || key == ".language";
    if (key == ".uniform_work_group_size") kernel.has_whole_workgroups = Number(value) != 0;
    if (key == ".args") ForEachItem(value, [&](Node* item) { kernel.arguments.push_back(ReadArgument(item)); });
    if (key == ".reqd_workgroup_size") {
      ForEachItem(value, [&](Node* item) { required.push_back(static_cast<int>(std::min(Number(item), 1024U))); });
    }
  });
  const bool is_opencl = std::ranges::any_of(kernel.arguments, &KernelArgument::has_type);
  kernel.has_default_limit = names_language && largest == (is_opencl ? 256 : 1024);
  const int threads = required.size() == 3 ? required[0] * required[1] * required[2] : 0;
  if (threads > 0 && threads <= 1024) kernel.required_shape = {required[0], required[1], required[2]};
  kernel.workgroup_size = static_cast<int>(std::min(threads > 0 ? static_cast<uint32_t>(threads) : largest, 1024U));
  return kernel;
}

template <typename Node>
std::vector<KernelMetadata> ReadKernels(Node* root) {
  std::vector<KernelMetadata> kernels;
  ForEachKey(root, [&](const std::string& key, Node* value) {
    if (key == "amdhsa.kernels") ForEachItem(value, [&](Node* item) { kernels.push_back(ReadKernel(item)); });
  });
  return kernels;
}

std::vector<KernelMetadata> ReadOwnMetadata(const Program& program) {
  if (program.is_binary()) {
    msgpack::Reader reader(program.link->metadata);
    Packed root(reader);
    return ReadKernels(&root);
  }
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic& /*diagnostic*/, void* /*context*/) {});
  yaml::Stream stream(program.link->metadata, sources);
  return ReadKernels(stream.begin()->getRoot());
}

void AddStored(const StoredLaunch& stored, KernelMetadata& kernel) {
  kernel.workgroup_size = stored.threads;
  kernel.required_shape = {stored.threads, 1, 1};
  kernel.dynamic_lds_bytes = stored.dynamic_lds_bytes;
  for (size_t index = 0; index < std::min(kernel.arguments.size(), stored.argument_names.size()); ++index) {
    if (kernel.arguments[index].name.empty()) kernel.arguments[index].name = stored.argument_names[index];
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

void ResolveArgumentFacts(Program& program) {
  std::optional<std::vector<KernelMetadata>> kernels;
  const auto offset_of = [&](uint32_t at, const std::string& name) {
    if (const int64_t offset = ParseInteger(name).value_or(-1); offset >= 0 && offset <= INT32_MAX)
      return static_cast<uint32_t>(offset);
    if (!kernels) kernels = ReadKernelMetadata(program);
    const Function* function = program.FunctionAround(at);
    const auto kernel =
        function == nullptr ? kernels->end() : std::ranges::find(*kernels, function->name, &KernelMetadata::name);
    if (kernel != kernels->end()) {
      const auto argument = std::ranges::find(kernel->arguments, name, &KernelArgument::name);
      if (argument != kernel->arguments.end() && argument->size >= 4) return argument->offset;
    }
    throw program.sources->Error(
        program.instructions[at].location,
        fmt::format("the kernel's metadata has no argument '{}' of four bytes or more; give its byte offset", name));
  };
  for (uint32_t at = 0; program.annotations.size() > 1 && at < program.instructions.size(); ++at) {
    for (Fact& fact : program.annotations[program.instructions[at].annotation].facts) {
      if (fact.registers.empty()) fact.argument_offset = offset_of(at, fact.argument);
    }
  }
}

}  // namespace wavecnt::inline kernel
