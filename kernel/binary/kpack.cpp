#include "kernel/binary/kpack.h"

#include <glob.h>
#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_decompressBound.
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "kernel/binary/containers.h"
#include "kernel/binary/elf.h"
#include "kernel/binary/message_pack.h"

namespace wavecnt::inline kernel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntryNoun = "an entry of a kpack archive";
constexpr size_t kLongestName = 1024;
constexpr size_t kMostPaths = 256;

struct Table {
  struct Entry {
    std::string_view key;
    std::string_view gpu;
    std::optional<uint64_t> ordinal;
  };

  explicit Table(std::string_view bytes) {
    ForEachPackedValue(bytes, [&](std::span<const PackedKey> keys, const PackedValue& value) {
      const std::string_view top = keys.empty() ? "" : keys.front().name;
      if (top.empty()) throw StatementError("is damaged: its table of contents is no map");
      if (top == "compression_scheme") scheme = value.text;
      if (top == "zstd_offset") frames_offset = value.number;
      if (top == "blobs" && keys.size() == 3 && keys[2].name == "offset") blobs[keys[1].index].first = value.number;
      if (top == "blobs" && keys.size() == 3 && keys[2].name == "size") blobs[keys[1].index].second = value.number;
      if (top != "toc" || keys.size() != 4) return;
      Entry& entry =
          entries.try_emplace({keys[1].index, keys[2].index}, Entry{keys[1].name, keys[2].name, {}}).first->second;
      if (keys[3].name == "ordinal") entry.ordinal = value.number;
    });
  }

  std::string_view scheme = "none";
  uint64_t frames_offset = 0;
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> blobs;  // Offset and size.
  std::map<std::pair<uint64_t, uint64_t>, Entry> entries;   // In the table's order.
};

// By ordinal.
std::vector<std::string_view> StoredEntries(std::string_view archive, const Table& contents) {
  std::vector<std::string_view> stored;
  if (contents.scheme == "zstd-per-kernel") {
    uint64_t at = contents.frames_offset + 4;
    for (auto left = NumberAt<uint32_t>(archive, contents.frames_offset, kEntryNoun); left > 0; --left) {
      stored.push_back(Slice(archive, at + 4, NumberAt<uint32_t>(archive, at, kEntryNoun), kEntryNoun));
      at += 4 + stored.back().size();
    }
    return stored;
  }
  if (contents.scheme != "none") {
    throw StatementError(fmt::format("is a kpack archive compressed as '{}'; zstd-per-kernel and none are read",
                                     contents.scheme.substr(0, 100)));
  }
  uint64_t total = 0;
  for (const auto& [ordinal, place] : contents.blobs) {
    stored.push_back(Slice(archive, place.first, place.second, kEntryNoun));
    total += place.second;
    if (total > archive.size()) throw StatementError("is damaged: its entries overlap");
  }
  return stored;
}

Packed PartOf(const Bytes& stored, const Table::Entry& entry, bool is_compressed) {
  const uint64_t size =
      is_compressed ? ZSTD_decompressBound(stored.view().data(), stored.view().size()) : stored.view().size();
  const bool is_damaged = size == ZSTD_CONTENTSIZE_ERROR;
  const auto inflate = [=] {
    if (is_damaged) throw StatementError("is damaged: an entry is no zstd frame");
    Bytes whole = is_compressed ? InflateUpTo(stored.view(), true, size) : stored;
    if (!IsBinary(whole.view()) && !IsBitcode(whole.view()))
      throw StatementError("is damaged: an entry is no code object");
    return whole;
  };
  return {stored, std::string(entry.key.substr(0, kLongestName)), inflate, is_damaged ? 0 : size,
          std::string(entry.gpu.substr(0, kLongestName))};
}

// A search path has a placeholder for the GPU's name. This gives a glob that matches every GPU.
std::string PatternOf(std::string_view path) {
  constexpr std::string_view kAnyGpu = "@GFXARCH@";
  std::string pattern;
  while (!path.empty()) {
    const bool is_gpu = path.starts_with(kAnyGpu);
    if (!is_gpu && std::string_view("*?[\\").find(path.front()) != std::string_view::npos) pattern += '\\';
    pattern += is_gpu ? std::string_view("gfx*") : path.substr(0, 1);
    path.remove_prefix(is_gpu ? kAnyGpu.size() : 1);
  }
  return pattern;
}

}  // namespace

void AddKpackEntries(const Bytes& archive, std::string_view name, Packing& packing) {
  const std::string_view bytes = archive.view();
  if (!IsKpack(bytes)) throw StatementError("is no kpack archive");
  if (const auto version = NumberAt<uint32_t>(bytes, 4, "its header"); version != 1)
    throw StatementError(fmt::format("is a kpack archive of version {}; version 1 is read", version));
  const auto table = NumberAt<uint64_t>(bytes, 8, "its header");
  const Table contents(Slice(bytes, table, bytes.size() - table, "its table of contents"));
  const std::vector<std::string_view> stored = StoredEntries(bytes, contents);
  if (contents.entries.empty() && !stored.empty())
    throw StatementError("is damaged: its table of contents lists nothing");
  std::set<uint64_t> added;
  for (const auto& [order, entry] : contents.entries) {
    if (entry.ordinal.value_or(stored.size()) >= stored.size())
      throw StatementError("is damaged: its table of contents lists an entry that it does not hold");
    const std::string_view key = entry.key.substr(0, kLongestName);
    const std::string_view host = key.substr(0, key.rfind('#'));
    if (!name.empty() && host != name && key != name) continue;
    packing.kpack_names.emplace(name.empty() ? host : name);
    if (entry.gpu.find("spirv") != std::string_view::npos) {
      packing.has_bitcode = true;
    } else if (added.insert(*entry.ordinal).second) {
      packing.parts.push_back(PartOf(archive.Part(stored[*entry.ordinal]), entry, contents.scheme != "none"));
    }
  }
}

KpackReference ReadKpackReference(std::string_view section) {
  KpackReference reference;
  try {
    ForEachPackedValue(section, [&](std::span<const PackedKey> keys, const PackedValue& value) {
      if (keys.size() == 1 && keys[0].name == "kernel_name") reference.name = value.text.substr(0, kLongestName);
      if (keys.size() == 2 && keys[0].name == "kpack_search_paths" && keys[1].index < kMostPaths)
        reference.paths.emplace_back(value.text.substr(0, kLongestName));
    });
  } catch (const StatementError&) {
    return {};
  }
  return reference.name.empty() ? KpackReference() : reference;
}

std::vector<std::string> FindKpacks(const std::string& host_path, const KpackReference& reference) {
  std::error_code ignored;
  std::set<std::string> found;
  // The host binary may be reached through a link from another folder.
  for (const fs::path& host : {fs::canonical(host_path, ignored), fs::path(host_path)}) {
    for (const std::string& path : reference.paths) {
      const std::string pattern = PatternOf((host.parent_path() / path).string());
      glob_t matches = {};
      glob(pattern.c_str(), 0, nullptr, &matches);
      for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
        if (fs::is_regular_file(match, ignored)) found.insert(fs::canonical(match, ignored));
      }
      globfree(&matches);
    }
    if (!found.empty()) break;
  }
  return {found.begin(), found.end()};
}

}  // namespace wavecnt::inline kernel
