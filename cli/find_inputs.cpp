#include "cli/find_inputs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "driver/verify_inputs.h"
#include "kernel/binary/containers.h"
#include "kernel/input_error.h"
#include "kernel/text/listing_reader.h"

namespace wavecnt {
namespace {

namespace fs = std::filesystem;

// Assembly has no mark of its own, so it goes by its name. So does a code object that has lost its content.
bool HasGpuName(const fs::path& path) {
  constexpr std::array<std::string_view, 5> kExtensions = {".s", ".S", ".asm", ".amdgcn", ".isa"};
  return std::ranges::count(kExtensions, path.extension().string()) > 0 || IsNamedAsCodeObject(path.string());
}

// An editor's lock is such a link too.
bool IsBrokenGpuLink(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.is_symlink(ignored) && !entry.exists(ignored) && HasGpuName(entry.path()) &&
         !entry.path().filename().string().starts_with(".#");
}

// A file that cannot be opened may be anything.
bool MayHoldCode(const fs::path& path) {
  if (HasGpuName(path)) return true;
  std::ifstream file(path, std::ios::binary);
  if (!file) return true;
  std::array<char, 1024> bytes{};
  const std::string_view start(bytes.data(), static_cast<size_t>(file.read(bytes.data(), bytes.size()).gcount()));
  return IsBinary(start) || IsListing(start);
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
    if (entry->is_regular_file(ignored) ? MayHoldCode(entry->path()) : IsBrokenGpuLink(*entry))
      paths.insert(entry->path());
  }
  // A library has several names, of which all but one are links.
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (!fs::is_symlink(path, ignored)) seen.insert(fs::canonical(path, ignored));
  }
  for (const std::string& path : paths) {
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

}  // namespace wavecnt
