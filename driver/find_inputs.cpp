#include "driver/find_inputs.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "driver/input.h"
#include "driver/triton_cache.h"
#include "driver/verify_inputs.h"
#include "kernel/binary/containers.h"
#include "kernel/binary/kpack.h"
#include "kernel/binary/zip.h"
#include "kernel/file_names.h"
#include "kernel/input_error.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/listing_syntax.h"
#include "kernel/text/text_parts.h"
#include "support/name_pattern.h"

namespace wavecnt::inline driver {
namespace {

namespace fs = std::filesystem;

bool HasGpuName(const fs::path& path) { return IsNamedAsAssembly(path.native()) || IsNamedAsGpuBinary(path.native()); }

// An editor's lock file, as .#gemm.s, is a broken link too, and does not count.
bool IsBrokenGpuLink(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.is_symlink(ignored) && !entry.exists(ignored) && HasGpuName(entry.path()) &&
         !entry.path().filename().string().starts_with(".#");
}

// Prose may quote a listing, so a file that is not named as a log must open as one.
bool OpensAsDump(std::string_view start) {
  std::string_view rest = start;
  std::string_view first;
  while (!rest.empty() && (first.empty() || NameMatches(first, ";* #* //*"))) first = TakeLine(rest);
  return NameMatches(first, "shader* disasm: BB0: Dump* Disassembly*") || IsFileHeading(first) ||
         SymbolOn(first.substr(0, first.find(" ;"))) || ParseDebuggerLine(first) || !ListedInComment(first).empty() ||
         (first.starts_with('.') && HasTritonDump(start));
}

// A dump may start anywhere in a log.
bool IsLogWithCode(const std::string& path) {
  const absl::StatusOr<bool> found = AsStatus(path, [&] {
    const std::string text = DecodeSource(path, ReadFileBytes(path)).text;
    return IsListing(text) || HasTritonDump(text);
  });
  return found.value_or(false);
}

// A file that cannot be opened may be anything. Of zip archives, only wheels are opened.
bool MayHoldCode(const fs::path& path) {
  if (HasGpuName(path)) return true;
  std::ifstream file(path, std::ios::binary);
  if (!file) return true;
  std::string start(1024, '\0');
  start.resize(static_cast<size_t>(file.read(start.data(), static_cast<std::streamsize>(start.size())).gcount()));
  if (IsBinary(start)) return !IsZip(start);
  return (IsNamedAsLog(path.native()) || OpensAsDump(start)) && IsLogWithCode(path);
}

// Whether all the GPU code of a host binary is in archives that are checked anyway.
bool IsCoveredByKpacks(const std::string& path, const std::set<fs::path>& checked) {
  const absl::StatusOr<bool> covered = AsStatus(path, [&] {
    const Bytes bytes = Bytes::OfFile(path);
    if (!bytes.view().starts_with("\177ELF")) return false;
    const Packing host = Unpack(bytes);
    Packing archives;
    for (const KpackReference& reference : host.references) {
      for (const std::string& archive : FindKpacks(path, reference)) {
        if (!checked.contains(archive)) return false;
        AddKpackEntries(Bytes::OfFile(archive), reference.name, archives);
      }
    }
    return !archives.parts.empty();
  });
  return covered.value_or(false);
}

double SizeOf(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  return error ? 0 : static_cast<double>(size);
}

void AddDirectory(const std::string& directory, std::vector<FoundInput>& inputs, std::vector<std::string>& errors) {
  std::error_code error;
  std::error_code ignored;
  std::set<std::string> paths;
  for (fs::recursive_directory_iterator entry(directory, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (IsNamedAsMacAttributes(entry->path().native())) continue;
    if (entry->is_regular_file(ignored) ? MayHoldCode(entry->path()) : IsBrokenGpuLink(*entry))
      paths.insert(entry->path());
  }
  // A library has several names, of which all but one are links.
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (!fs::is_symlink(path, ignored)) seen.insert(fs::canonical(path, ignored));
  }
  const bool has_kpack = std::ranges::any_of(paths, [](const std::string& path) { return path.ends_with(".kpack"); });
  for (const std::string& path : paths) {
    if ((has_kpack && IsCoveredByKpacks(path, seen)) || IsTritonsSecondCopy(path)) continue;
    if (fs::is_symlink(path, ignored) && fs::exists(path, ignored) && !seen.insert(fs::canonical(path, ignored)).second)
      continue;
    inputs.push_back({path, directory, SizeOf(path)});
  }
  if (error) {
    errors.emplace_back(InputError(directory, 0, "cannot be read: " + error.message()).what());
  } else if (paths.empty()) {
    errors.push_back(NothingToCheck(directory));
  }
}

}  // namespace

std::vector<FoundInput> FindInputs(const std::vector<std::string>& paths, std::vector<std::string>& errors) {
  std::vector<FoundInput> inputs;
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      AddDirectory(path, inputs, errors);
    } else {
      inputs.push_back({path, "", SizeOf(path)});
    }
  }
  return inputs;
}

}  // namespace wavecnt::inline driver
