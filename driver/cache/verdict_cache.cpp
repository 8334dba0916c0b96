#include "driver/cache/verdict_cache.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "driver/cache/stored_verdict.h"
#include "kernel/digest.h"
#include "support/build_id.h"

namespace wavecnt::inline driver {
namespace {

namespace fs = std::filesystem;

std::string TextOfStoredLaunch(const std::optional<StoredLaunch>& stored) {
  if (!stored) return "";
  const auto& [kernel, threads, lds_bytes, names, types] = *stored;
  return fmt::format("{} {} {} {} {}", threads, lds_bytes, fmt::join(names, ","), fmt::join(types, ","), kernel);
}

}  // namespace

VerdictCache::VerdictCache(const Options& options, Masked masked)
    : folder_(options.cache),
      settings_(DigestOf({WAVECNT_VERSION, BuildId(), options.digest, std::to_string(Index(masked))})) {}

std::string VerdictCache::KeyOf(const std::string& path, const Member& member, const MemberCode& code) const {
  return DigestOf(
      {settings_, path, member.name, TextOfStoredLaunch(code.options.launch.stored), code.options.mcpu, code.bytes});
}

std::optional<MemberVerdict> VerdictCache::Find(const std::string& key) const {
  const fs::path path = folder_ / key;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const std::string entry = AsStatus(path, [&] { return ReadFileBytes(path); }).value_or("");
  const std::string_view content = std::string_view(entry).substr(std::min(key.size(), entry.size()));
  if (!entry.starts_with(DigestOf({key, content}))) return std::nullopt;
  // So that the entries that are no longer used can be told by their age.
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return DecodeVerdict(content);
}

void VerdictCache::Store(const std::string& key, const MemberVerdict& verdict) {
  const fs::path path = folder_ / key;
  const std::string content = EncodeVerdict(verdict);
  std::error_code error;
  fs::create_directories(folder_, error);
  // What stands there may be a link, which must not be written through.
  if (!error) fs::remove(path, error);
  if (error) {
    error_number_ = error.value();
  } else if (!(std::ofstream(path, std::ios::binary) << DigestOf({key, content}) << content).flush()) {
    error_number_ = errno;
  }
}

std::optional<std::string> VerdictCache::Failure() const {
  if (error_number_ == 0) return std::nullopt;
  return fmt::format("{}: note: the cache cannot be written: {}", folder_.native(),
                     std::generic_category().message(error_number_));
}

}  // namespace wavecnt::inline driver
