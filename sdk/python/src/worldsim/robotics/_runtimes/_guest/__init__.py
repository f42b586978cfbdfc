"""What runs in the firmware's process. All but the Pi's modules keep to what MicroPython has."""
