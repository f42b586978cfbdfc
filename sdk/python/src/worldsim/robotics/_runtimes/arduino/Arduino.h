// The Arduino core, with the ESP32's LEDC, on the simulated board.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "HardwareSerial.h"
#include "WString.h"
#include "Wire.h"
#include "link.h"

typedef uint8_t byte;
typedef bool boolean;
const int LOW = 0, HIGH = 1, INPUT = 0, OUTPUT = 1, INPUT_PULLUP = 2, INPUT_PULLDOWN = 3;
const int RISING = 1, FALLING = 2, CHANGE = 3;
#define PI 3.1415926535897932384626433832795
#define HALF_PI (PI / 2)
#define TWO_PI (PI * 2)
#define DEG_TO_RAD (PI / 180)
#define RAD_TO_DEG (180 / PI)
#define IRAM_ATTR
#define ARDUINO_ISR_ATTR
#define PROGMEM
#define F(text) (text)
#define radians(angle) ((angle) * DEG_TO_RAD)
#define degrees(angle) ((angle) * RAD_TO_DEG)
#define sq(x) ((x) * (x))
#define constrain(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define bit(n) (1UL << (n))
#define bitRead(x, n) (((x) >> (n)) & 1)
#define bitSet(x, n) ((x) |= bit(n))
#define bitClear(x, n) ((x) &= ~bit(n))
#define bitWrite(x, n, on) ((on) ? bitSet(x, n) : bitClear(x, n))
#define lowByte(x) ((uint8_t)(x))
#define highByte(x) ((uint8_t)((x) >> 8))
#define digitalPinToInterrupt(pin) (pin)
// These two are not macros, which would break the standard library's headers.
template <class A, class B> constexpr std::common_type_t<A, B> min(A a, B b) { return a < b ? a : b; }
template <class A, class B> constexpr std::common_type_t<A, B> max(A a, B b) { return a > b ? a : b; }
inline long map(long x, long fromLow, long fromHigh, long toLow, long toHigh) {
  return toLow + (x - fromLow) * (toHigh - toLow) / (fromHigh - fromLow);
}
void randomSeed(unsigned long seed);
long random(long low, long high);
inline long random(long high) { return random(0, high); }

extern "C" void setup();
extern "C" void loop();

void pinMode(int pin, int mode);
void digitalWrite(int pin, int level);
int digitalRead(int pin);
int analogRead(int pin);
void analogReadResolution(int bits);
void analogWrite(int pin, int value);
void analogWriteResolution(int bits);
void tone(int pin, unsigned hz);
void noTone(int pin);
unsigned long pulseIn(int pin, int level, unsigned long timeoutUs = 1000000);
void attachInterrupt(int pin, void (*handler)(), int edges);
void detachInterrupt(int pin);
inline void noInterrupts() { worldsim::mask(true); }
inline void interrupts() { worldsim::mask(false); }
inline unsigned long millis() { return ps_now_ns() / 1000000; }
inline unsigned long micros() { return ps_now_ns() / 1000; }
inline void delay(unsigned long ms) { ps_sleep_ns(1000000LL * (uint32_t)ms); }
inline void delayMicroseconds(unsigned us) { ps_sleep_ns(1000LL * us); }
inline void yield() { ps_sleep_ns(0); }

// Both return the bits that the board grants, of which ledcWrite's duty then is.
int ledcAttach(int pin, double hz, int bits);
int ledcAttachPin(int pin, int channel);
double ledcSetup(int channel, double hz, int bits);
void ledcWrite(int pinOrChannel, uint32_t duty);
void ledcWriteTone(int pinOrChannel, double hz);
inline void ledcDetach(int pin) { noTone(pin); }
inline void ledcDetachPin(int pin) { noTone(pin); }

inline void log(const String &message) { log(message.c_str()); }
// The last keyword that a microphone heard, once, or "".
String ps_word(int microphone = 0);
// Waits for the next frame, and writes its 3 * width * height bytes.
void ps_capture(int camera, int width, int height, uint8_t *rgb);
