// Arduino's String.
#pragma once
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <string>
#include <type_traits>

enum { BIN = 2, OCT = 8, DEC = 10, HEX = 16 };

class String {
 public:
  String(const char *text = "") : text_(text) {}
  String(const char *text, size_t length) : text_(text, length) {}
  explicit String(char letter) : text_(1, letter) {}
  explicit String(double value, int decimals = 2);
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  explicit String(T value, int base = DEC) {
    bool minus = base == DEC && value < 0;
    unsigned long long rest = minus ? 0ull - value : value < 0 ? (unsigned)value : value;
    if (base < 2 || base > 36) base = DEC;  // as Arduino's Print does for 1
    do text_.insert(0, 1, "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base]);
    while (rest /= base);
    if (minus) text_.insert(0, "-");
  }

  const char *c_str() const { return text_.c_str(); }
  unsigned length() const { return text_.size(); }
  bool isEmpty() const { return text_.empty(); }
  bool reserve(unsigned size) { return text_.reserve(size), true; }
  char charAt(unsigned at) const { return at < length() ? text_[at] : 0; }
  char operator[](unsigned at) const { return charAt(at); }
  template <class T> String &operator+=(const T &more) { return text_ += String(more).text_, *this; }
  template <class T> bool concat(const T &more) { return *this += more, true; }
  template <class T> String operator+(const T &more) const { return String(*this) += more; }
  friend String operator+(const char *left, const String &right) { return String(left) += right; }
  friend bool operator==(const String &a, const String &b) { return a.text_ == b.text_; }
  friend bool operator!=(const String &a, const String &b) { return a.text_ != b.text_; }
  bool equals(const String &other) const { return *this == other; }
  bool startsWith(const String &part) const { return indexOf(part) == 0; }
  bool endsWith(const String &part) const {
    return length() >= part.length() && substring(length() - part.length()) == part;
  }
  template <class T> int indexOf(const T &part, unsigned from = 0) const { return text_.find(String(part).text_, from); }
  String substring(unsigned from, unsigned to = -1) const {
    if (to > length()) to = length();
    return from < to ? String(c_str() + from, to - from) : String();
  }
  void remove(unsigned from, unsigned count = -1) { if (from < length()) text_.erase(from, count); }
  void trim() {
    text_.erase(text_.find_last_not_of(" \t\r\n\v\f") + 1);
    text_.erase(0, text_.find_first_not_of(" \t\r\n\v\f"));
  }
  void toLowerCase() { for (char &each : text_) each = tolower((unsigned char)each); }
  void toUpperCase() { for (char &each : text_) each = toupper((unsigned char)each); }
  long toInt() const { return atol(c_str()); }
  float toFloat() const { return atof(c_str()); }
  double toDouble() const { return atof(c_str()); }

 private:
  std::string text_;
};
