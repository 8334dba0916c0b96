# Linked statically: the shared libLLVM takes ten times as long to start.
add_library(wavecnt_llvm INTERFACE)
target_include_directories(wavecnt_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(wavecnt_llvm INTERFACE LLVMAMDGPUAsmParser LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo
  LLVMObject)

wavecnt_add_layer(kernel USES wavecnt_models PRIVATE wavecnt_llvm wavecnt_minizip)
