// Debian has no Servo library, so this makes the pulses the same way: from Timer1's compare interrupt.
// OCR1A starts away from 0, since in simavr 1.6 a write to TCNT1 does not block the next match.
// The counter runs free: clearing it every frame, as the library does, would add up the interrupt latency, which differs.
const uint8_t pins[2] = {4, 10};
const uint16_t FRAME = 40000;  // 20 ms, in half microseconds
volatile uint16_t widths[2] = {3000, 3000};

ISR(TIMER1_COMPA_vect) {
  static uint8_t slot = 2;
  if (slot < 2) digitalWrite(pins[slot], LOW);
  slot = (slot + 1) % 3;
  if (slot < 2) digitalWrite(pins[slot], HIGH);
  static uint16_t used;
  uint16_t length = slot < 2 ? widths[slot] : FRAME - used;
  used = slot < 2 ? used + length : 0;
  OCR1A += length;
}

void setup() {
  for (uint8_t pin : pins) pinMode(pin, OUTPUT);
  TCCR1A = 0;
  TCCR1B = _BV(CS11);
  TCNT1 = 0;
  OCR1A = 1000;
  TIFR1 = _BV(OCF1A);
  TIMSK1 = _BV(OCIE1A);
}

void loop() {
  static int angle;
  while (!digitalRead(pins[1])) {}
  while (digitalRead(pins[1])) {}
  angle = (angle + 3) % 181;
  widths[0] = 2 * map(angle, 0, 180, 544, 2400);
  widths[1] = 3000 + 900 * sin(angle * DEG_TO_RAD * 2);
}
