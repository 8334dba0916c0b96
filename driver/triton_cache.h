// What Triton keeps beside a kernel. Its metadata names no argument, and its LDS is all dynamic.
//
//   HASH/gemm.amdgcn  gemm.hsaco      the code, twice
//        gemm.json                    "num_warps" and "shared"
//        gemm.ttgir                   tt.func public @gemm(%a: ..., %K: i32)
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/options.h"

namespace wavecnt::inline driver {

// Throws StatementError. `ir` may be empty.
StoredLaunch ParseTritonLaunch(std::string_view metadata, std::string_view ir);

// The options to read a file with: these, and what Triton has stored beside it. Throws InputError.
ReadOptions WithStoredLaunch(const Buffer& input, ReadOptions options);

// Whether it is the binary of a kernel whose text Triton has beside it.
bool IsTritonsSecondCopy(const std::string& path);

// One file for each kernel in a cache, or in one of its folders, in the order of their paths. None for anything else.
std::vector<std::string> TritonKernelsIn(const std::string& folder);

}  // namespace wavecnt::inline driver
