#include "cli/output.h"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <algorithm>
#include <csignal>
#include "kernel/input_error.h"
#include "support/printable.h"

namespace wavecnt {
namespace {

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

absl::Status WriteThrough(const std::string& path, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return Failure(path);
  absl::Status status = WriteAll(descriptor, bytes) ? absl::OkStatus() : Failure(path);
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

// A terminal or a pipe loses nothing by being both.
bool IsSameFile(const std::string& output, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(output, error)) return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  return fs::weakly_canonical(fs::absolute(output, error), error) ==
             fs::weakly_canonical(fs::absolute(other, error), error) &&
         !error;
}

// `existing` is null for a new file. A link is followed, so that it stays a link.
absl::Status Replace(const std::string& path, const struct stat* existing, std::string_view bytes) {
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
                       WriteAll(descriptor, bytes) && fsync(descriptor) == 0 &&
                       std::rename(temporary.c_str(), real.c_str()) == 0;
  absl::Status status = written ? absl::OkStatus() : Failure(path);
  close(descriptor);
  if (!written) unlink(temporary.c_str());
  return status;
}

}  // namespace

void Say(std::string_view line) {
  static spdlog::logger logger = MakeLogger();
  logger.info("{}", Printable(line));
}

bool Succeeded(const absl::Status& status) {
  if (!status.ok()) Say(std::string(status.message()));
  return status.ok();
}

bool WantsColour(const std::string& path) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return path == "-" && isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

OutputGuard::OutputGuard(std::vector<std::string> outputs, const std::vector<std::string>& inputs, ReadOptions& read)
    : outputs_(std::move(outputs)), inputs_(inputs.begin(), inputs.end()) {
  std::erase_if(outputs_, [](const std::string& path) { return path.empty() || path == "-" || path == "/dev/stdout"; });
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

absl::Status WriteOutput(const std::string& path, std::string_view bytes) {
  if (path == "-" || path == "/dev/stdout")
    return WriteAll(STDOUT_FILENO, bytes) ? absl::OkStatus() : Failure("<stdout>");
  struct stat existing = {};
  if (stat(path.c_str(), &existing) != 0) return Replace(path, nullptr, bytes);
  return S_ISREG(existing.st_mode) ? Replace(path, &existing, bytes) : WriteThrough(path, bytes);
}

}  // namespace wavecnt
