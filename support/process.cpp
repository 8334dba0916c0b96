#include "support/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace wavecnt::inline support {
namespace {

template <typename Result>
Result Checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void Write(std::string_view bytes) const {
    for (size_t done = 0; done < bytes.size();) {
      done += static_cast<size_t>(
          Checked(pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done))));
    }
  }

  std::string Read() const {
    std::string bytes;
    std::array<char, 1 << 16> chunk{};
    while (const ssize_t count =
               Checked(pread(descriptor_, chunk.data(), chunk.size(), static_cast<off_t>(bytes.size())))) {
      bytes.append(chunk.data(), static_cast<size_t>(count));
    }
    return bytes;
  }

 private:
  int descriptor_ = Checked(memfd_create("wavecnt", MFD_CLOEXEC));
};

}  // namespace

ProcessResult RunProcess(std::vector<std::string> arguments, std::string_view input) {
  const std::array<MemoryFile, 3> streams;
  streams[STDIN_FILENO].Write(input);
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t index = 0; index < arguments.size(); ++index) pointers[index] = arguments[index].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, streams[static_cast<size_t>(stream)].descriptor(), stream);
  pid_t child = 0;
  const int error = posix_spawn(&child, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category());
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams[STDOUT_FILENO].Read(), streams[STDERR_FILENO].Read()};
}

}  // namespace wavecnt::inline support
