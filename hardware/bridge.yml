# The RFID build. The Pico's USB socket goes to the Pi.
metadata:
  title: RFID bridge
connectors:
  Pico:
    type: Raspberry Pi Pico
    pins: [40, 36, 38, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 19, 20]
    pinlabels: [VBUS, 3V3, GND, GP2, GP3, GP4, GP5, GP6, GP7, GP9, GP10, GP11, GP13, GP14, GP15]
  Antenna0: &module
    type: PN5180 module
    notes: Box 2
    pinlabels: &signals [5V, 3V3, GND, SCK, MOSI, MISO, NSS, BUSY, RST]
  Antenna1:
    <<: *module
    notes: Box 3
  Antenna2:
    <<: *module
    notes: The shoe; optional
cables:
  Cable0: &cable
    length: 0.3
    colors: [RD, OG, BK, YE, GN, BU, VT, GY, WH]
  Cable1: *cable
  Cable2: *cable
connections:
  - - Pico: [VBUS, 3V3, GND, GP2, GP3, GP4, GP5, GP6, GP7]
    - Cable0: [1-9]
    - Antenna0: *signals
  - - Pico: [VBUS, 3V3, GND, GP2, GP3, GP4, GP9, GP10, GP11]
    - Cable1: [1-9]
    - Antenna1: *signals
  - - Pico: [VBUS, 3V3, GND, GP2, GP3, GP4, GP13, GP14, GP15]
    - Cable2: [1-9]
    - Antenna2: *signals
