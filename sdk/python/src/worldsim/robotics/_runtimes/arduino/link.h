// Calls to the board. _guest/link.py is the twin of this.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace worldsim {
enum Op : uint8_t {
  Sleep = 1, Time, PinMode, Write, Read, PwmSetup, PwmDuty, PwmWidth, Adc, I2cSetup, I2cTransfer,
  UartSetup, UartWrite, UartRead, Irq, TakeIrq, Wait, Frame, Word, Log, Tunable
};
const int FirstBus = 255;
const size_t MostData = 32768;

struct Result {
  int64_t value, now;
  const uint8_t *data;  // good until the next call
  size_t size;
};

Result ask(Op op, int unit = 0, int64_t a = 0, int64_t b = 0, const void *data = nullptr, size_t size = 0);
void tell(Op op, int unit = 0, int64_t a = 0, int64_t b = 0, const void *data = nullptr, size_t size = 0);
// Returns the time at which the pin has the level, or -1 at the timeout.
int64_t wait(int pin, int level, int64_t timeout_ns);
void watch(int pin, int edges, void (*handler)());
void mask(bool masked);
// Returns the value, or ends the run if it is not from 0 to high.
int64_t whole(const char *name, int64_t value, int64_t high);
inline int checkedPin(int pin) { return whole("the pin", pin, 254); }
}  // namespace worldsim

// What a real board lacks.
enum { PS_DEBUG, PS_INFO, PS_WARN, PS_ERROR };
void ps_log(int level, const char *message);
void ps_logf(int level, const char *format, ...);
[[noreturn]] void ps_fault(const char *message);
[[noreturn]] void ps_exit();
void ps_sleep_ns(int64_t ns);
inline void ps_yield_ns(int64_t ns) { ps_sleep_ns(ns); }
inline int64_t ps_now_ns() { return worldsim::ask(worldsim::Time).value; }
inline void log(const char *message) { ps_log(PS_INFO, message); }
double tunable(const char *name, double fallback, double low, double high);
