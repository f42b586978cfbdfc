package avr

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// binaryVersion is the first byte of the stored form. It rises with any change to Core.walk.
const binaryVersion = 1

// AppendBinary appends the stored form: a version, then each field, little-endian. It never fails.
func (c *Core) AppendBinary(b []byte) ([]byte, error) {
	k := codec{data: append(b, binaryVersion)}
	c.walk(&k)
	return k.data, nil
}

// UnmarshalBinary restores what AppendBinary wrote. On an error c is unchanged.
func (c *Core) UnmarshalBinary(data []byte) error {
	if len(data) > 0 && data[0] != binaryVersion {
		return fmt.Errorf("avr state: version is %d; this build reads %d", data[0], binaryVersion)
	}
	var restored Core
	if blank, _ := restored.AppendBinary(nil); len(data) != len(blank) {
		return fmt.Errorf("avr state: length is %d bytes; it must be %d", len(data), len(blank))
	}
	k := codec{data: data[1:], isReading: true}
	if restored.walk(&k); k.err != nil {
		return k.err
	}
	*c = restored
	return nil
}

// walk visits the stored fields in order, each with the range that Run relies on.
func (c *Core) walk(k *codec) {
	const overshoot = 2 * entryCycles
	field(k, "cycle", &c.cycle, 0, lastCycle+overshoot)
	field(k, "pc", &c.pc, 0, flashWords-1)
	k.bytes(c.data[:])
	field(k, "interrupts enabled at", &c.enabledAt, 0, never)
	k.flags("asleep", &c.isAsleep)
	field(k, "fault kind", &c.fault.kind, 0, faultKinds-1)
	field(k, "fault pc", &c.fault.pc, 0, flashWords-1)
	field(k, "fault detail", &c.fault.detail, 0, 0xffff)
	for i := range c.due {
		field(k, "event cycle", &c.due[i], c.cycle, never) // one long past would take for ever to catch up
	}
	for _, mask := range [...]*uint32{&c.pins.output, &c.pins.high, &c.pins.driven, &c.pins.drivenToHigh} {
		field(k, "pin mask", mask, 0, allPins)
	}
	for i := range c.prescalerOrigin {
		field(k, "prescaler origin", &c.prescalerOrigin[i], 0, c.cycle)
	}
	for n := range c.timers {
		t, layout := &c.timers[n], &timerLayouts[n]
		field(k, "timer count", &t.count, 0, layout.maxCount)
		field(k, "timer counted at", &t.countedAt, c.prescalerOrigin[layout.prescaler], c.cycle)
		field(k, "timer compare A", &t.compare[0], 0, layout.maxCount)
		field(k, "timer compare B", &t.compare[1], 0, layout.maxCount)
		field(k, "timer edges", &t.pendingEdges, 0, 0xffff)
		k.flags("timer flags", &t.isFalling, &t.isOutputHigh[0], &t.isOutputHigh[1], &t.isMatchMuted, &t.isCapturing)
	}
	field(k, "TEMP", &c.temp, 0, 0xff)
	field(k, "ADC enabled at", &c.adc.enabledAt, 0, c.cycle)
	field(k, "ADC selection", &c.adc.selection, 0, 0xff)
	field(k, "ADC sample", &c.adc.sample, 0, adcSteps-1)
	field(k, "ADC result", &c.adc.result, 0, adcSteps-1)
	k.flags("ADC flags", &c.adc.isWarm, &c.adc.isHolding, &c.adc.isLocked, &c.adc.isTriggerHigh)
	field(k, "USART sending", &c.usart.sending, 0, 0xff)
	field(k, "USART waiting", &c.usart.waiting, 0, 0xff)
	k.bytes(c.usart.received[:])
	field(k, "USART received count", &c.usart.receivedCount, 0, uint8(len(c.usart.received)))
	field(k, "TWI phase", &c.twi.phase, 0, busPhases-1)
	k.flags("SPI flags", &c.isSPIFlagSeen)
	k.bytes(c.eeprom.cells[:])
	field(k, "EEPROM armed until", &c.eeprom.armedUntil, 0, never)
	field(k, "watchdog restarted at", &c.watchdog.restartedAt, 0, c.cycle)
	field(k, "watchdog unlocked until", &c.watchdog.unlockedUntil, 0, never)
}

// codec appends fields to data, or takes them from its front. Writing leaves the fields untouched.
type codec struct {
	data      []byte
	isReading bool
	err       error
}

func (k *codec) bytes(b []byte) {
	if k.isReading {
		k.data = k.data[copy(b, k.data):]
	} else {
		k.data = append(k.data, b...)
	}
}

// field is a number that is stored in as many bytes as its type has.
func field[T uint8 | uint16 | uint32 | uint64](k *codec, name string, value *T, least, most T) {
	var buffer [8]byte
	binary.LittleEndian.PutUint64(buffer[:], uint64(*value))
	k.bytes(buffer[:bits.Len64(uint64(^T(0)))/8])
	if !k.isReading {
		return
	}
	*value = T(binary.LittleEndian.Uint64(buffer[:]))
	if (*value < least || *value > most) && k.err == nil {
		k.err = fmt.Errorf("avr state: %s is %d; it must be %d to %d", name, *value, least, most)
	}
}

// flags are stored in one byte, the first in the lowest bit.
func (k *codec) flags(name string, flags ...*bool) {
	var packed byte
	for i, flag := range flags {
		packed |= bit(*flag) << i
	}
	field(k, name, &packed, 0, 1<<len(flags)-1)
	if k.isReading {
		for i, flag := range flags {
			*flag = packed>>i&1 != 0
		}
	}
}
