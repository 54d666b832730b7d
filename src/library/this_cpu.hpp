#pragma once

#include <cstdint>

namespace ptool {

/// The instructions that user_page.hpp needs. Each read waits for the instructions before it, which would otherwise
/// fall on either side of it.
struct ThisCpu {
#if defined(__x86_64__)
  static constexpr bool has_user_access = true;

  [[gnu::always_inline]] static bool counter(std::uint32_t number, std::uint64_t& value) {
    constexpr std::uint32_t top_down_metrics = 1U << 29U;  // packed fractions, not a count
    if ((number & top_down_metrics) != 0) return false;
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    asm volatile("lfence; rdpmc" : "=a"(low), "=d"(high) : "c"(number));
    value = std::uint64_t{high} << 32U | low;
    return true;
  }

  static std::uint64_t clock() {
    __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
  }
#elif defined(__aarch64__)
  static constexpr bool has_user_access = true;

  [[gnu::always_inline]] static bool counter(std::uint32_t number, std::uint64_t& value) {
    // A register's name is part of the instruction.
#define PTOOL_READ(n, name)                           \
  case n:                                             \
    asm volatile("isb; mrs %0, " name : "=r"(value)); \
    return true;
#define PTOOL_EVENT(n) PTOOL_READ(n, "pmevcntr" #n "_el0")
    // clang-format off
    switch (number) {
      PTOOL_EVENT(0) PTOOL_EVENT(1) PTOOL_EVENT(2) PTOOL_EVENT(3) PTOOL_EVENT(4) PTOOL_EVENT(5) PTOOL_EVENT(6)
      PTOOL_EVENT(7) PTOOL_EVENT(8) PTOOL_EVENT(9) PTOOL_EVENT(10) PTOOL_EVENT(11) PTOOL_EVENT(12) PTOOL_EVENT(13)
      PTOOL_EVENT(14) PTOOL_EVENT(15) PTOOL_EVENT(16) PTOOL_EVENT(17) PTOOL_EVENT(18) PTOOL_EVENT(19) PTOOL_EVENT(20)
      PTOOL_EVENT(21) PTOOL_EVENT(22) PTOOL_EVENT(23) PTOOL_EVENT(24) PTOOL_EVENT(25) PTOOL_EVENT(26) PTOOL_EVENT(27)
      PTOOL_EVENT(28) PTOOL_EVENT(29) PTOOL_EVENT(30) PTOOL_READ(31, "pmccntr_el0")
      default: return false;
    }
    // clang-format on
#undef PTOOL_EVENT
#undef PTOOL_READ
  }

  static std::uint64_t clock() {
    std::uint64_t ticks = 0;
    asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
  }
#else
  static constexpr bool has_user_access = false;

  static bool counter(std::uint32_t /*number*/, std::uint64_t& /*value*/) { return false; }
  static std::uint64_t clock() { return 0; }
#endif
};

}  // namespace ptool
