#include "kernel/metadata.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include "kernel/text/scan.h"

namespace wavecnt {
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

KernelArgument ReadArgument(yaml::Node* node) {
  KernelArgument argument;
  ForEachKey(node, [&](const std::string& key, yaml::Node* value) {
    if (key == ".name") argument.name = Text(value);
    if (key == ".offset") argument.offset = Number(value);
    if (key == ".size") argument.size = Number(value);
  });
  return argument;
}

KernelMetadata ReadKernel(yaml::Node* node) {
  KernelMetadata kernel;
  uint32_t largest = 0;
  uint32_t required = 0;
  ForEachKey(node, [&](const std::string& key, yaml::Node* value) {
    if (key == ".name") kernel.name = Text(value);
    if (key == ".max_flat_workgroup_size") largest = Number(value);
    if (key == ".args") ForEachItem(value, [&](yaml::Node* item) { kernel.arguments.push_back(ReadArgument(item)); });
    if (key == ".reqd_workgroup_size") {
      ForEachItem(value, [&](yaml::Node* item) { required = std::max(required, 1U) * Number(item); });
    }
  });
  kernel.workgroup_size = static_cast<int>(std::min(required > 0 ? required : largest, 1024U));
  return kernel;
}

}  // namespace

std::vector<KernelMetadata> ReadKernelMetadata(const Program& program) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic& /*diagnostic*/, void* /*context*/) {});
  yaml::Stream stream(program.metadata, sources);
  std::vector<KernelMetadata> kernels;
  ForEachKey(stream.begin()->getRoot(), [&](const std::string& key, yaml::Node* value) {
    if (key == "amdhsa.kernels") ForEachItem(value, [&](yaml::Node* item) { kernels.push_back(ReadKernel(item)); });
  });
  return kernels;
}

}  // namespace wavecnt
