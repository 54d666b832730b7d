#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <cstdint>

// Reads an event of the calling thread from its page, as linux/perf_event.h describes. `Cpu` has the instructions:
// `bool counter(number, value&)`, which is false for a number that it cannot read, and `clock()`.
namespace ptool {

/// The kernel rewrites the page whenever it interrupts the thread, and then changes `lock`.
using UserPage = const volatile perf_event_mmap_page;

/// False if only the kernel can tell the count: the event is off its counter, or user mode may not read that.
template <typename Cpu>
[[gnu::always_inline]] inline bool read_page_count(UserPage& page, Cpu& cpu, std::uint64_t& count) {
  for (;;) {
    const std::uint32_t lock = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const std::uint32_t index = page.index;
    std::uint64_t value = 0;
    if (index == 0 || !page.cap_user_rdpmc || !cpu.counter(index - 1, value)) return false;
    // The kernel starts a counter below zero, so that it overflows in time.
    const unsigned unused_bits = (64U - page.pmc_width) % 64U;
    const std::int64_t extended = static_cast<std::int64_t>(value << unused_bits) >> unused_bits;
    count = static_cast<std::uint64_t>(page.offset) + static_cast<std::uint64_t>(extended);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == lock) return true;
  }
}

/// In nanoseconds. False if the event is off its counter, when older kernels let the page's times go stale, or if the
/// page cannot tell the time since it was written.
template <typename Cpu>
bool read_page_times(UserPage& page, Cpu& cpu, std::uint64_t& enabled, std::uint64_t& running) {
  for (;;) {
    const std::uint32_t lock = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.index == 0 || !page.cap_user_time) return false;
    std::uint64_t ticks = cpu.clock();
    if (page.cap_user_time_short) ticks = page.time_cycles + ((ticks - page.time_cycles) & page.time_mask);
    // In two parts, as the whole product would overflow.
    const unsigned shift = page.time_shift;
    const std::uint64_t multiplier = page.time_mult;
    const std::uint64_t fraction = ticks & ((std::uint64_t{1} << shift) - 1);
    const std::uint64_t since = page.time_offset + (ticks >> shift) * multiplier + ((fraction * multiplier) >> shift);
    enabled = page.time_enabled + since;
    running = page.time_running + since;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == lock) return true;
  }
}

}  // namespace ptool
