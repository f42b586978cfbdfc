#pragma once
#include <string.h>

#include "link.h"

class TwoWire {
 public:
  constexpr explicit TwoWire(int bus) : bus_(bus) {}
  bool begin(int sda = -1, int scl = -1, uint32_t hz = 100000) { return setClock(hz), true; }
  void setClock(uint32_t hz) { worldsim::ask(worldsim::I2cSetup, bus_, hz); }
  void beginTransmission(int address);
  size_t write(const void *bytes, size_t size);
  size_t write(const char *text) { return write(text, strlen(text)); }
  size_t write(int byte) { return write(&byte, 1); }
  // Returns 2 if nobody answers. Without a stop the bytes go with the next request, as on the ESP32.
  uint8_t endTransmission(bool stop = true);
  size_t requestFrom(int address, int count, bool stop = true);
  int available() const { return received_ - taken_; }
  int peek() const { return available() ? in_[taken_] : -1; }
  int read() { return available() ? in_[taken_++] : -1; }

 private:
  int bus_, address_ = 0;
  uint8_t out_[512] = {}, in_[512] = {};
  size_t queued_ = 0, received_ = 0, taken_ = 0;
};

extern TwoWire Wire, Wire1;
