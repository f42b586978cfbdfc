// A controller that never waits: floating point, the ADC, PWM, the bus and the USART all at once.
#include <Wire.h>

void setup() {
  Serial.begin(115200);
  Wire.begin();
  attachInterrupt(digitalPinToInterrupt(2), [] { digitalWrite(13, !digitalRead(13)); }, CHANGE);
}

void loop() {
  static float angle;
  Wire.requestFrom(0x68, 1);
  float tilt = atan2(Wire.read(), analogRead(A2));
  for (uint8_t i = 0; i < 10; i++) angle = 0.98 * angle + 0.02 * sin(tilt + i);
  analogWrite(5, 128 + 100 * angle);
  analogWrite(9, 128 - 100 * angle);
  Serial.println(angle, 4);
}
