#include <stdarg.h>

#include "Arduino.h"

using namespace worldsim;

extern int firstAnalogPin;  // 0 on a board that has no A0

namespace {
int pwmBits[256];  // 0 while a pin has no PWM
int readBits, writeBits = 8;
struct Channel { double hz; int bits, pin; bool attached; } channels[16];
uint64_t randomState = 1;

int startPwm(int pin, double hz, int bits) {
  return pwmBits[checkedPin(pin)] = ask(PwmSetup, checkedPin(pin), llround(hz * 1000), whole("bits", bits, 32)).value;
}

int ledcPin(int pinOrChannel) {
  return checkedPin(pinOrChannel) < 16 && channels[pinOrChannel].attached ? channels[pinOrChannel].pin : pinOrChannel;
}

std::string formatted(const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  std::string text(max(0, vsnprintf(nullptr, 0, format, again)), 0);
  va_end(again);
  vsnprintf(text.data(), text.size() + 1, format, values);
  return text;
}
}  // namespace

void pinMode(int pin, int mode) {
  ask(PinMode, checkedPin(pin), whole("the mode", mode, 3));
  pwmBits[pin] = 0;
}

void digitalWrite(int pin, int level) {
  pwmBits[checkedPin(pin)] = 0;  // a write ends PWM
  tell(Write, pin, level != 0);
}

int digitalRead(int pin) { return ask(Read, checkedPin(pin)).value; }
void analogReadResolution(int bits) { readBits = whole("bits", bits, 16); }
void analogWriteResolution(int bits) { writeBits = whole("bits", bits, 16); }

int analogRead(int pin) {
  if (0 <= pin && pin < firstAnalogPin) pin += firstAnalogPin;  // analogRead(0) is analogRead(A0)
  return ask(Adc, checkedPin(pin), readBits).value;
}

void analogWrite(int pin, int value) {
  int full = (1 << writeBits) - 1;
  whole("analogWrite's value", value, full);
  if (!pwmBits[checkedPin(pin)]) startPwm(pin, 0, writeBits);
  tell(PwmDuty, pin, value, full);
}

void tone(int pin, unsigned hz) {
  if (!hz) return noTone(pin);
  pwmBits[checkedPin(pin)] = ask(PwmSetup, checkedPin(pin), 1000LL * hz, 255).value;
  tell(PwmDuty, pin, 1, 2);
}

void noTone(int pin) {
  pinMode(pin, OUTPUT), digitalWrite(pin, LOW);
  for (Channel &channel : channels) channel.attached &= channel.pin != pin;
}

int ledcAttach(int pin, double hz, int bits) { return startPwm(pin, hz, bits); }

double ledcSetup(int number, double hz, int bits) {
  Channel &channel = channels[whole("the channel", number, 15)];
  channel.hz = hz, channel.bits = bits;
  if (channel.attached) startPwm(channel.pin, hz, bits);
  return hz;
}

int ledcAttachPin(int pin, int number) {
  Channel &channel = channels[whole("the channel", number, 15)];
  channel.pin = pin, channel.attached = true;
  return startPwm(pin, channel.hz, channel.bits);
}

void ledcWrite(int pinOrChannel, uint32_t duty) {
  int pin = ledcPin(pinOrChannel);
  if (!pwmBits[pin]) ps_fault("ledcWrite was given a pin or a channel with no PWM; call ledcAttach first");
  int64_t full = (1LL << pwmBits[pin]) - 1;
  tell(PwmDuty, pin, min(whole("ledcWrite's duty", duty, full + 1), full), full);  // LEDC takes 2^bits for always on
}

void ledcWriteTone(int pinOrChannel, double hz) {
  if (hz) startPwm(ledcPin(pinOrChannel), hz, 10);
  tell(PwmDuty, ledcPin(pinOrChannel), hz != 0, 2);
}

unsigned long pulseIn(int pin, int level, unsigned long timeoutUs) {
  // It lets a pulse that has begun go by, and the timeout is for the whole.
  int64_t edges[4] = {ps_now_ns()}, deadline = edges[0] + 1000LL * timeoutUs;
  for (int i = 1; i < 4; i++) {
    edges[i] = worldsim::wait(checkedPin(pin), (i == 2) == (level != 0), max(0, deadline - edges[i - 1]));
    if (edges[i] < 0) return 0;
  }
  return (edges[3] - edges[2]) / 1000;
}

void attachInterrupt(int pin, void (*handler)(), int edges) {
  if (edges < RISING || edges > CHANGE) ps_fault("the interrupt's mode must be RISING, FALLING or CHANGE");
  watch(checkedPin(pin), edges, handler);
}

void detachInterrupt(int pin) { watch(checkedPin(pin), 0, nullptr); }

void randomSeed(unsigned long seed) { randomState = seed % 2147483647 ? seed % 2147483647 : randomState; }

long random(long low, long high) {
  if (low >= high) return low;
  randomState = randomState * 16807 % 2147483647;  // Park and Miller's
  return low + randomState % (high - low);
}

void ps_logf(int level, const char *format, ...) {
  va_list values;
  va_start(values, format);
  ps_log(level, formatted(format, values).c_str());
  va_end(values);
}

String ps_word(int microphone) { return (const char *)ask(Word, whole("the microphone", microphone, 254)).data; }

void ps_capture(int camera, int width, int height, uint8_t *rgb) {
  if (width < 1 || height < 1) ps_fault("ps_capture's width and height must be above 0");
  Result frame = ask(Frame, whole("the camera", camera, 254), width, height);
  memcpy(rgb, frame.data, frame.size);
}

String::String(double value, int decimals) : text_(snprintf(nullptr, 0, "%.*f", decimals, value), 0) {
  snprintf(text_.data(), text_.size() + 1, "%.*f", decimals, value);
}

HardwareSerial Serial(FirstBus), Serial1(1), Serial2(2);

size_t HardwareSerial::write(const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at += MostData)
    tell(UartWrite, port_, 0, 0, (const char *)bytes + at, min(size - at, MostData));
  return size;
}

size_t HardwareSerial::printf(const char *format, ...) {
  va_list values;
  va_start(values, format);
  std::string text = formatted(format, values);
  va_end(values);
  return write(text.data(), text.size());
}

int HardwareSerial::peek() {
  if (peeked_ >= 0) return peeked_;
  Result taken = ask(UartRead, port_, 1);
  return peeked_ = taken.size ? taken.data[0] : -1;
}

int HardwareSerial::read() {
  int byte = peek();
  peeked_ = -1;
  return byte;
}

int HardwareSerial::timedPeek() {
  for (unsigned long waited = 0; peek() < 0 && waited < timeoutMs_; waited++) delay(1);
  return peeked_;
}

String HardwareSerial::readStringUntil(int end) {
  String text;
  for (int byte; timedPeek() >= 0 && (byte = read()) != end;) text += (char)byte;
  return text;
}

String HardwareSerial::number(const char *letters) {
  String text;
  for (int byte; (byte = timedPeek()) >= 0; read()) {
    if (byte && strchr(letters, byte)) text += (char)byte;
    else if (text.length()) break;
  }
  return text;
}

TwoWire Wire(FirstBus), Wire1(1);

void TwoWire::beginTransmission(int address) {
  if (queued_) endTransmission();
  address_ = whole("the I2C address", address, 127);
}

size_t TwoWire::write(const void *bytes, size_t size) {
  whole("the count of bytes in an I2C transmission", queued_ + size, sizeof out_);
  memcpy(out_ + queued_, bytes, size);
  queued_ += size;
  return size;
}

uint8_t TwoWire::endTransmission(bool stop) {
  if (!stop) return 0;
  size_t size = queued_;
  queued_ = 0;
  return ask(I2cTransfer, bus_, address_, 0, out_, size).value < 0 ? 2 : 0;
}

size_t TwoWire::requestFrom(int address, int count, bool) {
  if (queued_ && address != address_) endTransmission();
  whole("the I2C address", address, 127), whole("the count of bytes to request", count, sizeof in_);
  Result answer = ask(I2cTransfer, bus_, address, count, out_, queued_);
  memcpy(in_, answer.data, answer.size);
  queued_ = taken_ = 0;
  return received_ = answer.size;
}
