// The fuzz targets that end in a run of a kernel. Each returns whether its input was accepted.
#pragma once

#include <string_view>

namespace wavecnt {

// Any bytes stand for a random kernel. It is accepted if it runs to its end.
bool RunsRandomKernel(std::string_view input);
// A text, a code object or a container of them.
bool RunsFile(std::string_view input);
// A generated source such as zeros:64, or else the bytes of a file.
bool ReadsBuffer(std::string_view input);
// Each line is a value of --arg.
bool ReadsArguments(std::string_view input);
bool ReadsLaunches(std::string_view input);
bool ReadsDevice(std::string_view input);
// The first line is a request to the library. Each further one is attached, after a kernel and an array.
bool ReadsRequest(std::string_view input);

}  // namespace wavecnt
