#pragma once
#include <stdint.h>
#include <string.h>

#include "WString.h"
#include "link.h"

class HardwareSerial {
 public:
  constexpr explicit HardwareSerial(int port) : port_(port) {}
  void begin(unsigned long baud = 115200) { worldsim::ask(worldsim::UartSetup, port_, baud); }
  explicit operator bool() const { return true; }
  void setTimeout(unsigned long ms) { timeoutMs_ = ms; }
  void flush() {}  // the board sends what it has been given, whatever follows

  size_t write(const void *bytes, size_t size);
  size_t write(const char *text) { return write(text, strlen(text)); }
  size_t write(int byte) { return write(&byte, 1); }
  size_t printf(const char *format, ...);
  template <class... T> size_t print(const T &...value) { return send(text(value...)); }
  template <class... T> size_t println(const T &...value) { return send(text(value...) + "\r\n"); }

  int available() { return (peeked_ >= 0) + worldsim::ask(worldsim::UartRead, port_).value; }
  int peek();
  int read();
  String readStringUntil(int end);
  String readString() { return readStringUntil(-1); }
  long parseInt() { return number("-0123456789").toInt(); }
  float parseFloat() { return number("-.0123456789").toFloat(); }

 private:
  static String text() { return ""; }
  template <class T> static String text(const T &value) { return String(value); }
  template <class T> static String text(T value, int baseOrDecimals) {
    String digits(+value, baseOrDecimals);
    if (std::is_integral_v<T>) digits.toUpperCase();
    return digits;
  }
  size_t send(const String &text) { return write(text.c_str(), text.length()); }
  int timedPeek();
  String number(const char *letters);

  int port_, peeked_ = -1;
  unsigned long timeoutMs_ = 1000;
};

extern HardwareSerial Serial, Serial1, Serial2;
