#include "cli/output.h"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <system_error>

#include "driver/run/buffer_data.h"
#include "kernel/input_error.h"
#include "support/printable.h"
#include "support/scan.h"

namespace wavecnt::inline cli {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

spdlog::logger MakeLogger() {
  spdlog::logger logger("wavecnt", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern("%v");
  return logger;
}

absl::Status Failure(const std::string& path) {
  return absl::UnavailableError(
      InputError(path, 0, "cannot be written: " + std::generic_category().message(errno)).what());
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(written < 0 ? 0 : static_cast<size_t>(written));
  }
  return true;
}

// Writes the content to a descriptor, and returns whether it could.
using Content = std::function<bool(int)>;

bool CopyAll(int from, int to) {
  std::string chunk(kChunkBytes, 0);
  for (off_t offset = 0;;) {
    const ssize_t count = pread(from, chunk.data(), chunk.size(), offset);
    if (count <= 0) return count == 0;
    if (!WriteAll(to, {chunk.data(), static_cast<size_t>(count)})) return false;
    offset += count;
  }
}

absl::Status WriteThrough(const std::string& path, const Content& content) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return Failure(path);
  absl::Status status = content(descriptor) ? absl::OkStatus() : Failure(path);
  close(descriptor);
  return status;
}

// A signal that would end the program waits until the temporary file has been renamed or removed.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// `existing` is null for a new file. A link is followed, so that it stays a link.
absl::Status Replace(const std::string& path, const struct stat* existing, const Content& content) {
  std::error_code ignored;
  const std::filesystem::path real =
      existing == nullptr ? std::filesystem::path(path) : std::filesystem::canonical(path, ignored);
  if (existing != nullptr && access(path.c_str(), W_OK) != 0) return Failure(path);
  const HeldSignals held;
  std::string temporary = real.parent_path() / ".wavecnt-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return Failure(path);
  const mode_t mask = umask(0);
  umask(mask);
  // Only a privileged user can keep another's ownership; for anyone else the file becomes their own.
  [[maybe_unused]] const bool owned =
      existing != nullptr && fchown(descriptor, existing->st_uid, existing->st_gid) == 0;
  const bool written = fchmod(descriptor, existing != nullptr ? existing->st_mode & 07777 : 0666 & ~mask) == 0 &&
                       content(descriptor) && fsync(descriptor) == 0 &&
                       std::rename(temporary.c_str(), real.c_str()) == 0;
  absl::Status status = written ? absl::OkStatus() : Failure(path);
  close(descriptor);
  if (!written) unlink(temporary.c_str());
  return status;
}

absl::Status WriteFile(const std::string& path, const Content& content) {
  struct stat existing = {};
  if (stat(path.c_str(), &existing) != 0) return Replace(path, nullptr, content);
  return S_ISREG(existing.st_mode) ? Replace(path, &existing, content) : WriteThrough(path, content);
}

// Beside a regular file, where there must be room for it anyway.
int OpenSpool(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_special = fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
  const fs::path folder =
      is_special ? fs::temp_directory_path(ignored) : fs::weakly_canonical(path, ignored).parent_path();
  const HeldSignals held;
  std::string name = folder / ".wavecnt-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

}  // namespace

bool IsStandardOutput(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

// A terminal or a pipe loses nothing by being both.
bool IsSameFile(const std::string& output, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(output, error)) return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  return fs::weakly_canonical(fs::absolute(output, error), error) ==
             fs::weakly_canonical(fs::absolute(other, error), error) &&
         !error;
}

absl::Status CheckWritable(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (IsStandardOutput(path)) return absl::OkStatus();
  const bool exists = fs::exists(path, ignored);
  if (fs::is_directory(path, ignored)) {
    errno = EISDIR;
    return Failure(path);
  }
  if (exists && access(path.c_str(), W_OK) != 0) return Failure(path);
  if (exists && !fs::is_regular_file(path, ignored)) return absl::OkStatus();
  const fs::path folder = (exists ? fs::canonical(path, ignored) : fs::absolute(path, ignored)).parent_path();
  return access(folder.c_str(), W_OK | X_OK) == 0 ? absl::OkStatus() : Failure(path);
}

void Say(std::string_view line) {
  static spdlog::logger logger = MakeLogger();
  logger.info("{}", Printable(line));
}

void SayLines(std::string_view text) {
  while (!text.empty()) Say(TakeUntil(text, '\n'));
}

bool Succeeded(const absl::Status& status) {
  SayLines(std::string(status.message()));
  return status.ok();
}

bool WantsColour(const std::string& path) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return path == "-" && isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::vector<std::string> BufferSourcesOf(const Options& options) {
  std::vector<std::string> paths;
  std::ranges::transform(options.data.buffers, std::back_inserter(paths), SourcePathOf);
  for (const LaunchEntry& entry : options.launches)
    std::ranges::transform(entry.data.buffers, std::back_inserter(paths), SourcePathOf);
  return paths;
}

OutputGuard::OutputGuard(std::vector<std::string> outputs, const std::vector<std::string>& inputs, ReadOptions& read)
    : outputs_(std::move(outputs)), inputs_(inputs.begin(), inputs.end()) {
  std::erase_if(outputs_, [](const std::string& path) { return path.empty() || IsStandardOutput(path); });
  read.on_include = [this](const std::string& path) {
    const std::scoped_lock lock(mutex_);
    inputs_.insert(path);
  };
}

bool OutputGuard::Allows() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto is_same = [&](const std::string& other) {
      return !other.empty() && IsSameFile(*output, other == "-" ? "/dev/stdin" : other);
    };
    const bool is_input = std::ranges::any_of(inputs_, is_same);
    if (!is_input && std::none_of(outputs_.begin(), output, is_same)) continue;
    Say(InputError(*output, 0,
                   is_input ? "is an input, so it cannot be an output too; only fix-waits --in-place replaces one"
                            : "is named for two outputs")
            .what());
    return false;
  }
  return true;
}

StreamedOutput::~StreamedOutput() {
  if (spool_ >= 0) close(spool_);
}

void StreamedOutput::Append(std::string_view bytes) {
  is_empty_ = is_empty_ && bytes.empty();
  buffer_ += bytes;
  if (buffer_.size() >= kChunkBytes) Flush();
}

void StreamedOutput::Flush() {
  if (status_.ok() && !IsStandardOutput(path_) && spool_ < 0) spool_ = OpenSpool(path_);
  if (IsStandardOutput(path_)) {
    if (status_.ok()) status_ = WriteOutput(path_, buffer_);
  } else if (status_.ok() && (spool_ < 0 || !WriteAll(spool_, buffer_))) {
    status_ = Failure(path_);
  }
  buffer_.clear();
}

absl::Status StreamedOutput::Finish() {
  if (!status_.ok() || spool_ < 0) return status_.ok() ? WriteOutput(path_, buffer_) : status_;
  return WriteFile(path_, [&](int descriptor) { return CopyAll(spool_, descriptor) && WriteAll(descriptor, buffer_); });
}

absl::Status WriteOutput(const std::string& path, std::string_view bytes, std::string_view more) {
  const Content content = [&](int descriptor) { return WriteAll(descriptor, bytes) && WriteAll(descriptor, more); };
  if (IsStandardOutput(path)) return content(STDOUT_FILENO) ? absl::OkStatus() : Failure("<stdout>");
  return WriteFile(path, content);
}

}  // namespace wavecnt::inline cli
