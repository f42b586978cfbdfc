// Runs an ELF on libsimavr, wired as bench_test.go wires our core, and prints what comes out:
// "cycle pin level" for each edge, and "cycle -1 byte" for each byte from the USART.
#include <stdio.h>
#include <stdlib.h>
#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_timer.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

enum { PULSE_CYCLES = 1234567, LETTER_CYCLES = 3000017, DEVICE = 0x68 };
// simavr 1.6 scales by 1023 where the datasheet has 1024. These voltages read the same either way.
static const int millivolts[6] = {0, 301, 1252, 2504, 3325, 5000};

static avr_t *chip;
static int levels[20];

static avr_irq_t *irq(uint32_t unit, int index) { return avr_io_getirq(chip, unit, index); }

// Any write to a port makes simavr 1.6 show the PORT bit on a pin that a timer has taken over,
// so the pins that the sketches use for PWM are watched at their timers.
static avr_irq_t *output(int pin) {
  switch (pin) {
    case 6: return irq(AVR_IOCTL_TIMER_GETIRQ('0'), TIMER_IRQ_OUT_COMP + AVR_TIMER_COMPA);
    case 5: return irq(AVR_IOCTL_TIMER_GETIRQ('0'), TIMER_IRQ_OUT_COMP + AVR_TIMER_COMPB);
    case 9: return irq(AVR_IOCTL_TIMER_GETIRQ('1'), TIMER_IRQ_OUT_COMP + AVR_TIMER_COMPA);
    case 3: return irq(AVR_IOCTL_TIMER_GETIRQ('2'), TIMER_IRQ_OUT_COMP + AVR_TIMER_COMPB);
    default: return irq(AVR_IOCTL_IOPORT_GETIRQ(pin < 8 ? 'D' : 'B'), pin % 8);
  }
}

static void printEdge(avr_irq_t *source, uint32_t value, void *number) {
  long pin = (long)number;
  int level = value & 1;
  if (level != levels[pin]) printf("%llu %ld %d\n", (unsigned long long)chip->cycle, pin, level);
  levels[pin] = level;
}

static void printByte(avr_irq_t *source, uint32_t value, void *unused) {
  printf("%llu -1 %u\n", (unsigned long long)chip->cycle, value);
}

static avr_cycle_count_t togglePin2(avr_t *avr, avr_cycle_count_t when, void *unused) {
  avr_raise_irq(irq(AVR_IOCTL_IOPORT_GETIRQ('D'), 2), when / PULSE_CYCLES % 2);
  return when + PULSE_CYCLES;
}

static avr_cycle_count_t sendLetter(avr_t *avr, avr_cycle_count_t when, void *unused) {
  avr_raise_irq(irq(AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT), 'a' + when / LETTER_CYCLES % 26);
  return when + LETTER_CYCLES;
}

// The device adds up what is written to it, and each read gives that sum and then adds 37.
static void serveBus(avr_irq_t *source, uint32_t value, void *unused) {
  static uint8_t sum, isSelected;
  avr_twi_msg_irq_t event = {.u.v = value};
  avr_twi_msg_t message = event.u.twi;
  avr_irq_t *reply = irq(AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
  if (message.msg & TWI_COND_STOP) isSelected = 0;
  if (message.msg & TWI_COND_START) isSelected = message.addr >> 1 == DEVICE;
  if (!isSelected) return;
  if (message.msg & TWI_COND_WRITE) sum += message.data;
  if (message.msg & (TWI_COND_START | TWI_COND_WRITE)) avr_raise_irq(reply, avr_twi_irq_msg(TWI_COND_ACK, message.addr, 1));
  if (message.msg & TWI_COND_READ) {
    avr_raise_irq(reply, avr_twi_irq_msg(TWI_COND_READ, message.addr, sum));
    sum += 37;
  }
}

static void stayQuiet(avr_t *avr, const int level, const char *format, va_list arguments) {}
static void neverWait(avr_t *avr, avr_cycle_count_t cycles) {}

int main(int count, char **arguments) {
  static elf_firmware_t firmware;
  avr_global_logger_set(stayQuiet);
  if (count != 3 || elf_read_firmware(arguments[1], &firmware)) {
    fprintf(stderr, "usage: peer sketch.elf cycles\n");
    return 2;
  }
  chip = avr_make_mcu_by_name("atmega328p");
  avr_init(chip);
  avr_load_firmware(chip, &firmware);
  chip->frequency = 16000000;
  chip->vcc = chip->avcc = chip->aref = 5000;
  chip->sleep = neverWait;
  uint32_t noEchoOrNaps = 0;
  avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &noEchoOrNaps);

  for (long pin = 3; pin < 14; pin++) avr_irq_register_notify(output(pin), printEdge, (void *)pin);
  for (int channel = 0; channel < 6; channel++) avr_raise_irq(irq(AVR_IOCTL_ADC_GETIRQ, channel), millivolts[channel]);
  avr_irq_register_notify(irq(AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), printByte, NULL);
  avr_irq_register_notify(irq(AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), serveBus, NULL);
  avr_cycle_timer_register(chip, PULSE_CYCLES, togglePin2, NULL);
  avr_cycle_timer_register(chip, LETTER_CYCLES, sendLetter, NULL);

  for (avr_cycle_count_t until = strtoull(arguments[2], NULL, 10); chip->cycle < until;) {
    int state = avr_run(chip);
    if (state == cpu_Done || state == cpu_Crashed) return 1;
  }
  return 0;
}
